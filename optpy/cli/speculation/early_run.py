"""Running the pipeline on the second core while LLVM still reads the input on the first.

A child process takes the user's text for canonical, runs the passes, and
writes the result. Its outcome is used only if the input proves valid and the text equivalent. If
anything at all goes wrong in the child, it is killed and the job takes the plain route.
"""

from __future__ import annotations

import io
from typing import cast

from optpy.asm.prepare import Input
from optpy.asm.read import source_of
from optpy.asm.write import is_as_read
from optpy.cli.console import Console
from optpy.cli.job import Files, Job
from optpy.cli.outcome import Outcome
from optpy.cli.speculation.assume_canonical import (
    guess_canonical,
    is_equivalent,
    looks_printed,
    split_text,
)
from optpy.cli.speculation.look_ahead import LookAhead
from optpy.dialect.loading import module_from_canonical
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
        return job.transform(job.load(files), LookAhead)
    try:
        child = Process(_run_child, job, given)
    except OSError:
        return job.run(files)
    try:
        module = job.load(files)
        job.console.progress("running passes", 0.5)
        outcome = _adopt(job, given, module, child.channel)
    finally:
        child.stop()
    trace("early run" if outcome else "early run discarded")
    return outcome or job.transform(module, LookAhead)


def _may_speculate(job: Job) -> bool:
    return (
        bool(job.stages)
        and helpers.may_fork
        and job.settings.cores > 1
        and job.settings.is_pure
        and all(step.row.is_pure for stage in job.stages for step in stage)
    )


def _run_child(parent: Channel, job: Job, given: Input) -> None:
    code, groups, nodes = split_text(given.data.decode("latin-1"))
    code, groups = guess_canonical(code, groups)
    text, size_of_code, size_of_nodes = "".join([code, groups, nodes]), len(code), len(nodes)
    del code, nodes  # Each may take many megabytes.
    module, messages = module_from_canonical(text, given, is_verified=True), io.StringIO()
    quiet = Job(job.settings, job.stages, Console(messages), job.writes)
    outcome = quiet.transform(module, LookAhead)
    # Of an unchanged module, this would be the user's own text, and not LLVM's.
    is_unchanged = is_as_read(module)
    outcome.output = None if is_unchanged else outcome.output
    parent.send(((text[:size_of_code], groups), size_of_nodes))
    parent.send((outcome, messages.getvalue(), is_unchanged))


def _adopt(job: Job, given: Input, module: Module, child: Channel) -> Outcome | None:
    source = source_of(module)
    assert source is not None
    code, groups, nodes = split_text(source.text)
    try:
        assumed, size_of_nodes = child.receive()
        has_same_nodes = size_of_nodes == len(nodes) and given.data.endswith(
            nodes.encode("latin-1")
        )
        if not (has_same_nodes and is_equivalent(assumed, (code, groups))):
            return None
        outcome, messages, is_unchanged = cast("tuple[Outcome, str, bool]", child.receive())
    except EOFError:
        return None
    job.console.write(messages)
    if is_unchanged and job.writes:
        outcome.output = job.route.write(module)
    return outcome
