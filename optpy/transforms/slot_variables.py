"""Keeping the source variables of a stack slot visible to a debugger when the slot is promoted."""

from __future__ import annotations

from typing import cast

from optpy import ir
from optpy.ir import Alloca, DebugRecord, DINode, Function, Instruction, Metadata, Phi, Store, Value
from optpy.ir.building.insertion import PADS
from optpy.ir.bulk_edits import insert_first
from optpy.transforms.assignments import described_bits
from optpy.transforms.merged_locations import Locations
from optpy.transforms.salvage import FRAGMENT, expression_of, operations_of

_DEREF = ("DW_OP_deref",)


class FunctionVariables:
    """What the slots of one function share."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.layout = function.module.data_layout if function.module else ir.DataLayout()
        self.locations = Locations()
        self._linked: dict[Metadata, list[DebugRecord]] | None = None

    def of(self, slot: Alloca) -> SlotVariables | None:
        records = [each for each in slot.debug_users() if each.kind != "dbg_assign"]
        assignments = self.linked_to(slot)
        return SlotVariables(self, slot, records, assignments) if records or assignments else None

    def linked_to(self, instruction: Instruction) -> list[DebugRecord]:
        """The `#dbg_assign` records that have its `!DIAssignID`, the last one first."""
        identity = instruction.get_metadata("DIAssignID")
        if identity is None:
            return []
        if self._linked is None:
            self._linked = {}
            for each in reversed(self._function.instructions()):
                for record in reversed(each.debug_records):
                    if record.kind == "dbg_assign":
                        linked = record.operands[record.ASSIGN_ID]
                        self._linked.setdefault(linked, []).append(record)
        return [record for record in self._linked.get(identity, ()) if record.instruction]


class SlotVariables:
    """A `#dbg_declare` or `#dbg_assign` on the slot becomes a `#dbg_value` at each assignment."""

    def __init__(
        self,
        shared: FunctionVariables,
        slot: Alloca,
        records: list[DebugRecord],
        assignments: list[DebugRecord],
    ) -> None:
        self._shared, self._slot, self._assignments = shared, slot, assignments
        self._declares = [each for each in records if each.kind == "dbg_declare"][::-1]
        # Any other `#dbg_value` is of a pointer variable, which does not live in the slot.
        self._indirect = [
            each
            for each in reversed(records)
            if each.kind == "dbg_value" and operations_of(each.operands[2])[:1] == [_DEREF]
        ]
        self._tracked = list({(_variable(r), _fragment(r)): r for r in assignments}.values())

    def describe_store(self, store: Store, is_only_store: bool = False) -> None:
        described = set()
        for record in self._shared.linked_to(store) if self._tracked else ():
            described.add(_variable(record))
            DebugRecord("dbg_value", [*record.operands[:3], record.operands[-1]]).insert_after(
                record
            )
            record.erase()
        unlinked = [each for each in self._tracked if _variable(each) not in described]
        for record in unlinked + self._declares:
            is_pointer_to_it = operations_of(record.operands[record.EXPRESSION]) == [_DEREF]
            is_known = is_pointer_to_it or self._is_all_of(record)
            value = store.value if is_known else ir.Poison(store.value.type)
            self._value_record(record, value).insert_before(store)
        for record in self._indirect if is_only_store else ():
            direct = self._value_record(record, store.value)
            rest = operations_of(record.operands[record.EXPRESSION])[1:]
            direct.set_operand(record.EXPRESSION, expression_of(rest))
            direct.insert_before(store)

    def describe_phi(self, phi: Phi, place: Instruction | None) -> None:
        """`place` is the `first_insertion_point` of its block."""
        if place is None:
            return
        for record in self._tracked + self._declares:
            is_pointer_to_it = operations_of(record.operands[record.EXPRESSION]) == [_DEREF]
            if self._is_all_of(record) or (is_pointer_to_it and self._has_room_for(record)):
                insert_first(self._value_record(record, phi), place)

    def finish(self) -> None:
        for record in self._declares + self._indirect + self._assignments:
            record.erase()

    def _is_all_of(self, record: DebugRecord) -> bool:
        """Whether the value in the slot is the whole of what the record describes."""
        if operations_of(record.operands[record.EXPRESSION])[:1] == [_DEREF]:
            return False
        if record.kind == "dbg_assign" and operations_of(record.operands[5]):
            return False  # The variable starts somewhere inside the slot.
        return self._has_room_for(record)

    def _has_room_for(self, record: DebugRecord) -> bool:
        bits, layout, type = described_bits(record), self._shared.layout, self._slot.allocated_type
        if bits is None:
            count = self._slot.count
            is_one = isinstance(count, ir.ConstantInt) and count.value == 1
            return is_one and record.kind == "dbg_declare"
        if not layout.is_sized(type):
            return False
        return 8 * layout.alloc_size(type) >= bits[1]

    def _value_record(self, record: DebugRecord, value: Value) -> DebugRecord:
        _, variable, expression, *_, location = record.operands
        nowhere = self._shared.locations.line_zero(cast(DINode, location))
        return DebugRecord("dbg_value", [value, variable, expression, nowhere])


def first_insertion_point(block: ir.Block) -> Instruction | None:
    """None in the block of a `catchswitch`, where nothing else may stand."""
    place = block.first
    while isinstance(place, (Phi, *PADS)):
        place = place.next
    return place


def _variable(record: DebugRecord) -> object:
    return record.operands[record.VARIABLE], cast(DINode, record.operands[-1]).get("inlinedAt")


def _fragment(record: DebugRecord) -> object:
    return tuple(each for each in operations_of(record.operands[2]) if each[0] == FRAGMENT)
