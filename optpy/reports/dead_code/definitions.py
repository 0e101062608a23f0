"""A definition in an input, as its author knows it: by its name and its place in the source."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from optpy.ir import DINode, GlobalValue, Module
from optpy.passapi.remarks import debug_node
from optpy.support.caching import cached_property
from optpy.support.demangling import (
    LEGACY_RUST_HASH,
    demangle,
    qualified_name,
    without_abi_tags,
    without_renaming,
    without_template_arguments,
)

_RUST_SYMBOL = re.compile(rf"_?_R[A-Z]|_?_ZN.*{LEGACY_RUST_HASH}\Z")
_OPERATOR = re.compile(r"\boperator\b.*")
# Two copies of a definition differ in the numbers of metadata, attributes, literals and types.
_NUMBERING = re.compile(r"(?<=[!#])\d+|(?<=[a-zA-Z_])\.\d+|^;.*\n", re.MULTILINE)
_SYSTEM_PATH = re.compile(
    r"^/(?:usr/(?:local/)?(?:include|lib(?:32|64)?)|opt/homebrew|nix/store|rustc|rust/deps)/"
    r"|/(?:usr/include|include/c\+\+|lib(?:32|64)?/(?:clang|gcc)|sysroot/include|rustlib/src"
    r"|(?:registry/src|git/checkouts)/[^/]+-[0-9a-f]{16}|Windows Kits|Microsoft Visual Studio)/"
    r"|\.sdk/System/|^/usr/[^/]+-[^/]+/include/"
)


class Place(NamedTuple):
    """`path` includes the folder of the compilation, and `filename` is as debug info has it."""

    path: str
    line: int
    filename: str


class Definition:
    """`has_namesakes` is false if the program has no other definition of its symbol."""

    def __init__(self, value: GlobalValue) -> None:
        self.has_namesakes = True
        assert value.module is not None
        self.value = value
        self.input: Module = value.module
        self.symbol = without_renaming(value.name).removeprefix("\x01")

    @cached_property
    def name(self) -> str:
        """The variants of a constructor or destructor share it."""
        return demangle(self.symbol)

    @cached_property
    def qualified(self) -> str:
        return without_abi_tags(qualified_name(self.symbol))

    @cached_property
    def stem(self) -> str:
        """The instances of a template share it: `Box::get`."""
        return without_template_arguments(self.qualified)

    @cached_property
    def words(self) -> list[str]:
        """The identifiers in `stem`, up to an operator."""
        return re.findall(r"\w+", _OPERATOR.sub("", self.stem))

    @property
    def last_word(self) -> str:
        """`get` for `Box::get`. It is empty for an operator outside any scope."""
        return self.words[-1] if self.words else ""

    @property
    def is_rust(self) -> bool:
        return _RUST_SYMBOL.match(self.symbol) is not None

    @property
    def is_instance(self) -> bool:
        return self.stem != self.qualified

    @property
    def is_constructor(self) -> bool:
        """Whether it is a constructor or a destructor."""
        return len(self.words) > 1 and self.words[-1] == self.words[-2]

    @property
    def may_have_other_symbols(self) -> bool:
        return self.is_instance or self.is_rust or self.is_constructor

    @property
    def shared_words(self) -> tuple[str, ...]:
        """Parts of `symbol` that its other instances and variants have too, or else `("",)`."""
        # `<P as Trait>::f` and `f(int)::count` have types among their words.
        words = self.words[-1:] if self.is_rust or "(" in self.stem[1:] else self.words
        is_itanium = self.symbol.startswith("_Z")
        spelled = [f"{len(word)}{word}" if is_itanium else word for word in words]
        return tuple(word for word in spelled if word in self.symbol) or ("",)

    @property
    def shared_name(self) -> str:
        """The name that all copies and instances have. Overloaded templates share it too."""
        if not self.is_instance:
            return self.name
        # `template <class T> operator T()` has its argument in its name.
        return re.sub(r"\boperator (?!new|delete).*", "operator T", self.stem)

    @cached_property
    def node(self) -> DINode | None:
        """Its `DISubprogram` or `DIGlobalVariable`."""
        return debug_node(self.value)

    @cached_property
    def place(self) -> Place | None:
        return None if self.node is None else place_of(self.node)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """Equal for all that are made from one definition in the source."""
        if self.place is None:
            return self.identity_without_place
        is_generic = self.is_instance or self.is_rust
        return *self.place[:2], self.last_word if is_generic else self.name

    @cached_property
    def identity_without_place(self) -> tuple[object, ...]:
        """Two `static` definitions of one name come from one header if they read the same."""
        may_be_copy = self.has_namesakes and self.value.has_local_linkage
        if self.may_have_other_symbols or not may_be_copy:
            return (self.shared_name,)
        if "llvm.ident" not in self.input.named_metadata:
            # IR that was written by hand has no headers.
            return self.name, self.value
        lines = _NUMBERING.sub("", repr(self.value)).replace(", !dbg !", "").replace(" !dbg !", "")
        return self.name, tuple(line for line in lines.split("\n") if "#dbg_" not in line)


def is_system_path(path: str) -> bool:
    return _SYSTEM_PATH.search(path.replace("\\", "/")) is not None


def path_of(file: DINode) -> str:
    parts = (str(file.get(field) or "") for field in ("directory", "filename"))
    return os.path.normpath(os.path.join(*parts))


def place_of(node: DINode) -> Place | None:
    file, line = node.get("file"), node.get("line")
    if not isinstance(file, DINode) or not isinstance(line, int) or not line:
        return None
    filename, path = str(file.get("filename") or ""), path_of(file)
    # Two files may include one header by way of different links.
    return Place(
        os.path.realpath(path) if os.path.exists(path) else path, line, os.path.normpath(filename)
    )
