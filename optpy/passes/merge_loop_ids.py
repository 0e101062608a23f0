"""Let loops with equal attributes share one node.

    !0 = distinct !{!0, !2}
    !1 = distinct !{!1, !2}    ; the latches that had this get !0

An ID is only a list of attributes, so which of two equal ones a loop has means nothing. There are
two exceptions, and those IDs stay as they are:

- `!llvm.mem.parallel_loop_access` names the ID, so sharing it could make another loop parallel.
- The latches of one loop disagree. Making them agree would bring their attributes into effect.

Access groups are distinct nodes, which are equal only to themselves.
"""

from __future__ import annotations

from collections.abc import Hashable

from optpy.analysis.loops import (
    LOOP,
    OLD_FORM,
    PARALLEL_ACCESSES,
    LoopInfo,
    attribute_name,
    is_loop_id,
    latch_nodes,
    latches_disagree,
    may_disagree,
    old_form_ids,
    operands_of,
)
from optpy.ir import Function, Instruction, MDNode, MDTuple, Metadata, Module
from optpy.passapi import Context, module_pass


@module_pass("merge-loop-ids", parameters=())
def run(module: Module, context: Context) -> bool:
    pinned: set[Metadata] = set()
    carriers: dict[MDNode, list[Instruction]] = {}
    for function in module.functions:
        pinned.update(_pinned_ids(function))
        for block in function.blocks if function.may_attach(LOOP) else ():
            node = block.terminator.get_metadata(LOOP)
            if node is not None and is_loop_id(node):
                carriers.setdefault(node, []).append(block.terminator)
    contents = _Contents(pinned)
    kept: dict[Hashable, MDNode] = {}
    merged = 0
    for node, terminators in carriers.items():
        if node not in pinned:
            equal = kept.setdefault(contents.key(node), node)
            merged += equal is not node
            for terminator in terminators:
                terminator.set_metadata(LOOP, equal)
    context.count("Number of loop IDs merged", merged)
    return merged > 0


def _pinned_ids(function: Function) -> list[Metadata]:
    pinned: list[Metadata] = []
    if function.may_attach(OLD_FORM):
        for instruction in function.instructions():
            pinned += old_form_ids(instruction)
    if may_disagree(function):
        for loop in filter(latches_disagree, LoopInfo(function).loops):
            pinned += latch_nodes(loop)
    return pinned


class _Contents:
    """Gives equal keys to nodes that are structurally equal.

    Nodes that a pass has made are not uniqued yet, so identity would miss equal attributes.
    """

    def __init__(self, pinned: set[Metadata]) -> None:
        self._pinned = pinned
        self._keys: dict[Metadata, Hashable] = {}
        self._numbers: dict[Hashable, int] = {}

    def key(self, identity: MDNode) -> Hashable:
        work: list[tuple[Metadata, bool]] = [(identity, False)]
        while work:
            node, is_ready = work.pop()
            if is_ready:
                self._keys[node] = self._numbers.setdefault(
                    self._structure(node), len(self._numbers)
                )
            elif node not in self._keys:
                # Until it is finished a node stands for itself, which is what ends a cycle.
                self._keys[node] = node
                work.append((node, True))
                work += [(p, False) for p in operands_of(node) if self._is_structural(p, node)]
        return self._keys[identity]

    def _is_structural(self, part: Metadata, holder: Metadata) -> bool:
        """Whether `part` is compared by content. Follow-up attributes may hold whole IDs."""
        if is_loop_id(part):
            return ".followup" in (attribute_name(holder) or "") and part not in self._pinned
        return isinstance(part, MDTuple) and not part.is_distinct

    def _structure(self, node: Metadata) -> Hashable:
        parts = operands_of(node)
        is_id = is_loop_id(node)
        if is_id:
            # A stable sort: order matters among locations, and among attributes of one name.
            parts = tuple(sorted(parts[1:], key=lambda entry: attribute_name(entry) or ""))
        keys = tuple(
            self._keys[part] if self._is_structural(part, node) else part for part in parts
        )
        return is_id, frozenset(keys) if attribute_name(node) == PARALLEL_ACCESSES else keys
