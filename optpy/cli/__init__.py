"""The `optpy` command."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

__all__ = ["main"]

_INTERRUPTED, _CLOSED_PIPE = 130, 141


def main() -> NoReturn:
    """Run the command line of this process, and end the process."""
    # The IR is one big cycle that lives until the end, so collecting and freeing it is all waste.
    gc.disable()
    status = run_command(sys.argv)
    if _has_foreign_code():
        sys.exit(status)
    os._exit(status)


def run_command(argv: Sequence[str]) -> int:
    """The exit status of one command line. All is flushed, and no process is left behind."""
    try:
        from optpy.cli.speculation import speculate

        run_job = speculate(argv[1:])
        from optpy.cli.command import invoke

        status = invoke(argv, run_job)
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return _CLOSED_PIPE
    return status


def _has_foreign_code() -> bool:
    """A plugin may have files to close, and a profiler results to write, as Python shuts down."""
    plugins = sys.modules.get("optpy.pipeline.plugins")
    is_watched = sys.gettrace() is not None or sys.getprofile() is not None
    return is_watched or (plugins is not None and plugins.any_defined())
