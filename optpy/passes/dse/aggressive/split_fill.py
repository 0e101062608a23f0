"""Split a `memset` around a dead middle.

    call void @llvm.memset(ptr %p, i8 0, i64 4096)    ; becomes two, of 16 and of 80 bytes
    call void @llvm.memcpy(ptr %p.16, ptr %q, i64 4000)

`ByteLiveness` has shown that nothing observes the middle. The pieces stand where the whole stood,
and write the same value to all the other bytes.
"""

from __future__ import annotations

from optpy.passes.dse.aggressive.pieces import Pieces
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write

_COUNTER = "dse-split-fill"
_SPLIT = Edit("SplitFill", "Number of memsets split around dead bytes")

# One more piece costs an address, and a call or a few stores. Four 16-byte stores pay for that.
_MIN_GAP_BYTES = 64


def split_fill(state: State, pieces: Pieces, write: Write, live: list[tuple[int, int]]) -> bool:
    """Keep only the `live` ranges, and the gaps between them that are too short to pay."""
    attributes = state.function.attributes.function
    if write.name != "llvm.memset" or "optsize" in attributes or "minsize" in attributes:
        return False
    kept = live[:1]
    for start, end in live[1:]:
        if start - kept[-1][1] < _MIN_GAP_BYTES:
            start = kept.pop()[0]
        kept.append((start, end))
    if len(kept) == 1 or not pieces.can_move(write) or not state.context.should_execute(_COUNTER):
        return False
    ranges = ", ".join(f"{start}-{end - 1}" for start, end in kept)
    state.note(
        _SPLIT, write.instruction, "split ", write.instruction, f": only bytes {ranges} are live"
    )
    pieces.keep_only(write, kept)
    return True
