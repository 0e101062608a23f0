"""One module's way through the command: read it, run the passes, write it."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from optpy.asm.decoding import Input, decode_input
from optpy.asm.files import write_file
from optpy.asm.loading import load_module, read_file
from optpy.asm.saving import verify_with_llvm, write_module
from optpy.cli.console import Console, Table
from optpy.cli.listener import ConsoleListener, describe
from optpy.cli.settings import Settings
from optpy.cli.watching import observers_for
from optpy.errors import InputError, OutputError
from optpy.ir import Module
from optpy.passapi import Remark
from optpy.passapi.session import Session
from optpy.pipeline.checks import Suspects, check_input
from optpy.pipeline.driver import OPTNONE_CURE, Driver
from optpy.pipeline.observers import Timer
from optpy.pipeline.plan import Stage


class Outcome:
    """What is left of a job for the reports at the end."""

    def __init__(self, has_failed: bool = False) -> None:
        self.has_failed = has_failed
        self.statistics: dict[tuple[str, str], int] = {}
        self.seconds: dict[str, float] = {}
        self.remarks: list[Remark] = []
        self.summary: list[Table] = []


def run_job(
    settings: Settings,
    stages: Sequence[Stage],
    paths: Sequence[str],
    destination: str | None,
    console: Console,
) -> Outcome:
    outcome, timer = Outcome(), Timer()
    listener = ConsoleListener(settings, console)
    session = Session(settings.pass_options, listener)
    session.counters = settings.new_counters()
    outcome.statistics, outcome.seconds = session.statistics, timer.seconds
    outcome.remarks = listener.for_file
    driver = Driver(session, observers_for(settings, stages, console, timer, outcome.summary))

    inputs = [read_input(path) for path in paths]
    console.progress("reading", 0)
    with timer.timing("(reading)"):
        module = _load(inputs, settings, console)
    suspects = Suspects(module, stages, session)
    driver.run(module, stages)
    _comment_on_run(driver, settings, console)
    if settings.flag("fail-if-changed") and driver.changed_by:
        console.write(_list_changes(module, driver, listener.done))
        outcome.has_failed = True
        return outcome

    console.progress("writing", 0.7)
    with timer.timing("(writing)"):
        if settings.verifies:
            with suspects.checking():
                output = _render(module, settings, destination, console)
        else:
            output = _render(module, settings, destination, console)
        console.end_progress()
        if output is not None:
            write_output(destination, output)
    return outcome


def read_input(path: str) -> Input:
    if path != "-":
        return decode_input(path, read_file(path))
    try:
        return decode_input("<stdin>", sys.stdin.buffer.read())
    except (OSError, AttributeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is closed"
        raise InputError(f"cannot read the input: {cause}", path="<stdin>") from None


def write_output(destination: str | None, data: bytes) -> None:
    if destination is not None and destination != "-":
        write_file(destination, data)
        return
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
        rest = memoryview(data)
        while rest:
            rest = rest[_write_some(rest) :]
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write the output: {error.strerror}", path="<stdout>") from None


def _write_some(data: memoryview) -> int:
    try:
        return os.write(1, data)
    except BlockingIOError:  # Some runners hand their children a pipe that does not block.
        import select

        select.select([], [1], [])
        return 0


def _load(inputs: Sequence[Input], settings: Settings, console: Console) -> Module:
    module = load_module(
        inputs[0],
        verify=settings.verifies,
        triple=settings.text("mtriple"),
        data_layout=settings.text("data-layout"),
        warn=console.warning,
    )
    if settings.verifies:
        check_input(module)
    return module


def _render(
    module: Module, settings: Settings, destination: str | None, console: Console
) -> bytes | None:
    """The verified output, or None if none is to be written."""
    is_wanted = not (settings.flag("disable-output") or (settings.is_batch and not destination))
    goes_to_terminal = destination in (None, "-") and os.isatty(1)
    if is_wanted and settings.writes_bitcode and goes_to_terminal and not settings.flag("f"):
        console.warning("bitcode is not written to a terminal; use -S for text, -o FILE, or -f")
        is_wanted = False
    if is_wanted:
        return write_module(module, verify=settings.verifies, bitcode=settings.writes_bitcode)
    if settings.verifies:
        verify_with_llvm(module)
    return None


def _comment_on_run(driver: Driver, settings: Settings, console: Console) -> None:
    skipped = len(driver.skipped_optnone)
    if skipped and not driver.changed_by and console.is_terminal:
        functions = "1 function is" if skipped == 1 else f"{skipped} functions are"
        console.write(f"optpy: nothing changed: {functions} optnone; {OPTNONE_CURE}", "ir")
    if settings.flag("print-debug-counter"):
        counters = driver.session.counters.items()
        console.write("\n".join(f"{name}: counted {each.seen} events" for name, each in counters))


def _list_changes(module: Module, driver: Driver, done: Sequence[Remark]) -> str:
    lines = [f"  {remark.pass_name}: {describe(remark)}" for remark in done]
    spoke = {remark.pass_name for remark in done}
    lines += [f"  {name}: changed the module" for name in driver.changed_by if name not in spoke]
    return "\n".join([f"{module.name}: error: the pipeline would change this module", *lines])
