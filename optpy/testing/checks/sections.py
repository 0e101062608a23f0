"""The checks for one run's output, made so that the output without the passes misses them.

A check matches any part of a line. So `call void @f()` would also match the `tail call void
@f() #0` that the passes started from, and such a line is anchored.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from optpy.testing.checks.listing import FUNCTIONS, HEAD, Item, shape, with_removed
from optpy.testing.checks.patterns import Patterns, Style


class Check(NamedTuple):
    """`suffix` is as in `-NEXT`, or empty."""

    suffix: str
    pattern: str = ""


class Section(NamedTuple):
    item: Item
    checks: Sequence[Check]


def sections_for(items: Sequence[Item], before: Sequence[Item], style: Style) -> list[Section]:
    """`before` is the output of the same command without its passes."""
    writer = _Writer(items, before, style)
    sections = [
        Section(item, list(writer.absent(item) if is_removed else writer.present(item)))
        for item, is_removed in with_removed(items, before)
    ]
    if style.full_lines and items and items[0].is_ir:
        # With --match-full-lines, PyPI's filecheck fails a NOT that nothing stands before.
        sections.insert(0, Section(Item(HEAD, ()), [Check("", "; ModuleID = {{.*}}")]))
    return sections


class _Writer:
    def __init__(self, items: Sequence[Item], before: Sequence[Item], style: Style) -> None:
        types = [item.name for item in (*items, *before) if item.name.startswith("%")]
        self._patterns = Patterns(style, types)
        self._style = style
        self._old = {item.key: item.lines for item in before if item.key}
        self._whole = "\n".join(line for item in items for line in item.lines)

    def present(self, item: Item) -> Iterator[Check]:
        old = self._old.get(item.key, ())
        self._patterns.enter_function(item.lines)
        if not item.is_ir:
            yield from self._text(item.lines)
        elif len(item.lines) == 1:
            yield Check("", self._line(item.lines[0], _Lines(old)))
        else:
            yield from self._header(item, old[0] if old else "")
            old_body = _Lines(old[1:])
            for line in item.lines[1:-1]:
                yield Check("-NEXT", self._line(line, old_body)) if line else Check("-EMPTY")
            yield Check("-NEXT", "}")

    def absent(self, item: Item) -> Iterator[Check]:
        is_function = item.part == FUNCTIONS
        text = f"{item.name}(" if is_function else f"{item.name} ="
        if item.is_unnamed or self._style.full_lines:
            self._patterns.enter_function(())
            yield Check("-NOT", self._patterns.ir(item.lines[0], captures=False, end="$"))
        else:
            # A string may hold the same text.
            start = "" if text not in self._whole else "^de.*" if is_function else "^"
            yield Check("-NOT", self._patterns.ir(text, start=start))

    def _text(self, lines: Sequence[str]) -> Iterator[Check]:
        has_begun = False
        for line in lines:
            if line.strip():
                yield Check("-NEXT" if has_begun else "", self._patterns.text(line))
                has_begun = True
            elif has_begun:
                yield Check("-NEXT", "{{^ +$}}") if line else Check("-EMPTY")
        if not has_begun:
            yield Check("-NOT", "{{[^ ]}}")

    def _header(self, item: Item, old: str) -> Iterator[Check]:
        line = item.lines[0]
        cut = line.index(f"{item.name}(") + len(item.name) + 1
        start = "^" if self._whole.count(line[:cut]) > 1 else ""
        if shape(line[cut:]) == line[cut:]:
            yield Check("-LABEL", self._patterns.ir(line, captures=False, start=start))
        elif self._style.full_lines:
            yield Check("", self._patterns.ir(line))  # A label cannot capture.
        else:
            # If the first arguments are gone, the rest would match later in the old line.
            cut -= shape(line[cut:]) in shape(old) and shape(line[cut - 1 :]) not in shape(old)
            yield Check("-LABEL", self._patterns.ir(line[:cut], captures=False, start=start))
            yield Check("-SAME", self._patterns.ir(line[cut:]))

    def _line(self, line: str, old: _Lines) -> str:
        longer_at_start, longer_at_end = old.extend(line.strip())
        start = "^ *" if longer_at_start and not line.lstrip().startswith("%") else ""
        return self._patterns.ir(line, start=start, end="$" if longer_at_end else "")


class _Lines:
    def __init__(self, lines: Sequence[str]) -> None:
        self._text = "".join(f"\n{line.strip()}\n" for line in lines)
        self._shapes = "".join(f"\n{shape(line.strip())}\n" for line in lines)

    def extend(self, line: str) -> tuple[bool, bool]:
        """Whether one of these lines holds `line` with more before it, and with more after it."""
        pairs = ((self._text, line), (self._shapes, shape(line)))
        return (
            any(text.count(part) > text.count(f"\n{part}") for text, part in pairs),
            any(text.count(part) > text.count(f"{part}\n") for text, part in pairs),
        )
