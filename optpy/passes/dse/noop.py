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
        # For each block: the equality that its branch tests, and the successor if it holds.
        self._tests: dict[Block, tuple[Compare, Block]] = {}
        self._tested: set[tuple[Value, Value]] = set()
        for block in state.flow.order:
            branch = block.last
            if isinstance(branch, Branch) and isinstance(test := branch.operands[0], Compare):
                self._add_test(block, branch, test)

    def remove(self, write: Write) -> bool:
        instruction = write.instruction
        reason = None
        if isinstance(instruction, Store):
            value, address = instruction.operands
            if isinstance(value, Load) and value.operands[0] is address:
                reason = self._was_loaded(write, value)
            elif (address, value) in self._tested:
                reason = self._was_tested(write, address, value)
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

    def _add_test(self, block: Block, branch: Branch, test: Compare) -> None:
        left, right = test.operands
        for loaded, value in ((left, right), (right, left)):
            if (
                isinstance(loaded, Load)
                and test.opcode == "icmp"
                and test.predicate in ("eq", "ne")
                and (not value.type.is_pointer or isinstance(value, Null))
            ):
                self._tested.add((loaded.address, value))
                self._tests[block] = test, branch.successors[test.predicate == "ne"]

    def _was_loaded(self, write: Write, load: Load) -> tuple[object, ...] | None:
        # As in opt, give up if the load is defined by a memory phi and a write follows it.
        since = self._state.ssa.accesses[load].defining
        if since.kind == PHI and since is not write.access.defining:
            return None
        return ("it stores what ", load, " found there") if self._still_holds(write, load) else None

    def _was_tested(self, write: Write, address: Value, value: Value) -> tuple[object, ...] | None:
        dominators, block = self._state.flow.dominators, write.access.block
        above = cast(Block, dominators.immediate_dominator(block))
        if above not in self._tests:
            return None
        test, if_equal = self._tests[above]
        left, right = test.operands
        load = left if right is value else right if left is value else None
        if (
            isinstance(load, Load)
            and load.address is address
            and load.is_unordered
            and dominators.edge_dominates(above, if_equal, block)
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
