"""Remove stores of what memory is known to hold.

    %v = load i32, ptr %p        %m = call ptr @calloc(...)      br (load %p) == 7, label %then
    store i32 %v, ptr %p         store i32 0, ptr %m             then: store i32 7, ptr %p

Each changes nothing if no other write can reach the location in between. A comparison of two
pointers says nothing of their provenance, so it shows this only for null.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import MEMSETS, PHI
from optpy.ir import (
    Alloca,
    Block,
    Branch,
    CallBase,
    Compare,
    Constant,
    Load,
    Null,
    Store,
    Undef,
    Value,
)
from optpy.passes.dse.state import OTHER_COUNTER, Edit, State
from optpy.passes.dse.writes import Write

REDUNDANT = Edit("Redundant", "Number of redundant stores deleted")


class NoopStores:
    def __init__(self, state: State) -> None:
        self._state = state
        # The block of the last store, and what its dominator's branch shows to be equal there.
        self._block: Block | None = None
        self._test: Compare | None = None

    def remove(self, write: Write) -> bool:
        instruction = write.instruction
        reason = None
        if isinstance(instruction, Store):
            value, address = instruction.operands
            if isinstance(value, Load) and value.operands[0] is address:
                reason = self._was_loaded(write, value)
            else:
                if write.access.block is not self._block:
                    self._block = write.access.block
                    self._test = self._equality_on_entry(self._block)
                if self._test is not None and value in self._test.operands:
                    reason = self._was_tested(write, self._test, address, value)
        elif write.name in MEMSETS:
            value = instruction.operands[1]
        else:
            return False
        if reason is None and write.location.object.is_local and isinstance(value, Constant):
            reason = self._is_initial(write, value)
        if reason is None or not self._state.context.should_execute(OTHER_COUNTER):
            return False
        self._state.remove(write, REDUNDANT, *reason)
        return True

    def _equality_on_entry(self, block: Block) -> Compare | None:
        """The comparison that finds its operands equal on the way in from `_first_source`."""
        above = self._first_source(block)
        branch = above and above.last
        if not isinstance(branch, Branch) or not isinstance(test := branch.operands[0], Compare):
            return None
        predicate = test.predicate
        is_equal = predicate in ("eq", "ne") and branch.successors[predicate == "ne"] is block
        return test if is_equal else None

    def _first_source(self, block: Block) -> Block | None:
        """The earliest predecessor. If all paths take one edge into the block, it starts there."""
        order, sources = self._state.flow.order, self._state.flow.cfg.predecessors[block]
        if len(sources) == 1:
            return sources[0]
        return min(order.keys() & sources, key=order.__getitem__, default=None)

    def _was_loaded(self, write: Write, load: Load) -> tuple[object, ...] | None:
        # As in opt, give up if the load is defined by a memory phi and a write follows it.
        since = self._state.ssa.accesses[load].defining
        if since.kind == PHI and since is not write.access.defining:
            return None
        return ("it stores what ", load, " found there") if self._still_holds(write, load) else None

    def _was_tested(
        self, write: Write, test: Compare, address: Value, value: Value
    ) -> tuple[object, ...] | None:
        block, (left, right) = write.access.block, test.operands
        above, load = cast(Block, self._first_source(block)), left if right is value else right
        if (
            isinstance(load, Load)
            and load.address is address
            and load.is_unordered
            and (not value.type.is_pointer or isinstance(value, Null))
            and self._state.flow.dominators.edge_dominates(above, block, block)
            and self._still_holds(write, load)
        ):
            return test, " shows that the value is there already"
        return None

    def _still_holds(self, write: Write, load: Load) -> bool:
        # After `memcpy(&f, p, 4); *(float *)p = f;` the bytes are the same, but the type is new.
        # Without the store, a `float` load would not be seen to depend on an earlier `int` store.
        if not self._state.memory.tags.has_same_type(load, write.instruction):
            return False
        ssa = self._state.ssa
        return ssa.is_unchanged(write.location, ssa.accesses[load].defining, write.access)

    def _is_initial(self, write: Write, value: Constant) -> tuple[object, ...] | None:
        state, allocation = self._state, write.location.object.value
        if isinstance(allocation, Alloca):
            since, is_same = state.ssa.entry, type(value) is Undef
        elif isinstance(allocation, CallBase) and allocation in state.ssa.accesses:
            since = state.ssa.accesses[allocation]
            if type(value) is Undef:
                is_same = allocates(state, allocation, "uninitialized")
            else:
                is_same = value.is_zero and allocates(state, allocation, "zeroed")
        else:
            return None
        if is_same and state.ssa.is_unchanged(write.location, since, write.access):
            return "the memory is still as ", allocation, " left it"
        return None


def allocates(state: State, call: CallBase, kind: str) -> bool:
    """Whether all that can be reached from the call's result is `uninitialized`, or `zeroed`."""
    kinds = state.memory.calls.effects(call).allocation
    return (
        kind in kinds
        and "realloc" not in kinds
        and not state.memory.pointers.is_own_allocator(call)
    )
