"""Shorten a `memset` or `memcpy` whose start or end is overwritten.

    call void @llvm.memset(ptr align 8 %p, i8 0, i64 32)    ; the length becomes 24
    store i64 1, ptr %p.24

The search has shown that nothing reads those bytes. Cuts fall on multiples of the destination's
alignment, because such chunks are written whole anyway, and on whole elements of an atomic one.
Only a `memset` loses its start, and `memmove` and the inline forms stay as they are, as in opt.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import EXACT
from optpy.ir import I8, AttributeSet, CallBase, ConstantInt, GetElementPtr, Instruction, IntType
from optpy.passes.dse.state import OTHER_COUNTER, Edit, State
from optpy.passes.dse.writes import Write
from optpy.transforms.assignments import Assignments

_TRIMMED = Edit("Trimmed", "Number of ends cut off memory intrinsics")

_MEMSETS = ("llvm.memset", "llvm.memset.element.unordered.atomic")
_MEMCPYS = ("llvm.memcpy", "llvm.memcpy.element.unordered.atomic")
_DESTINATION, _LENGTH, _ELEMENT_SIZE = 0, 2, 3


def trim_partly_overwritten(state: State) -> None:
    assignments = Assignments(state.function, state.memory.pointers)
    for write, killers in state.partly_covered.items():
        call = write.instruction
        if call.parent is None or not write.covered or write.name not in _MEMSETS + _MEMCPYS:
            continue
        assert isinstance(call, CallBase)
        if assignments.linked_to(call) and not state.context.may_create("debug-expression", call):
            continue
        by = {(start, end): killer for start, end, killer in killers}
        size, alignment = cast(int, write.location.size), _alignment(call)
        start, end = write.covered[-1]
        if start > 0 and end >= size:
            kept = start + -start % alignment
            if _cut(state, assignments, write, 0, kept, by[start, end]):
                size = kept
        start, end = write.covered[0]
        if start <= 0 and end < size and write.name in _MEMSETS:
            _cut(state, assignments, write, end - end % alignment, size, by[start, end])


def _alignment(call: CallBase) -> int:
    return cast(int, call.attributes.parameter(_DESTINATION).get("align") or 1)


def _cut(
    state: State, assignments: Assignments, write: Write, start: int, end: int, by: Instruction
) -> bool:
    """Keep only the bytes from `start` to `end`, which cuts off one end of the write."""
    call, context = cast(CallBase, write.instruction), state.context
    size, destination = cast(int, write.location.size), call.operands[_DESTINATION]
    element = cast(ConstantInt, call.operands[_ELEMENT_SIZE]).value if "atomic" in write.name else 1
    lost = size - (end - start)
    if lost <= 0 or (end - start) % element or (start and not context.may_create("offset", call)):
        return False
    if not context.should_execute(OTHER_COUNTER):
        return False
    reason = ("overwritten by ", by) if by.parent else ("overwritten later",)
    which = "first" if start else "last"
    state.note(_TRIMMED, call, f"cut the {which} {lost} bytes off ", call, ": ", *reason)
    assignments.drop_bytes(call, destination, 0 if start else end, lost)
    length_type = cast(IntType, call.operands[_LENGTH].type)
    call.set_operand(_LENGTH, ConstantInt(length_type, end - start))
    attributes = call.attributes.parameter(_DESTINATION).adding("align", _alignment(call))
    if start:
        moved = GetElementPtr(
            I8, destination, [ConstantInt(length_type, start)], flags=["inbounds"]
        )
        moved.insert_before(call)
        moved.set_metadata("dbg", call.get_metadata("dbg"))
        call.set_operand(_DESTINATION, moved)
        still_true = ("align", "nonnull", "noundef")
        attributes = AttributeSet({n: attributes.get(n) for n in attributes if n in still_true})
    call.attributes = call.attributes.with_parameter(_DESTINATION, attributes)
    state.memory.forget(call)
    write.location = state.memory.locations.of_operand(call, write.name, _DESTINATION)
    assert write.location.extent == EXACT
    return True
