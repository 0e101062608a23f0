"""Running the pipeline on the second core while LLVM still reads the input on the first.

A child process takes the user's text for canonical, runs the passes, and has LLVM verify and
print the result. Its outcome is used only if the input proves valid and the text equivalent. If
anything at all goes wrong in the child, it is killed and the job takes the plain route.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Sequence
from typing import IO

from optpy.asm.decoding import Input
from optpy.asm.loading import module_from_canonical
from optpy.asm.reader import source_of
from optpy.asm.rewrites import Rewrite, apply_rewrites
from optpy.asm.syntax import has_typed_pointers
from optpy.asm.writer import is_as_read
from optpy.cli.console import Console
from optpy.cli.job import Job
from optpy.cli.outcome import Outcome
from optpy.cli.speculation import trace
from optpy.cli.speculation.assume_canonical import intrinsic_rewrites, is_equivalent, looks_printed
from optpy.cli.speculation.sharing import SharingDriver
from optpy.ir import Module
from optpy.native import shared_worker
from optpy.native.channel import open_pipe, receive, send
from optpy.native.processes import Child
from optpy.pipeline.driver import Driver


def run_early(job: Job, inputs: Sequence[Input]) -> Outcome:
    """As `job.run`."""
    given = inputs[0]
    if not _could_pay(job, given):
        return job.run(inputs)
    results, sink = open_pipe()
    with results:
        with sink:
            try:
                child = Child(lambda: _run_child(job, given, sink))
            except OSError:
                return job.run(inputs)
        try:
            module = job.load(inputs)
            job.console.progress("running passes", 0.5)
            outcome = _adopt(job, given, module, results)
        finally:
            child.kill()
            child.wait()
    trace("early run" if outcome else "early run discarded", job.console.write)
    return outcome or job.transform(module)


def _could_pay(job: Job, given: Input) -> bool:
    return (
        bool(job.stages)
        and shared_worker().may_fork
        and job.settings.cores > 1
        and job.settings.is_pure
        and all(step.row.is_pure for stage in job.stages for step in stage)
        and looks_printed(given.data)
        and not has_typed_pointers(given.data)
    )


def _run_child(job: Job, given: Input, sink: IO[bytes]) -> None:
    # The input's own syntax is written from the module's objects, which sharing does not update.
    edits_input_text = job.settings.syntax == "input"
    if not edits_input_text:
        shared_worker().work_here()
    rewrites = intrinsic_rewrites(given.data)
    send(sink, list(map(tuple, rewrites)))
    module = module_from_canonical(apply_rewrites(given.data, rewrites), given, is_verified=True)
    messages = io.StringIO()
    quiet = Job(job.settings, job.stages, Console(messages), job.writes)
    outcome = quiet.transform(module, Driver if edits_input_text else SharingDriver)
    output, outcome.output = outcome.output, None
    send(sink, (pickle.dumps(outcome), messages.getvalue(), is_as_read(module), output))


def _adopt(job: Job, given: Input, module: Module, results: IO[bytes]) -> Outcome | None:
    source = source_of(module)
    # The helper would now spend the child's core on tidying up.
    shared_worker().dismiss()
    try:
        rewrites = [Rewrite(*fields) for fields in receive(results)]
        assumed = apply_rewrites(given.data, rewrites).decode("latin-1")
        if source is None or not is_equivalent(assumed, source.text):
            return None
        pickled, messages, is_unchanged, output = receive(results)
    except EOFError:
        return None
    job.console.write(messages)
    outcome: Outcome = pickle.loads(pickled)
    # Of an unchanged module, the child gives back the user's own text, and not LLVM's.
    outcome.output = job.route.write(module) if is_unchanged and job.writes else output
    return outcome
