"""All that only makes the command faster. Nothing here changes a byte of what it writes.

    head_start          LLVM begins on the input while Python still imports the command
    early_run           the passes run on the user's text while LLVM still reads it
    assume_canonical    what LLVM will probably print for that text

Each falls back on the plain route. `OPTPY_TRACE` shows which were used.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from optpy.cli.job import Files, Job, JobRunner
    from optpy.cli.outcome import Outcome

# From here on, work takes longer than starting a process for it.
LARGE_MODULE_BYTES = 1 << 19


def speculate(arguments: Sequence[str]) -> JobRunner:
    """Call this before the command is imported. It gives what to call in place of `Job.run`."""
    from optpy.cli.speculation.head_start import guess_and_begin

    guess_and_begin(arguments)
    return _run


def _run(job: Job, files: Files) -> Outcome:
    if job.settings.links or len(files[0][0].data) < LARGE_MODULE_BYTES:
        return job.run(files)
    from optpy.cli.speculation.early_run import run_early

    return run_early(job, files)
