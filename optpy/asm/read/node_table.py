"""The numbered metadata nodes at the end of canonical text. They are most of a `-g` module."""

from __future__ import annotations

from optpy.asm.read.scanning import globals_in

# Below this many characters, searching straight ahead beats halving again.
_SHORT_SPAN = 2048


class NodeTable:
    """Finds a node's line by bisection, so that the section is never split into lines."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.start = start
        is_empty = start >= len(text)
        self.count = 0 if is_empty else self._number_at(text.rfind("\n", 0, -1) + 1) + 1

    def span(self, number: int) -> tuple[int, int]:
        """From the start of the line to its end, without the line break."""
        text, low, high = self.text, self.start - 1, len(self.text)
        while high - low > _SHORT_SPAN:
            middle = (low + high) // 2
            line = text.rfind("\n", low, middle) + 1
            found = self._number_at(line)
            if found > number:
                high = line
            elif found < number:
                low = text.index("\n", middle)
            else:
                return line, text.index("\n", middle)
        start = text.index(f"\n!{number} ", low) + 1
        return start, text.index("\n", start)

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
