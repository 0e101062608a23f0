"""Edits that are made for a round trip through LLVM's passes, and undone after it.

LLVM's passes know nothing of optpy's extensions to the IR, such as `liveoncall`. A guard restates
one in standard IR, so its safety rests on the LangRef and not on how any one pass behaves.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable

from optpy.errors import PassError
from optpy.ir import AttributeSet, Function, GlobalValue, Module
from optpy.ir.names import spell


class PassGuard(ABC):
    """`apply` gets a scratch copy, and `undo` the module that came back from LLVM."""

    @staticmethod
    @abstractmethod
    def is_needed(module: Module) -> bool: ...

    @abstractmethod
    def apply(self, module: Module) -> None: ...

    @abstractmethod
    def undo(self, module: Module) -> None: ...


class OptnoneGuard(PassGuard):
    """`-ignore-optnone`. The attribute goes back on each function, and on any copy of one."""

    _TAG = "optpy.optnone"

    @staticmethod
    def is_needed(module: Module) -> bool:
        return any("optnone" in function.attributes.function for function in module.functions)

    def apply(self, module: Module) -> None:
        for function in module.functions:
            found = function.attributes.function
            if "optnone" in found and not function.is_declaration:
                set_function_attributes(function, found.without("optnone").adding_string(self._TAG))

    def undo(self, module: Module) -> None:
        for function in module.functions:
            found = function.attributes.function
            if self._TAG in found.strings:
                restored = found.without_string(self._TAG).adding("optnone").adding("noinline")
                set_function_attributes(function, restored)


class TemporaryLinkages:
    """Globals that go through LLVM under another linkage, and are found again by their names.

    LLVM's optimizations rename no global that other modules can see. `metarenamer`, `dfsan` or a
    native plugin may, and then the round trip fails, since the temporary linkage would stay.
    """

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._linkages: dict[str, str] = {}
        self._temporary: dict[str, str] = {}
        self._without_comdat: set[str] = set()
        self._unnamed: list[str] = []
        self._builtins: list[str] = []

    def add(self, value: GlobalValue, linkage: str) -> None:
        if not value.name:
            value.name = f"{self._tag}.{len(self._unnamed)}"
            self._unnamed.append(value.name)
        if linkage != value.linkage:
            self._linkages[value.name] = value.linkage
            value.linkage = self._temporary[value.name] = linkage
            if value.comdat is None:
                self._without_comdat.add(value.name)
        if isinstance(value, Function) and not value.is_intrinsic:
            # No two tags are equal, so `mergefunc` cannot send the calls to another function.
            # With `nobuiltin`, a `@strlen` is not mistaken for the C library function.
            found = value.attributes.function
            if "nobuiltin" not in found:
                self._builtins.append(value.name)
            tagged = found.adding("nobuiltin").adding_string(self._tag, value.name)
            set_function_attributes(value, tagged)

    def remove(self, module: Module) -> None:
        self._check_names(module)
        builtins = set(self._builtins)
        # A function that LLVM outlined from a tagged one has the tag too.
        for function in module.functions:
            found = function.attributes.function
            if self._tag in found.strings:
                added = ["nobuiltin"] if found.strings[self._tag] in builtins else []
                set_function_attributes(function, found.without(*added).without_string(self._tag))
        for value in _surviving(self._linkages, module):
            value.linkage = self._linkages[value.name]
            # Instrumentation gives a linkonce function a comdat, of which the linker keeps one
            # copy. Local functions of one name in several files must all stay.
            if value.has_local_linkage and value.comdat and value.name in self._without_comdat:
                value.comdat.selection = "nodeduplicate"
        for value in _surviving(self._unnamed, module):
            value.name = ""

    def _check_names(self, module: Module) -> None:
        gone = {name: each for name, each in self._temporary.items() if module.get(name) is None}
        # A linkonce function may have been deleted. If it was renamed, it still has its tag.
        renamed = [name for name, linkage in gone.items() if linkage.startswith("weak")]
        for function in module.functions if gone else ():
            name = function.attributes.function.strings.get(self._tag, "")
            if gone.get(name) == function.linkage:
                renamed.append(name)
        if renamed:
            raise PassError(
                f"{spell('@', renamed[0])} was renamed or removed, but 'liveoncall' or a "
                "conditional entry needs it to keep its name while LLVM has the module"
            )


def set_function_attributes(function: Function, attributes: AttributeSet) -> None:
    function.attributes = function.attributes.with_function(attributes)


def _surviving(names: Iterable[str], module: Module) -> list[GlobalValue]:
    return [value for value in map(module.get, names) if value is not None]
