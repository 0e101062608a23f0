"""Modules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from optpy.errors import IRError
from optpy.ir.checks import expect, stale_error
from optpy.ir.comdat import Comdat
from optpy.ir.constants import ConstantInt
from optpy.ir.function import Function
from optpy.ir.global_data import GlobalAlias, GlobalIFunc, GlobalVariable
from optpy.ir.globals import GlobalValue
from optpy.ir.layout import DataLayout
from optpy.ir.lazy import printer, show
from optpy.ir.metadata import MDNode, MDTuple, Metadata
from optpy.ir.names import spell

if TYPE_CHECKING:
    from optpy.ir.lazy import Loader
    from optpy.ir.types import NamedStructType

AnyGlobal = TypeVar("AnyGlobal", bound=GlobalValue)
_ATTRIBUTE_CLASSES = {
    "name": str,
    "source_filename": str,
    "triple": str,
    "inline_asm": str,
    "data_layout": DataLayout,
    "named_metadata": dict,
}


class Module:
    """A translation unit: its globals, its target and its named metadata.

    The lists of globals are snapshots, so erasing while going through one is safe.

    `name` is where it came from. `named_metadata` maps names such as `llvm.ident` to lists of
    nodes, and may be edited freely.
    """

    def __init__(self, name: str = "<module>") -> None:
        self.name = name
        self.source_filename = name
        self.triple = ""
        self.data_layout = DataLayout()
        self.inline_asm = ""
        self.named_metadata: dict[str, list[MDNode]] = {}
        self._comdats: dict[str, Comdat] = {}
        self._globals: dict[GlobalValue, None] = {}
        self._symbols: dict[str, GlobalValue] = {}
        self._last_suffix = 0
        # It grows with every edit to one of the globals.
        self._revision = 0
        # Set once the numbers that unnamed globals were read with no longer ascend.
        self._needs_numbering = False
        self._loader: Loader | None = None
        # Set on the module that keeps the old contents, once one of LLVM's passes has run.
        self._is_stale = False

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if name == "data_layout" and isinstance(value, str):
                value = DataLayout(value)
            if value is None and _ATTRIBUTE_CLASSES.get(name) is str:
                value = ""
            if name in _ATTRIBUTE_CLASSES:
                expect(value, _ATTRIBUTE_CLASSES[name], f"a module's `{name}`")
            object.__setattr__(self, name, value)

    def __str__(self) -> str:
        return show(self)

    def __repr__(self) -> str:
        return printer().overview(self)

    def __copy__(self) -> Module:
        # Two modules cannot share a global, so every copy is deep.
        return self.__deepcopy__({})

    def __deepcopy__(self, memo: dict[int, Any]) -> Module:
        from optpy.ir.copying import copy_module

        return copy_module(self, memo)

    def __reduce__(self) -> tuple[Any, ...]:
        from optpy.ir.copying import reduce_module

        return reduce_module(self)

    def __iter__(self) -> Iterator[GlobalValue]:
        return iter(self.global_values)

    def __contains__(self, name: str) -> bool:
        return spell("@", name) in self._symbols

    def __getitem__(self, name: str) -> Any:
        """The global of this name. Only the caller knows its class, so type checkers allow any."""
        found = self.get(name)
        if found is None:
            raise KeyError(name)
        return found

    def get(self, name: str) -> GlobalValue | None:
        """The global of this name, given without its `@`."""
        return self._symbols.get(spell("@", name))

    def get_function(self, name: str) -> Function | None:
        """The function of this name, or None."""
        found = self.get(name)
        return found if isinstance(found, Function) else None

    def get_variable(self, name: str) -> GlobalVariable | None:
        """The global variable of this name, or None."""
        found = self.get(name)
        return found if isinstance(found, GlobalVariable) else None

    @property
    def global_values(self) -> list[GlobalValue]:
        """Variables, aliases, ifuncs and functions, in the order in which they are printed."""
        return [*self.variables, *self.aliases, *self.ifuncs, *self.functions]

    @property
    def functions(self) -> list[Function]:
        """Its functions, declared or defined, in order."""
        return self._all(Function)

    @property
    def variables(self) -> list[GlobalVariable]:
        """Its global variables, in order."""
        return self._all(GlobalVariable)

    @property
    def aliases(self) -> list[GlobalAlias]:
        """Its aliases, in order."""
        return self._all(GlobalAlias)

    @property
    def ifuncs(self) -> list[GlobalIFunc]:
        """Its ifuncs, in order."""
        return self._all(GlobalIFunc)

    @property
    def struct_types(self) -> list[NamedStructType]:
        """The named structs that the module was read with."""
        return [] if self._loader is None else self._loader.struct_types()

    def add(self, value: AnyGlobal) -> AnyGlobal:
        """Put a new global after the others of its kind, and return it."""
        expect(value, GlobalValue, "what is added to a module")._refuse_if_stale()
        if self._is_stale:
            raise stale_error("the global that led to this module")
        if value.module is not None or value.origin is not None:
            raise IRError(f"{value._spelling} has been in a module already")
        is_defined = not value.is_declaration if isinstance(value, Function) else value.operands
        if value._is_erased and not is_defined:
            raise IRError(f"{value._spelling} lost its definition when it was erased")
        value._is_erased = False
        value._module = self
        self._globals[value] = None
        self._register(value)
        return value

    def comdat(self, name: str) -> Comdat:
        """The comdat of this name, made if there is none. One without members is not printed."""
        if name not in self._comdats:
            self._comdats[name] = Comdat(name)
        return self._comdats[name]

    def flag(self, name: str) -> Metadata:
        """The value of an entry of `!llvm.module.flags`, or None."""
        for entry in self.named_metadata.get("llvm.module.flags", ()):
            if isinstance(entry, MDTuple) and entry.operands[1:2] == (name,):
                return entry.operands[-1]
        return None

    def _has_semantic_interposition(self) -> bool:
        flag = self.flag("SemanticInterposition")
        return isinstance(flag, ConstantInt) and not flag.is_zero

    def _all(self, kind: type[AnyGlobal]) -> list[AnyGlobal]:
        return [value for value in self._globals if isinstance(value, kind)]

    def _register(self, value: GlobalValue) -> None:
        name = value.name
        if not name:
            self._needs_numbering = True
            return
        while self._symbols.setdefault(value._spelling, value) is not value:
            self._last_suffix += 1
            value._spelling = spell("@", f"{name}.{self._last_suffix}")

    def _unregister(self, value: GlobalValue) -> None:
        if self._symbols.get(value._spelling) is value:
            del self._symbols[value._spelling]

    def _remove(self, value: GlobalValue) -> None:
        self._unregister(value)
        del self._globals[value]
        value._module = None
