"""Gives the alias analysis three more ways to keep accesses apart, which help every other rule.

constant_addresses    two ranges at known addresses
nonzero_index         two places in one object
separate_storage      two objects
"""

from __future__ import annotations

from optpy.analysis.memory import Location
from optpy.ir import Instruction, Value
from optpy.passes.dse.aggressive import constant_addresses, nonzero_index, separate_storage
from optpy.passes.dse.aggressive.conditions import Conditions
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write
from optpy.support.caching import cached_property


def sharpen_aliasing(state: State) -> None:
    rules = _Rules(state)
    state.memory.aliasing.are_disjoint = rules.separates
    state.before_removal.append(rules.explain)


class _Rules:
    def __init__(self, state: State) -> None:
        self._state = state
        self._conditions = conditions = Conditions(state.flow)
        self._indices = nonzero_index.KnownIndices(conditions, state.memory.pointers)
        # A debug counter counts each pair of pointers once, however often it is asked about.
        self._allowed: dict[tuple[str, frozenset[Value]], bool] = {}
        # For each pointer, the last access that each rule kept apart from it.
        self._uses: dict[Value, dict[Edit, tuple[Value, str]]] = {}

    def separates(self, a: Location, b: Location) -> bool:
        if a.object is b.object:
            if self._indices.separates(a, b):
                return self._use(a, b, *nonzero_index.RULE)
        elif self._storage.separates(a, b):
            return self._use(a, b, *separate_storage.RULE)
        return constant_addresses.are_at_different_addresses(
            self._state.memory.layout, a, b
        ) and self._use(a, b, *constant_addresses.RULE)

    def explain(self, write: Write) -> None:
        """Give a remark for each rule that was applied to a write that is about to be removed."""
        removed = write.instruction
        for edit, (other, reason) in self._uses.get(write.location.pointer, {}).items():
            is_erased = isinstance(other, Instruction) and other.parent is None
            named = "an access that was removed" if is_erased else other
            self._state.note(edit, removed, removed, " does not alias ", named, ": ", reason)

    @cached_property
    def _storage(self) -> separate_storage.SeparateStorage:
        return separate_storage.SeparateStorage(self._conditions, self._state.memory.pointers)

    def _use(self, a: Location, b: Location, counter: str, edit: Edit, reason: str) -> bool:
        key = counter, frozenset((a.pointer, b.pointer))
        if key not in self._allowed:
            self._allowed[key] = self._state.context.should_execute(counter)
        if self._allowed[key]:
            for own, other in ((a, b), (b, a)):
                self._uses.setdefault(own.pointer, {})[edit] = other.at or other.pointer, reason
        return self._allowed[key]
