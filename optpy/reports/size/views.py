"""The tables of a size report, apart from how they are drawn."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from optpy.support.demangling import (
    demangle,
    qualified_name,
    without_renaming,
    without_template_arguments,
)

VIEWS = ("symbols", "retained", "files", "templates")
_LEGACY_RUST = re.compile(r"_ZN.*17h[0-9a-f]{16}E", re.DOTALL)
# Unnamed globals, and rustc's names for constants, which are hashes.
_NAMELESS = re.compile(r"@\d+|(?:alloc_|anon\.)[0-9a-f]{16,}")


class SymbolSize(NamedTuple):
    """A function, variable or alias. `kind` is `code`, `data`, `bss` or `alias`.

    `retained` adds to its `size` that of all which only it keeps alive. `dominator` names the
    nearest symbol that this one would go with.
    """

    name: str
    kind: str
    size: int
    retained: int
    dominator: str | None
    file: str
    is_dead: bool

    @property
    def demangled(self) -> str:
        """Its name as the source spells it."""
        return demangle(self.name)


class Row(NamedTuple):
    """`details` are the cells between the size and the name. A symbol's name is still mangled."""

    size: int
    details: tuple[int | str, ...]
    name: str
    is_dead: bool = False


class View(NamedTuple):
    """`headings` are for the size, the details and the name. The `rows` have the largest first.

    Sizes are shares of `total`, or else they are changes and `total` is None.
    """

    title: str
    headings: tuple[str, ...]
    rows: list[Row]
    total: int | None
    notes: list[str]

    def cells(self, row: Row) -> list[str]:
        """All but the name, to go under `columns`."""
        if self.total is None:
            return [f"{row.size:+}", *map(str, row.details)]
        return [str(row.size), f"{row.size / (self.total or 1):.1%}", *map(str, row.details)]

    @property
    def columns(self) -> list[str]:
        first, *rest = self.headings
        return [first, *rest] if self.total is None else [first, "share", *rest]

    def name(self, row: Row) -> str:
        return row.name if self.headings[-1] == "file" else demangle(row.name)


def table(view: str, symbols: Sequence[SymbolSize]) -> tuple[tuple[str, ...], list[Row]]:
    """The headings and the rows of a view."""
    if view == "symbols":
        rows = [Row(each.size, (each.kind,), each.name, each.is_dead) for each in symbols]
        return ("bytes", "kind", "symbol"), _largest_first(rows)
    if view == "retained":
        rows = [Row(each.retained, (each.size,), each.name, each.is_dead) for each in symbols]
        return ("retained", "own", "symbol"), _largest_first(rows)
    if view == "files":
        return ("bytes", "symbols", "file"), _grouped((each.file, each) for each in symbols)
    return ("bytes", "instances", "template"), _grouped(_instances(symbols))


def changes(
    view: str, old: Sequence[SymbolSize], new: Sequence[SymbolSize]
) -> tuple[tuple[str, ...], list[Row]]:
    """As `table`, for what differs: first what grew most, and last what shrank most."""
    sums: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for symbols, sizes in zip((old, new), sums, strict=True):
        headings, rows = table(view, symbols)
        for row in rows:
            sizes[_lasting_name(row.name) if headings[-1] == "symbol" else row.name] += row.size
    before, after = sums
    rows = [
        Row(after[name] - before[name], (before.get(name, "-"), after.get(name, "-")), name)
        for name in before.keys() | after.keys()
    ]
    return ("change", "before", "after", headings[-1]), _largest_first(rows)


def _lasting_name(name: str) -> str:
    """Without the numbers and hashes that an unrelated edit changes."""
    name = without_renaming(name)
    return "(unnamed)" if _NAMELESS.fullmatch(name) else demangle(name)


def _instances(symbols: Sequence[SymbolSize]) -> Iterator[tuple[str, SymbolSize]]:
    names = [(qualified_name(each.name), each) for each in symbols if each.size]
    counts = Counter(name for name, _ in names)
    for name, symbol in names:
        if name == symbol.name:
            continue
        template = without_template_arguments(name, "<>")
        # Rust's legacy scheme tells instances apart by their hashes alone.
        is_generic = counts[name] > 1 and _LEGACY_RUST.search(symbol.name)
        if template != name or is_generic or name.startswith("generic specialization"):
            yield template, symbol


def _grouped(members: Iterable[tuple[str, SymbolSize]]) -> list[Row]:
    groups: dict[str, list[int]] = {}
    for name, symbol in members:
        if symbol.size:
            groups.setdefault(name, []).append(symbol.size)
    return _largest_first(Row(sum(sizes), (len(sizes),), name) for name, sizes in groups.items())


def _largest_first(rows: Iterable[Row]) -> list[Row]:
    return sorted((row for row in rows if row.size), key=lambda row: (-row.size, row.name))
