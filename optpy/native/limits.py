"""The limits of a process that runs LLVM."""

from __future__ import annotations

import _thread
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes import CDLL
from typing import TypeVar

# These are loaded at once, because that may be impossible by the time that a limit is reached.
if sys.platform == "win32":
    import msvcrt
else:
    import resource

Result = TypeVar("Result")

# An input of this size is printed by `buffered_print`, whose flags stay set in the process.
SMALLEST_BUFFERED_BYTES = 1 << 17

# Python on Windows refuses 256 MB. Only the pages that are touched take memory.
_STACK_BYTES = 255 << 20
# A stack counts in full against `ulimit -v` and `ulimit -d`, so it gets only a part of those.
_LIMIT_PER_STACK_BYTE = 16
_M_MMAP_MAX, _M_ARENA_MAX = -4, -8


def call_on_large_stack(work: Callable[[], Result]) -> Result:
    """Call `work` on a large stack, because LLVM recurses along chains of metadata.

    The stack is a thread's, since the main one is bound by `ulimit -s`, and on macOS and Windows
    cannot grow once the program runs.
    """
    results: list[Result] = []
    errors: list[BaseException] = []
    running = _thread.allocate_lock()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            running.release()

    _use_one_heap()
    limit = memory_limit() or sys.maxsize
    megabytes = max(1, min(_STACK_BYTES, limit // _LIMIT_PER_STACK_BYTE) >> 20)
    usual_size = _thread.stack_size(megabytes << 20)
    running.acquire()
    try:
        _thread.start_new_thread(run, ())
    except RuntimeError:  # No thread can be started. Most modules need no large stack anyway.
        run()
    _thread.stack_size(usual_size)
    running.acquire()
    if errors:
        raise errors[0]
    return results[0]


def _use_one_heap() -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):
            # glibc would give the thread a heap of its own, at a system call for each page.
            CDLL(None).mallopt(_M_ARENA_MAX, 1)
            # It would also map fresh pages for each copy of the text, and not reuse the last one's.
            CDLL(None).mallopt(_M_MMAP_MAX, 0)


def memory_limit() -> int | None:
    """The bytes that this process may map, if that is limited."""
    if sys.platform == "win32":
        return None
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def limits_file_size() -> bool:
    if sys.platform == "win32":
        return False
    return resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY


def crash_quietly() -> None:
    """Suppress the core file or the dialog box when LLVM aborts."""
    if sys.platform == "win32":
        msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
        # In binary mode, which Python has set, the C runtime writes a failed assertion as UTF-16.
        msvcrt.setmode(2, os.O_TEXT)
    else:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
