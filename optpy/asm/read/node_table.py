"""The numbered metadata nodes at the end of canonical text. They are most of a `-g` module."""

from __future__ import annotations

from bisect import bisect_left

from optpy.asm.read.scanning import globals_in

_SAMPLE_GAP = 2048


class _Samples(dict[int, int]):
    """For a place in the section, the number of the node whose line holds it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __missing__(self, place: int) -> int:
        number = self[place] = _number_at(self._text, self._text.rfind("\n", 0, place) + 1)
        return number


class NodeTable:
    """Finds a node by bisection, so that the section is never split into lines."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.start = start
        self._places, self._samples = range(start, len(text), _SAMPLE_GAP), _Samples(text)
        self.count = self._samples[len(text) - 1] + 1 if self._places else 0

    def span(self, number: int) -> tuple[int, int]:
        """From the start of the line to its end, without the line break."""
        index = bisect_left(self._places, number, key=self._samples.__getitem__)
        start = self.text.index(
            f"\n!{number} ", self._places[index - 1] if index else self.start - 1
        )
        return start + 1, self.text.index("\n", start + 1)

    def naming_globals(self) -> dict[str, list[int]]:
        """For each global's spelling, the nodes that name it."""
        text, found = self.text, dict[str, list[int]]()
        position = text.find("@", self.start)
        while position >= 0:
            start, end = text.rfind("\n", 0, position) + 1, text.index("\n", position)
            for spelling in globals_in(text[start:end]):
                found.setdefault(spelling, []).append(_number_at(text, start))
            position = text.find("@", end)
        return found


def _number_at(text: str, line: int) -> int:
    return int(text[line + 1 : text.index(" ", line)])
