"""A loop's attributes, and whether they make it parallel.

    store i32 0, ptr %p, !llvm.access.group !2
    br i1 %again, label %loop, label %done, !llvm.loop !0

    !0 = distinct !{!0, !1}                     ; the ID: itself, locations, attributes
    !1 = !{!"llvm.loop.parallel_accesses", !2}
    !2 = distinct !{}                           ; an access group

In the old form the access names the ID instead: `!llvm.mem.parallel_loop_access !0`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from optpy.analysis.calls import may_access_memory
from optpy.analysis.loops.loop_info import Loop, LoopInfo
from optpy.ir import Instruction, MDNode, MDTuple, Metadata

LOOP = "llvm.loop"
ACCESS_GROUP = "llvm.access.group"
OLD_FORM = "llvm.mem.parallel_loop_access"
PARALLEL_ACCESSES = "llvm.loop.parallel_accesses"


def is_loop_id(node: Metadata) -> bool:
    return isinstance(node, MDTuple) and node.operands[:1] == (node,)


def latch_nodes(loop: Loop) -> list[MDNode | None]:
    """The `!llvm.loop` attachment of each latch."""
    return [latch.terminator.get_metadata(LOOP) for latch in loop.latches]


def latches_disagree(loop: Loop) -> bool:
    return len(set(latch_nodes(loop))) > 1


def loop_id(loop: Loop) -> MDTuple | None:
    """The node that all latches carry, if it starts with itself. LLVM ignores anything else."""
    node, *others = dict.fromkeys(latch_nodes(loop))
    return node if not others and isinstance(node, MDTuple) and is_loop_id(node) else None


def operands_of(node: Metadata) -> tuple[Metadata, ...]:
    """Empty for all but a tuple, so that malformed metadata says nothing."""
    return node.operands if isinstance(node, MDTuple) else ()


def attribute_name(entry: Metadata) -> str | None:
    """None for an entry of an ID that is not an attribute, such as a source location."""
    operands = operands_of(entry)
    return operands[0] if operands and isinstance(operands[0], str) else None


def loop_attributes(loop: Loop) -> dict[str, tuple[Metadata, ...]]:
    """The values of each attribute. Of two with one name, LLVM reads the first."""
    found: dict[str, tuple[Metadata, ...]] = {}
    for entry in operands_of(loop_id(loop)):
        name = attribute_name(entry)
        if name is not None:
            found.setdefault(name, operands_of(entry)[1:])
    return found


def access_groups(instruction: Instruction) -> list[MDNode]:
    node = instruction.get_metadata(ACCESS_GROUP)
    if node is None:
        return []
    return [group for group in operands_of(node) or (node,) if isinstance(group, MDNode)]


def old_form_ids(instruction: Instruction) -> list[MDNode]:
    """The loop IDs that the old form names: one, or a list."""
    node = instruction.get_metadata(OLD_FORM)
    if node is None:
        return []
    if is_loop_id(node):
        # LLVM reads even an ID as a list, which holds the ID itself and perhaps others.
        return [part for part in operands_of(node) if isinstance(part, MDNode) and is_loop_id(part)]
    return [part for part in operands_of(node) if isinstance(part, MDNode)] or [node]


def uncovered_accesses(
    loop: Loop, is_access: Callable[[Instruction], bool] = may_access_memory
) -> Iterator[Instruction]:
    """The accesses, in inner loops too, that neither form declares parallel in this loop."""
    blocks = (block for level in loop.nest for block in level.own_blocks)
    return _uncovered(loop, (access for block in blocks for access in filter(is_access, block)))


def first_uncovered_accesses(info: LoopInfo) -> dict[Loop, Instruction | None]:
    """For each loop, the first of `uncovered_accesses` in the text, without walking each nest."""
    position = {each: n for n, each in enumerate(i for block in info.cfg.blocks for i in block)}
    # Accesses with the same attachments are covered alike, so the first can stand for all.
    firsts: dict[Loop, list[Instruction]] = {}
    for loop in reversed(info.loops):
        accesses = [each for block in loop.own_blocks for each in filter(may_access_memory, block)]
        accesses += [each for child in loop.children for each in firsts[child]]
        kinds: dict[object, Instruction] = {}
        for each in sorted(accesses, key=position.__getitem__):
            kinds.setdefault((each.get_metadata(ACCESS_GROUP), each.get_metadata(OLD_FORM)), each)
        firsts[loop] = list(kinds.values())
    return {loop: next(_uncovered(loop, accesses), None) for loop, accesses in firsts.items()}


def _uncovered(loop: Loop, accesses: Iterable[Instruction]) -> Iterator[Instruction]:
    identity = loop_id(loop)
    groups = set(loop_attributes(loop).get(PARALLEL_ACCESSES, ()))
    for access in accesses:
        if groups.isdisjoint(access_groups(access)) and identity not in old_form_ids(access):
            yield access


def is_parallel(loop: Loop) -> bool:
    """Whether the metadata promises that no iteration depends on another through memory."""
    return loop_id(loop) is not None and next(uncovered_accesses(loop), None) is None


class OldReference(NamedTuple):
    """`loop` is the outermost loop around `access` that has this ID; None for an orphan."""

    access: Instruction
    identity: MDNode
    loop: Loop | None


def old_references(info: LoopInfo) -> list[OldReference]:
    """Every use of the old form in a function, in the order of its text."""
    blocks = info.cfg.blocks
    named = {
        block: [(access, node) for access in block for node in old_form_ids(access)]
        for block in blocks
    }
    owners: dict[tuple[Instruction, MDNode], Loop] = {}
    outermost: dict[MDNode | None, Loop] = {}
    # Outer loops come first, and a nest is finished before the next one starts.
    for loop in info.loops:
        identity = loop_id(loop)
        if identity not in outermost or not outermost[identity].contains_loop(loop):
            outermost[identity] = loop
        for block in loop.own_blocks:
            for access, node in named.get(block, ()):
                if node in outermost and outermost[node].contains_loop(loop):
                    owners[access, node] = outermost[node]
    return [OldReference(*pair, owners.get(pair)) for block in blocks for pair in named[block]]
