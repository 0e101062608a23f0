"""`-size-report` and `-size-budget`."""

from __future__ import annotations

import sys

from optpy.cli.console import Console
from optpy.cli.outcome import Outcome
from optpy.cli.report_command import ReportCommand
from optpy.cli.settings import Settings
from optpy.errors import OptpyError, UsageError
from optpy.ir import Module
from optpy.pipeline.codegen import Target
from optpy.pipeline.program import Program
from optpy.reports.size import check_request, measure, read_report, source_files, view_of


class Command(ReportCommand):
    def __init__(self, settings: Settings, console: Console) -> None:
        super().__init__(settings, console)
        self._view = settings.text("size-report") or "symbols"
        self._format = settings.text("size-report-format") or "text"
        against = settings.text("size-report-against")
        if against == "":
            raise UsageError("-size-report-against needs a file name")
        output = settings.text("o") or ""
        if output.endswith((".bc", ".ll", ".o", ".obj", ".s")):
            raise UsageError(
                f"-o {output} would get the size report, not the module; "
                "write the module in a run of its own"
            )
        check_request(self._view, self._format, against is not None)
        self._old = read_report(against) if against else None
        self._sources: dict[str, str] = {}

    def inspect(self, program: Program) -> None:
        if self.settings.links:
            self._sources = source_files(program)

    def finish(self, module: Module, outcome: Outcome) -> None:
        settings, console = self.settings, self.console
        console.progress("generating code", 0.7)
        target = Target(*settings.target)
        report = measure(module, target, console.warning, settings.pass_options, self._sources)
        if settings.goes_to_terminal and self._format == "text":
            from optpy.cli.size_bars import draw_sizes

            outcome.output = draw_sizes(view_of(report, self._view, self._old), sys.__stdout__)
        else:
            outcome.output = report.render(self._view, self._format, against=self._old).encode()
        budget = settings.number("size-budget")
        if budget is not None and report.total > budget:
            excess = f"{report.total - budget} over the -size-budget of {budget}"
            console.error(OptpyError(f"the total size is {report.total} bytes, {excess}"))
            outcome.has_failed = True
