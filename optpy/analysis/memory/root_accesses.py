"""What a function does through one argument or global, and the `Region` that this amounts to.

store i32 1, ptr %p            ; a fill: these four bytes are surely written
%v = load i64, ptr %p          ; so of what the caller left, this reads only bytes 4-8
"""

from __future__ import annotations

from typing import TypeAlias, cast

from optpy.analysis.calls import NO_BYTES, Bytes, Region
from optpy.analysis.memory.flow import Flow
from optpy.ir import Block, Return

# What is read, and then the mask of what is surely written.
_Event: TypeAlias = tuple[Bytes, int]


class RootAccesses:
    """The accesses of each block must be added in the order in which they run."""

    __slots__ = ("_events", "_fills_on_return", "_writes", "escapes", "has_fills")

    def __init__(self) -> None:
        self._events: dict[Block, list[_Event]] = {}
        self._fills_on_return: dict[Block, int] = {}
        self._writes = NO_BYTES
        self.escapes = self.has_fills = False

    def add(self, block: Block, reads: Bytes, writes: Bytes) -> None:
        """Add an access that may read and write these bytes."""
        if reads:
            self._events.setdefault(block, []).append((reads, 0))
        if writes:
            self._writes = self._writes.united(writes)

    def add_fill(self, block: Block, mask: int, *, on_return: bool) -> None:
        """These bytes are surely written; with `on_return`, if the block's `invoke` returns."""
        self.has_fills = True
        if on_return:
            self._fills_on_return[block] = self._fills_on_return.get(block, 0) | mask
        else:
            self._events.setdefault(block, []).append((NO_BYTES, mask))

    def region(self, flow: Flow) -> Region:
        found = self._follow_fills(flow, trusts_loops=True)
        return found or cast(Region, self._follow_fills(flow, trusts_loops=False))

    def region_without_fills(self) -> Region:
        """This is less exact than `region`, and needs no walk over the blocks."""
        reads = NO_BYTES
        for events in self._events.values():
            for read, _ in events:
                reads = reads.united(read)
        return Region(reads, self._writes, 0, self.escapes)

    def _follow_fills(self, flow: Flow, *, trusts_loops: bool) -> Region | None:
        """Find the bytes that all paths have written, in one walk in reverse post order.

        A back edge of a natural loop brings all that was written at its header. None means that
        `trusts_loops` met a cycle with a second entry, for which that does not hold.
        """
        order, cfg = flow.order, flow.cfg
        at_start = {flow.function.entry: 0}
        exposed, has_earlier, at_return = 0, False, -1
        for block, number in order.items():
            if not trusts_loops and any(
                order.get(s, -1) >= number for s in cfg.predecessors[block]
            ):
                at_start[block] = 0
            written = at_start[block]
            for reads, fills in self._events.get(block, ()):
                exposed |= reads.mask & ~written
                has_earlier |= reads.has_earlier
                written |= fills
            if isinstance(block.last, Return):
                at_return &= written
            for index, target in enumerate(cfg.successors[block]):
                # The first successor of an `invoke` is its normal destination.
                brought = written if index else written | self._fills_on_return.get(block, 0)
                if order[target] > number:
                    at_start[target] = at_start.get(target, -1) & brought
                elif at_start[target] & ~brought:
                    return None
        return Region(Bytes(exposed, has_earlier), self._writes, max(at_return, 0), self.escapes)
