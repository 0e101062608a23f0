"""Loop metadata that is valid IR, but that LLVM ignores."""

from __future__ import annotations

from collections.abc import Iterable

from optpy.analysis.loops.loop_info import Loop, LoopInfo
from optpy.analysis.loops.loop_metadata import (
    LOOP,
    OLD_FORM,
    OldReference,
    attribute_name,
    latch_nodes,
    latches_disagree,
    old_references,
    operands_of,
)
from optpy.ir import Function, Instruction, MDNode


def loop_metadata_warnings(function: Function) -> list[str]:
    """A message for each orphaned ID, and for each loop whose latches disagree."""
    has_old_form = function.may_attach(OLD_FORM)
    if not has_old_form and not may_disagree(function):
        return []
    info = LoopInfo(function)
    warnings = orphan_warnings(function, old_references(info)) if has_old_form else []
    return warnings + [
        _disagreement(function, loop) for loop in filter(latches_disagree, info.loops)
    ]


def orphan_warnings(function: Function, references: Iterable[OldReference]) -> list[str]:
    orphans: dict[MDNode, list[Instruction]] = {}
    for access, identity, loop in references:
        if loop is None:
            orphans.setdefault(identity, []).append(access)
    return [
        f"in {function.reference()}: orphaned !{OLD_FORM} on `{first.summary()}`"
        + (f" and {len(others)} more" if others else "")
        + f": no loop around it has the ID {_describe(identity)}"
        for identity, (first, *others) in orphans.items()
    ]


def may_disagree(function: Function) -> bool:
    """Two latches and an entry edge give a header at least three predecessors."""
    if not function.may_attach(LOOP):
        return False
    marked = [block for block in function.blocks if block.terminator.get_metadata(LOOP)]
    targets = {target: None for block in marked for target in block.successors}
    return any(len(target.predecessors) > 2 for target in targets)


def _disagreement(function: Function, loop: Loop) -> str:
    latches = ", ".join(
        f"{latch.reference()} has {'none' if node is None else _describe(node)}"
        for latch, node in zip(loop.latches, latch_nodes(loop), strict=True)
    )
    return (
        f"in {function.reference()}: the latches of the loop at {loop.header.reference()} "
        f"disagree about !{LOOP}, so the loop has no attributes: {latches}"
    )


def _describe(node: MDNode) -> str:
    label = "!<new>" if node.origin is None else f"!{node.origin}"
    names = ", ".join(filter(None, map(attribute_name, operands_of(node))))
    return f"{label} ({names})" if names else label
