"""Work that begins on a guess, to make the command faster. It changes no byte that is written.

    early_run           the passes run on the user's text while LLVM still reads it
    assume_canonical    what LLVM will probably print for that text
    shared_functions    a second process runs the last pass on some of the functions

A wrong guess falls back on the plain route. `OPTPY_TRACE` shows which was taken.
"""

from __future__ import annotations

from optpy.cli.job import Files, Job
from optpy.cli.outcome import Outcome

# From here on, work takes longer than starting a process for it.
LARGE_MODULE_BYTES = 1 << 19


def run_job(job: Job, files: Files) -> Outcome:
    """As `job.run`."""
    if job.settings.links or len(files[0][0].data) < LARGE_MODULE_BYTES:
        return job.run(files)
    from optpy.cli.speculation.early_run import run_early

    return run_early(job, files)
