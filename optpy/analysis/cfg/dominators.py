"""Dominators and post-dominators.

As in LLVM, every block dominates one that the entry does not reach, and such a block dominates
no reachable one. The post-dominator tree holds every block, under one or more roots.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import TypeVar, cast

from optpy.analysis.cfg.graph import CFG, Edges, mark_sources, strong_components
from optpy.analysis.listing import indented, listing
from optpy.ir import Block, Function, Instruction, Invoke, Phi, Use, Value

Node = TypeVar("Node")

# The search for LLVM's choice of roots may visit each block this often, on average.
_ROOT_SEARCH_VISITS = 32


class _Tree:
    """Blocks are numbered from 1 in depth-first order. Node 0 stands above all the roots."""

    __slots__ = (
        "_blocks",
        "_children",
        "_depth",
        "_edges",
        "_end",
        "_jump",
        "_number",
        "_parent",
        "_start",
        "cfg",
        "roots",
    )

    def __init__(self, cfg: CFG, roots: list[Block], edges: Edges, inverse: Edges) -> None:
        self.cfg = cfg
        self.roots = roots
        self._edges = edges
        self._number, search_parent = _search(roots, edges)
        self._blocks = [cast(Block, None), *self._number]
        self._parent = parent = _immediate_dominators(self._number, search_parent, inverse)
        count = len(parent)
        size = [1] * count
        for node in range(count - 1, 0, -1):
            size[parent[node]] += size[node]
        # A node's descendants fill the interval from its `start` up to its `end`.
        self._start = start = [0] * count
        self._end = end = [1] * count
        for node in range(1, count):
            above = parent[node]
            start[node] = end[above]
            end[node] = end[above] + 1
            end[above] += size[node]
        self._children: list[list[int]] = []
        self._depth: list[int] = []
        self._jump: list[int] = []

    def __repr__(self) -> str:
        return listing(self, (indented(b.reference(), self.depth(b)) for b in self.preorder()))

    def dominates(self, a: Block, b: Block) -> bool:
        """Whether `a` dominates `b`, in constant time. A block dominates itself."""
        below = self._number.get(b)
        if below is None:
            return True
        above = self._number.get(a)
        return above is not None and self._start[above] <= self._start[below] < self._end[above]

    def strictly_dominates(self, a: Block, b: Block) -> bool:
        """Whether `a` dominates `b`, and is another block."""
        return a is not b and self.dominates(a, b)

    def immediate_dominator(self, block: Block) -> Block | None:
        """None for a root, and for a block that is not in the tree."""
        return self._blocks[self._parent[self._number.get(block, 0)]]

    def children(self, block: Block) -> list[Block]:
        """The blocks whose immediate dominator is `block`."""
        node = self._number.get(block)
        if node is None:
            return []
        self._link()
        return [self._blocks[child] for child in self._children[node]]

    def depth(self, block: Block) -> int:
        """How many blocks strictly dominate this one, which must be in the tree."""
        self._link()
        return self._depth[self._number[block]] - 1

    def preorder(self) -> list[Block]:
        """The blocks of the tree, each followed at once by all that it dominates."""
        order = self._blocks.copy()
        for block, position in zip(self._blocks, self._start, strict=True):
            order[position] = block
        return order[1:]

    def nearest_common_dominator(self, a: Block, b: Block) -> Block | None:
        """In logarithmic time. None if the blocks are under different roots."""
        if self.dominates(a, b):
            return a
        if self.dominates(b, a):
            return b
        self._link()
        start, end, jump = self._start, self._end, self._jump
        node, position = self._number[a], start[self._number[b]]
        while not start[node] <= position < end[node]:
            far = jump[node]
            node = self._parent[node] if start[far] <= position < end[far] else far
        return self._blocks[node]

    def iterated_frontier(
        self, blocks: Iterable[Block], within: Container[Block] | None = None
    ) -> list[Block]:
        """Where values defined in `blocks` meet, and so need a phi. Linear, in a fixed order.

        `within` saves time: the blocks where the variable is live on entry. Others may be left out.
        """
        self._link()
        number, depth, children = self._number, self._depth, self._children
        queued = {number[block] for block in blocks if block in number}
        queue = [(-depth[node], node) for node in queued]
        heapify(queue)
        frontier = set()
        # Deepest first: a subtree that was searched has nothing new for a node above it.
        searched = set(queued)
        while queue:
            top = heappop(queue)[1]
            work = [top]
            while work:
                node = work.pop()
                for target in self._edges[self._blocks[node]]:
                    join = number[target]
                    if depth[join] <= depth[top]:
                        frontier.add(join)
                        if join not in queued:
                            queued.add(join)
                            searched.add(join)
                            heappush(queue, (-depth[join], join))
                for child in children[node]:
                    if child not in searched and (within is None or self._blocks[child] in within):
                        searched.add(child)
                        work.append(child)
        return [self._blocks[node] for node in sorted(frontier)]

    def _link(self) -> None:
        """Find children, depths, and skew-binary jumps towards the root, on first use."""
        if self._depth:
            return
        parent = self._parent
        self._children = [[] for _ in parent]
        self._depth = depth = [0] * len(parent)
        self._jump = jump = [0] * len(parent)
        for node in range(1, len(parent)):
            above = parent[node]
            self._children[above].append(node)
            depth[node] = depth[above] + 1
            far = jump[above]
            is_even = depth[above] - depth[far] == depth[far] - depth[jump[far]]
            jump[node] = jump[far] if is_even else above


class DominatorTree(_Tree):
    """`a` dominates `b` if every path from the entry to `b` passes `a`."""

    __slots__ = ()

    def __init__(self, function: Function, cfg: CFG | None = None) -> None:
        cfg = cfg or CFG(function)
        super().__init__(cfg, cfg.blocks[:1], cfg.successors, cfg.predecessors)

    def is_reachable(self, block: Block) -> bool:
        """Whether a path leads from the entry to `block`."""
        return block in self._number

    def edge_dominates(self, source: Block, target: Block, block: Block) -> bool:
        """Whether every path to `block` takes this edge. One of two parallel edges never does."""
        return (
            self.dominates(target, block)
            and self.cfg.successors[source].count(target) == 1
            and all(
                other is source or self.dominates(target, other)
                for other in self.cfg.predecessors[target]
            )
        )

    def instruction_dominates(self, a: Instruction, b: Instruction) -> bool:
        """Whether `a` has begun on every path to `b`. No instruction dominates itself."""
        first, second = _block_of(a), _block_of(b)
        if first is second and second in self._number:
            return a.comes_before(b)
        return self.dominates(first, second)

    def value_dominates(self, value: Value, user: Instruction) -> bool:
        """Whether `value` exists at `user`. An invoke's result does only on its normal edge."""
        if not isinstance(value, Instruction):
            return True
        home, block = _block_of(value), _block_of(user)
        if block not in self._number:
            return True
        if isinstance(value, Invoke):
            return self.edge_dominates(home, value.normal_destination, block)
        if home is block and isinstance(user, Phi):
            return False
        return self.instruction_dominates(value, user)

    def dominates_use(self, value: Value, use: Use) -> bool:
        """Whether `value` may be this operand. A phi uses it on the edge that it comes along."""
        user = use.user
        if not isinstance(value, Instruction) or not isinstance(user, Instruction):
            return True
        if not isinstance(user, Phi):
            return self.value_dominates(value, user)
        home, source = _block_of(value), cast(Block, user.operands[use.index | 1])
        if isinstance(value, Invoke) and source in self._number:
            normal = value.normal_destination
            is_normal_edge = source is home and user.parent is normal
            return is_normal_edge or self.edge_dominates(home, normal, source)
        return self.dominates(home, source)

    def nearest_common_instruction(self, a: Instruction, b: Instruction) -> Instruction:
        """The one that dominates the other, else the end of their nearest common dominator."""
        first, second = _block_of(a), _block_of(b)
        if first is second:
            return a if a.comes_before(b) else b
        common = cast(Block, self.nearest_common_dominator(first, second))
        return a if common is first else b if common is second else common.terminator


