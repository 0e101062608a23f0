"""The `optpy` command."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

__all__ = ["main"]

_FAILURE, _INTERRUPTED, _CLOSED_PIPE = 1, 130, 141
_MONITORING_TOOLS = 6


def main() -> NoReturn:
    """Run the command line of this process, and end the process."""
    # The IR is cyclic and lives until the process ends, so garbage collection would free nothing.
    gc.disable()
    if sys.platform == "win32":
        _use_utf8_and_line_feeds()
    status = run_command(sys.argv)
    # A profiler has results to write as Python shuts down, and a plugin may have files to close.
    if _is_traced():
        sys.stdout = sys.__stdout__  # The command has pointed it at standard error.
        sys.exit(status)
    plugins = sys.modules.get("optpy.pipeline.plugins")
    if plugins is not None and plugins.any_defined():
        sys.exit(status)
    os._exit(status)


def run_command(argv: Sequence[str]) -> int:
    """Run one command line and return its exit status, with output flushed and children ended."""
    try:
        _reserve_closed_streams()
        from optpy.cli.command import invoke

        # Until here, Ctrl-C just ends the process. From here on there may be something to undo.
        if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        status = invoke(argv)
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return _CLOSED_PIPE
    except (ImportError, MemoryError, OSError) as error:
        # The code that reports errors could not be loaded.
        cause = "out of memory" if isinstance(error, MemoryError) else error
        print(f"optpy: error: {cause}", file=sys.stderr, flush=True)
        return _FAILURE
    return status


def _reserve_closed_streams() -> None:
    """If descriptor 1 is closed, the next file opened would take its number and get the module."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(descriptor)


def _use_utf8_and_line_feeds() -> None:
    """On Windows, text for a pipe would get CR LF, and a code page that lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")


def _is_traced() -> bool:
    """Whether a profiler, a debugger or a coverage tool is attached to this process."""
    if sys.version_info >= (3, 12) and any(map(sys.monitoring.get_tool, range(_MONITORING_TOOLS))):
        return True
    return sys.gettrace() is not None or sys.getprofile() is not None
