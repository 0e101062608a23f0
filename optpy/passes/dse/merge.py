"""Fold a narrow constant store into the wide constant store before it.

    store i32 0, ptr %p
    store i8 7, ptr %p       ; both become `store i32 7, ptr %p`, or 0x07000000 if big-endian

The search has shown that nothing sees the old value of those bytes. If nothing writes them in
between either, the new value may as well arrive early. A volatile or ordered store is observable
in itself, and stays where it is.
"""

from __future__ import annotations

from optpy.ir import ConstantInt, Store
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write

_MERGED = Edit("Merged", "Number of stores modified")


def merge_into(state: State, earlier: Write, later: Write, start: int) -> None:
    """Merge `later`, which starts `start` bytes into `earlier`, if that is legal."""
    wide, narrow = earlier.instruction, later.instruction
    if not isinstance(wide, Store) or not isinstance(narrow, Store):
        return
    old, new = wide.value, narrow.value
    if not isinstance(old, ConstantInt) or not isinstance(new, ConstantInt):
        return
    home, block = earlier.access.block, later.access.block
    shift, wide_bits, narrow_bits = 8 * start, old.type.bits, new.type.bits
    if (
        not state.context.flag("enable-dse-partial-store-merging")
        or wide_bits % 8
        or narrow_bits % 8
        or not 0 <= shift <= wide_bits - narrow_bits
        or not narrow.is_unordered
        or (narrow.ordering and not wide.ordering)
        or (home is not block and state.flow.common_dominator((home, block)) is not home)
        or not state.ssa.is_unchanged(later.location, earlier.access, later.access)
    ):
        return
    if state.is_aggressive and wide.parent is not narrow.parent:
        # The wide store may yet prove dead on every path, but not once it holds these bytes.
        state.unmerged.append(wide)
        return
    from optpy.passes.dse.groups import keep_common_groups

    if state.memory.layout.is_big_endian:
        shift = wide_bits - narrow_bits - shift
    merged = old.unsigned & ~((1 << narrow_bits) - 1 << shift) | new.unsigned << shift
    state.note(_MERGED, narrow, "merged ", narrow, " into ", wide)
    wide.set_operand(Store.VALUE, ConstantInt(old.type, merged))
    keep_common_groups(wide, narrow)
    state.memory.tags.generalize_type(wide, narrow)
    # The wide store holds the merged bytes, so they must no longer count as overwritten.
    earlier.covered = None
    state.erase(narrow)
