"""The checks for one run's output, made so that the output without the passes fails them.

A check matches any part of a line. So `call void @f()` would also match the `tail call void
@f() #0` that the passes started from, and such a line is anchored.

FileCheck also skips whatever stands between two matches, where a pass may add a global or a
function. So each item is tied to the one before it by NEXT, or has a NOT before it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from optpy.testing.checks.listing import END, FUNCTIONS, HEAD, TEXT, Item, template, with_removed
from optpy.testing.checks.patterns import Patterns, Style

_DEFINITION = "^([@$!]|attributes|declare|define)"
_ANY_TEXT = "[^[:space:]]"
# PyPI's filecheck applies a NOT to the next match too, unless that is a LABEL. With this suffix,
# a NOT matches only whole lines, and the next match stops short of its line's end.
_TO_NEXT_LINE = ".*$[[:space:]]"
_ATTRIBUTES_COMMENT = "; Function Attrs:"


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
    is_text = any(item.part == TEXT for item in items)
    sections.append(Section(Item(END, ()), [writer.forbid(_ANY_TEXT if is_text else _DEFINITION)]))
    if style.full_lines and (not items or items[0].is_ir):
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

    def present(self, item: Item) -> list[Check]:
        """The item's checks, after those that forbid anything new before it."""
        checks = list(self._item(item))
        if not checks:
            return []
        if checks[0].suffix == "-LABEL":
            return [self.forbid(_DEFINITION), *checks]
        gap = item.gap
        if gap is not None and all(
            not each or each.startswith(_ATTRIBUTES_COMMENT) for each in gap
        ):
            comment = Check("-NEXT", _ATTRIBUTES_COMMENT + " {{.*}}")
            ties = [comment if line else Check("-EMPTY") for line in gap]
            return [*ties, checks[0]._replace(suffix="-NEXT"), *checks[1:]]
        if self._style.full_lines and gap is None and not item.is_ir:
            return checks  # PyPI's filecheck would fail a NOT that nothing stands before.
        return [
            self.forbid((_ANY_TEXT if item.part == TEXT else _DEFINITION) + _TO_NEXT_LINE),
            *checks,
        ]

    def forbid(self, regex: str) -> Check:
        # With --match-full-lines, PyPI's filecheck wants a NOT to match a whole line too.
        return Check("-NOT", "{{" + regex + ".*" * self._style.full_lines + "}}")

    def _item(self, item: Item) -> Iterator[Check]:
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
                yield Check("-NEXT", "{{^[[:blank:]]+$}}") if line else Check("-EMPTY")

    def _header(self, item: Item, old: str) -> Iterator[Check]:
        line = item.lines[0]
        cut = line.index(f"{item.name}(") + len(item.name) + 1
        start = "^" if self._whole.count(line[:cut]) > 1 else ""
        if template(line[cut:]) == line[cut:]:
            yield Check("-LABEL", self._patterns.ir(line, captures=False, start=start))
        elif self._style.full_lines:
            yield Check("", self._patterns.ir(line))  # A label cannot capture.
        else:
            # If the first arguments are gone, the rest would match later in the old line.
            cut -= template(line[cut:]) in template(old) and template(
                line[cut - 1 :]
            ) not in template(old)
            yield Check("-LABEL", self._patterns.ir(line[:cut], captures=False, start=start))
            yield Check("-SAME", self._patterns.ir(line[cut:]))

    def _line(self, line: str, old: _Lines) -> str:
        longer_at_start, longer_at_end = old.extend(line.strip())
        start = "^ *" if longer_at_start and not line.lstrip().startswith("%") else ""
        return self._patterns.ir(line, start=start, end="$" if longer_at_end else "")


class _Lines:
    def __init__(self, lines: Sequence[str]) -> None:
        self._text = "".join(f"\n{line.strip()}\n" for line in lines)
        self._templates = "".join(f"\n{template(line.strip())}\n" for line in lines)

    def extend(self, line: str) -> tuple[bool, bool]:
        """Whether one of these lines holds `line` with more before it, and with more after it."""
        pairs = ((self._text, line), (self._templates, template(line)))
        return (
            any(text.count(part) > text.count(f"\n{part}") for text, part in pairs),
            any(text.count(part) > text.count(f"{part}\n") for text, part in pairs),
        )
