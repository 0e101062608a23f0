"""Find the earlier writes that one later write, the killer, makes dead.

The search goes up from the killer to a write that it overwrites, and then down from that write
along every path, until the killer or another overwrite, to see that nothing can read it. If the
caller can see the object, no path may leave the function or unwind before that either.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from optpy.analysis.memory import DEFINITION, PHI, Access, Location
from optpy.ir import Block, CallBase, Fence, Instruction, Store
from optpy.passes.dse import reasons
from optpy.passes.dse.coverage import (
    ALL,
    PART,
    coverage,
    ends_object,
    is_same_iteration,
    is_volatile_or_atomic,
    needs_plain_first_write,
)
from optpy.passes.dse.reasons import Reason
from optpy.passes.dse.state import PARTIAL_LIMIT, PATH_LIMIT, SCAN_LIMIT, WALK_LIMIT, State
from optpy.passes.dse.writes import Write


class Search:
    """`written` is what the killer writes. With `initializes`, it writes that before it reads."""

    def __init__(self, state: State, killer: Write, written: Location, initializes: bool) -> None:
        self._state = state
        self._killer = killer
        self._written = written
        self._initializes = initializes
        self._scans_left, self._steps_left, self._partials_left = state.budgets
        self._near_cost, self._far_cost = state.step_costs
        self._is_dead_on_unwind = state.is_dead_on_unwind(written.object)

    def killed(self, floor: int) -> Iterator[tuple[Write, int]]:
        """Each write from position `floor` on that is dead where the killer covers it, and how
        much that is. The caller may erase it before it asks for the next."""
        order = self._state.flow.order
        starts = [self._killer.access.defining]
        seen = set(starts)
        for start in starts:
            if start.position < floor or (
                start.kind == DEFINITION and not start.instruction.parent
            ):
                continue
            found, covered = self._walk_up(start, floor)
            if found is None:
                continue
            if found.kind == PHI:
                # Following a back edge would find writes that come after the killer.
                here = order[found.block]
                forward = (each for each in found.incoming if order[each.block] < here)
                above = list(islice(forward, self._steps_left))
            else:
                dead = self._state.writes.located[found]
                if not self._is_unread(dead):
                    continue
                above = [found.defining]
                yield dead, covered
            for access in above:
                if access not in seen:
                    seen.add(access)
                    starts.append(access)

    def _walk_up(self, start: Access, floor: int) -> tuple[Access | None, int]:
        """The nearest phi, or the nearest write that the killer overwrites and by how much."""
        state, killer, written = self._state, self._killer, self._written
        may_read, located = state.memory.may_read, state.writes.located
        home, dies_on_unwind, target = killer.access.block, self._is_dead_on_unwind, written.object
        unseen = state.ssa.unseen_throws
        if not self._scans_left:
            return self._stop(start, reasons.limit_reached(SCAN_LIMIT))
        current = start
        while current.position >= floor:
            cost = self._near_cost if current.block is home else self._far_cost
            if self._steps_left <= cost:
                return self._stop(current, reasons.limit_reached(WALK_LIMIT))
            self._steps_left -= cost
            if current.kind == PHI:
                return current, 0
            below, current = current, current.defining
            instruction, effects = below.instruction, below.effects
            # These cannot be removed, and `_is_unread` checks whether they read the dead write.
            if effects is not None:
                if effects.is_marker or not effects.visible or (below.may_throw and dies_on_unwind):
                    continue
            elif isinstance(instruction, Fence):
                continue
            if (
                (below.may_throw or unseen)
                and not dies_on_unwind
                and (thrower := self._thrower(below))
            ):
                return self._stop(below, reasons.may_unwind(thrower))
            if effects is None and below.reads and state.memory.synchronizes(instruction):
                return self._stop(below, reasons.synchronizes(instruction))
            # A `memcpy` that reads the location may still be dead itself.
            is_intrinsic = effects is not None and effects.is_intrinsic
            if below.reads and not is_intrinsic and may_read(instruction, written):
                return self._stop(below, instruction)
            if below is not start and len(below.users) <= self._scans_left:
                for user in below.users:
                    if user.reads and user is not start and may_read(user.instruction, written):
                        return self._stop(below, user.instruction)
            write = located.get(below)
            if write is None or not write.is_removable:
                continue
            other = write.location.object
            if other is not target and not (other.is_merge or target.is_merge):
                continue
            covered = self._coverage(write)
            if not covered or (effects is not None and instruction.is_used):
                continue
            if covered == PART:
                if self._partials_left <= 1:
                    self._steps_left -= 1
                    state.reasons.keep(write, reasons.limit_reached(PARTIAL_LIMIT))
                    continue
                self._partials_left -= 1
            return below, covered
        return None, 0

    def _coverage(self, write: Write) -> int:
        state, killer = self._state, self._killer
        if not killer.ends_object:
            return coverage(state.memory, killer, self._written, write)
        is_ended = ends_object(state.memory, killer.access, write.location)
        return ALL if is_ended and is_same_iteration(state.flow, write, killer.access) else 0

    def _thrower(self, access: Access) -> Instruction | None:
        """This access if it may unwind, or an instruction near it that may and has no access."""
        if access.may_throw:
            return access.instruction
        unseen = self._state.ssa.unseen_throws
        if access.block is self._killer.access.block:
            return unseen.get(access.block)
        return next(iter(unseen.values()), None)

    def _stop(self, at: Access, obstacle: Reason | Instruction) -> tuple[None, int]:
        """End a walk. The obstacle, or the reader, is why the next write above has to stay."""
        if self._state.reasons.are_wanted:
            self._explain(at, obstacle)
        return None, 0

    def _explain(self, at: Access, obstacle: Reason | Instruction) -> None:
        state = self._state
        pending, seen = [at], {at}
        for access in islice(pending, 4 * state.context.limit(WALK_LIMIT) + 100):
            write = state.writes.located.get(access)
            if write is not None and write.is_removable and self._coverage(write):
                if not isinstance(obstacle, Instruction):
                    state.reasons.keep(write, obstacle)
                elif state.memory.may_read(obstacle, write.location):
                    state.reasons.keep_for_reader(write, obstacle)
                continue
            above = (
                [access.defining]
                if access.kind == DEFINITION
                else list(islice(access.incoming, 100) if access.kind == PHI else ())
            )
            for each in above:
                if each not in seen and each.position < access.position:
                    seen.add(each)
                    pending.append(each)

    def _is_unread(self, dead: Write) -> bool:
        state, killer = self._state, self._killer.access
        memory, flow, keep = state.memory, state.flow, state.reasons.keep
        origin, location = dead.access, dead.location
        if origin.block is not killer.block:
            location = state.across_iterations(dead)
        killing_blocks = {killer.block: None}
        if len(origin.users) > self._scans_left:
            keep(dead, reasons.limit_reached(SCAN_LIMIT))
            return False
        pending = list(reversed(origin.users))
        seen = set(pending)
        is_raced, release = _is_atomic(killer), None
        may_initialize = needs_plain_first_write(location.object)
        for index, access in enumerate(pending):
            if self._scans_left < len(pending) - index:
                keep(dead, reasons.limit_reached(SCAN_LIMIT))
                return False
            self._scans_left -= 1
            # Every way back to the address's computation leads through a phi above the write.
            # Past it, `a[i - 1]` may be what was written as `a[i]`, so no alias result holds.
            if access.position < origin.position and not flow.is_loop_invariant(location.pointer):
                keep(dead, reasons.VARIES_IN_LOOP)
                return False
            if access.kind != PHI:
                instruction = access.instruction
                if access.effects is not None and ends_object(memory, access, location):
                    continue
                if access.may_throw and not self._is_dead_on_unwind:
                    keep(dead, reasons.may_unwind(instruction))
                    return False
                if (
                    access.reads
                    and not (access is killer and self._is_initialized(dead))
                    and memory.may_read(instruction, location)
                ):
                    dead.reader = access
                    state.reasons.keep_for_reader(dead, instruction)
                    return False
                if may_initialize and self._must_follow(access, dead):
                    return False
                if access.kind != DEFINITION or access is killer or access is origin:
                    continue
                release = release or (instruction if _may_release(access) else None)
                other = state.writes.located.get(access)
                if other is not None and coverage(memory, other, other.location, dead) == ALL:
                    # Across a back edge, the same SSA value may be another address.
                    if flow.order[access.block] <= flow.order[origin.block]:
                        return False
                    killing_blocks[access.block] = None
                    is_raced |= _is_atomic(access)
                    continue
            for user in islice(reversed(access.users), len(pending) + self._scans_left + 1):
                if user not in seen:
                    seen.add(user)
                    pending.append(user)
        # In `*p = 1; fence(); publish(p); atomic *p = 2`, a thread that races may still read 1.
        target = location.object
        if is_raced and release and target.is_local and memory.escapes.of(target).happens:
            keep(dead, reasons.synchronizes(release))
            return False
        return state.is_dead_on_return(self._written.object) or self._is_killed_on_all_paths(
            dead, killing_blocks
        )

    def _must_follow(self, access: Access, dead: Write) -> bool:
        """Whether this is a volatile or atomic write to bytes that `dead` may initialize."""
        later = self._state.writes.located.get(access)
        return (
            later is not None
            and is_volatile_or_atomic(later)
            and bool(
                self._state.memory.aliasing.alias(later.location.without_type(), dead.location)
            )
        )

    def _is_initialized(self, dead: Write) -> bool:
        return self._initializes and self._written.object is dead.location.object

    def _is_killed_on_all_paths(self, dead: Write, killing_blocks: dict[Block, None]) -> bool:
        """Whether each path to a return or an infinite loop passes one of the blocks."""
        state, home = self._state, dead.access.block
        if home in killing_blocks:
            return True
        tree = state.flow.post_dominators
        meeting: Block | None = self._killer.access.block
        for block in killing_blocks:
            meeting = meeting and tree.nearest_common_dominator(meeting, block)
        limit = state.context.limit(PATH_LIMIT)
        if meeting is not None and tree.dominates(meeting, home):
            pending = [meeting]
        else:
            pending = state.exits[: limit + 2]
        seen = set(pending)
        for block in pending:
            if block is home:
                killer = self._killer.instruction
                state.reasons.keep(dead, ("NotOnAllPaths", ("a path avoids ", killer)))
                return False
            if block not in killing_blocks and block in state.flow.order:
                sources = state.flow.cfg.predecessors[block]
                pending += [source for source in sources[: limit + 1] if source not in seen]
                seen.update(sources[: limit + 1])
            if len(pending) >= limit and (len(pending) > 1 or block not in killing_blocks):
                state.reasons.keep(dead, reasons.limit_reached(PATH_LIMIT))
                return False
        return True


def _is_atomic(access: Access) -> bool:
    return isinstance(access.instruction, Store) and bool(access.instruction.ordering)


def _may_release(access: Access) -> bool:
    call, effects = access.instruction, access.effects
    if effects is None or not effects.other:
        return False
    return isinstance(call, CallBase) and not call.has_attribute("nosync")
