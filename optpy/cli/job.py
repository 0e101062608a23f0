"""The command's work on one module. A job writes no file: its `Outcome` holds what to write."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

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
        return self.transform(self.load(files))

    def load(self, files: Files) -> Module:
        self.console.progress("reading", 0)
        with self._timer.timing("(reading)"):
            modules = [list(map(self.route.load, members)) for members in files]
            if self.settings.links:
                module = self.route.link(modules, self.settings.links_only_needed)
            else:
                module = modules[0][0]
        if self._report is not None:
            self._report.before_passes(module, [each for members in modules for each in members])
        return module

    def transform(self, module: Module, *more: Callable[[Session], Observer]) -> Outcome:
        settings, outcome = self.settings, Outcome()
        listener = ConsoleListener(settings, self.console, outcome)
        session = Session(settings.pass_options, listener)
        session.counters = settings.new_counters()
        observers = observers_for(
            settings, self.stages, self.console, self._timer, session, outcome
        )
        observers += [make(session) for make in more]
        driver = Driver(session, observers, is_exact=settings.fails_if_changed)
        if self.writes and settings.suggests_syntax:
            syntax = self.route.syntax_for(module)
            outcome.older_version = syntax.older_version if syntax.is_current else None
        try:
            outcome.output = self.route.transform(module, self.stages, driver, writes=self.writes)
        except WouldChangeError as changes:
            self.console.error(changes)
            outcome.has_failed = True
        if self._report is not None:
            self._report.finish(module, outcome)
        outcome.statistics, outcome.seconds = session.statistics, self._timer.seconds
        outcome.idle_optnone_functions = 0 if driver.changed_by else len(driver.skipped_optnone)
        return outcome


# This is `Job.run`, or a faster function that gives the same outcome.
JobRunner: TypeAlias = Callable[[Job, Files], Outcome]
