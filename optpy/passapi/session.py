"""The state that all passes of one run share. Passes see it only through their `Context`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from optpy.passapi.options import known_options
from optpy.registry import OptionValue

if TYPE_CHECKING:
    from optpy.ir import CallBase, Function, Module, Value
    from optpy.passapi.remarks import Remark


class Listener:
    """Where the messages and the files of a run go. This one drops them all."""

    # Whether the names in reports, and those in files, are to be shown as in the source.
    demangles_reports = demangles_files = False

    def wants_remarks(self, kind: str, pass_name: str) -> bool:
        return False

    def remark(self, remark: Remark) -> None:
        pass

    def records(self) -> bool:
        """Whether remarks are kept, and not merely printed."""
        return self.wants_remarks("Passed", "")

    def record(self, remark: Remark) -> None:
        """Keep a remark of opt's. opt itself prints those that the user wants to see."""
        self.remark(remark)

    def warning(self, message: str) -> None:
        pass

    def report(self, text: str) -> None:
        pass

    def file(self, path: str, data: bytes) -> None:
        pass


class DebugCounter:
    """Allows the events whose numbers, counted from 0, lie in one of the inclusive `ranges`."""

    def __init__(self, ranges: list[tuple[int, int]]) -> None:
        self.ranges = ranges
        self.seen = 0

    def allows_next(self) -> bool:
        self.seen += 1
        return any(first < self.seen <= last + 1 for first, last in self.ranges)


class Session:
    def __init__(
        self, options: Mapping[str, OptionValue] | None = None, listener: Listener | None = None
    ) -> None:
        self.options = {name: option.default for name, option in known_options().items()}
        self.options.update(options or {})
        self.listener = listener or Listener()
        self.statistics: dict[tuple[str, str], int] = {}
        self.notes: dict[str, dict[str, object]] = {}
        self.counters: dict[str, DebugCounter] = {}
        self.may_create: Callable[[str, Value], bool] = lambda what, subject: True
        # The driver provides this, since only the pipeline may run LLVM's passes.
        self.splice_calls: (
            Callable[[Module, Sequence[CallBase], Sequence[Function]], list[CallBase]] | None
        ) = None
        self.analyses: dict[tuple[object, object], tuple[int, Any]] = {}
