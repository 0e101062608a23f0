"""Update assignment tracking when a write loses some of its bytes.

A `#dbg_assign` with the `!DIAssignID` of a write says that the variable is in memory after it.
For the bytes that are no longer written, a second record says that only the value is known.
Erasing a whole write needs no edit: a record whose ID no instruction has says just that.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import Pointers
from optpy.ir import DebugRecord, DINode, Function, Instruction, MDNode, Metadata, Poison, Value
from optpy.transforms.salvage import FRAGMENT, Operation, expression_of, forget_value, operations_of


class Assignments:
    """The `#dbg_assign` records of a function, collected on first use."""

    def __init__(self, function: Function, pointers: Pointers) -> None:
        self._function = function
        self._pointers = pointers
        self._records: dict[Metadata, list[DebugRecord]] | None = None

    def linked_to(self, write: Instruction) -> list[DebugRecord]:
        identity = write.get_metadata("DIAssignID")
        if identity is None:
            return []
        if self._records is None:
            self._records = {}
            for instruction in self._function.instructions():
                for record in instruction.debug_records:
                    if record.kind == "dbg_assign":
                        linked = record.operands[DebugRecord.ASSIGN_ID]
                        self._records.setdefault(linked, []).append(record)
        records = self._records.get(identity, [])
        return [record for record in records if record.operands[DebugRecord.ASSIGN_ID] is identity]

    def drop_bytes(self, write: Instruction, destination: Value, start: int, size: int) -> None:
        """Say that `write` no longer stores the `size` bytes at `destination + start`."""
        unlinked = DINode("DIAssignID", is_distinct=True)
        for record in self.linked_to(write):
            whole = described_bits(record)
            first = self._bit_in_record(record, destination, start)
            if whole is None or first is None:
                _unlink(record, unlinked)
                continue
            low, high = max(first, 0), min(first + 8 * size, whole[1])
            if high - low == whole[1]:
                _unlink(record, unlinked)
            elif low < high:
                part = DebugRecord(record.kind, record.operands)
                part.insert_after(record)
                _narrow(part, whole[0] + low, high - low)
                _unlink(part, unlinked)

    def _bit_in_record(self, record: DebugRecord, destination: Value, start: int) -> int | None:
        """How many bits past the record's address `destination + start` is."""
        address = record.operands[DebugRecord.ADDRESS]
        if not isinstance(address, Value) or not address.type.is_pointer:
            return None
        _, anchor, offset = self._pointers.trace(address)
        for operation in operations_of(record.operands[DebugRecord.ADDRESS_EXPRESSION]):
            if operation[0] != "DW_OP_plus_uconst":
                return None
            offset += cast(int, operation[1])
        _, written_anchor, written_offset = self._pointers.trace(destination)
        return 8 * (written_offset + start - offset) if anchor is written_anchor else None


def _unlink(record: DebugRecord, unlinked: MDNode) -> None:
    record.set_operand(DebugRecord.ASSIGN_ID, unlinked)
    address = record.operands[DebugRecord.ADDRESS]
    if isinstance(address, Value):
        record.set_operand(DebugRecord.ADDRESS, Poison(address.type))


def _narrow(record: DebugRecord, offset: int, size: int) -> None:
    operations = operations_of(record.operands[DebugRecord.EXPRESSION])
    if any(operation[0] != FRAGMENT for operation in operations):
        # An expression that computes the value cannot be split, since carries cross fragments.
        forget_value(record)
    fragment: Operation = (FRAGMENT, offset, size)
    record.set_operand(DebugRecord.EXPRESSION, expression_of([fragment]))


def described_bits(record: DebugRecord) -> tuple[int, int] | None:
    """The offset and the size of the part of its variable that a record describes."""
    for operation in operations_of(record.operands[DebugRecord.EXPRESSION]):
        if operation[0] == FRAGMENT:
            return cast(int, operation[1]), cast(int, operation[2])
    variable = record.operands[DebugRecord.VARIABLE]
    type = variable.get("type") if isinstance(variable, DINode) else None
    seen = set()
    while isinstance(type, DINode) and type not in seen:
        seen.add(type)
        size = type.get("size")
        if isinstance(size, int) and size:
            return 0, size
        type = type.get("baseType") if type.kind == "DIDerivedType" else None
    return None
