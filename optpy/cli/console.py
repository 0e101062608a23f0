"""Standard error: plain text when piped, colour on a terminal. rich is imported only for that."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TextIO

from optpy.errors import OptpyError
from optpy.native import NativeError, describe, shortage
from optpy.support.printable import printable_lines

if TYPE_CHECKING:
    from types import FrameType

    from optpy.cli.terminal import Terminal


class Table(NamedTuple):
    """The columns whose indices are in `text_columns` are aligned left, and the others right."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)

    def plain(self) -> str:
        rows = [self.headings, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell.ljust(width) if index in self.text_columns else cell.rjust(width)
                for index, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in rows
        ]
        return "\n".join([self.title, *lines, ""])


class Console:
    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stderr
        self.is_terminal = self._stream is not None and self._stream.isatty()
        self._terminal: Terminal | None = None
        self._status = ("", 0.0)
        self._is_ticking = False
        self._is_writing = False

    def error(self, error: Exception, about: str = "optpy") -> None:
        known = _explained(error)
        self.write(str(known) if known.path else f"{about}: error: {known}")

    def warning(self, message: str) -> None:
        self.write(f"optpy: warning: {message}")

    def write(self, text: str, style: str = "message") -> None:
        """Write whole lines. `style` is `message`, `ir` or `diff`."""
        if not text or self._stream is None:
            return
        text = printable_lines(text)
        self._is_writing = True
        try:
            if self.is_terminal:
                self._open_terminal().write(text.removesuffix("\n"), style)
            else:
                self._stream.write(text if text.endswith("\n") else text + "\n")
        finally:
            self._is_writing = False

    def table(self, table: Table) -> None:
        if self.is_terminal:
            self.end_progress()
            self._open_terminal().table(table)
        else:
            self.write(table.plain() + "\n")

    def progress(self, activity: str, done: float) -> None:
        """Say how far the run is, from 0 to 1. A bar appears once it has taken a second."""
        self._status = (activity, done)
        if self.is_terminal and not self._is_ticking and sys.platform != "win32":
            # The bar is redrawn from a timer signal, because a thread would make forking unsafe.
            self._is_ticking = True
            signal.signal(signal.SIGALRM, self._tick)
            signal.setitimer(signal.ITIMER_REAL, 1, 0.1)

    def end_progress(self) -> None:
        if self._is_ticking and sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._is_ticking = False
        if self._terminal is not None:
            self._terminal.end_progress()

    def _tick(self, _signal: int, frame: FrameType | None) -> None:
        # Drawing imports rich, which would find a module half loaded if it interrupted its import.
        while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
            frame = frame.f_back
        if frame is None and self._is_ticking and not self._is_writing:
            self._is_writing = True
            try:
                self._open_terminal().show_progress(*self._status)
            finally:
                self._is_writing = False

    def _open_terminal(self) -> Terminal:
        if self._terminal is None:
            from optpy.cli.terminal import Terminal

            self._terminal = Terminal(self._stream)
        return self._terminal


def _explained(error: Exception) -> OptpyError:
    if isinstance(error, OptpyError):
        return error
    if resource := shortage(describe(error)):
        return OptpyError(resource)
    if isinstance(error, (OSError, NativeError)):
        return OptpyError(str(error))
    if "OPTPY_TRACEBACK" in os.environ:
        raise error
    cause = f"{type(error).__name__}: {error}"
    return OptpyError(f"this is a fault in optpy ({cause}); set OPTPY_TRACEBACK=1 to see where")
