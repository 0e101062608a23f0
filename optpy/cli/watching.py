"""The observers that the flags ask for. With no such flag there are none, and nothing is paid."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from optpy.cli.console import Console, Table
from optpy.cli.settings import Settings
from optpy.ir import Function, Module
from optpy.pipeline.checks import VerifyEach
from optpy.pipeline.driver import Observer, Unit
from optpy.pipeline.observers import Bisector, Dumper, Timer
from optpy.pipeline.plan import Stage, Step


def observers_for(
    settings: Settings,
    stages: Sequence[Stage],
    console: Console,
    timer: Timer,
    summary: list[Table],
) -> list[Observer]:
    """From the outermost to the one nearest the pass."""
    observers: list[Observer] = []
    functions = {name.removeprefix("@") for name in settings.names("filter-print-funcs")} - {"*"}
    if console.is_terminal:
        observers.append(_Progress(console, len(stages)))
    if settings.flag("summary"):
        from optpy.cli.summary import Summary

        observers.append(Summary(summary))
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
