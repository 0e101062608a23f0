"""Running the pipeline on the second core while LLVM still reads the input on the first.

A child process guesses the canonical text, runs the passes on it, and writes the result. Its
outcome is used only if the input proves valid and the guess right. If anything at all goes wrong in
the child, it is killed and the job takes the plain route.
"""

from __future__ import annotations

import io
from typing import cast

from optpy.asm.prepare import Input
from optpy.cli.console import Console
from optpy.cli.job import Files, Job
from optpy.cli.outcome import Outcome
from optpy.cli.speculation.assume_canonical import digest, guess_canonical, looks_printed
from optpy.dialect.syntax import has_typed_pointers
from optpy.ir import Module
from optpy.native import helpers
from optpy.support.processes import Channel, Process
from optpy.support.tracing import trace


def run_early(job: Job, files: Files) -> Outcome:
    """As `job.run`."""
    given = files[0][0]
    if not _may_speculate(job):
        return job.run(files)
    if not looks_printed(given.data) or has_typed_pointers(given.data):
        return _transform(job, job.load(files))
    try:
        child = Process(_run_child, job, given)
    except OSError:
        return job.run(files)
    try:
        job.console.progress("reading", 0)
        canonical, given = job.route.canonicalize(given)
        job.console.progress("running passes", 0.5)
        outcome = _adopt(job, canonical, child.channel)
    finally:
        child.stop()
    trace("early run" if outcome else "early run discarded")
    if outcome:
        return outcome
    module = job.route.read(canonical.decode("latin-1"), given)
    del canonical  # It is as large as the text, and the passes need the room.
    return _transform(job, module)


def _transform(job: Job, module: Module) -> Outcome:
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
        and job.settings.is_pure
        and all(step.row.is_pure for stage in job.stages for step in stage)
    )


def _run_child(parent: Channel, job: Job, given: Input) -> None:
    text = guess_canonical(given.data.decode("latin-1"))
    parent.send(digest(text))
    messages = io.StringIO()
    quiet = Job(job.settings, job.stages, Console(messages), job.writes)
    parent.send((_transform(quiet, quiet.route.read(text, given)), messages.getvalue()))


def _adopt(job: Job, canonical: bytes, child: Channel) -> Outcome | None:
    try:
        if digest(canonical) != child.receive():
            return None
        outcome, messages = cast("tuple[Outcome, str]", child.receive())
    except EOFError:
        return None
    job.console.write(messages)
    return outcome