class PostDominatorTree(_Tree):
    """`dominates(a, b)` says that every path from `b` to one of the `roots` passes `a`.

    The roots are the blocks without successors, then one block of each cycle that has no exit.
    So a post-dominator need not run: control may stay in a loop forever, or a call may unwind.
    """

    __slots__ = ()

    def __init__(self, function: Function, cfg: CFG | None = None) -> None:
        cfg = cfg or CFG(function)
        super().__init__(cfg, _final_blocks(cfg), cfg.predecessors, cfg.successors)

    def instruction_dominates(self, a: Instruction, b: Instruction) -> bool:
        """Whether `a` follows `b` on every path. No instruction post-dominates itself."""
        first, second = _block_of(a), _block_of(b)
        return b.comes_before(a) if first is second else self.dominates(first, second)


def _block_of(instruction: Instruction) -> Block:
    assert instruction.parent is not None
    return instruction.parent


def immediate_dominators(
    roots: Sequence[Node], edges: Mapping[Node, Sequence[Node]]
) -> dict[Node, Node | None]:
    """For any graph: each node that the roots reach, after its dominator, if it has one."""
    number, parent = _search(roots, edges)
    inverse: dict[Node, list[Node]] = {node: [] for node in number}
    for node in number:
        for target in edges[node]:
            inverse[target].append(node)
    nodes = [None, *number]
    found = _immediate_dominators(number, parent, inverse, {number[root] for root in roots})
    return {node: nodes[found[index]] for node, index in number.items()}


