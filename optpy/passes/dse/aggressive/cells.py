"""One bit for each run of bytes that the accesses of a function treat alike.

    memset(%p, 0, 32)    store i32 to %p + 8    load i64 from %p + 16

These cut the bytes at `%p` into the *cells* 0-8, 8-12, 12-16, 16-24 and 24-32. Offsets count from
an anchor, so `a[i].x` and `a[j].x` are different cells. Each object has one more bit, which stands
for all its bytes at once. It serves the writes whose bytes are unknown, or vary in a loop.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import cast

from optpy.analysis.memory import ANYWHERE, Location, MemoryObject, Pointers
from optpy.ir import Value


class Cells:
    """Has bits for the `written` locations, and cuts them wherever one of the `others` ends.

    `of_object` has all the bits of an object, and `of_anchor` the cells at an anchor. `written`
    has each object's distinct locations of known size.
    """

    def __init__(
        self, pointers: Pointers, written: Iterable[Location], others: Iterable[Location]
    ) -> None:
        self.written: dict[MemoryObject, dict[tuple[Value, int, int], Location]] = {}
        anchors: dict[MemoryObject, dict[Value, None]] = {}
        cuts: dict[Value, set[int]] = {}
        for location in written:
            of_object = anchors.setdefault(location.object, {})
            places = self.written.setdefault(location.object, {})
            if location.size:
                # It stands for all writes of these bytes, so it has the metadata of none.
                bare = Location(pointers, location.pointer, location.extent, location.size)
                places[location.anchor, location.offset, location.size] = bare
                of_object[location.anchor] = None
                ends = location.offset, location.offset + location.size
                cuts.setdefault(location.anchor, set()).update(ends)
        for location in others:
            if location.anchor in cuts:
                ends = location.offset, location.offset + (location.size or 0)
                cuts[location.anchor].update(ends)
        self._cuts: dict[Value, tuple[int, list[int]]] = {}
        self._summary: dict[MemoryObject, int] = {}
        self.of_object: dict[MemoryObject, int] = {}
        self.of_anchor: dict[Value, int] = {}
        count = 0
        for target, of_object in anchors.items():
            self._summary[target] = first = count
            count += 1
            for anchor in of_object:
                offsets = sorted(cuts[anchor])
                self._cuts[anchor] = count, offsets
                self.of_anchor[anchor] = _bits(count, len(offsets) - 1)
                count += len(offsets) - 1
            self.of_object[target] = _bits(first, count - first)
        self.all = _bits(0, count)

    def summary(self, target: MemoryObject) -> int:
        """The bit for the object as a whole."""
        return 1 << self._summary[target]

    def within(self, location: Location) -> int:
        """The cells at its anchor that a location may touch.

        It covers each of them wholly only if it is exact, and was among those that made the cuts.
        """
        if location.extent == ANYWHERE:
            return self.of_anchor.get(location.anchor, 0)
        return self.overlapping(location.anchor, location.offset, location.size)

    def overlapping(self, anchor: Value, start: int, size: int | None) -> int:
        """The cells that share a byte with a range. One without a size has no end."""
        found = self._cuts.get(anchor)
        if found is None or size == 0:
            return 0
        first, offsets = found
        low, high = max(bisect_right(offsets, start) - 1, 0), len(offsets) - 1
        if size is not None:
            high = bisect_left(offsets, start + size, low, high)
        return _bits(first + low, high - low)

    def ranges(self, location: Location, bits: int) -> list[tuple[int, int]]:
        """The runs of a written location's bytes that are among `bits`, counted from its start."""
        first, offsets = self._cuts[location.anchor]
        start = location.offset
        low = bisect_left(offsets, start)
        high = bisect_left(offsets, start + cast(int, location.size), low)
        inside = bits >> first + low & _bits(0, high - low)
        # A bit of `edges` is set where a run starts or ends.
        edges, found = inside ^ inside << 1, []
        while edges:
            index = edges.bit_length() - 1
            edges ^= 1 << index
            found.append(offsets[low + index] - start)
        return list(pairwise(reversed(found)))[::2]


def _bits(first: int, count: int) -> int:
    return (1 << count) - 1 << first
