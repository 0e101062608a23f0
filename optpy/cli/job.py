"""The command's work on one module. A job writes no file: its `Outcome` holds what to write."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from optpy.asm.prepare import Input
from optpy.cli.console import Console
from optpy.cli.instrumentation import WouldChangeError, observers_for
from optpy.cli.listener import ConsoleListener
from optpy.cli.outcome import Outcome
from optpy.cli.report_command import report_command
from optpy.cli.settings import Settings
from optpy.cli.streams import read_inputs
from optpy.ir import Module
from optpy.passapi.session import Session
from optpy.pipeline.driver import Driver, Observer
from optpy.pipeline.observers import Timer
from optpy.pipeline.plan import Stage
from optpy.pipeline.route import Route

if TYPE_CHECKING:
    from optpy.pipeline.program import Program

# The inputs in each file. Only an archive has several.
Files: TypeAlias = Sequence[Sequence[Input]]


class Job:
    def __init__(
        self, settings: Settings, stages: Sequence[Stage], console: Console, writes: bool
    ) -> None:
        self.settings = settings
        self.stages = stages
        self.console = console
        self.writes = writes and not settings.report
        self._report = report_command(settings, console)
        self.route = Route(
            console.warning,
            verifies=settings.verifies,
            triple=settings.triple,
            data_layout=settings.data_layout,
            syntax=settings.syntax,
            preferred_syntax=settings.preferred_syntax,
            writes_bitcode=settings.writes_bitcode,
            filetype=settings.filetype,
            target=settings.target,
        )
        self._timer = Timer()

    def read(self, paths: Sequence[str]) -> Files:
        return [read_inputs(path, self.settings) for path in paths]

    def run(self, files: Files) -> Outcome:
        settings = self.settings
        asks_what_is_unused = settings.fails_if_changed or settings.texts("why-live")
        if settings.links and asks_what_is_unused and not settings.report:
            return self._run_with_unused(files)
        return self.transform(self.load(files))

    def load(self, files: Files) -> Module:
        settings, modules = self.settings, self._load_each(files)
        if self._report is None:
            return self._link(modules) if settings.links else modules[0][0]
        from optpy.pipeline.program import Program

        if settings.links:
            program = self._link_program(modules, self._report.wants_unneeded)
        else:
            program = Program.of(modules[0][0])
        self._report.inspect(program)
        return program.module

    def _run_with_unused(self, files: Files) -> Outcome:
        """The passes see the definitions that the linker drops, but the output has none of them."""
        modules = self._load_each(files)
        whole = self._link_program(modules).module
        if not self.writes:
            return self.transform(whole)
        linked = self._link(modules, is_quiet=True)
        if len(linked.global_values) == len(whole.global_values):
            return self.transform(linked)
        if self.settings.fails_if_changed:
            self.writes = False
            outcome = self.transform(whole)
            outcome.output = None if outcome.has_failed else self.route.write(linked)
            return outcome
        from optpy.cli.why_live_apart import NoAnswers, answer_apart

        listener = ConsoleListener(self.settings, self.console, Outcome())
        answer_apart(whole, self.stages, self.settings, listener)
        return self.transform(linked, NoAnswers)

    def _load_each(self, files: Files) -> list[list[Module]]:
        self.console.progress("reading", 0)
        with self._timer.timing("(reading)"):
            return [list(map(self.route.load, members)) for members in files]

    def _link(self, modules: list[list[Module]], is_quiet: bool = False) -> Module:
        route = Route(lambda _: None, verifies=self.settings.verifies) if is_quiet else self.route
        with self._timer.timing("(reading)"):
            return route.link(modules, self.settings.links_only_needed)

    def _link_program(self, modules: list[list[Module]], pins_unneeded: bool = False) -> Program:
        with self._timer.timing("(reading)"):
            return self.route.link_program(modules, self.settings.links_only_needed, pins_unneeded)

    def transform(
        self,
        module: Module,
        *more: Callable[[Session], Observer],
        driver_type: type[Driver] = Driver,
    ) -> Outcome:
        settings, outcome = self.settings, Outcome()
        listener = ConsoleListener(settings, self.console, outcome)
        session = Session(settings.pass_options, listener)
        session.counters = settings.new_counters()
        observers = observers_for(
            settings, self.stages, self.console, self._timer, session, outcome
        )
        observers += [make(session) for make in more]
        driver = driver_type(session, observers, is_exact=settings.fails_if_changed)
        if self.writes and settings.suggests_syntax:
            syntax = self.route.syntax_for(module)
            outcome.older_version = syntax.older_version if syntax.is_current else None
        try:
            # With no pass, a report's module is as it was verified when it was read or linked.
            if self.stages or self._report is None:
                outcome.output = self.route.transform(
                    module, self.stages, driver, writes=self.writes
                )
        except WouldChangeError as changes:
            self.console.error(changes)
            outcome.has_failed = True
        if self._report is not None:
            self._report.finish(module, outcome)
        outcome.statistics, outcome.seconds = session.statistics, self._timer.seconds
        outcome.idle_optnone_functions = 0 if driver.changed_by else len(driver.skipped_optnone)
        return outcome
