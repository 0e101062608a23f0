"""Update `llvm.global_ctors`, `llvm.used` and `!llvm.used.conditional` for the removed globals."""

from __future__ import annotations

from collections.abc import Sequence

from optpy.analysis.globals import (
    CONDITIONAL_LIST,
    ConditionalEntry,
    GlobalLiveness,
    constructor_list,
    empty_constructors,
    named_global,
)
from optpy.ir import (
    I32,
    ArrayType,
    ConstantAggregate,
    ConstantInt,
    GlobalVariable,
    MDNode,
    MDTuple,
    Module,
    Null,
    Value,
)
from optpy.passapi import Context


def remove_empty_constructors(module: Module, context: Context) -> bool:
    variable, empty = constructor_list(module), empty_constructors(module)
    if variable is None or not empty:
        return False
    for entry in empty:
        function = entry.operands[1]
        context.count("Number of empty constructors removed")
        context.remark("EmptyConstructor", function, "removed the empty constructor ", function)
    gone = set(empty)
    _shorten(variable, [entry for entry in _elements(variable) if entry not in gone])
    return True


def trim_conditional_lists(liveness: GlobalLiveness) -> bool:
    """Remove dead globals from `llvm.used` and the entries, so that none is left with `null`."""
    module = liveness.module
    if not liveness.entries:
        return False
    used = module.get_variable("llvm.used")
    dead = {member for member in liveness.used if member not in liveness}
    if used is not None and dead:
        kept = [member for member in _elements(used) if named_global(member) not in dead]
        _shorten(used, kept)
        if not kept and not used.is_used:
            used.erase()
    trimmed_lists: dict[MDTuple, MDTuple] = {}
    nodes = [
        _trimmed(entry, liveness, trimmed_lists)
        for entry in liveness.entries
        if entry.target is not None and entry.target in liveness
    ]
    if nodes == module.named_metadata[CONDITIONAL_LIST]:
        return bool(dead)
    module.named_metadata[CONDITIONAL_LIST] = nodes
    if not nodes:
        del module.named_metadata[CONDITIONAL_LIST]
    return True


def _trimmed(
    entry: ConditionalEntry, liveness: GlobalLiveness, trimmed_lists: dict[MDTuple, MDTuple]
) -> MDNode:
    target, mode, _ = entry.node.operands
    listed = entry.dependency_list
    if entry.needs_all and not liveness.holds(entry):
        # Without its dead dependency the entry would hold, and a second run would keep the
        # target for it. An empty list in mode 0 never holds.
        return MDTuple([target, ConstantInt(I32, 0), MDTuple()])
    if listed not in trimmed_lists:
        live = [operand for operand in listed.operands if named_global(operand) in liveness.reasons]
        trimmed_lists[listed] = listed if len(live) == len(listed.operands) else MDTuple(live)
    if trimmed_lists[listed] is listed:
        return entry.node
    return MDTuple([target, mode, trimmed_lists[listed]])


def _elements(variable: GlobalVariable) -> Sequence[Value]:
    assert isinstance(variable.initializer, ConstantAggregate)
    return variable.initializer.operands


def _shorten(variable: GlobalVariable, elements: Sequence[Value]) -> None:
    assert isinstance(variable.value_type, ArrayType)
    type = ArrayType(variable.value_type.element, len(elements))
    variable.initializer = ConstantAggregate(type, elements) if elements else Null(type)
