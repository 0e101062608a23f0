"""The tables of a size report, apart from how they are drawn."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from optpy.support.demangling import (
    LEGACY_RUST_HASH,
    demangle,
    qualified_name,
    without_renaming,
    without_template_arguments,
)

VIEWS = ("symbols", "retained", "files", "templates")
_LEGACY_RUST = re.compile(f"_ZN.*{LEGACY_RUST_HASH}", re.DOTALL)
# Unnamed globals, and rustc's names for constants, which are hashes.
_NAMELESS = re.compile(r"@+\d+|(?:alloc_|anon\.)[0-9a-f]{16,}")
_INNERMOST_PARAMETERS = re.compile(r"\((?!anonymous namespace\))[^()]*\)")
# What is local to a function template is named after that function, with its return type.
_RETURN_TYPE = re.compile(
    r"^((?:[-\w ]+ (?:for|to) )?)[^\0]*?(?<!anonymous)(?<!operator) "
    r"(?=(?:\(anonymous |operator |[^ \0])*<>\0)"
)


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
    # A row keeps one of its mangled names, from which a terminal can make a short one.
    names: dict[str, str] = {}
    for symbols, sizes in zip((old, new), sums, strict=True):
        headings, rows = table(view, symbols)
        for row in rows:
            key = name = row.name
            if headings[-1] == "symbol":
                name = _lasting_name(name)
                key = demangle(name)
            names[key] = name
            sizes[key] += row.size
    before, after = sums
    rows = [
        Row(after[key] - before[key], (before.get(key, "-"), after.get(key, "-")), name)
        for key, name in names.items()
    ]
    return ("change", "before", "after", headings[-1]), _largest_first(rows)


def _lasting_name(name: str) -> str:
    """Without the numbers and hashes that an unrelated edit changes, and demangling would keep."""
    name = without_renaming(name)
    return "(unnamed)" if _NAMELESS.fullmatch(name) else name


def _instances(symbols: Sequence[SymbolSize]) -> Iterator[tuple[str, SymbolSize]]:
    names = [(qualified_name(each.name), each) for each in symbols if each.size]
    counts = Counter(name for name, _ in names)
    for name, symbol in names:
        if name == symbol.name:
            continue
        template = without_template_arguments(name, "<>")
        is_instance = template != name or name.startswith("generic specialization")
        if _LEGACY_RUST.search(symbol.name):
            # Instances differ only in their hashes. So do closures, so we count their function.
            is_instance |= counts[name.partition("::{{closure}}")[0]] > 1
        elif is_instance and symbol.name.startswith("_Z"):
            template = _without_function_types(template)
            # In `operator std::vector<>`, the template is just the type that it converts to.
            is_instance = "<>" in template.partition("::operator ")[0]
            is_instance |= template.endswith(("new<>", "new[]<>", "delete<>", "delete[]<>"))
        if is_instance:
            yield template, symbol


def _without_function_types(name: str) -> str:
    """`int f<>(int)::count` gives `f<>()::count`, since the types differ between instances."""
    # A NUL stands for each list of parameters, so that the list around it is innermost next.
    count = 1
    while count:
        name, count = _INNERMOST_PARAMETERS.subn("\0", name)
    return (_RETURN_TYPE.sub(r"\1", name) if "<>\0" in name else name).replace("\0", "()")


def _grouped(members: Iterable[tuple[str, SymbolSize]]) -> list[Row]:
    groups: dict[str, list[int]] = {}
    for name, symbol in members:
        if symbol.size:
            groups.setdefault(name, []).append(symbol.size)
    return _largest_first(Row(sum(sizes), (len(sizes),), name) for name, sizes in groups.items())


def _largest_first(rows: Iterable[Row]) -> list[Row]:
    return sorted((row for row in rows if row.size), key=lambda row: (-row.size, row.name))
