"""Remove the globals that no root needs.

    define void @main() { ret void }
    define internal void @helper() { ret void }    ; nothing live names it, so it goes

Deciding and editing are separate: `GlobalLiveness` finds what is live without reading a body.
The dead then let go of all that they name, and only then are erased, so cycles are no trouble.
"""

from __future__ import annotations

from collections.abc import Sequence

from optpy.analysis.global_liveness import GlobalLiveness
from optpy.ir import (
    CompoundConstant,
    Function,
    GlobalAlias,
    GlobalValue,
    GlobalVariable,
    Module,
    Value,
    zero,
)
from optpy.passapi import Context, module_pass
from optpy.passapi.liveness import LIVENESS_PARAMETERS, decide_liveness
from optpy.passes.globaldce.lists import remove_empty_constructors, trim_conditional_lists

_KINDS = {Function: "functions", GlobalVariable: "global variables", GlobalAlias: "global aliases"}


@module_pass("globaldce", parameters=LIVENESS_PARAMETERS)
def run(module: Module, context: Context) -> bool:
    liveness = decide_liveness(module, context)
    if context.strings("why-live"):
        from optpy.passapi.why_live import answer_why_live

        answer_why_live(liveness, context)
    dead = [value for value in module.global_values if value not in liveness]
    _announce(dead, liveness, context)
    changed = remove_empty_constructors(module, context)
    changed |= trim_conditional_lists(liveness)
    for value in dead:
        value.drop_references()
    for value in dead:
        if value.is_used:
            _clear_vtable_slots(value)
        value.erase()
    return changed or bool(dead)


def _announce(dead: list[GlobalValue], liveness: GlobalLiveness, context: Context) -> None:
    for value in dead:
        kind = _KINDS.get(type(value), "indirect functions")
        context.count(f"Number of {kind} removed")
        if context.wants_remarks:
            is_conditional = value in liveness.used
            cause = "no conditional entry holds" if is_conditional else "nothing live needs it"
            context.remark("Removed", value, "removed ", value, f": {cause}")


def _clear_vtable_slots(function: GlobalValue) -> None:
    """A dead function that is still in use is in a vtable, in a slot that no call reaches."""
    for opcode in ("dso_local_equivalent", "no_cfi"):
        for wrapper in _users_by_opcode([function], opcode):
            _clear(wrapper)
    _clear(function)


def _clear(pointer: GlobalValue | CompoundConstant) -> None:
    # A relative slot must become 0, not the distance from the vtable to null.
    for distance in _users_by_opcode(_users_by_opcode([pointer], "ptrtoint"), "sub"):
        distance.replace_all_uses_with(zero(distance.type), in_metadata=False)
    pointer.replace_all_uses_with(zero(pointer.type), in_metadata=False)


def _users_by_opcode(values: Sequence[Value], opcode: str) -> list[CompoundConstant]:
    users = [user for value in values for user in value.users()]
    return [user for user in users if isinstance(user, CompoundConstant) and user.opcode == opcode]
