"""Rewrite a `memset`, `memcpy` or `memmove` so that it writes only some ranges of its bytes."""

from __future__ import annotations

from typing import cast

from optpy.ir import I8, AttributeSet, CallBase, ConstantInt, GetElementPtr, IntType
from optpy.passes.dse.aggressive.byte_liveness import COPIES
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import Write
from optpy.transforms.assignments import Assignments
from optpy.transforms.cloning import clone_instruction

_DESTINATION, _SOURCE, _LENGTH = range(3)


class Pieces:
    def __init__(self, state: State) -> None:
        self._may_create = state.context.may_create
        self._assignments = Assignments(state.function, state.memory.pointers)

    def can_cut(self, write: Write) -> bool:
        call = write.instruction
        return (
            (write.name == "llvm.memset" or write.name in COPIES)
            and call.parent is not None
            and (
                self._may_create("debug-expression", call) or not self._assignments.linked_to(call)
            )
        )

    def can_move(self, write: Write) -> bool:
        """Whether a piece may start later than the whole did."""
        return self._may_create(
            "copy-offset" if write.name in COPIES else "offset", write.instruction
        )

    def aligned(self, write: Write, ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Widen ranges to the destination's alignment, so that every piece keeps it."""
        size = cast(int, write.location.size)
        unit = _alignment(cast(CallBase, write.instruction), _DESTINATION)
        return [(start - start % unit, min(end + -end % unit, size)) for start, end in ranges]

    def keep_only(self, write: Write, ranges: list[tuple[int, int]]) -> None:
        """The ranges are sorted and apart. The call itself becomes the last piece."""
        call = cast(CallBase, write.instruction)
        starts = [0, *(end for _, end in ranges)]
        ends = [*(start for start, _ in ranges), cast(int, write.location.size)]
        for start, end in zip(starts, ends, strict=True):
            if start < end:
                self._assignments.drop_bytes(call, call.operands[_DESTINATION], start, end - start)
        for start, end in ranges[:-1]:
            piece = clone_instruction(call)
            piece.insert_before(call)
            _narrow(piece, start, end)
        _narrow(call, *ranges[-1])


def _alignment(call: CallBase, index: int) -> int:
    return cast(int, call.attributes.parameter(index).get("align") or 1)


def _narrow(call: CallBase, start: int, end: int) -> None:
    length_type = cast(IntType, call.operands[_LENGTH].type)
    call.set_operand(_LENGTH, ConstantInt(length_type, end - start))
    # It lists fields by their offsets from the old start.
    call.set_metadata("tbaa.struct", None)
    for index in (_DESTINATION, _SOURCE):
        pointer, given = call.operands[index], call.attributes.parameter(index)
        if not pointer.type.is_pointer:
            continue
        kept = {name: given.get(name) for name in given if name != "initializes"}
        if start:
            offset = ConstantInt(length_type, start)
            moved = GetElementPtr(I8, pointer, [offset], flags=["inbounds"])
            moved.insert_before(call)
            moved.set_metadata("dbg", call.get_metadata("dbg"))
            call.set_operand(index, moved)
            # `dereferenceable` and the like speak of the old address.
            kept = {name: kept[name] for name in kept if name in ("nonnull", "noundef")}
            if "align" in given:
                kept["align"] = min(_alignment(call, index), start & -start)
        call.attributes = call.attributes.with_parameter(index, AttributeSet(kept))
