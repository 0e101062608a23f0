"""Find the earlier writes that one later write, the killer, makes dead.

The search goes up from the killer to a write that it overwrites, and then down from that write
along every path, until the killer or another overwrite, to see that nothing can read it. If the
caller can see the object, no path may leave the function or unwind before that either.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from optpy.analysis.memory import DEFINITION, PHI, Access, Location
from optpy.ir import Block, Fence, Instruction
from optpy.passes.dse import reasons
from optpy.passes.dse.coverage import (
    ALL,
    PART,
    coverage,
    ends_object,
    is_same_iteration,
    must_follow,
    needs_plain_first_write,
    overwrites,
)
from optpy.passes.dse.publication import releasing_call
from optpy.passes.dse.reasons import Reason
from optpy.passes.dse.state import PARTIAL_LIMIT, PATH_LIMIT, SCAN_LIMIT, WALK_LIMIT, State
from optpy.passes.dse.writes import ALL_BYTES, Write

_OUT_OF_SCANS, _OUT_OF_STEPS = reasons.limit_reached(SCAN_LIMIT), reasons.limit_reached(WALK_LIMIT)


class Search:
    """`written` is what the killer writes. With `initializes`, it writes that before it reads."""

    def __init__(self, state: State, killer: Write, written: Location, initializes: bool) -> None:
        self._state = state
        self._killer = killer
        self._written = written
        self._initializes = initializes
        self._scans_left, self._steps_left, self._partials_left = state.budgets
        self._starts = [killer.access.defining]
        self._seen = {killer.access.defining}
        self._is_dead_on_unwind = state.is_dead_on_unwind(written.object)

    def killed(self, floor: int) -> Iterator[tuple[Write, int]]:
        """Each write from position `floor` on that is dead where the killer covers it, and how
        much that is. The caller may erase it before it asks for the next."""
        for dead, covered in self._walk_up(floor):
            if self._is_unread(dead):
                above = dead.access.defining
                yield dead, covered
                self._add_start(above)

    def _add_start(self, start: Access) -> None:
        if start not in self._seen:
            self._seen.add(start)
            self._starts.append(start)

    def _start_above(self, phi: Access, most: int) -> None:
        order = self._state.flow.order
        here = order[phi.block]
        for source in phi.incoming:
            # Following a back edge would find writes that come after the killer.
            if order[source.block] < here:
                self._add_start(source)
                most -= 1
                if not most:
                    return

    def _walk_up(self, floor: int) -> Iterator[tuple[Write, int]]:
        """From each start, the nearest write that the killer overwrites, and by how much."""
        state, killer, written = self._state, self._killer, self._written
        may_read, located = state.memory.may_read, state.writes.located
        home, dies_on_unwind, target = killer.access.block, self._is_dead_on_unwind, written.object
        unseen, non_readers = state.ssa.unseen_throws, state.memory.non_readers[target]
        anchor, mask = written.anchor, ALL_BYTES if self._initializes else killer.mask
        steps_left, (near_cost, far_cost) = self._steps_left, state.step_costs
        for start in self._starts:
            if start.position < floor or (
                start.kind == DEFINITION and not start.instruction.parent
            ):
                continue
            scans_left, current = self._scans_left, start
            if not scans_left:
                self._explain(start, _OUT_OF_SCANS)
                continue
            while current.position >= floor:
                cost = near_cost if current.block is home else far_cost
                if steps_left <= cost:
                    self._explain(current, _OUT_OF_STEPS)
                    break
                steps_left -= cost
                if current.kind == PHI:
                    self._start_above(current, steps_left)
                    break
                below, current = current, current.defining
                instruction, effects = below.instruction, below.effects
                # These cannot be removed, and `_is_unread` checks whether they read the dead write.
                if effects is not None:
                    if effects.is_marker or not effects.visible:
                        continue
                    if below.may_throw and dies_on_unwind:
                        continue
                elif type(instruction) is Fence:
                    continue
                if (
                    not dies_on_unwind
                    and (below.may_throw or unseen)
                    and (thrower := self._thrower(below))
                ):
                    self._explain(below, reasons.may_unwind(thrower))
                    break
                if below.reads:
                    if effects is None and state.memory.synchronizes(instruction):
                        self._explain(below, reasons.synchronizes(instruction))
                        break
                    # A `memcpy` that reads the location may still be dead itself.
                    is_intrinsic = effects is not None and effects.is_intrinsic
                    if (
                        not is_intrinsic
                        and instruction not in non_readers
                        and may_read(instruction, written)
                    ):
                        self._explain(below, instruction)
                        break
                if below is not start and len(below.users) <= scans_left:
                    reader = None
                    for user in below.users:
                        if (
                            user.reads
                            and user.instruction not in non_readers
                            and user is not start
                            and may_read(user.instruction, written)
                        ):
                            reader = user.instruction
                            break
                    if reader is not None:
                        self._explain(below, reader)
                        break
                write = located.get(below)
                if write is None or not write.is_removable:
                    continue
                # Most writes are to other bytes or another object, which is quick to see.
                other = write.location
                if other.anchor is anchor:
                    if not write.mask & mask:
                        continue
                elif other.object is not target and not (other.object.is_merge or target.is_merge):
                    continue
                covered = self._coverage(write)
                if not covered or (effects is not None and instruction.is_used):
                    continue
                if covered == PART:
                    if self._partials_left <= 1:
                        steps_left -= 1
                        state.reasons.keep(write, reasons.limit_reached(PARTIAL_LIMIT))
                        continue
                    self._partials_left -= 1
                yield write, covered
                break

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

    def _explain(self, at: Access, obstacle: Reason | Instruction) -> None:
        """A walk has ended. The obstacle, or the reader, is why the next write above stays."""
        state = self._state
        if not state.reasons.are_wanted:
            return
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
        target, located = location.object, state.writes.located
        may_initialize, non_readers = (
            needs_plain_first_write(memory, target),
            memory.non_readers[target],
        )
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
                if access is killer and self._is_initialized(dead):
                    continue
                if (
                    access.reads
                    and instruction not in non_readers
                    and memory.may_read(instruction, location)
                ):
                    dead.reader = access
                    state.reasons.keep_for_reader(dead, instruction)
                    return False
                if may_initialize and must_follow(state, access, location):
                    return False
                if access.kind != DEFINITION or access is killer or access is origin:
                    continue
                other = located.get(access)
                if other is not None and overwrites(memory, other, dead):
                    # Across a back edge, the same SSA value may be another address.
                    if flow.order[access.block] <= flow.order[origin.block]:
                        return False
                    killing_blocks[access.block] = None
                    continue
            # More users than this use up the limit in any case.
            most = len(pending) + self._scans_left + 1
            users = reversed(access.users)
            for user in users if len(access.users) <= most else islice(users, most):
                if user not in seen:
                    seen.add(user)
                    pending.append(user)
        # A `select` or `phi` that the killer overwrites points into the killer's object.
        if target.is_merge:
            target = self._written.object
        if release := releasing_call(state, dead, target, pending, killer):
            keep(dead, reasons.synchronizes(release))
            return False
        is_dead_on_return = state.is_dead_on_return(self._written.object)
        return is_dead_on_return or self._is_killed_on_all_paths(dead, killing_blocks)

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
