"""The liveness that `globaldce` acts on, for it and for the passes that show its decisions."""

from __future__ import annotations

from optpy.analysis.globals import GlobalLiveness, constructor_list, empty_constructors
from optpy.ir import ConstantAggregate, GlobalValue, Module
from optpy.passapi.context import Context
from optpy.passapi.options import is_aggressive

_VISIBILITIES = ("vfe-linkage-unit-visibility", "no-vfe-linkage-unit-visibility")
LIVENESS_PARAMETERS = (*_VISIBILITIES, "aggressive")


def decide_liveness(module: Module, context: Context) -> GlobalLiveness:
    visibilities = tuple(filter(_VISIBILITIES.__contains__, context.parameters))
    return GlobalLiveness(
        module,
        eliminates_virtual_functions=context.flag("enable-vfe"),
        sees_linkage_unit=visibilities[-1:] == _VISIBILITIES[:1],
        needs_live_vtable=is_aggressive(context),
        ignoring=edges_of_empty_constructors(module),
    )


def edges_of_empty_constructors(module: Module) -> set[tuple[GlobalValue, GlobalValue]]:
    variable, empty = constructor_list(module), set(empty_constructors(module))
    if variable is None or not empty:
        return set()
    assert isinstance(variable.initializer, ConstantAggregate)
    staying = [entry for entry in variable.initializer.operands if entry not in empty]
    entries = [entry for entry in staying if isinstance(entry, ConstantAggregate)]
    needed = {named for entry in entries for named in entry.referenced_globals()}
    return {(variable, named) for named in variable.referenced_globals() if named not in needed}
