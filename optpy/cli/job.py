"""One module's way through the command: read it, run the passes, write it."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from optpy.asm.decoding import Input
from optpy.asm.loading import load_module
from optpy.asm.saving import verify_with_llvm
from optpy.asm.syntax import OutputSyntax
from optpy.asm.writer import is_as_read
from optpy.cli.console import Console, Table
from optpy.cli.listener import ConsoleListener, describe
from optpy.cli.settings import Settings
from optpy.cli.streams import read_input, write_output
from optpy.cli.watching import observers_for
from optpy.ir import Module
from optpy.native.conversion import LARGE_MODULE_BYTES
from optpy.passapi import Remark
from optpy.passapi.session import Session
from optpy.pipeline.checks import Suspects, check_input
from optpy.pipeline.driver import OPTNONE_CURE, Driver
from optpy.pipeline.observers import Timer
from optpy.pipeline.plan import Stage

if TYPE_CHECKING:
    from optpy.cli.early_run import EarlyRun


class Outcome:
    """What is left of a job for the reports at the end."""

    def __init__(self, has_failed: bool = False) -> None:
        self.has_failed = has_failed
        self.statistics: dict[tuple[str, str], int] = {}
        self.seconds: dict[str, float] = {}
        self.remarks: list[Remark] = []
        self.summary: list[Table] = []


class _Job:
    def __init__(
        self, settings: Settings, stages: Sequence[Stage], destination: str | None, console: Console
    ) -> None:
        self.settings = settings
        self.stages = stages
        self.console = console
        self.outcome, self.timer = Outcome(), Timer()
        self.listener = ConsoleListener(settings, console)
        self.session = Session(settings.pass_options, self.listener)
        self.session.counters = settings.new_counters()
        self.outcome.statistics, self.outcome.seconds = self.session.statistics, self.timer.seconds
        self.outcome.remarks = self.listener.for_file
        self.wants_output = _wants_output(settings, destination, console)
        # How many functions were skipped as optnone, if nothing changed.
        self.idle_optnone_functions = 0
        self._run_stages: Callable[[Driver, Module, Sequence[Stage]], None] = Driver.run

    def transform(self, module: Module) -> bytes | None:
        """Run the passes, and give the verified output if any is to be written."""
        if not self.settings.verifies:
            return self._transform(module, lambda: None)
        suspects = Suspects(module, self.stages, self.session)
        with suspects.blaming():
            return self._transform(module, suspects.check_work_of_plugins)

    def _transform(self, module: Module, check: Callable[[], None]) -> bytes | None:
        settings, console = self.settings, self.console
        observers = observers_for(settings, self.stages, console, self.timer, self.outcome.summary)
        driver = Driver(self.session, observers, is_exact=settings.flag("fail-if-changed"))
        syntax = self._syntax(module)
        self.session.may_create = syntax.may_create
        self._run_stages(driver, module, self.stages)
        self.idle_optnone_functions = 0 if driver.changed_by else len(driver.skipped_optnone)
        if settings.flag("fail-if-changed") and driver.changed_by:
            console.write(_list_changes(module, driver, self.listener.done))
            self.outcome.has_failed = True
            return None
        console.progress("writing", 0.7)
        with self.timer.timing("(writing)"):
            check()
            return self.render(module, syntax)

    def _syntax(self, module: Module) -> OutputSyntax:
        settings = self.settings
        return OutputSyntax(module, settings.text("output-syntax"), settings.writes_bitcode)

    def render(self, module: Module, syntax: OutputSyntax | None = None) -> bytes | None:
        settings = self.settings
        if self.wants_output:
            return (syntax or self._syntax(module)).write(
                self.console.warning,
                verify=settings.verifies,
                states_layout=bool(settings.text("data-layout")),
            )
        if settings.verifies:
            verify_with_llvm(module)
        return None

    def transform_early(self, module: Module) -> tuple[object, bytes | None]:
        """In the child of an early run: `transform`, with all else that `adopt` needs."""
        messages = io.StringIO()
        self.console.redirect(messages)
        if self.settings.text("output-syntax") != "input" and self.stages[-1][0].name == "dse":
            from optpy.pipeline.sharing import run_sharing_last_stage

            self._run_stages = run_sharing_last_stage
        output = self.transform(module)
        facts = (messages.getvalue(), self.session.statistics, self.idle_optnone_functions)
        return (is_as_read(module), *facts), output

    def adopt(self, module: Module, facts: Any, output: bytes | None) -> bytes | None:
        is_unchanged, messages, statistics, self.idle_optnone_functions = facts
        self.console.write(messages)
        self.session.statistics.update(statistics)
        # The child would have given back the user's own text, and not LLVM's.
        return self.render(module) if is_unchanged else output

    def comment(self) -> None:
        skipped = self.idle_optnone_functions
        if skipped and self.console.is_terminal:
            functions = "1 function is" if skipped == 1 else f"{skipped} functions are"
            self.console.write(f"optpy: nothing changed: {functions} optnone; {OPTNONE_CURE}", "ir")
        if self.settings.flag("print-debug-counter"):
            for name, counter in self.session.counters.items():
                self.console.write(f"{name}: counted {counter.seen} events")


def run_job(
    settings: Settings,
    stages: Sequence[Stage],
    paths: Sequence[str],
    destination: str | None,
    console: Console,
) -> Outcome:
    job = _Job(settings, stages, destination, console)
    inputs = [read_input(path) for path in paths]
    with _early_run(job, inputs[0]) as early:
        console.progress("reading", 0)
        with job.timer.timing("(reading)"):
            module = _load(inputs, settings, console)
        console.progress("running passes", 0.5)
        result = early and early.result_for(module)
        output = job.adopt(module, *result) if result else job.transform(module)
        job.comment()
        console.end_progress()
        if output is not None:
            write_output(destination, output)
    return job.outcome


def _early_run(job: _Job, given: Input) -> AbstractContextManager[EarlyRun | None]:
    if len(given.data) < LARGE_MODULE_BYTES:
        return nullcontext()
    from optpy.cli.early_run import early_run

    return early_run(job.settings, job.stages, given, job.transform_early)


def _load(inputs: Sequence[Input], settings: Settings, console: Console) -> Module:
    modules = [_load_one(given, settings, console) for given in inputs]
    if not settings.flag("link"):
        return modules[0]
    from optpy.pipeline.linking import link_modules

    return link_modules(modules, settings.verifies, console.warning)


def _load_one(given: Input, settings: Settings, console: Console) -> Module:
    module = load_module(
        given,
        verify=settings.verifies,
        triple=settings.text("mtriple"),
        data_layout=settings.text("data-layout"),
        warn=console.warning,
    )
    if settings.verifies:
        check_input(module)
    return module


def _wants_output(settings: Settings, destination: str | None, console: Console) -> bool:
    if settings.flag("disable-output") or (settings.is_batch and not destination):
        return False
    goes_to_terminal = destination in (None, "-") and os.isatty(1)
    if settings.writes_bitcode and goes_to_terminal and not settings.flag("f"):
        console.warning("bitcode is not written to a terminal; use -S for text, -o FILE, or -f")
        return False
    return True


def _list_changes(module: Module, driver: Driver, done: Sequence[Remark]) -> str:
    lines = [f"  {remark.pass_name}: {describe(remark)}" for remark in done]
    spoke = {remark.pass_name for remark in done}
    lines += [f"  {name}: changed the module" for name in driver.changed_by if name not in spoke]
    return "\n".join([f"{module.name}: error: the pipeline would change this module", *lines])
