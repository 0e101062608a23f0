"""What a function does to memory, as its body shows. `memory/summaries.py` computes it.

A set of bytes is a mask whose bit `n` stands for the byte at offset `n` from a pointer. A negative
mask has all bytes from some offset on.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from optpy.ir import GlobalVariable

# Bytes from this offset on are not told apart.
MAX_OFFSET = 1 << 16


class Bytes(NamedTuple):
    """With `has_earlier`, it also has all bytes before the pointer."""

    mask: int = 0
    has_earlier: bool = False

    @staticmethod
    def first(size: int | None) -> Bytes:
        """At least the first `size` bytes at the pointer. None is unknown."""
        return Bytes(-1 if size is None or size > MAX_OFFSET else (1 << size) - 1)

    def __bool__(self) -> bool:
        return bool(self.mask) or self.has_earlier

    def moved(self, offset: int | None) -> Bytes:
        """At least these bytes, counted from `offset` bytes before the pointer. None is unknown."""
        if not self or offset == 0:
            return self
        if offset is None or offset < 0:
            return ALL_BYTES
        if offset + self.mask.bit_length() > MAX_OFFSET:
            return ALL_BYTES if self.has_earlier else Bytes(-1 << min(offset, MAX_OFFSET))
        earlier = (1 << offset) - 1 if self.has_earlier else 0
        return Bytes(self.mask << offset | earlier, self.has_earlier)

    def united(self, other: Bytes) -> Bytes:
        return Bytes(self.mask | other.mask, self.has_earlier or other.has_earlier)


NO_BYTES, ALL_BYTES = Bytes(), Bytes(-1, True)


class Region(NamedTuple):
    """What a function does through one argument, or through the name of one global.

    - `reads`: it may read these before it has written them in that way.
    - `writes`: it may write these.
    - `fills`: the mask of those that it has written whenever it returns normally.
    - `escapes`: the pointer may outlive the call, or be used through a copy in memory.
    """

    reads: Bytes = NO_BYTES
    writes: Bytes = NO_BYTES
    fills: int = 0
    escapes: bool = False

    @property
    def initializes(self) -> int:
        """The mask of the bytes that it writes before it reads them."""
        return self.fills & ~self.reads.mask


class Summary(NamedTuple):
    """`other`, `errno` and `hidden` are as in `CallEffects`.

    A function that synchronizes reads and writes `other`.

    `same_object` is the argument that every result points into, and `same_address` the one that
    every result is.
    """

    arguments: tuple[Region, ...]
    globals: dict[GlobalVariable, Region]
    other: int
    errno: int
    hidden: int
    may_throw: bool
    will_return: bool
    same_object: int | None
    same_address: int | None


def runs_of(mask: int) -> Iterator[tuple[int, int | None]]:
    """The start and size of each run of bytes, in order. An endless run has no size."""
    while mask:
        lowest = mask & -mask
        past = mask + lowest
        start = lowest.bit_length() - 1
        yield start, (past & -past).bit_length() - 1 - start if past else None
        mask &= past
