"""A command's output, split into the items that each get their own checks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from optpy.asm.lexer import BARE_NAME, NAME

HEAD, FUNCTIONS, TAIL, TEXT, END = range(5)

_FUNCTION = re.compile(rf'(?:define|declare) (?:"[^"]*"|[^@"])*(@{NAME})\(')
_DEFINITION = re.compile(rf"([@$%]{NAME}|!{BARE_NAME}) = |attributes #\d+ = |module asm ")
_UNCHECKED = re.compile(r"\s*$|;|source_filename = |target (triple|datalayout) = ")
_NUMBERED = re.compile(rf'"[^"]*"|(%){NAME}|([@!#])\d+')
_START = "; ModuleID = "


class Item(NamedTuple):
    """A function or one line. `key` identifies it across runs, and is "" if nothing can.

    `gap` holds the lines between the item before it and this one, such as blanks and comments.
    The first item of a module has none.
    """

    part: int
    lines: Sequence[str]
    name: str = ""
    key: str = ""
    is_ir: bool = True
    gap: Sequence[str] | None = None

    @property
    def is_unnamed(self) -> bool:
        return self.name[1:].isdigit()


def read_listing(output: str) -> list[Item]:
    """Output that is not one module, such as a report or several dumps, is one item of text."""
    lines = output.replace("\r\n", "\n").rstrip().split("\n")
    starts = [index for index, line in enumerate(lines) if line.startswith(_START)]
    if len(starts) != 1:
        return [Item(TEXT, lines, is_ir=False)]
    before = [Item(HEAD, lines[: starts[0]], is_ir=False)] if starts[0] else []
    items = _with_keys(list(_items(iter(lines[starts[0] :]))))
    # The header names the input and the target, in which runs that agree may differ.
    return before + [item._replace(gap=None) for item in items[:1]] + items[1:]


def template(line: str) -> str:
    """The line without the names and numbers that its check captures."""
    return _NUMBERED.sub(lambda found: found[1] or found[2] or found[0], line)


def with_removed(items: Sequence[Item], before: Sequence[Item]) -> list[tuple[Item, bool]]:
    """Merge in the items that only `before` has, at their old positions and paired with True."""
    kept = {item.key for item in items}
    following: dict[str, list[Item]] = {}
    last = ""
    for item in before:
        if item.key and item.key in kept:
            last = item.key
        elif item.key and not item.name.startswith("%"):  # A type vanishes with its last use.
            following.setdefault(last, []).append(item)
    merged = []
    for item in items:
        if item.is_ir:
            merged += [(gone, True) for gone in following.pop("", ())]
        merged.append((item, False))
        if item.key:
            merged += [(gone, True) for gone in following.pop(item.key, ())]
    merged += [(gone, True) for gone in following.pop("", ())]
    return sorted(merged, key=lambda entry: entry[0].part)


def _items(lines: Iterator[str]) -> Iterator[Item]:
    part = HEAD
    gap: list[str] = []
    for line in lines:
        if _UNCHECKED.match(line):
            gap.append(line)
            continue
        if function := _FUNCTION.match(line):
            body = [line]
            while line.startswith("define") and body[-1] != "}":
                body.append(next(lines, "}"))
            part = max(part, FUNCTIONS)
            yield Item(part, body, function[1], gap=gap)
        elif definition := _DEFINITION.match(line):
            part = part if part == HEAD and line[0] not in "!a" else TAIL
            yield Item(part, [line], definition[1] or "", gap=gap)
        else:
            part = TAIL
            yield Item(part, [line], is_ir=False, gap=gap)
        gap = []


def _with_keys(items: list[Item]) -> list[Item]:
    """Key each item by its name, or an unnamed global by its text, since `@0` may be renumbered."""
    seen: Counter[str] = Counter()
    for index, item in enumerate(items):
        if not item.is_unnamed:
            items[index] = item._replace(key=item.name)
        elif item.name[0] == "@":
            line = template(item.lines[0])
            seen[line] += 1
            items[index] = item._replace(key=f"{seen[line]} {line}")
    return items
