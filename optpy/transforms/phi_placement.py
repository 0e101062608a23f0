"""Where a variable needs phis: where its definitions meet, and a read can still see the result.

LLVM first finds all blocks where the variable is live. That is quadratic for many variables that
are set at the start and read far away, so past a limit we start from the dominance frontiers.
Those alone would be quadratic for short-lived variables in a deep nest. The result is the same.
"""

from __future__ import annotations

from collections.abc import Collection

from optpy.analysis.cfg import DominatorTree
from optpy.ir import Block
from optpy.support.caching import cached_property

# The search for live blocks may visit this many for each block that reads or writes.
LIVE_BLOCKS_PER_ACCESS = 8


class PhiPlacement:
    def __init__(self, dominators: DominatorTree) -> None:
        self._tree, self._predecessors = dominators, dominators.cfg.predecessors

    def blocks(self, writing: Collection[Block], reading: list[Block]) -> set[Block]:
        """`reading` has the blocks that read the variable before any write of their own."""
        live, is_live = list(reading), set(reading)
        limit = LIVE_BLOCKS_PER_ACCESS * (len(writing) + len(reading))
        for block in live:
            if len(live) > limit:
                return self._by_frontiers(writing, reading)
            for source in self._predecessors[block]:
                if source not in is_live and source not in writing:
                    is_live.add(source)
                    live.append(source)
        return is_live.intersection(self._tree.iterated_frontier(writing, is_live))

    def _by_frontiers(self, writing: Collection[Block], reading: list[Block]) -> set[Block]:
        merges, pending = set[Block](), list(writing)
        for block in pending:
            found = self._frontiers.get(block, set()) - merges
            merges |= found
            pending += found
        # For each block that matters, the merge whose phi reaches its start and its end, if any.
        at_start: dict[Block, Block | None] = {}
        at_end: dict[Block, Block | None] = {}
        sources = (source for merge in merges for source in self._predecessors[merge])
        relevant = filter(self._tree.is_reachable, {*writing, *reading, *merges, *sources})
        above: list[Block] = []
        for block in sorted(relevant, key=self._preorder.__getitem__):
            while above and not self._tree.dominates(above[-1], block):
                above.pop()
            at_start[block] = block if block in merges else at_end[above[-1]] if above else None
            at_end[block] = None if block in writing else at_start[block]
            above.append(block)
        needed, reached = set[Block](), list(map(at_start.get, reading))
        for merge in reached:
            if merge is not None and merge not in needed:
                needed.add(merge)
                reached += map(at_end.get, self._predecessors[merge])
        return needed

    @cached_property
    def _preorder(self) -> dict[Block, int]:
        return {block: number for number, block in enumerate(self._tree.preorder())}

    @cached_property
    def _frontiers(self) -> dict[Block, set[Block]]:
        tree = self._tree
        frontiers: dict[Block, set[Block]] = {block: set() for block in self._preorder}
        for merge in self._preorder:
            top = tree.immediate_dominator(merge)
            block: Block | None
            for block in self._predecessors[merge]:
                while block is not top and block in frontiers and merge not in frontiers[block]:
                    frontiers[block].add(merge)
                    block = tree.immediate_dominator(block)
        return frontiers