def _search(
    roots: Sequence[Node], edges: Mapping[Node, Sequence[Node]]
) -> tuple[dict[Node, int], list[int]]:
    """Depth-first numbers from 1, and each number's parent in the search."""
    number: dict[Node, int] = {}
    parent = [0]
    stack = [(0, iter(roots))]
    while stack:
        node, targets = stack[-1]
        for target in targets:
            if target not in number:
                number[target] = len(parent)
                stack.append((len(parent), iter(edges[target])))
                parent.append(node)
                break
        else:
            stack.pop()
    return number, parent


def _immediate_dominators(
    number: dict[Node, int],
    parent: list[int],
    inverse: Mapping[Node, Sequence[Node]],
    roots: Container[int] = (),
) -> list[int]:
    """Lengauer and Tarjan's method, with path compression.

    `roots` must have those that the search first reached from another root.
    """
    count = len(parent)
    semi = list(range(count))
    best = semi.copy()
    ancestor = parent.copy()
    dominator = parent.copy()
    waiting: dict[int, list[int]] = {}

    def lowest(node: int, limit: int) -> int:
        """The node of least semidominator among `node` and its ancestors above `limit`."""
        path = []
        while ancestor[node] > limit:
            path.append(node)
            node = ancestor[node]
        for below in reversed(path):
            if semi[best[node]] < semi[best[below]]:
                best[below] = best[node]
            ancestor[below] = ancestor[node]
            node = below
        return best[node]

    for block, node in reversed(number.items()):
        for below in waiting.pop(node, ()):
            found = lowest(below, node)
            dominator[below] = found if semi[found] < node else node
        least = 0 if node in roots else parent[node]
        for source in inverse[block]:
            other = number.get(source, node)
            if other > node:
                other = semi[lowest(other, node)]
            if other < least:
                least = other
        semi[node] = least
        if least != parent[node]:
            dominator[node] = least
            waiting.setdefault(least, []).append(node)
    for node in range(1, count):
        if dominator[node] != semi[node]:
            dominator[node] = dominator[dominator[node]]
    return dominator


def _final_blocks(cfg: CFG) -> list[Block]:
    """The roots of the post-dominator tree.

    From each block that reaches no root yet, LLVM walks forward and takes the last block that it
    finds. It then drops the roots that reach another, which leaves one in each infinite loop.
    """
    exits = [block for block in cfg.blocks if not cfg.successors[block]]
    settled: set[Block] = set()
    mark_sources(exits, cfg, settled)
    if len(settled) == len(cfg.blocks):
        return exits
    position = {block: index for index, block in enumerate(cfg.blocks)}
    endless: set[Block] = set()
    for component in strong_components(cfg.blocks, cfg.successors):
        members = set(component)
        if all(target in members for block in component for target in cfg.successors[block]):
            endless |= members
    roots = exits.copy()
    budget = _ROOT_SEARCH_VISITS * len(cfg.blocks)
    for start in cfg.blocks:
        # A long chain of `if (...) for (;;);` makes the walks quadratic. Past the budget they
        # start only inside infinite loops: a different block of a loop may then be its root.
        if start not in settled and (budget > 0 or start in endless):
            walked: dict[Block, None] = {}
            work = [start]
            while work:
                block = work.pop()
                if block not in walked:
                    walked[block] = None
                    work += sorted(cfg.successors[block], key=position.__getitem__)
            budget -= len(walked)
            roots.append(next(reversed(walked)))
            mark_sources(roots[-1:], cfg, settled)
    index = len(exits)
    while index < len(roots):
        if roots[index] in endless:
            index += 1
        else:
            roots[index] = roots[-1]
            roots.pop()
    return roots
