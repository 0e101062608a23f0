"""Standard error, drawn with rich. Users' text goes in as `Text`, never as markup."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, TextIO

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table as RichTable
from rich.text import Text

from optpy.asm.lexer import NAME
from optpy.support.printable import printable

if TYPE_CHECKING:
    from optpy.cli.console import Table

_GLOBAL = f"@{NAME}(?:…{NAME})?"
_HIGHLIGHTS = {
    "message": {
        _GLOBAL: "cyan",
        r"\b\w+(::~?\w+)+": "cyan",
        r"`[^`]*`": "bold",
        r"(?<![^ ])error:": "bold red",
        r"(?<![^ ])warning:|^missed:|(?<= is )removed\b": "bold yellow",
        r"^remark:|(?<= is )live\b": "bold green",
        r"^ *\^$": "bold green",
        r"^(; )?\*\*\* .*": "bold",
        r"\[-pass-remarks[^]]*\]$": "dim",
    },
    "diff": {r"^\+.*": "green", r"^-.*": "red", r"^@@.*": "cyan", r"^\*\*\* .*": "bold"},
}
_NARROWEST_WRAP = 30
_LONGEST_NAME = 48


def rich_console(stream: TextIO | None) -> Console:
    # rich would still use bold under NO_COLOR.
    is_plain = bool(os.environ.get("NO_COLOR"))
    return Console(file=stream, highlight=False, color_system=None if is_plain else "auto")


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._console = rich_console(stream)
        self._progress: Progress | None = None

    def write(self, text: str, style: str) -> None:
        lines = (_abridge_repeats(text) if style == "message" else text).split("\n")
        # Wrapping would separate a caret from the source line that it points at.
        wraps = style == "message" and not any(line.strip() == "^" for line in lines)
        shown: list[Text] = []
        for line in lines:
            styled = Text(line)
            for pattern, look in _HIGHLIGHTS.get(style, _HIGHLIGHTS["message"]).items():
                styled.highlight_regex(pattern, look)
            shown += self._wrapped(styled) if wraps else [styled]
        self._console.print(Text("\n").join(shown), soft_wrap=True)

    def _wrapped(self, line: Text) -> list[Text]:
        """Wrap a line that is too long for the terminal, and keep its indentation."""
        indent = len(line.plain) - len(line.plain.lstrip(" "))
        room = self._console.width - indent - 2
        if line.cell_len <= self._console.width or room < _NARROWEST_WRAP:
            return [line]
        parts = line[indent:].wrap(self._console, room, overflow="fold")
        margins = [indent] + [indent + 2] * (len(parts) - 1)
        return [Text(" " * margin) + part for margin, part in zip(margins, parts, strict=True)]

    def table(self, table: Table) -> None:
        drawn = RichTable(
            title=Text(printable(table.title), "bold"),
            title_justify="left",
            box=box.SIMPLE_HEAD,
            pad_edge=False,
        )
        for index, heading in enumerate(table.headings):
            if index in table.text_columns:
                drawn.add_column(heading, overflow="fold")
            else:
                drawn.add_column(heading, justify="right", no_wrap=True)
        for row in table.rows:
            drawn.add_row(*(Text(_abridge(printable(cell))) for cell in row))
        self._console.print(drawn)

    def show_progress(self, activity: str, done: float) -> None:
        if self._progress is None:
            self._progress = Progress(
                BarColumn(),
                TaskProgressColumn(),
                TextColumn("{task.description}", markup=False),
                console=self._console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._progress.add_task("", total=1)
            self._progress.start()
        task, words = self._progress.task_ids[0], printable(activity)[:32]
        self._progress.update(task, description=words, completed=done, refresh=True)

    def end_progress(self) -> None:
        if self._progress is not None:
            self._progress.stop()
            self._progress = None


def _abridge(name: str) -> str:
    """Shorten a long name. Keep most of its end, where mangling puts the unqualified name."""
    if len(name) <= _LONGEST_NAME or not name.startswith("@"):
        return name
    head = _LONGEST_NAME // 3
    return f"{name[:head]}…{name[head + 1 - _LONGEST_NAME :]}"


def _abridge_repeats(message: str) -> str:
    """A C++ name can fill five lines, so a message gives it in full only once."""
    if "^" in message:
        return message
    first: dict[str, int] = {}
    return re.sub(
        _GLOBAL,
        lambda at: at[0] if first.setdefault(at[0], at.start()) == at.start() else _abridge(at[0]),
        message,
    )
