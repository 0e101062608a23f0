"""Remove a write, or cut its ends off, if on every path nothing observes those bytes.

    store i64 0, ptr %p                    ; dead
    br i1 %c, label %halves, label %whole
  halves:
    store i32 1, ptr %p
    store i32 2, ptr %p.4
    ret void
  whole:
    call void @free(ptr %p)
    ret void

`ByteLiveness` shows that each byte is overwritten, or its object ends, before anything may observe
it. A write that overwrites another may be removed too, since its own bytes are dead in turn.
"""

from __future__ import annotations

from collections import Counter

from optpy.analysis.memory import EXACT
from optpy.ir import Unreachable
from optpy.passes.dse.aggressive.byte_liveness import ByteLiveness
from optpy.passes.dse.aggressive.pieces import Pieces
from optpy.passes.dse.aggressive.split_fill import split_fill
from optpy.passes.dse.plain_calls import is_plain_call
from optpy.passes.dse.publication import may_signal
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write

_COUNTER = "dse-every-path"
_DEAD = Edit("DeadOnEveryPath", "Number of stores dead by the byte on every path")
_TRIMMED = Edit("TrimmedOnEveryPath", "Number of memory intrinsics cut to their live bytes")

# Erasing a write may erase the load of its value, or a capture, and so make other writes dead. Each
# round costs as much as the first, so a fixed number keeps the time linear.
_MAX_ROUNDS = 4


def remove_dead_bytes(state: State) -> None:
    """This must be the last rule: the analyses do not follow what it does to memory intrinsics."""
    # A second return of `setjmp` and the resumption of a coroutine follow no edge of the CFG.
    is_coroutine = "presplitcoroutine" in state.function.attributes.function
    if state.memory.escapes.returns_twice or is_coroutine:
        return
    for _ in range(_MAX_ROUNDS):
        candidates = _candidates(state)
        if not candidates:
            return
        liveness = ByteLiveness(state, candidates)
        if not _remove_dead_writes(state, liveness):
            break
    pieces = Pieces(state)
    for write, live in liveness.live.items():
        if live and write.name and write.location.extent == EXACT and pieces.can_cut(write):
            _shorten(state, pieces, write, liveness.cells.ranges(write.location, live))


def _candidates(state: State) -> list[Write]:
    """The removable writes, but for those that are alone in an object that the caller can see."""
    writes = [write for write in state.writes.in_order if write.instruction.parent]
    located = state.writes.located
    counts = Counter(
        each.location.object for each in writes if each.ends_object or each.access in located
    )
    may_be_initialized = any(
        each.effects and (each.effects.initializes or each.effects.fills)
        for each in state.ssa.definitions
    )
    return [
        write
        for write in writes
        if write.is_removable
        and write.location.size != 0
        and not write.instruction.is_used
        and (not may_signal(state, write) or is_plain_call(state, write.access))
        and (
            counts[write.location.object] > 1
            or write.location.object.is_local
            or may_be_initialized
            or state.is_dead_on_return(write.location.object)
            or isinstance(write.access.block.last, Unreachable)
        )
    ]


def _remove_dead_writes(state: State, liveness: ByteLiveness) -> bool:
    """Returns whether a reader or a capture went with them."""
    state.released.clear()
    expected = len(state.ssa.accesses)
    for write, live in liveness.live.items():
        if not live and write.instruction.parent and state.context.should_execute(_COUNTER):
            state.remove(write, _DEAD, "on every path, it is overwritten or ends before a read")
            expected -= 1
    return bool(state.released) or len(state.ssa.accesses) < expected


def _shorten(state: State, pieces: Pieces, write: Write, live: list[tuple[int, int]]) -> None:
    kept = pieces.aligned(write, live)
    start, end = kept[0][0], kept[-1][1]
    if start and not pieces.can_move(write):
        start = 0
    lost = (write.location.size or 0) - (end - start)
    if split_fill(state, pieces, write, kept):
        return
    if lost and state.context.should_execute(_COUNTER):
        call = write.instruction
        state.note(_TRIMMED, call, f"cut {lost} bytes off ", call, ": no path reads them")
        pieces.keep_only(write, [(start, end)])
