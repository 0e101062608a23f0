"""Rewrite `!llvm.mem.parallel_loop_access` into access groups.

An ID that accesses name gets a group of just those accesses, and is replaced by an ID that lists
the group. So each loop covers exactly the accesses that it covered before.

Loops of one nest that share an ID go on sharing the new one. A latch that closes two of them
therefore needs no split, and the upgrade never fails.
"""

from __future__ import annotations

from collections.abc import Callable

from optpy.analysis.calls import may_access_memory
from optpy.analysis.loops import (
    LOOP,
    OLD_FORM,
    PARALLEL_ACCESSES,
    Loop,
    LoopInfo,
    loop_attributes,
    loop_id,
    old_references,
    operands_of,
    orphan_warnings,
)
from optpy.ir import Function, Instruction, MDNode, MDTuple
from optpy.transforms.loop_attributes import join_groups, new_loop_id, with_attribute


def upgrade_loop_metadata(function: Function, warn: Callable[[str], object]) -> int:
    """Return how many instructions lost the old form. `warn` is called for each orphaned ID.

    A body that does not have the old form is not parsed.
    """
    if not function.may_attach(OLD_FORM):
        return 0
    info = LoopInfo(function)
    references = old_references(info)
    for warning in orphan_warnings(function, references):
        warn(f"{warning}, so the reference is dropped")
    groups: dict[Loop, MDNode] = {}
    joins: dict[Instruction, dict[MDNode, None]] = {}
    for access, _, loop in references:
        joined = joins.setdefault(access, {})
        if loop is not None and may_access_memory(access):
            if loop not in groups:
                groups[loop] = MDTuple(is_distinct=True)
            joined[groups[loop]] = None
    for access, joined in joins.items():
        access.set_metadata(OLD_FORM, None)
        if joined:
            join_groups(access, joined)
    _list_groups(info, groups)
    return len(joins)


def _list_groups(info: LoopInfo, groups: dict[Loop, MDNode]) -> None:
    """Give a new ID to each loop in `groups`, and to the loops inside it that share its ID."""
    replaced: dict[MDNode | None, tuple[Loop, MDNode]] = {}
    # All IDs are read first, because one latch may belong to two loops.
    identities = [loop_id(loop) for loop in info.loops]
    for loop, old in zip(info.loops, identities, strict=True):
        if loop in groups:
            listed = [*loop_attributes(loop).get(PARALLEL_ACCESSES, ()), groups[loop]]
            entries = with_attribute(operands_of(old)[1:], PARALLEL_ACCESSES, listed)
            replaced[old] = loop, new_loop_id(entries)
        if old in replaced and replaced[old][0].contains_loop(loop):
            for latch in loop.latches:
                latch.terminator.set_metadata(LOOP, replaced[old][1])
