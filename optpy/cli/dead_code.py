"""The flags of `-dead-code`."""

from __future__ import annotations

import shutil

from optpy.cli.console import Console
from optpy.cli.listener import ConsoleListener
from optpy.cli.outcome import Outcome
from optpy.cli.report_command import ReportCommand
from optpy.cli.settings import Settings
from optpy.errors import UsageError
from optpy.ir import Module
from optpy.passapi.session import Session
from optpy.pipeline.program import Program
from optpy.reports.dead_code import (
    DeadCode,
    Ignored,
    baseline_bytes,
    check_replaceable,
    find_dead_code,
    read_baseline,
)
from optpy.support.files import OutputFile


class Command(ReportCommand):
    wants_unneeded = True

    def __init__(self, settings: Settings, console: Console) -> None:
        super().__init__(settings, console)
        self._ignored = Ignored(settings.texts("dead-code-ignore"))
        self._path = settings.text("dead-code-baseline")
        self._baseline = None
        self._found = DeadCode([])
        if self._path in ("", "-"):
            raise UsageError("-dead-code-baseline needs a file name")
        if not settings.flag("dead-code-update-baseline"):
            self._baseline = read_baseline(self._path) if self._path else None
        elif self._path is None:
            raise UsageError("-dead-code-update-baseline needs -dead-code-baseline=FILE")
        else:
            check_replaceable(self._path)

    def inspect(self, program: Program) -> None:
        """A pass would remove dead code unreported, or the uses of live code."""
        listener = ConsoleListener(self.settings, self.console, Outcome())
        session = Session(self.settings.pass_options, listener)
        self._found = find_dead_code(program, session, self._ignored)

    def finish(self, module: Module, outcome: Outcome) -> None:
        found = self._found
        if self._baseline is not None:
            found = self._baseline.new_in(found)
        elif self._path is not None:
            outcome.files.append(OutputFile(self._path, baseline_bytes(found)))
            found = DeadCode([])
        width = shutil.get_terminal_size().columns if self.settings.goes_to_terminal else None
        text = found.render(self.settings.text("dead-code-format") or "text", width=width)
        outcome.output = text.encode()
        outcome.has_failed |= bool(found)
