"""Keeping the source variables of a stack slot visible to a debugger when the slot is promoted."""

from __future__ import annotations

from typing import NamedTuple, cast

from optpy import ir
from optpy.ir import Alloca, DebugRecord, DINode, Function, Instruction, Metadata, Phi, Store
from optpy.ir.building.insertion import PADS
from optpy.ir.bulk_edits import add_value_record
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


class _Variable(NamedTuple):
    """What a new `#dbg_value` says besides the value, and where that value is the variable's."""

    record: DebugRecord
    description: tuple[Metadata, ...]
    is_known_at_store: bool
    is_known_at_phi: bool


class SlotVariables:
    """A `#dbg_declare` or `#dbg_assign` on the slot becomes a `#dbg_value` at each assignment."""

    def __init__(
        self,
        shared: FunctionVariables,
        slot: Alloca,
        records: list[DebugRecord],
        assignments: list[DebugRecord],
    ) -> None:
        self._shared, self._slot = shared, slot
        declares = [each for each in reversed(records) if each.kind == "dbg_declare"]
        # Any other `#dbg_value` is of a pointer variable, which does not live in the slot.
        self._indirect = [
            each
            for each in reversed(records)
            if each.kind == "dbg_value" and operations_of(each.operands[2])[:1] == [_DEREF]
        ]
        self._obsolete = declares + self._indirect + assignments
        # A variable has one `#dbg_assign` for each store, which all say the same of it.
        tracked = {(_identity(each), _fragment(each)): each for each in assignments}
        self._is_tracked = bool(tracked)
        self._variables = list(map(self._variable, [*tracked.values(), *declares]))

    def describe_store(self, store: Store, is_only_store: bool = False) -> None:
        described = set()
        for record in self._shared.linked_to(store) if self._is_tracked else ():
            described.add(_identity(record))
            operands = record.operands
            DebugRecord("dbg_value", [*operands[:3], operands[-1]]).insert_after(record)
            record.erase()
        for record, description, is_known, _ in self._variables:
            if not described or record.kind == "dbg_declare" or _identity(record) not in described:
                value = store.value if is_known else ir.Poison(store.value.type)
                add_value_record(store, value, description)
        for record in self._indirect if is_only_store else ():
            variable, expression, nowhere = self._description(record)
            direct = expression_of(operations_of(expression)[1:])
            add_value_record(store, store.value, (variable, direct, nowhere))

    def describe_phi(self, phi: Phi, place: Instruction | None) -> None:
        """`place` is the `first_insertion_point` of its block."""
        for variable in self._variables:
            if variable.is_known_at_phi and place is not None:
                add_value_record(place, phi, variable.description, is_first=True)

    def finish(self) -> None:
        for record in self._obsolete:
            record.erase()

    def _variable(self, record: DebugRecord) -> _Variable:
        operations = operations_of(record.operands[record.EXPRESSION])
        is_pointer_to_it, has_room = operations == [_DEREF], self._has_room_for(record)
        # Any other expression that starts so computes with the address, not with the value.
        is_direct = operations[:1] != [_DEREF]
        if record.kind == "dbg_assign" and operations_of(record.operands[5]):
            is_direct = False  # The variable starts somewhere inside the slot.
        return _Variable(
            record,
            self._description(record),
            is_pointer_to_it or (is_direct and has_room),
            has_room and (is_direct or is_pointer_to_it),
        )

    def _has_room_for(self, record: DebugRecord) -> bool:
        """Whether one value in the slot covers all that the record describes."""
        bits, layout, type = described_bits(record), self._shared.layout, self._slot.allocated_type
        if bits is None:
            count = self._slot.count
            is_one = isinstance(count, ir.ConstantInt) and count.value == 1
            return is_one and record.kind == "dbg_declare"
        return layout.is_sized(type) and 8 * layout.alloc_size(type) >= bits[1]

    def _description(self, record: DebugRecord) -> tuple[Metadata, ...]:
        _, variable, expression, *_, location = record.operands
        return variable, expression, self._shared.locations.line_zero(cast(DINode, location))


def first_insertion_point(block: ir.Block) -> Instruction | None:
    """None in the block of a `catchswitch`, where nothing else may stand."""
    place = block.first
    while isinstance(place, (Phi, *PADS)):
        place = place.next
    return place


def _identity(record: DebugRecord) -> object:
    return record.operands[record.VARIABLE], cast(DINode, record.operands[-1]).get("inlinedAt")


def _fragment(record: DebugRecord) -> object:
    return tuple(each for each in operations_of(record.operands[2]) if each[0] == FRAGMENT)
