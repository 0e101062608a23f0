"""The numbered metadata nodes at the end of canonical text. They are most of a `-g` module."""

from __future__ import annotations

from bisect import bisect_right

from optpy.asm.read.scanning import globals_in
from optpy.support.caching import cached_property

_SAMPLE_GAP = 4096


class NodeTable:
    """Finds a node from a sample of the lines, so that the section is never split into lines."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.start = start
        is_empty = start >= len(text)
        self.count = 0 if is_empty else self._number_at(text.rfind("\n", 0, -1) + 1) + 1

    def span(self, number: int) -> tuple[int, int]:
        """From the start of the line to its end, without the line break."""
        numbers, starts = self._samples
        start = self.text.index(f"\n!{number} ", starts[bisect_right(numbers, number) - 1] - 1) + 1
        return start, self.text.index("\n", start)

    @cached_property
    def _samples(self) -> tuple[list[int], list[int]]:
        """The numbers and the starts of lines that are about `_SAMPLE_GAP` apart."""
        starts, start = [], self.start
        while 0 < start < len(self.text):
            starts.append(start)
            start = self.text.find("\n", start + _SAMPLE_GAP) + 1
        return list(map(self._number_at, starts)), starts

    def naming_globals(self) -> dict[str, list[int]]:
        """For each global's spelling, the nodes that name it."""
        text, found = self.text, dict[str, list[int]]()
        position = text.find("@", self.start)
        while position >= 0:
            start, end = text.rfind("\n", 0, position) + 1, text.index("\n", position)
            for spelling in globals_in(text[start:end]):
                found.setdefault(spelling, []).append(self._number_at(start))
            position = text.find("@", end)
        return found

    def _number_at(self, line: int) -> int:
        return int(self.text[line + 1 : self.text.index(" ", line)])
