"""Whether control can get from one place in a function to another.

The strongly connected components are numbered in post order. What one of them reaches is then a
few runs of numbers, most often one, so a query is a search in a short list.

"No" is always true. "Yes" is exact too, unless a component reaches more than `MAX_RUNS` scattered
runs: the nearest are then joined, with the blocks between them. Only edges count: that a call may
never return, or may return twice, does not.
"""

from __future__ import annotations

from bisect import bisect_right

from optpy.analysis.cfg.graph import CFG, strong_components
from optpy.analysis.listing import listing, names
from optpy.ir import Block, Function, Instruction

MAX_RUNS = 32


class Reachability:
    """Whether control can get from one block or instruction to another. "No" is always true."""

    __slots__ = ("_bounds", "_component", "_is_cycle")

    def __init__(self, function: Function, cfg: CFG | None = None) -> None:
        cfg = cfg or CFG(function)
        self._component: dict[Block, int] = {}
        components = strong_components(cfg.blocks, cfg.successors)
        self._is_cycle = [bool(rest) or one in cfg.successors[one] for one, *rest in components]
        # For each component: where the first run starts, where it stops, where the next starts...
        self._bounds: list[list[int]] = []
        for number, blocks in enumerate(components):
            for block in blocks:
                self._component[block] = number
            targets = {self._component[t] for block in blocks for t in cfg.successors[block]}
            targets.discard(number)
            runs = [(number, number + 1)]
            for target in targets:
                bounds = self._bounds[target]
                runs += zip(bounds[::2], bounds[1::2], strict=True)
            self._bounds.append(_joined(runs))

    def __repr__(self) -> str:
        blocks = list(self._component)[::-1]
        reached = ((a, (b for b in blocks if self.block_reaches(a, b))) for a in blocks)
        return listing(self, (f"{a.reference()} reaches {names(others)}" for a, others in reached))

    def block_reaches(self, source: Block, target: Block) -> bool:
        """Whether a path leads from `source` to `target`. A block reaches itself."""
        bounds = self._bounds[self._component[source]]
        return bisect_right(bounds, self._component[target]) % 2 == 1

    def in_cycle(self, block: Block) -> bool:
        """Whether control can leave the block and come back. Exact."""
        return self._is_cycle[self._component[block]]

    def reaches(self, source: Instruction, target: Instruction) -> bool:
        """Whether `target` can run after `source`. One reaches itself only through a cycle."""
        first, second = source.parent, target.parent
        assert first is not None and second is not None
        if first is second:
            return self.in_cycle(first) or source.comes_before(target)
        return self.block_reaches(first, second)


def _joined(runs: list[tuple[int, int]]) -> list[int]:
    runs.sort()
    bounds = list(runs[0])
    for start, stop in runs:
        if start > bounds[-1]:
            bounds += (start, stop)
        elif stop > bounds[-1]:
            bounds[-1] = stop
    if len(bounds) <= 2 * MAX_RUNS:
        return bounds
    gaps = sorted(range(1, len(bounds) - 1, 2), key=lambda at: bounds[at] - bounds[at + 1])
    widest = sorted(gaps[: MAX_RUNS - 1])
    return [bounds[0], *(bound for at in widest for bound in bounds[at : at + 2]), bounds[-1]]
