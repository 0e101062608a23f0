"""The pass instrumentation that the flags ask for. A run without such flags has none."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from optpy.asm.exchange import LINKED_NAME
from optpy.cli.console import Console
from optpy.cli.listener import describe
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.errors import OptpyError
from optpy.ir import Function, Module
from optpy.passapi.session import Session
from optpy.pipeline.checks import VerifyEach
from optpy.pipeline.driver import Observer, Unit
from optpy.pipeline.observers import Bisector, Dumper, Timer
from optpy.pipeline.plan import Stage, Step


class WouldChangeError(OptpyError):
    """Raised to end a run of `-fail-if-changed` before the module is written."""


def observers_for(
    settings: Settings,
    stages: Sequence[Stage],
    console: Console,
    timer: Timer,
    session: Session,
    outcome: Outcome,
) -> list[Observer]:
    """The observers are nested: the last one runs directly before and after each pass."""
    observers: list[Observer] = []
    functions = {name.removeprefix("@") for name in settings.names("filter-print-funcs")} - {"*"}
    if console.is_terminal:
        observers.append(_Progress(console, len(stages)))
    if settings.flag("summary"):
        from optpy.cli.summary import Summary

        to_file = settings.flag("info-output-file")
        demangles = settings.demangles_files if to_file else settings.demangles_messages
        observers.append(Summary(outcome.summary, demangles))
    if settings.flag("verify-each"):
        observers.append(VerifyEach())
    limit = settings.number("opt-bisect-limit")
    if limit is not None:
        observers.append(Bisector(limit, console.write))
    before, after = (_dumped(settings, when) for when in ("before", "after"))
    if before or after:
        observers.append(Dumper(before, after, functions, partial(console.write, style="ir")))
    mode = settings.text("print-changed")
    if mode is not None:
        from optpy.pipeline.changes import ChangePrinter

        report = partial(console.write, style="diff" if "diff" in mode else "ir")
        observers.append(ChangePrinter("diff" in mode, functions, report))
    if settings.flag("time-passes"):
        observers.append(timer)
    if settings.flag("print-debug-counter"):
        observers.append(_CounterPrinter(session, console))
    if settings.fails_if_changed:
        observers.append(_FailIfChanged(outcome, settings.demangles_messages))
    return observers


def _dumped(settings: Settings, when: str) -> list[str]:
    return ["*"] if settings.flag(f"print-{when}-all") else settings.names(f"print-{when}")


class _Progress(Observer):
    """Reading and writing each count for 30% of the bar, and the stages share the rest."""

    watches_each_pass = False

    def __init__(self, console: Console, stages: int) -> None:
        self._console = console
        self._share = 0.4 / max(1, stages)
        self._start = 0.3
        self._runs = self._runs_done = 0

    def before_stage(self, stage: Stage, module: Module) -> None:
        self._runs = len(stage) * sum(not each.is_declaration for each in module.functions)
        self._runs_done = 0

    def before(self, step: Step, unit: Unit) -> None:
        part = self._runs_done / max(1, self._runs) if isinstance(unit, Function) else 0
        self._console.progress(step.name, self._start + self._share * min(1, part))
        self._runs_done += 1

    def after_stage(self, stage: Stage, module: Module) -> None:
        self._start += self._share

    def after_passes(self, module: Module, changed_by: Collection[str]) -> None:
        self._console.progress("writing", 0.7)


class _CounterPrinter(Observer):
    watches_each_pass = False

    def __init__(self, session: Session, console: Console) -> None:
        self._session = session
        self._console = console

    def after_passes(self, module: Module, changed_by: Collection[str]) -> None:
        for name, counter in self._session.counters.items():
            self._console.write(f"{name}: counted {counter.seen} events")


class _FailIfChanged(Observer):
    watches_each_pass = False

    def __init__(self, outcome: Outcome, demangles: bool) -> None:
        self._edits = outcome.edits
        self._demangles = demangles

    def after_passes(self, module: Module, changed_by: Collection[str]) -> None:
        if changed_by:
            lines = [
                f"  {each.pass_name}: {describe(each, self._demangles)}" for each in self._edits
            ]
            listed = {remark.pass_name for remark in self._edits}
            lines += [f"  {name}: changed the module" for name in changed_by if name not in listed]
            message = "\n".join(["the pipeline would change this module", *lines])
            raise WouldChangeError(
                message, path=None if module.name == LINKED_NAME else module.name
            )
