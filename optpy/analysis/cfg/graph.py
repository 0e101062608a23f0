"""The control flow graph of a function: its edges, its orders and its cycles."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from optpy.analysis.listing import listing, names
from optpy.ir import Block, Function

Edges = Mapping[Block, Sequence[Block]]
Node = TypeVar("Node")


class CFG:
    """The control flow graph of a function.

    A snapshot, which stays true until a block or a terminator is edited.

    `successors` has repeats, as the terminator does. `predecessors` names each block once, in the
    order of the function. Both cover unreachable blocks too; the two orders do not.
    """

    __slots__ = ("blocks", "post_order", "predecessors", "reverse_post_order", "successors")

    def __init__(self, function: Function) -> None:
        self.blocks = blocks = function.blocks
        self.successors = {block: block.successors for block in blocks}
        self.predecessors: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block, targets in self.successors.items():
            for target in targets:
                sources = self.predecessors[target]
                if not sources or sources[-1] is not block:
                    sources.append(block)
        self.post_order = _post_order(blocks[0], self.successors) if blocks else []
        self.reverse_post_order = self.post_order[::-1]

    def __repr__(self) -> str:
        edges = self.successors.items()
        return listing(self, (f"{names([block])} -> {names(targets)}" for block, targets in edges))


def _post_order(entry: Block, successors: Edges) -> list[Block]:
    order = []
    seen = {entry}
    stack = [(entry, iter(successors[entry]))]
    while stack:
        for target in stack[-1][1]:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(successors[target])))
                break
        else:
            order.append(stack.pop()[0])
    return order


def mark_sources(targets: list[Block], cfg: CFG, marked: set[Block]) -> None:
    """Add the targets to `marked`, and every block that leads to one."""
    work = targets.copy()
    marked.update(work)
    while work:
        for source in cfg.predecessors[work.pop()]:
            if source not in marked:
                marked.add(source)
                work.append(source)


def strong_components(
    starts: Iterable[Node], successors: Mapping[Node, Iterable[Node]]
) -> list[list[Node]]:
    """The components that `starts` reach, each after those that it reaches (Gabow's method)."""
    components = []
    # A node's position in `pending`, or -1 once its component is known.
    position: dict[Node, int] = {}
    pending: list[Node] = []
    boundaries: list[int] = []
    stack = [(-1, iter(starts))]
    while stack:
        for target in stack[-1][1]:
            known = position.get(target)
            if known is None:
                position[target] = known = len(pending)
                pending.append(target)
                boundaries.append(known)
                stack.append((known, iter(successors[target])))
                break
            while 0 <= known < (boundaries[-1] if boundaries else 0):
                boundaries.pop()
        else:
            start = stack.pop()[0]
            if boundaries and boundaries[-1] == start:
                boundaries.pop()
                component = pending[start:]
                del pending[start:]
                for node in component:
                    position[node] = -1
                components.append(component)
    return components
