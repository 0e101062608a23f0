"""Remove the globals that no root needs.

    define void @main() { ret void }
    define internal void @helper() { ret void }    ; nothing live names it, so it goes

Deciding and editing are separate: `GlobalLiveness` finds what is live without parsing a body.
All dead globals drop their references before any is erased, so dead cycles can be removed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from optpy.analysis.globals import GlobalLiveness
from optpy.ir import (
    CompoundConstant,
    ConstantExpr,
    DIArgList,
    Function,
    GlobalAlias,
    GlobalValue,
    GlobalVariable,
    Metadata,
    Module,
    Poison,
    Value,
    zero,
)
from optpy.ir.use_scan import debug_records_on_expressions, is_used_by_line
from optpy.passapi import Context, module_pass
from optpy.passapi.liveness import LIVENESS_PARAMETERS, decide_liveness
from optpy.passes.globaldce.dead_vtables import functions_of_dead_vtables
from optpy.passes.globaldce.lists import remove_empty_constructors, trim_conditional_lists

_KINDS = {Function: "functions", GlobalVariable: "global variables", GlobalAlias: "global aliases"}


@module_pass("globaldce", parameters=LIVENESS_PARAMETERS)
def run(module: Module, context: Context) -> bool:
    liveness = decide_liveness(module, context)
    in_dead_vtables = functions_of_dead_vtables(liveness, context)
    if context.strings("why-live"):
        from optpy.passapi.why_live import answer_why_live

        answer_why_live(liveness, context)
    dead = [value for value in module.global_values if value not in liveness]
    _report(dead, in_dead_vtables, liveness, context)
    changed = remove_empty_constructors(module, context)
    changed |= trim_conditional_lists(liveness)
    for function in module.functions:
        if function in liveness:
            changed |= _drop_unused_expressions(function)
    for value in dead:
        value.drop_references()
    _clear_vtable_slots(module, {value for value in dead if value.is_used})
    for value in dead:
        value.erase()
    return changed or bool(dead)


def _report(
    dead: list[GlobalValue],
    in_dead_vtables: Mapping[GlobalValue, object],
    liveness: GlobalLiveness,
    context: Context,
) -> None:
    for value in dead:
        kind = _KINDS.get(type(value), "indirect functions")
        context.count(f"Number of {kind} removed")
        if value in in_dead_vtables:
            cause = ": a virtual call could reach it only through the dead "
            context.remark("DeadVTable", value, "removed ", value, cause, in_dead_vtables[value])
        elif context.wants_remarks:
            is_conditional = value in liveness.used
            cause = "no conditional entry holds" if is_conditional else "nothing live needs it"
            context.remark("Removed", value, "removed ", value, f": {cause}")


def _drop_unused_expressions(function: Function) -> bool:
    """As in opt, an expression over a global goes too if only debug records name it."""
    changed = False
    for record in debug_records_on_expressions(function):
        for index, operand in enumerate(record.operands):
            old = operand.values if isinstance(operand, DIArgList) else (operand,)
            if any(map(_is_unused_expression, old)):
                values = cast("Sequence[Value]", old)
                new = [
                    Poison(each.type) if _is_unused_expression(each) else each for each in values
                ]
                record.set_operand(
                    index, DIArgList(new) if isinstance(operand, DIArgList) else new[0]
                )
                changed = True
    return changed


def _is_unused_expression(operand: Metadata) -> bool:
    if not isinstance(operand, CompoundConstant):
        return False
    return bool(operand.referenced_globals()) and not is_used_by_line(operand)


def _clear_vtable_slots(module: Module, functions: set[Value]) -> None:
    """A dead function that is still in use is in a vtable, in a slot that no call reaches."""
    for table in module.variables if functions else ():
        if not functions.isdisjoint(table.referenced_globals()):
            table.set_operand(0, _cleared(table.operands[0], functions))


def _cleared(constant: Value, functions: set[Value]) -> Value:
    if _points_to(constant, functions):
        return zero(constant.type)
    if not isinstance(constant, CompoundConstant):
        return constant
    # A relative slot must become 0, not the distance from the vtable to null.
    if constant.opcode == "sub" and any(
        isinstance(end, ConstantExpr)
        and end.opcode == "ptrtoint"
        and _points_to(end.operands[0], functions)
        for end in constant.operands
    ):
        return zero(constant.type)
    return constant.with_operands([_cleared(operand, functions) for operand in constant.operands])


def _points_to(pointer: Value, functions: set[Value]) -> bool:
    if isinstance(pointer, ConstantExpr) and pointer.opcode in ("dso_local_equivalent", "no_cfi"):
        pointer = pointer.operands[0]
    return pointer in functions
