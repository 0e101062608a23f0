"""Natural loops, and the cycles that are not natural loops.

A natural loop has a header that dominates it, and latches that branch back to the header. A cycle
with several entries is irreducible, and is not a `Loop`. Unreachable blocks are in neither.
"""

from __future__ import annotations

from bisect import insort
from itertools import chain

from optpy.analysis.cfg import CFG, DominatorTree, strong_components
from optpy.analysis.listing import indented, listing, names
from optpy.ir import Block, Function


class Loop:
    """A natural loop, with its `header` and its `latches`.

    `children` are the loops directly inside, and `own_blocks` the blocks outside all of them.

    Lists are in reverse post order, as in LLVM. The outermost loops have `depth` 1.
    Only `LoopInfo` makes loops.
    """

    __slots__ = (
        "_end",
        "_info",
        "_start",
        "children",
        "depth",
        "header",
        "latches",
        "own_blocks",
        "parent",
    )

    def __init__(self, info: LoopInfo, header: Block, latches: list[Block]) -> None:
        self.header = header
        self.latches = latches
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        self.own_blocks: list[Block] = []
        self.depth = 1
        self._info = info
        # This loop and those inside it are `info.loops[_start:_end]`.
        self._start = self._end = 0

    def __repr__(self) -> str:
        return f"<loop at {self.header.reference()}>"

    @property
    def nest(self) -> list[Loop]:
        """This loop and all inside it, outer before inner."""
        return self._info.loops[self._start : self._end]

    @property
    def blocks(self) -> list[Block]:
        """All blocks, inner loops included, header first. This is not cached: prefer `contains`."""
        blocks = [block for loop in self.nest for block in loop.own_blocks]
        return sorted(blocks, key=self._info._position.__getitem__)

    def contains(self, block: Block) -> bool:
        """Whether the block is in this loop or in one inside it, in constant time."""
        inner = self._info._innermost.get(block)
        return inner is not None and self._start <= inner._start < self._end

    def contains_loop(self, other: Loop) -> bool:
        """Whether `other` is this loop or one inside it."""
        return self._start <= other._start < self._end

    def is_exiting(self, block: Block) -> bool:
        """Whether this block of the loop may branch out of it."""
        return not all(map(self.contains, block.successors))

    @property
    def exiting_blocks(self) -> list[Block]:
        """The blocks of the loop that may branch out of it."""
        return [block for block in self.blocks if self.is_exiting(block)]

    @property
    def exit_blocks(self) -> list[Block]:
        """The blocks outside that the loop branches to, each once."""
        targets = {target: None for block in self.blocks for target in block.successors}
        return [target for target in targets if not self.contains(target)]


