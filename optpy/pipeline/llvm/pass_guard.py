"""Edits that are made for a round trip through LLVM's passes, and undone after it.

LLVM's passes know nothing of optpy's extensions to the IR, such as `liveoncall`. A guard restates
one in standard IR, so its safety rests on the LangRef and not on how any one pass behaves.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable

from optpy.ir import AttributeSet, Function, GlobalValue, Module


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

    LLVM renames no global that other modules can see, so the names stay valid.
    """

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._linkages: dict[str, str] = {}
        self._unnamed: list[str] = []
        self._builtins: list[str] = []

    def add(self, value: GlobalValue, linkage: str) -> None:
        if not value.name:
            value.name = f"{self._tag}.{len(self._unnamed)}"
            self._unnamed.append(value.name)
        if linkage != value.linkage:
            self._linkages[value.name] = value.linkage
            value.linkage = linkage
        if isinstance(value, Function) and not value.is_intrinsic:
            # No two tags are equal, so `mergefunc` cannot send the calls to another function.
            # With `nobuiltin`, a `@strlen` is not mistaken for the C library function.
            found = value.attributes.function
            if "nobuiltin" not in found:
                self._builtins.append(value.name)
            tagged = found.adding("nobuiltin").adding_string(self._tag, value.name)
            set_function_attributes(value, tagged)

    def remove(self, module: Module) -> None:
        builtins = set(self._builtins)
        # A function that LLVM outlined from a tagged one has the tag too.
        for function in module.functions:
            found = function.attributes.function
            if self._tag in found.strings:
                added = ["nobuiltin"] if found.strings[self._tag] in builtins else []
                set_function_attributes(function, found.without(*added).without_string(self._tag))
        for value in _surviving(self._linkages, module):
            value.linkage = self._linkages[value.name]
        for value in _surviving(self._unnamed, module):
            value.name = ""


def set_function_attributes(function: Function, attributes: AttributeSet) -> None:
    function.attributes = function.attributes.with_function(attributes)


def _surviving(names: Iterable[str], module: Module) -> list[GlobalValue]:
    return [value for value in map(module.get, names) if value is not None]
