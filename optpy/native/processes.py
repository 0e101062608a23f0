"""The services of the operating system that our helper processes need."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from optpy.native.limits import memory_limit

_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _MADV_HUGEPAGE = -1, -4, 14
_HUGE_PAGE_BYTES = 2 << 20
_LARGEST_HEAP_BYTES = 1 << 30


class Child:
    """A fork of this process that does `work` and ends. Only for programs with one thread.

    Its exit status is 0 if `work` returned, and 1 if it raised.
    """

    def __init__(self, work: Callable[[], object]) -> None:
        self._status: int | None = None
        with ctrl_c_held_back():
            self._pid = os.fork()
            if self._pid == 0:
                status = 1
                try:
                    die_with_parent()
                    signal.signal(signal.SIGTERM, signal.SIG_DFL)
                    work()
                    status = 0
                finally:
                    os._exit(status)

    def wait(self) -> int:
        if self._status is None:
            try:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            except ChildProcessError:  # Whoever started us had SIGCHLD ignored.
                self._status = 1
        return self._status

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)


@contextmanager
def ctrl_c_held_back() -> Iterator[None]:
    """A process that is started meanwhile never sees Ctrl-C, not even while Python starts up."""
    if sys.platform == "win32":
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_overlap() -> bool:
    """Whether a fork could work on another core meanwhile."""
    return hasattr(os, "fork") and usable_cores() > 1


def die_with_parent() -> None:
    """In the child of a fork. Ctrl-C reaches the whole group, but is the parent's to act on.

    Elsewhere than on Linux, a child that is left behind ends when it finds its pipe closed.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # If memory or descriptors have run out, the child's work fails too, and can say why.
        with suppress(ImportError, MemoryError, OSError):
            from ctypes import CDLL

            CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def use_huge_pages(expected_bytes: int) -> None:
    """Let glibc's heap grow in 2 MB pages: faults on small ones are a tenth of LLVM's time.

    Only address space is taken, so not where that is limited. Memory comes as it is touched.
    """
    if sys.platform != "linux" or memory_limit():
        return
    from ctypes import CDLL, c_size_t, c_void_p

    libc, size = CDLL(None), min(expected_bytes, _LARGEST_HEAP_BYTES)
    if not hasattr(libc, "gnu_get_libc_version"):
        return
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    libc.malloc.restype = c_void_p
    start = libc.malloc(c_size_t(size + _HUGE_PAGE_BYTES))
    if start:
        aligned = start + -start % _HUGE_PAGE_BYTES
        libc.madvise(c_void_p(aligned), c_size_t(size), _MADV_HUGEPAGE)
        libc.free(c_void_p(start))
