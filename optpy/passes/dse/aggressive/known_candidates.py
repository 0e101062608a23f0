"""A quick test of which values a place could be known to hold, which spares most writes a search.

A wrong answer only wastes a search or loses a removal.
"""

from __future__ import annotations

from collections import Counter
from typing import TypeAlias

from optpy.analysis.memory import EXACT, MEMSETS, Location, MemoryObject
from optpy.ir import CallBase, Constant, Load, Phi, Store, Value
from optpy.passes.dse.aggressive.conditions import Conditions
from optpy.passes.dse.noop import allocates
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import Write

# An object, and the offset in it if that is a constant.
_Place: TypeAlias = tuple[MemoryObject, int | None]

# Constant stores of more bytes than this count as filling their whole object.
_WIDEST_STORE = 64
# A value that is stored in many places, and compared with many others, would make many pairs.
_MAX_PLACES = 16


def written_value(write: Write) -> Value | None:
    """What a plain store writes, or the byte that a `memset` repeats."""
    instruction = write.instruction
    if not write.is_removable:
        return None
    if type(instruction) is Store:
        return instruction.operands[0]
    return instruction.operands[1] if write.name in MEMSETS else None


class Candidates:
    def __init__(self, state: State, conditions: Conditions, writes: dict[Write, Value]) -> None:
        self._state = state
        self._trace = state.memory.pointers.trace
        self._stored = Counter((_place(write.location), value) for write, value in writes.items())
        self._fills: Counter[MemoryObject] = Counter()
        # For each object: a mask of the bytes that constant stores write, and of those that two do.
        self._bytes: dict[MemoryObject, tuple[int, int]] = {}
        for write, value in writes.items():
            if write.name or isinstance(value, Constant):
                target, mask = write.location.object, _mask(write)
                if mask is None:
                    self._fills[target] += 1
                else:
                    once, twice = self._bytes.get(target, (0, 0))
                    self._bytes[target] = once | mask, twice | once & mask
        # For a place and a value: the others that may be there, and are compared with it.
        self._tested: dict[tuple[_Place, Value], set[Value]] = {}
        self._add_tests(conditions)

    def is_worth_a_search(self, write: Write, value: Value) -> bool:
        location = write.location
        place, target = _place(location), location.object
        if self._stored[place, value] > 1 or self._may_come_from(place, value) or target.is_merge:
            return True
        if not write.name and not isinstance(value, Constant):
            return target in self._fills
        mask = _mask(write)
        once, twice = self._bytes.get(target, (0, 0))
        return (
            bool(once if mask is None else twice & mask)
            or self._fills[target] > (mask is None)
            or is_zeroed(self._state, target)
        )

    def may_be_at(self, location: Location, value: Value) -> bool:
        place = _place(location)
        return (
            isinstance(value, Constant)
            or location.object.is_merge
            or (place, value) in self._stored
            or self._may_come_from(place, value)
            or location.object in self._fills
        )

    def is_tested(self, location: Location, value: Value, other: Value) -> bool:
        """Whether `other` may be at the location, and some branch compares it with `value`."""
        return other in self._tested.get((_place(location), value), ())

    def _may_come_from(self, place: _Place, value: Value) -> bool:
        if type(value) is Load and self._loaded_from(value) == place:
            return True
        return type(value) is Phi or (place, value) in self._tested

    def _loaded_from(self, load: Load) -> _Place:
        target, anchor, offset = self._trace(load.operands[0])
        return target, offset if anchor is target.value else None

    def _add_tests(self, conditions: Conditions) -> None:
        stored_at: dict[Value, list[_Place]] = {}
        for place, value in self._stored:
            if not isinstance(value, Constant):
                stored_at.setdefault(value, []).append(place)
        for left, right in conditions.equalities():
            for held, value in ((left, right), (right, left)):
                for source in (held, *held.values) if type(held) is Phi else (held,):
                    places = stored_at.get(source, [])[:_MAX_PLACES]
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


def _mask(write: Write) -> int | None:
    """The bytes of a small store at a constant offset. Distant bytes may share a bit."""
    location, size = write.location, write.location.size
    if write.name or location.anchor is not location.object.value or location.extent != EXACT:
        return None
    if size is None or size > _WIDEST_STORE:
        return None
    mask = (1 << size) - 1 << location.offset % 1024
    return mask | mask >> 1024
