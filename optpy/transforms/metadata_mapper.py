"""Copy the metadata that cloned code must not share with its original.

A few nodes are copied for their own sake, such as a subprogram or a loop ID. Any node that leads
to one of them is copied too, and all others are shared.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from optpy.ir import DINode, MDNode, MDTuple
from optpy.ir.metadata import DIField

# Other debug info, such as a type or another function's subprogram, is shared and not searched.
_LOCAL_KINDS = frozenset(
    "DILocation DILexicalBlock DILexicalBlockFile DILocalVariable DILabel DIImportedEntity".split()
)


class MetadataMapper:
    """`fresh` nodes get distinct copies. With `inlined_at`, locations are put inside that one."""

    def __init__(self, fresh: Collection[MDNode], inlined_at: MDNode | None = None) -> None:
        self._fresh = fresh
        self._inlined_at = inlined_at
        self._mapped: dict[MDNode, MDNode] = {}

    def map(self, node: MDNode) -> MDNode:
        if node not in self._mapped and (self._fresh or self._inlined_at):
            self._map_graph(node)
        return self._mapped.get(node, node)

    def _map_graph(self, root: MDNode) -> None:
        mapped = self._mapped
        referrers: dict[MDNode, list[MDNode]] = {root: []}
        found, changed = [root], []
        for node in found:
            if node in self._fresh or self._is_outermost_location(node):
                changed.append(node)
            for operand in self._searched_operands(node):
                if not isinstance(operand, MDNode):
                    continue
                if operand not in mapped:
                    if operand not in referrers:
                        found.append(operand)
                    referrers.setdefault(operand, []).append(node)
                elif mapped[operand] is not operand:
                    changed.append(node)
        # Nodes form cycles, so all copies are made empty before any is filled.
        copies: dict[MDNode, MDNode] = {}
        for node in changed:
            if node not in copies:
                is_distinct = node.is_distinct or node in self._fresh
                copies[node] = (
                    DINode(node.kind, is_distinct=is_distinct)
                    if isinstance(node, DINode)
                    else MDTuple(is_distinct=is_distinct)
                )
                changed += referrers[node]
        mapped.update({node: copies.get(node, node) for node in found})
        for node, copy in copies.items():
            self._fill(copy, node)

    def _fill(self, copy: MDNode, node: MDNode) -> None:
        mapped = self._mapped
        if isinstance(node, DINode) and isinstance(copy, DINode):
            for name, field in node.fields.items():
                copy.set(name, mapped.get(field, field) if isinstance(field, MDNode) else field)
            if self._is_outermost_location(node):
                copy.set("inlinedAt", self._inlined_at)
        elif isinstance(node, MDTuple) and isinstance(copy, MDTuple):
            operands = [
                mapped[each] if isinstance(each, MDNode) else each for each in node.operands
            ]
            if node in self._fresh and operands and isinstance(operands[0], str):
                # An alias scope that a string identifies would be equal to its copy.
                operands[0] = copy
            copy.operands = operands

    def _searched_operands(self, node: MDNode) -> Iterable[DIField]:
        if isinstance(node, DINode) and (node.kind in _LOCAL_KINDS or node in self._fresh):
            return node.fields.values()
        return node.operands if isinstance(node, MDTuple) else ()

    def _is_outermost_location(self, node: MDNode) -> bool:
        return (
            self._inlined_at is not None
            and isinstance(node, DINode)
            and node.kind == "DILocation"
            and node.get("inlinedAt") is None
        )
