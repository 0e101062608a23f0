"""How to get rid of a global that stays only because virtual function elimination is off."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from optpy.analysis.globals import GlobalLiveness
from optpy.ir import ConstantInt, Function, GlobalValue, GlobalVariable, MDTuple, Module
from optpy.passapi.context import Context
from optpy.passapi.liveness import LIVENESS_PARAMETERS, edges_of_empty_constructors

_PASS = f"globaldce<{LIVENESS_PARAMETERS[0]}>"
_COMPILER_FLAGS = "-flto -fvisibility=hidden -fvirtual-function-elimination"


class VFEAdvice:
    """It asks what would be live with elimination fully on, and with no vtable holding anything."""

    def __init__(self, liveness: GlobalLiveness, context: Context) -> None:
        self._liveness = liveness
        self._context = context
        self._supposed: tuple[GlobalLiveness, GlobalLiveness] | None = None

    def lines(self, value: GlobalValue) -> Iterator[str]:
        if not any(_is_vtable(link) for link, _ in self._liveness.chain(value)[:-1]):
            return
        eliminating, without_vtables = self._suppose()
        if value not in eliminating:
            yield "no virtual call reaches it: it stays only because elimination is off"
            if self._context.flag("enable-vfe"):
                yield f"  if this is the whole program, run -passes='{_PASS}'"
            else:
                yield f"  leave out -enable-vfe=false, and run -passes='{_PASS}'"
        elif value not in without_vtables:
            yield "only a vtable keeps it, and virtual function elimination is off for that"
            yield "  to remove it if no virtual call reaches it, compile the whole program with"
            yield f"  {_COMPILER_FLAGS}"
            yield f"  and run -passes='internalize,{_PASS}'"
            yield "  with -internalize-public-api-list=main"

    def _suppose(self) -> tuple[GlobalLiveness, GlobalLiveness]:
        if self._supposed is None:
            module = self._liveness.module
            slots = {
                (table, held)
                for table in module.variables
                if _is_vtable(table) and not _is_compiled_for_elimination(table, module)
                for held in table.referenced_globals()
                if isinstance(held, Function)
            }
            self._supposed = _eliminating(module, ()), _eliminating(module, slots)
        return self._supposed


def _eliminating(
    module: Module, ignoring: Collection[tuple[GlobalValue, GlobalValue]]
) -> GlobalLiveness:
    ignored = edges_of_empty_constructors(module).union(ignoring)
    return GlobalLiveness(module, sees_linkage_unit=True, ignoring=ignored)


def _is_vtable(value: GlobalValue) -> bool:
    """Without LTO, only the Itanium ABI's name tells. clang has no elimination for other ABIs."""
    if not isinstance(value, GlobalVariable):
        return False
    return value.name.startswith(("_ZTV", "_ZTC")) or bool(value.all_metadata("type"))


def _is_compiled_for_elimination(table: GlobalVariable, module: Module) -> bool:
    visibility = table.get_metadata("vcall_visibility")
    levels = visibility.operands[:1] if isinstance(visibility, MDTuple) else ()
    numbers = [module.flag("Virtual Function Elim"), *(levels or [None])]
    return all(isinstance(each, ConstantInt) and not each.is_zero for each in numbers)
