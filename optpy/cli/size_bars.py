"""A size report on a terminal: the largest rows, each with a bar, and each on one line."""

from __future__ import annotations

from typing import TextIO

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from optpy.cli.terminal import rich_console
from optpy.reports.size import View
from optpy.support.demangling import qualified_name, without_template_arguments
from optpy.support.printable import printable

_MOST_ROWS = 20
_BAR_WIDTH = 8
_NARROWEST_NAME = 16
_EIGHTHS = " ▏▎▍▌▋▊▉"


def draw_sizes(view: View, stream: TextIO | None) -> bytes:
    """What to write to `stream`, which is a terminal."""
    console = rich_console(stream)
    # Of changes, what shrank a lot matters more than what grew a little.
    ranked = sorted(view.rows, key=lambda row: -abs(row.size))
    rows = sorted(ranked[:_MOST_ROWS], key=lambda row: -row.size)
    cells = [view.columns[:-1], *map(view.cells, rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    heading, *numbers = ("  ".join(map(str.rjust, row, widths)) for row in cells)
    room = max(console.width - len(heading) - _BAR_WIDTH - 2, _NARROWEST_NAME)
    is_ascii = console.options.ascii_only
    lines = [Text(printable(view.title), "bold")]
    if rows:
        lines.append(Text(f"{heading} {' ' * _BAR_WIDTH} {view.columns[-1]}", "dim"))
    for row, text in zip(rows, numbers, strict=True):
        bar = _bar(abs(row.size / ranked[0].size), is_ascii)
        colour = "cyan" if view.total is not None else "red" if row.size > 0 else "green"
        mark, dots = " (dead)" * row.is_dead, "..." if is_ascii else "…"
        name = _fitted(view.name(row), row.name, room - len(mark), dots)
        lines.append(Text.assemble(text, " ", (bar, colour), " ", name, (mark, "yellow")))
    if rest := ranked[_MOST_ROWS:]:
        lines.append(Text(f"and {len(rest)} more; a pipe or -o gets all, with whole names", "dim"))
    lines += [Text(), *map(Text, view.notes)] if view.notes else []
    with console.capture() as drawn:
        console.print(Text("\n").join(lines))
    return drawn.get().encode(console.encoding, "replace")


def _bar(share: float, is_ascii: bool) -> str:
    whole, eighths = divmod(max(round(share * _BAR_WIDTH * 8), 1), 8)
    bar = "#" * max(whole, 1) if is_ascii else "█" * whole + _EIGHTHS[eighths].strip()
    return bar.ljust(_BAR_WIDTH)


def _fitted(name: str, mangled: str, room: int, dots: str) -> str:
    """Give up the types, then template arguments, then the start, since the end says most."""
    name = printable(name)
    if cell_len(name) > room and name != printable(mangled):
        name = printable(qualified_name(mangled))
        if cell_len(name) > room:
            name = without_template_arguments(name, f"<{dots}>")
    if cell_len(name) <= room:
        return name
    if "/../" in name:  # clang reaches the headers of libstdc++ through a long detour.
        name = dots + name[name.rindex("/../") + 3 :]
        if cell_len(name) <= room:
            return name
    end = set_cell_size(name[::-1], room - len(dots)).rstrip()[::-1]
    return dots + end[max(end.find("::"), 0) :]
