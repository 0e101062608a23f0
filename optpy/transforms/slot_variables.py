"""Keeping the source variables of a stack slot visible to a debugger when the slot is promoted."""

from __future__ import annotations

from optpy import ir
from optpy.ir import Alloca, DebugRecord, DINode, Instruction, Phi, Store, Value
from optpy.ir.building.insertion import PADS
from optpy.transforms.salvage import FRAGMENT, operations_of


class SlotVariables:
    """A `#dbg_declare` or `#dbg_assign` on the slot becomes a `#dbg_value` at each assignment."""

    def __init__(self, slot: Alloca) -> None:
        self._is_one_value = slot.count is ir.ConstantInt(ir.I32, 1)
        # The slot may also be the value of a pointer variable, which does not live in it.
        self._records = [each for each in slot.debug_users() if _address_of(each) is slot]
        # A variable has one `#dbg_assign` for each store, which all say the same of it.
        self._variables = {_variable_of(record): record for record in self._records}

    def describe_store(self, store: Store) -> None:
        """A `#dbg_assign` already stands at each store that has an assignment ID."""
        for record in self._variables.values():
            if record.kind == "dbg_declare" or store.get_metadata("DIAssignID") is None:
                self._describe(record, store.value, store)

    def describe_phi(self, phi: Phi) -> None:
        place: Instruction | None = phi
        while self._variables and isinstance(place, (Phi, *PADS)):
            place = place.next
        # Nothing follows a `catchswitch`, so a phi in its block is not described.
        if place is not None:
            for record in self._variables.values():
                self._describe(record, phi, place)

    def finish(self) -> None:
        for record in self._records:
            operands = record.operands
            if record.kind == "dbg_assign":
                DebugRecord("dbg_value", [*operands[:3], operands[-1]]).insert_after(record)
            record.erase()

    def _describe(self, record: DebugRecord, value: Value, place: Instruction) -> None:
        _, variable, expression, *_, location = record.operands
        operations = operations_of(expression)
        if record.kind == "dbg_assign":
            operations = [*operations, *operations_of(record.operands[record.ADDRESS_EXPRESSION])]
        # Any other expression is about the address, or a variable that is not all in the slot.
        if not self._is_one_value or any(each[0] != FRAGMENT for each in operations):
            value = ir.Poison(value.type)
        assert isinstance(location, DINode)
        scope = {
            key: field for key, field in location.fields.items() if key in ("scope", "inlinedAt")
        }
        nowhere = DINode("DILocation", {"line": 0, **scope})
        DebugRecord("dbg_value", [value, variable, expression, nowhere]).insert_before(place)


def _address_of(record: DebugRecord) -> object:
    index = {"dbg_declare": record.VALUE, "dbg_assign": record.ADDRESS}.get(record.kind)
    return None if index is None else record.operands[index]


def _variable_of(record: DebugRecord) -> object:
    _, variable, expression, *_, location = record.operands
    inlined_at = location.get("inlinedAt") if isinstance(location, DINode) else None
    return variable, tuple(operations_of(expression)), inlined_at