class LoopInfo:
    """The natural loops of a function.

    `loops` lists every loop in program order, outer before inner; `top_level` the outermost.
    """

    __slots__ = (
        "_innermost",
        "_irreducible",
        "_position",
        "cfg",
        "has_irreducible_cycles",
        "loops",
        "top_level",
    )

    def __init__(self, function: Function, dominators: DominatorTree | None = None) -> None:
        self.cfg = cfg = CFG(function) if dominators is None else dominators.cfg
        self.loops: list[Loop] = []
        self.top_level: list[Loop] = []
        self.has_irreducible_cycles = False
        self._innermost: dict[Block, Loop] = {}
        self._irreducible: set[Block] = set()
        self._position = position = {b: index for index, b in enumerate(cfg.reverse_post_order)}
        retreating = [
            (block, target)
            for block, index in position.items()
            for target in cfg.successors[block]
            if position[target] <= index
        ]
        if not retreating:
            return
        dominators = dominators or DominatorTree(function, cfg)
        latches: dict[Block, dict[Block, None]] = {}
        for block, target in retreating:
            if dominators.dominates(target, block):
                latches.setdefault(target, {})[block] = None
            else:
                self.has_irreducible_cycles = True
        self._find_bodies(latches)
        self._arrange()
        if self.has_irreducible_cycles:
            self._find_irreducible(dominators)

    def __repr__(self) -> str:
        lines = (
            indented(f"loop at {loop.header.reference()}: {names(loop.blocks)}", loop.depth - 1)
            for loop in self.loops
        )
        irreducible = [block for block in self._position if block in self._irreducible]
        last = [f"in irreducible cycles: {names(irreducible)}"] if irreducible else []
        return listing(self, chain(lines, last))

    def loop_of(self, block: Block) -> Loop | None:
        """The innermost loop that holds the block."""
        return self._innermost.get(block)

    def depth(self, block: Block) -> int:
        """How many loops hold the block."""
        loop = self._innermost.get(block)
        return 0 if loop is None else loop.depth

    def is_header(self, block: Block) -> bool:
        """Whether the block is the header of a loop."""
        loop = self._innermost.get(block)
        return loop is not None and loop.header is block

    def in_irreducible_cycle(self, block: Block) -> bool:
        """Also true in a natural loop whose header lies on such a cycle."""
        return block in self._irreducible

    def in_cycle(self, block: Block) -> bool:
        """Whether the block can run twice in one call."""
        return block in self._innermost or block in self._irreducible

    def _find_bodies(self, latches: dict[Block, dict[Block, None]]) -> None:
        """Walk back from the latches, inner loops first, stepping over each finished loop."""
        position, innermost = self._position, self._innermost
        absorbed_by: dict[Loop, Loop] = {}
        for header in sorted(latches, key=position.__getitem__, reverse=True):
            loop = innermost[header] = Loop(self, header, list(latches[header]))
            work = loop.latches.copy()
            while work:
                block = work.pop()
                inner = innermost.get(block)
                if inner is not None:
                    inner = _outermost(inner, absorbed_by)
                    if inner is not loop:
                        inner.parent = absorbed_by[inner] = loop
                        work += self.cfg.predecessors[inner.header]
                elif block in position:
                    innermost[block] = loop
                    work += self.cfg.predecessors[block]

    def _arrange(self) -> None:
        for block in self.cfg.reverse_post_order:
            loop = self._innermost.get(block)
            if loop is not None:
                loop.own_blocks.append(block)
                if loop.header is block:
                    (self.top_level if loop.parent is None else loop.parent.children).append(loop)
        work = self.top_level[::-1]
        while work:
            loop = work.pop()
            loop._start = len(self.loops)
            if loop.parent is not None:
                loop.depth = loop.parent.depth + 1
            self.loops.append(loop)
            work += reversed(loop.children)
        for loop in reversed(self.loops):
            loop._end = loop.children[-1]._end if loop.children else loop._start + 1

    def _find_irreducible(self, dominators: DominatorTree) -> None:
        """A cycle that is left when the edges from latches to headers are gone is irreducible."""
        forward = {
            block: [t for t in self.cfg.successors[block] if not dominators.dominates(t, block)]
            for block in self._position
        }
        for component in strong_components(self._position, forward):
            if len(component) > 1:
                self._irreducible.update(component)
        inside: set[Loop] = set()
        for loop in self.loops:
            if loop.header in self._irreducible or loop.parent in inside:
                inside.add(loop)
                self._irreducible.update(loop.own_blocks)


def note_split_latch(loop: Loop, old: Block, new: Block) -> None:
    """Record that `new` was put on the edge from `old` to the header. The `cfg` is not updated."""
    info = loop._info
    loop.latches[loop.latches.index(old)] = new
    loop.own_blocks.append(new)
    info._innermost[new] = loop
    info._position[new] = len(info._position)
    if loop.header in info._irreducible:
        info._irreducible.add(new)


def note_preheader(loop: Loop, preheader: Block) -> None:
    """Record that `preheader` was put on the edges into `loop`. The `cfg` is not updated."""
    info = loop._info
    # `Loop.blocks` sorts stably, outer loops first, so it puts the preheader before the header.
    info._position[preheader] = info._position[loop.header]
    if loop.header in info._irreducible:
        info._irreducible.add(preheader)
    if loop.parent is not None:
        info._innermost[preheader] = loop.parent
        insort(loop.parent.own_blocks, preheader, key=info._position.__getitem__)


def _outermost(loop: Loop, absorbed_by: dict[Loop, Loop]) -> Loop:
    path = []
    while loop in absorbed_by:
        path.append(loop)
        loop = absorbed_by[loop]
    for inner in path:
        absorbed_by[inner] = loop
    return loop
