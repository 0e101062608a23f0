"""Remove writes to an object that dies with the function, if nothing can read them first.

    %a = alloca i32
    store i32 1, ptr %a      ; goes
    ret void

Such objects are stack slots, arguments that are copies or `dead_on_return`, and new heap memory
that neither escapes nor is returned. They die on unwinding too, so only reads matter.
"""

from __future__ import annotations

from itertools import islice

from optpy.analysis.memory import PHI, USE, Location
from optpy.ir import Alloca
from optpy.passes.dse import reasons
from optpy.passes.dse.coverage import must_follow, needs_plain_first_write
from optpy.passes.dse.publication import releasing_call
from optpy.passes.dse.state import OTHER_COUNTER, SCAN_LIMIT, Edit, State
from optpy.passes.dse.writes import Write

_UNREAD = Edit("NeverRead", "Number of stores dead at the end of the function")


def remove_unread_writes(state: State) -> None:
    limit = state.context.limit(SCAN_LIMIT)
    writes = state.in_post_order[::-1]
    while writes:
        state.released.clear()
        for write in writes:
            if not write.is_removable or write.instruction.parent is None:
                continue
            if not state.is_dead_on_return(write.location.object):
                if state.reasons.are_wanted:
                    state.reasons.keep_for_caller(write)
            elif (
                _is_never_read(state, write, limit)
                and not write.instruction.is_used
                and state.context.should_execute(OTHER_COUNTER)
            ):
                state.remove(write, _UNREAD, "nothing reads it before the function ends")
        # Heap memory whose address was stored only into dead memory has now never escaped.
        groups = (
            state.writes.group_of(target)
            for target in state.released
            if not isinstance(target.value, Alloca)
        )
        writes = [write for group in groups if group for write in group.writes]


def _is_never_read(state: State, write: Write, limit: int) -> bool:
    location, reader = write.location, write.reader
    if reader and reader.instruction.parent and state.memory.may_read(reader.instruction, location):
        return False
    if not _scan(state, write, location, limit):
        return False
    across_iterations = state.across_iterations(write)
    return across_iterations is location or _scan(state, write, across_iterations, limit)


def _scan(state: State, write: Write, location: Location, limit: int) -> bool:
    may_read, non_readers = state.memory.may_read, state.memory.non_readers[location.object]
    pending = list(islice(write.access.users, limit + 1))
    seen = set(pending)
    is_invariant = False
    for access in pending:
        if len(pending) >= limit:
            state.reasons.keep(write, reasons.limit_reached(SCAN_LIMIT))
            return False
        if access.kind == PHI:
            is_invariant = is_invariant or state.flow.is_loop_invariant(location.pointer)
            if not is_invariant:
                state.reasons.keep(write, reasons.VARIES_IN_LOOP)
                return False
        elif (
            access.reads
            and access.instruction not in non_readers
            and may_read(access.instruction, location)
        ):
            state.reasons.keep_for_reader(write, access.instruction)
            return False
        if access.kind != USE:
            for user in access.users if len(access.users) < limit else islice(access.users, limit):
                if user not in seen:
                    seen.add(user)
                    pending.append(user)
    if needs_plain_first_write(state.memory, location.object) and any(
        must_follow(state, access, location) for access in pending
    ):
        return False
    if release := releasing_call(state, write, location.object, pending):
        state.reasons.keep(write, reasons.synchronizes(release))
        return False
    return True
