"""Work that begins on a guess, to make the command faster. It changes no byte that is written.

    early_run           the passes run on the user's text while LLVM still reads it
    assume_canonical    what LLVM will probably print for that text
    shared_functions    a second process runs the last pass on some of the functions

A wrong guess falls back on the plain route. `OPTPY_TRACE` shows which was taken.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from optpy.cli.console import Console
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.cli.streams import read_inputs
from optpy.dialect.loading import canonicalize
from optpy.errors import InputError, VerifyError

if TYPE_CHECKING:
    from optpy.cli.job import Job
    from optpy.cli.speculation.early_run import EarlyRun

# From here on, work takes longer than starting a process for it.
LARGE_MODULE_BYTES = 1 << 19


def run_job(settings: Settings, console: Console, plan_job: Callable[[], Job]) -> Outcome:
    """As `Job.run`. Planning imports most of optpy, so LLVM is given the input before that."""
    job, path = cache(plan_job), settings.inputs[0]
    if not settings.is_pure:
        return job().run(job().read(settings.inputs))
    if path == "-" or not os.path.isfile(path):
        job()  # Reading a pipe may take for ever, and a mistyped pass must not wait for that.
    early: EarlyRun | None = None

    def meanwhile() -> None:
        nonlocal early
        job()
        if len(given.data) >= LARGE_MODULE_BYTES:
            from optpy.cli.speculation.early_run import start_early_run

            early = start_early_run(job(), given)

    try:
        [given] = read_inputs(path, settings)
        console.progress("reading", 0)
        text, given = canonicalize(
            given,
            settings.verifies,
            settings.triple,
            settings.data_layout,
            console.warning,
            meanwhile,
        )
        if early is not None and (outcome := early.outcome(text, console)):
            return outcome
    except (InputError, VerifyError):
        job()  # A mistake in the command line is reported first.
        raise
    finally:
        if early is not None:
            early.stop()
    module = job().route.read(text.decode("latin-1"), given)
    del text, early  # Each is as large as the input, and the passes need the room.
    if len(given.data) < LARGE_MODULE_BYTES:
        return job().transform(module)
    from optpy.cli.speculation.early_run import transform

    return transform(job(), module)
