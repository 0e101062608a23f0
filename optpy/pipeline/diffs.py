"""Unified diffs in nearly linear time. difflib alone is quadratic on lines that look alike."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

# difflib is given at most this many lines of each text at once.
_WINDOW = 200


def unified_diff(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The hunks, without the two lines that would name the files."""
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            yield from ("+" + line for line in new[new_start:new_end] if tag != "equal")


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(SequenceMatcher[str]):
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks = [Match(0, 0, 0)]
        is_small = max(len(old), len(new)) <= _WINDOW
        i = j = 0
        for old_end, new_end in [*([] if is_small else _anchors(old, new)), (len(old), len(new))]:
            while i < old_end and j < new_end:
                ours, theirs = (
                    old[i : min(old_end, i + _WINDOW)],
                    new[j : min(new_end, j + _WINDOW)],
                )
                *found, _ = SequenceMatcher(None, ours, theirs, is_small).get_matching_blocks()
                for a, b, size in found:
                    last = blocks[-1]
                    if (last.a + last.size, last.b + last.size) == (i + a, j + b):
                        blocks[-1] = last._replace(size=last.size + size)
                    else:
                        blocks.append(Match(i + a, j + b, size))
                a, b, size = found[-1] if found else (len(ours), len(theirs), 0)
                i, j = i + a + size, j + b + size
            i, j = old_end, new_end
        return [*blocks, Match(len(old), len(new), 0)]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Match lines as patience diff does: the longest common subsequence of the unique lines."""
    counts = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if counts[0][line] == counts[1][line] == 1}
    # `ends[n]` is the lowest place in `new` at which a chain of n + 1 lines ends.
    ends: list[int] = []
    before: dict[int, tuple[int, int]] = {}
    for i, line in enumerate(old):
        if (j := places.get(line)) is not None:
            length = bisect_left(ends, j)
            before[j] = i, ends[length - 1] if length else -1
            ends[length : length + 1] = [j]
    chain, j = [], ends[-1] if ends else -1
    while j >= 0:
        chain.append((before[j][0], j))
        j = before[j][1]
    return chain[::-1]
