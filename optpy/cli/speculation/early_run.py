"""Running the pipeline on the second core while LLVM still reads the input on the first.

A child process takes the user's text for canonical, runs the passes, and has LLVM verify and
print the result. Its outcome is used only if the input proves valid and the text equivalent. If
anything at all goes wrong in the child, it is killed and the job takes the plain route.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import cast

from optpy.asm.prepare import Input, apply_rewrites
from optpy.asm.read import source_of
from optpy.asm.write import is_as_read
from optpy.cli.console import Console
from optpy.cli.job import Job
from optpy.cli.outcome import Outcome
from optpy.cli.speculation import trace
from optpy.cli.speculation.assume_canonical import intrinsic_rewrites, is_equivalent, looks_printed
from optpy.cli.speculation.sharing import SharingDriver
from optpy.dialect.loading import module_from_canonical
from optpy.dialect.syntax import has_typed_pointers
from optpy.ir import Module
from optpy.native import helpers
from optpy.pipeline.driver import Driver
from optpy.support.processes import Channel, Process


def run_early(job: Job, inputs: Sequence[Input]) -> Outcome:
    """As `job.run`."""
    given = inputs[0]
    if not _could_pay(job, given):
        return job.run(inputs)
    try:
        child = Process(_run_child, job, given)
    except OSError:
        return job.run(inputs)
    try:
        module = job.load(inputs)
        job.console.progress("running passes", 0.5)
        outcome = _adopt(job, given, module, child.channel)
    finally:
        child.stop()
    trace("early run" if outcome else "early run discarded", job.console.write)
    return outcome or job.transform(module)


def _could_pay(job: Job, given: Input) -> bool:
    return (
        bool(job.stages)
        and helpers.may_fork
        and job.settings.cores > 1
        and job.settings.is_pure
        and all(step.row.is_pure for stage in job.stages for step in stage)
        and looks_printed(given.data)
        and not has_typed_pointers(given.data)
    )


def _run_child(parent: Channel, job: Job, given: Input) -> None:
    # The input's own syntax is written from the module's objects, which sharing does not update.
    edits_input_text = job.settings.syntax == "input"
    rewrites = intrinsic_rewrites(given.data)
    parent.send(rewrites)
    module = module_from_canonical(apply_rewrites(given.data, rewrites), given, is_verified=True)
    messages = io.StringIO()
    quiet = Job(job.settings, job.stages, Console(messages), job.writes)
    outcome = quiet.transform(module, Driver if edits_input_text else SharingDriver)
    helpers.stop()
    parent.send((outcome, messages.getvalue(), is_as_read(module)))


def _adopt(job: Job, given: Input, module: Module, child: Channel) -> Outcome | None:
    source = source_of(module)
    try:
        assumed = apply_rewrites(given.data, child.receive()).decode("latin-1")
        if source is None or not is_equivalent(assumed, source.text):
            return None
        outcome, messages, is_unchanged = cast("tuple[Outcome, str, bool]", child.receive())
    except EOFError:
        return None
    job.console.write(messages)
    # Of an unchanged module, the child gives back the user's own text, and not LLVM's.
    if is_unchanged and job.writes:
        outcome.output = job.route.write(module)
    return outcome
