"""Remove writes that are overwritten, or whose object ends, before anything reads them.

    store i32 1, ptr %p                    ; dead: overwritten
    store i32 2, ptr %p                    ; dead: the object ends
    call void @free(ptr %p)

No execution can tell the difference, since the bytes are replaced or gone on every path before a
read. Several later writes may share the work: each is shown to make its own bytes dead, and the
earlier write goes once they add up to all of it.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import Location
from optpy.ir import CallBase
from optpy.passes.dse.coverage import ALL
from optpy.passes.dse.initializes import initialized_locations
from optpy.passes.dse.merge import merge_into
from optpy.passes.dse.search import Search
from optpy.passes.dse.state import KILL_COUNTER, Edit, State
from optpy.passes.dse.writes import Write

_OVERWRITTEN = Edit("Overwritten", "Number of stores deleted")
_OVERWRITTEN_IN_PARTS = Edit("OverwrittenInParts", "Number of stores dead by later partials")
_OBJECT_ENDS = Edit("ObjectEnds", "Number of stores dead by a later free or lifetime.end")


def remove_writes_killed_by(state: State, killer: Write) -> None:
    if killer.floor is None or killer.access.defining.position < killer.floor:
        return
    effects = killer.access.effects
    if effects is None or not effects.initializes or killer.ends_object:
        _kill(state, killer, killer.location, killer.floor, initializes=False)
        return
    if killer.access in state.writes.located:
        _kill(state, killer, killer.location, 1, initializes=False)
    if state.context.flag("enable-dse-initializes-attr-improvement"):
        for written in initialized_locations(state, cast(CallBase, killer.instruction), effects):
            group = state.writes.group_of(written.object)
            assert group is not None
            _kill(state, killer, written, group.floor, initializes=True)


def _kill(state: State, killer: Write, written: Location, floor: int, *, initializes: bool) -> None:
    by = killer.instruction
    for dead, covered in Search(state, killer, written, initializes).killed(floor):
        if not state.context.should_execute(KILL_COUNTER):
            continue
        if killer.ends_object:
            state.remove(dead, _OBJECT_ENDS, "its object ends, unread, at ", by)
        elif covered == ALL:
            state.remove(dead, _OVERWRITTEN, "overwritten by ", by)
        else:
            start = cast(int, state.memory.aliasing.distance(dead.location, written))
            if _is_now_covered(state, dead, killer, start, start + cast(int, written.size)):
                state.remove(dead, _OVERWRITTEN_IN_PARTS, "the last of it is overwritten by ", by)
            else:
                merge_into(state, dead, killer, start)
        if by.parent is None:
            return


def _is_now_covered(state: State, dead: Write, killer: Write, start: int, end: int) -> bool:
    """Add a range to those that are dead, and say whether they now make up the whole write."""
    if not state.context.flag("enable-dse-partial-overwrite-tracking"):
        return False
    apart = []
    for low, high in dead.covered or ():
        if high < start or end < low:
            apart.append((low, high))
        else:
            start, end = min(start, low), max(end, high)
    dead.covered = sorted([*apart, (start, end)])
    state.partly_covered.setdefault(dead, []).append((start, end, killer.instruction))
    return start <= 0 and end >= cast(int, dead.location.size)
