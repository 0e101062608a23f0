"""Running the pipeline on the second core while LLVM still reads the input on the first.

The command guesses the canonical text, and a child process runs the passes on it and writes the
result. That is used only if the input proves valid and the guess right. If anything at all goes
wrong in the child, it is killed and the job takes the plain route.
"""

from __future__ import annotations

import io
from contextlib import suppress
from typing import cast

from optpy.asm.prepare import Input
from optpy.cli.console import Console
from optpy.cli.job import Job
from optpy.cli.outcome import Outcome
from optpy.cli.speculation.assume_canonical import guess_canonical, is_same_text, looks_printed
from optpy.dialect.syntax import has_typed_pointers
from optpy.ir import Module
from optpy.native import helpers
from optpy.support.processes import Channel, Process
from optpy.support.tracing import trace


class EarlyRun:
    def __init__(self, job: Job, given: Input) -> None:
        self._guess = guess_canonical(given.data.decode("latin-1"))
        self._child = Process(_run_child, job, self._guess, given)

    def outcome(self, canonical: bytes, console: Console) -> Outcome | None:
        """The child's, unless it has died or `canonical` is not what was guessed."""
        console.progress("running passes", 0.5)
        if is_same_text(self._guess, canonical):
            with suppress(EOFError):
                outcome, messages = cast("tuple[Outcome, str]", self._child.channel.receive())
                console.write(messages)
                trace("early run")
                return outcome
        trace("early run discarded")
        return None

    def stop(self) -> None:
        self._child.stop()


def start_early_run(job: Job, given: Input) -> EarlyRun | None:
    if not _may_speculate(job) or not looks_printed(given.data) or has_typed_pointers(given.data):
        return None
    try:
        return EarlyRun(job, given)
    except Exception:  # LLVM has not judged the text yet, so it may be anything.
        trace("early run discarded")
        return None


def transform(job: Job, module: Module) -> Outcome:
    """As `job.transform`, with a second process for the last pass if that allows one."""
    if not _may_speculate(job):
        return job.transform(module)
    last, *others = job.stages[-1]
    if others or not last.row.is_local or not job.route.syntax_for(module).is_current:
        return job.transform(module)
    from optpy.cli.speculation.shared_functions import SharingDriver

    return job.transform(module, driver_type=SharingDriver)


def _may_speculate(job: Job) -> bool:
    return (
        bool(job.stages)
        and helpers.may_fork
        and job.settings.cores > 1
        and all(step.row.is_pure for stage in job.stages for step in stage)
    )


def _run_child(parent: Channel, job: Job, text: str, given: Input) -> None:
    messages = io.StringIO()
    quiet = Job(job.settings, job.stages, Console(messages), job.writes)
    parent.send((transform(quiet, quiet.route.read(text, given)), messages.getvalue()))
