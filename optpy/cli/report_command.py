"""How a report takes the place of the module, on standard output or in the file of `-o`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from optpy.cli.console import Console
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.ir import Module

if TYPE_CHECKING:
    from optpy.pipeline.program import Program


class ReportCommand:
    """It is made before any input is read, so that a bad flag or file costs no time."""

    # Whether it is about the definitions that `-only-needed` leaves behind too.
    wants_unneeded = False

    def __init__(self, settings: Settings, console: Console) -> None:
        self.settings = settings
        self.console = console

    def inspect(self, program: Program) -> None:
        """The inputs are read, and linked without dropping what nothing refers to."""

    def finish(self, module: Module, outcome: Outcome) -> None:
        """The passes have run. Set `outcome.output`, and `outcome.has_failed` for exit status 1."""
        raise NotImplementedError


def report_command(settings: Settings, console: Console) -> ReportCommand | None:
    """That of `-size-report` is the class `Command` in `size_report.py`, and so on."""
    if settings.report is None:
        return None
    home = import_module(f"optpy.cli.{settings.report.replace('-', '_')}")
    command: ReportCommand = home.Command(settings, console)
    return command
