"""A module's sizes, and the forms in which they are written."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import get_type_hints

from optpy.errors import InputError, UsageError
from optpy.reports.size.objects import BSS, CODE, DATA, UNWIND
from optpy.reports.size.views import VIEWS, SymbolSize, View, changes, table
from optpy.support.files import read_file
from optpy.support.printable import printable

_FORMAT, _VERSION = "optpy-size-report", 1
_STRAY_SURROGATE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")
_KINDS = {CODE: "code", DATA: "data", BSS: "bss", UNWIND: "unwind tables"}
_UNATTRIBUTED = {
    UNWIND: "unwind tables",
    CODE: "padding and other code",
    DATA: "constant pools, jump tables and other data",
    BSS: "padding in bss",
}


class SizeReport:
    """The bytes that the code generator made of a module.

    `symbols` has the largest first. `unattributed` has, for `code`, `data`, `bss` and `unwind`,
    the bytes that belong to no symbol. `total` is the sum of both.
    """

    def __init__(
        self, title: str, symbols: Iterable[SymbolSize], unattributed: Mapping[str, int]
    ) -> None:
        self._title = title
        self.symbols = tuple(sorted(symbols, key=lambda each: (-each.size, each.name)))
        self.unattributed = dict(unattributed)
        self.total = sum(each.size for each in self.symbols) + sum(self.unattributed.values())

    def __repr__(self) -> str:
        return f"<SizeReport of {self._title}: {self.total} bytes, {len(self.symbols)} symbols>"

    def render(
        self,
        view: str = "symbols",
        format: str = "text",
        *,
        against: SizeReport | str | os.PathLike[str] | None = None,
    ) -> str:
        """What `-size-report=VIEW -size-report-format=FORMAT` writes to a file.

        `against` is an earlier report, or the path of its JSON.
        """
        check_request(view, format, against is not None)
        old = against if isinstance(against, SizeReport | None) else read_report(against)
        if format == "json":
            return json.dumps(_document(self, view, old), indent=1) + "\n"
        lines = _folded(self) if format == "folded" else _text(view_of(self, view, old))
        return "".join(f"{printable(line)}\n" for line in lines)


def check_request(view: str, format: str, compares: bool) -> None:
    if view not in VIEWS:
        raise UsageError(f"a size report has no view '{view}': choose one of {', '.join(VIEWS)}")
    if format not in ("text", "json", "folded"):
        raise UsageError(f"a size report has no format '{format}': choose text, json or folded")
    if format == "folded" and compares:
        raise UsageError("folded stacks cannot show what grew: choose text or json")


def view_of(report: SizeReport, view: str, old: SizeReport | None) -> View:
    if old is not None:
        headings, rows = changes(view, old.symbols, report.symbols)
        growth = f"{report.total - old.total:+}"
        title = f"Size of {report._title}: {report.total} bytes, {growth} from {old.total}"
        rest = sum(report.unattributed.values()) - sum(old.unattributed.values())
        notes = [f"No {headings[-1]} changed in size."] * (not rows)
        return View(title, headings, rows, None, notes + [f"In no symbol: {rest:+}."] * bool(rest))
    headings, rows = table(view, report.symbols)
    notes = list(_notes(report))
    if view == "templates":
        notes.insert(0, f"Templates and generics: {sum(row.size for row in rows)} bytes.")
    return View(
        f"Size of {report._title}: {report.total} bytes", headings, rows, report.total, notes
    )


def _totals(report: SizeReport) -> dict[str, int]:
    sizes = Counter(report.unattributed)
    for symbol in report.symbols:
        sizes[symbol.kind] += symbol.size
    return {kind: sizes[kind] for kind in _KINDS}


def _notes(report: SizeReport) -> Iterator[str]:
    def listed(sizes: Mapping[str, int], words: Mapping[str, str]) -> str:
        return "; ".join(f"{sizes[kind]} of {words[kind]}" for kind in words if sizes.get(kind))

    totals = _totals(report)
    if report.total:
        yield f"Bytes in all: {listed(totals, _KINDS)}."
    if rest := listed(report.unattributed, _UNATTRIBUTED):
        yield f"In no symbol: {rest}."
    if totals[BSS]:
        yield "bss is zeroed memory: it counts here, but takes no room in the file."
    if dead := sum(each.size for each in report.symbols if each.is_dead):
        yield f"Dead symbols, which -globaldce removes: {dead} bytes."


def _text(view: View) -> Iterator[str]:
    cells = [view.columns[:-1], *map(view.cells, view.rows)]
    names = [view.name(row) + " (dead)" * row.is_dead for row in view.rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield view.title
    for row, name in zip(cells, [view.columns[-1], *names], strict=True) if names else ():
        yield "  ".join([*map(str.rjust, row, widths), name])
    yield from view.notes


def _folded(report: SizeReport) -> Iterator[str]:
    # Rust's array types have a `;`, which would end a frame.
    frames = {each.name: each.demangled.replace(";", ",") for each in report.symbols}
    below: dict[str | None, list[SymbolSize]] = {}
    for symbol in reversed(report.symbols):
        below.setdefault(symbol.dominator, []).append(symbol)
    pending = [("(dead);" * each.is_dead, each) for each in below.get(None, ())]
    while pending:
        above, symbol = pending.pop()
        stack = above + frames[symbol.name]
        yield f"{stack} {symbol.size}"
        above = f"{stack};"
        pending += [(above, each) for each in below.get(symbol.name, ())]


def _document(report: SizeReport, view: str, old: SizeReport | None) -> dict[str, object]:
    symbols = report.symbols
    if view == "retained":
        symbols = tuple(sorted(symbols, key=lambda each: -each.retained))
    document: dict[str, object] = {
        "format": _FORMAT,
        "version": _VERSION,
        "total": report.total,
        "totals": _totals(report),
        "unattributed": report.unattributed,
        "symbols": [{"name": "", "demangled": s.demangled, **s._asdict()} for s in symbols],
    }
    if view in ("files", "templates"):
        headings, rows = table(view, symbols)
        document[view] = [
            {"name": row.name, "size": row.size, headings[1]: row.details[0]} for row in rows
        ]
    if old is not None:
        grown = view_of(report, view, old)
        document["total_before"] = old.total
        document["changes"] = [
            {"name": grown.name(row), "change": row.size}
            | {
                k: None if v == "-" else v
                for k, v in zip(("before", "after"), row.details, strict=True)
            }
            for row in grown.rows
        ]
    return document


def read_report(path: str | os.PathLike[str]) -> SizeReport:
    """Read what `-size-report-format=json` wrote."""

    def refusal(cause: str) -> InputError:
        return InputError(cause, path=os.fspath(path))

    advice = "write one with -size-report-format=json"
    try:
        document = json.loads(read_file(path))
    except (ValueError, RecursionError) as error:
        raise refusal(f"this is not JSON ({error}), so not a size report; {advice}") from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise refusal(f"this is not a size report; {advice}")
    if (version := document.get("version")) != _VERSION:
        raise refusal(f"this size report has version {version!r}; optpy reads only {_VERSION}")
    listed, rest = document.get("symbols"), document.get("unattributed")
    is_table = isinstance(rest, dict) and all(_is_valid(size, int) for size in rest.values())
    if not (is_table and isinstance(listed, list)):
        raise refusal("this size report is damaged: it needs 'symbols' and 'unattributed'")
    fields = get_type_hints(SymbolSize)
    for number, each in enumerate(listed, 1):
        for field, expected in fields.items():
            if not (isinstance(each, dict) and _is_valid(each.get(field), expected)):
                raise refusal(
                    f"this size report is damaged: symbol {number} has no valid '{field}'"
                )
    symbols = [SymbolSize(*map(each.get, fields)) for each in listed]
    report = SizeReport(os.fspath(path), symbols, document["unattributed"])
    if report.total != document.get("total"):
        raise refusal("this size report is damaged: its sizes do not add up to its 'total'")
    return report


def _is_valid(value: object, expected: type) -> bool:
    if not isinstance(value, expected):
        return False
    if isinstance(value, str):
        # JSON can spell surrogates that stand for no byte, and so cannot be printed.
        return not _STRAY_SURROGATE.search(value)
    return not isinstance(value, int) or 0 <= value < 1 << 64
