"""What the `repr` of an analysis is made of. A long one is cut short."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from optpy.ir import Value

_MOST_LINES, _MOST_NAMES = 60, 12


def listing(analysis: object, lines: Iterable[str]) -> str:
    shown = _cut(lines, _MOST_LINES) or ["(empty)"]
    return "\n  ".join([f"{type(analysis).__name__}:", *shown])


def names(values: Iterable[Value]) -> str:
    return ", ".join(_cut((value.reference() for value in values), _MOST_NAMES)) or "(none)"


def indented(line: str, depth: int) -> str:
    return "  " * depth + line


def _cut(parts: Iterable[str], most: int) -> list[str]:
    first = list(islice(parts, most + 1))
    return first if len(first) <= most else [*first[:most], "..."]
