"""A call overwrites the bytes that `initializes` names, before it reads them.

    store i32 0, ptr %p                            ; dead
    call void @fill(ptr initializes((0, 4)) %p)

The promise covers that one parameter and a normal return. So the callee must not reach the bytes
through another argument or an escaped pointer, and nothing may read them after it unwinds.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import CallEffects
from optpy.analysis.memory import EXACT, MUST_ALIAS, NO_ALIAS, Location
from optpy.ir import Call, CallBase
from optpy.passes.dse.state import State


def initialized_locations(state: State, call: CallBase, effects: CallEffects) -> list[Location]:
    """The initialized ranges that start at an argument, in objects that the caller writes."""
    memory = state.memory
    wholes = {
        index: Location(memory.pointers, operand)
        for index, operand in enumerate(call.operands[: len(effects.operands)])
        if operand.type.is_pointer
    }
    found = []
    for index, whole in wholes.items():
        if state.writes.group_of(whole.object) is None:
            continue
        size = _initialized_size(state, call, effects, index, whole)
        for other_index, other in wholes.items():
            if size and other_index != index:
                result = memory.aliasing.alias(whole, other)
                if result == MUST_ALIAS:
                    size = min(size, _initialized_size(state, call, effects, other_index, other))
                elif result != NO_ALIAS:
                    size = 0
        if size:
            found.append(Location(memory.pointers, whole.pointer, EXACT, size, call))
    return found


def _initialized_size(
    state: State, call: CallBase, effects: CallEffects, index: int, whole: Location
) -> int:
    if index >= len(call.arguments):
        return 0
    here, there = call.argument_attributes(index)
    ranges = cast(
        "tuple[tuple[int, int], ...]", here.get("initializes") or there.get("initializes")
    )
    # With `byval`, what is initialized is the callee's copy.
    if not ranges or "byval" in here or "byval" in there:
        return 0
    memory, target = state.memory, whole.object
    # A summary lists the globals that the callee names apart from other memory.
    if effects.summary is not None and effects.summary.globals and not target.is_local:
        return 0
    if (memory.other_access(call, effects) or effects.errno) and (
        not target.is_local
        or memory.escapes.has_escaped(target, call)
        or memory.is_seen_after_longjmp(target, effects)
    ):
        return 0
    if effects.may_throw and not (
        "dead_on_unwind" in here
        or "dead_on_unwind" in there
        or (
            isinstance(call, Call)
            and whole.pointer is target.value
            and state.is_dead_on_unwind(target)
        )
    ):
        return 0
    return next((end for start, end in ranges if start == 0), 0)
