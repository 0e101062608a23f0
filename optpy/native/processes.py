"""Small facts and services of the operating system that our helper processes need."""

from __future__ import annotations

import os
import signal
import sys

_PR_SET_PDEATHSIG = 1


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def die_with_parent() -> None:
    """In the child of a fork. Elsewhere than on Linux, it ends when it finds its pipe closed."""
    if sys.platform == "linux":
        from ctypes import CDLL

        CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
