"""A quick test of which values a place could be known to hold, which spares most writes a search.

A wrong answer only wastes a search or loses a removal.
"""

from __future__ import annotations

from math import inf
from typing import TypeAlias

from optpy.analysis.memory import MEMSETS, Location, MemoryObject
from optpy.ir import Block, CallBase, Constant, Load, Phi, Store, Value
from optpy.passes.dse.aggressive.conditions import Conditions
from optpy.passes.dse.aggressive.enclosing_fill import pattern_of
from optpy.passes.dse.noop import allocates
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import Write

# An object, and the offset in it if that is a constant.
_Place: TypeAlias = tuple[MemoryObject, int | None]

# Constant stores of more bytes than this count as filling their whole object.
_WIDEST_STORE = 64
# A value that is stored in many places, and compared with many others, would make many pairs.
_MAX_PAIRS = 16


def written_value(write: Write) -> Value | None:
    """What a plain store writes, or the byte that a `memset` repeats."""
    instruction = write.instruction
    if not write.is_removable:
        return None
    if type(instruction) is Store:
        return instruction.operands[0]
    return instruction.operands[1] if write.name in MEMSETS else None


class Candidates:
    """`writes` are in reverse post order, so one path to each has only earlier ones on it."""

    def __init__(self, state: State, conditions: Conditions, writes: dict[Write, Value]) -> None:
        self._state = state
        self._trace = state.memory.pointers.trace
        self._patterns: dict[Value, bytes | None] = {}
        self._order = state.flow.order
        # For a place and a value, or a byte of a constant: the first block that writes it there.
        self._first_block: dict[tuple[_Place, Value | int], int] = {}
        self._places: dict[Value, list[_Place]] = {}
        self._repeats: set[Write] = set()
        for write, value in writes.items():
            self._add_write(write, value)
        # For a place and a value: the others that may be there, and are compared with it.
        self._tested: dict[tuple[_Place, Value], set[Value]] = {}
        self._constants: dict[Value, list[Value]] = {}
        for left, right in conditions.equalities():
            self._add_test(left, right)
            self._add_test(right, left)

    def pattern(self, value: Value) -> bytes | None:
        if value not in self._patterns:
            self._patterns[value] = pattern_of(value, self._state.memory.layout)
        return self._patterns[value]

    def is_worth_a_search(self, write: Write, value: Value) -> bool:
        if write in self._repeats:
            return True
        location, by = write.location, self._order[write.access.block]
        if type(value) is Phi:
            return self._may_be_found(_place(location), value, by) or all(
                self.may_be_at(location, each, source) for each, source in value.incoming
            )
        if type(location.anchor) is Phi:
            address, source = location.anchor.incoming[0]
            if self.may_be_at(self._state.memory.aliasing.moved(location, address), value, source):
                return True
        return self._may_be_found(_place(location), value, by)

    def may_be_at(self, location: Location, value: Value, block: Block) -> bool:
        """At the end of the block."""
        place, by = _place(location), self._order.get(block, len(self._order))
        return (
            type(value) is Phi
            or type(location.anchor) is Phi
            or self._is_written(place, value, by)
            or self._may_be_found(place, value, by)
        )

    def is_compared(self, location: Location, value: Value) -> bool:
        """Whether some branch compares the value with a constant, or with what may be there."""
        return value in self._constants or (_place(location), value) in self._tested

    def is_tested(self, location: Location, value: Value, other: Value) -> bool:
        """Whether `other` may be at the location, and some branch compares it with `value`."""
        return other in self._tested.get((_place(location), value), ())

    def _is_written(self, place: _Place, value: Value, by: int) -> bool:
        """Whether a block whose number is at most `by` may put the value there."""
        first, anywhere = self._first_block.get, (place[0], None)
        if first((place, value), inf) <= by or first((anywhere, value), inf) <= by:
            return True
        pattern = self.pattern(value) if isinstance(value, Constant) else None
        if not pattern:
            return False
        return (
            first((place, pattern[0]), inf) <= by
            or first((anywhere, pattern[0]), inf) <= by
            or (pattern == b"\0" and is_zeroed(self._state, place[0]))
        )

    def _may_be_found(self, place: _Place, value: Value, by: int) -> bool:
        """Whether a load or a test may show that the value is there."""
        if (place, value) in self._tested:
            return True
        if type(value) is Load and self._loaded_from(value) == place:
            return True
        equal = self._constants.get(value)
        return equal is not None and any(self._is_written(place, each, by) for each in equal)

    def _loaded_from(self, load: Load) -> _Place:
        target, anchor, offset = self._trace(load.operands[0])
        return target, offset if anchor is target.value else None

    def _add_write(self, write: Write, value: Value) -> None:
        target, offset = place = _place(write.location)
        block, add = self._order[write.access.block], self._first_block.setdefault
        if self._is_written(place, value, block):
            self._repeats.add(write)
        self._places.setdefault(value, []).append(place)
        add(((target, None) if write.name else place, value), block)
        pattern = self.pattern(value) if isinstance(value, Constant) else None
        size = write.location.size or 0
        if pattern and (write.name or offset is None or size > _WIDEST_STORE):
            for byte in set(pattern):
                add(((target, None), byte), block)
        elif pattern and offset is not None:
            for at, byte in enumerate(pattern * (size // len(pattern)), offset):
                add(((target, at), byte), block)

    def _add_test(self, held: Value, value: Value) -> None:
        if isinstance(held, Constant):
            constants = self._constants.setdefault(value, [])
            if len(constants) < _MAX_PAIRS:
                constants.append(held)
            return
        for source in (held, *held.values) if type(held) is Phi else (held,):
            places = self._places.get(source, [])[:_MAX_PAIRS]
            if type(source) is Load:
                places.append(self._loaded_from(source))
            for place in places:
                self._tested.setdefault((place, value), set()).add(held)


def is_zeroed(state: State, target: MemoryObject) -> bool:
    call = target.value
    return target.is_local and isinstance(call, CallBase) and allocates(state, call, "zeroed")


def _place(location: Location) -> _Place:
    target = location.object
    return target, location.offset if location.anchor is target.value else None
