"""Timing, bisecting and dumps: what a run can be asked to show about itself."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from optpy.ir import Function, Module
from optpy.pipeline.driver import Observer, Unit, unit_name
from optpy.pipeline.plan import Step


class Timer(Observer):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._started = 0.0

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        self._started = time.perf_counter()
        yield
        self._stop(name)

    def before(self, step: Step, unit: Unit) -> None:
        self._started = time.perf_counter()

    def after(self, step: Step, unit: Unit, changed: bool) -> None:
        self._stop(step.name)

    def after_passes(self, module: Module, changed_by: Collection[str]) -> None:
        self._started = time.perf_counter()

    def after_writing(self) -> None:
        self._stop("(writing)")

    def _stop(self, name: str) -> None:
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - self._started


class Bisector(Observer):
    """`-opt-bisect-limit`. A negative limit numbers the runs and skips none."""

    def __init__(self, limit: int, report: Callable[[str], None]) -> None:
        self._limit = limit
        self._report = report
        self._runs = 0

    def allows(self, step: Step, unit: Unit) -> bool:
        self._runs += 1
        is_allowed = self._limit < 0 or self._runs <= self._limit
        verdict = "running" if is_allowed else "NOT running"
        self._report(f"BISECT: {verdict} pass ({self._runs}) {step.name} on {unit_name(unit)}")
        return is_allowed


class Dumper(Observer):
    """`-print-before` and `-print-after`. A set of names that holds `*` means all passes."""

    def __init__(
        self,
        before: Collection[str],
        after: Collection[str],
        functions: Collection[str],
        report: Callable[[str], None],
    ) -> None:
        self._before = before
        self._after = after
        self._functions = functions
        self._report = report

    def before(self, step: Step, unit: Unit) -> None:
        if "*" in self._before or step.name in self._before:
            self._dump("Before", step, unit)

    def after(self, step: Step, unit: Unit, changed: bool) -> None:
        if "*" in self._after or step.name in self._after:
            self._dump("After", step, unit)

    def _dump(self, when: str, step: Step, unit: Unit) -> None:
        from optpy.asm.write import listing

        if isinstance(unit, Module) and not self._functions:
            texts = [str(unit).rstrip("\n")]
        else:
            functions = [unit] if isinstance(unit, Function) else unit.functions
            wanted = self._functions
            texts = [listing(f, renumber=True) for f in functions if not wanted or f.name in wanted]
        if texts:
            banner = f"; *** IR Dump {when} {step.title} on {unit_name(unit)} ***"
            self._report("\n".join([banner, *texts]))
