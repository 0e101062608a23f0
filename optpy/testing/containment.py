"""No process outlives the run.

Each of lit's workers leads a process group, which holds all that its tests start. However the
worker's turn ends, it steps out of the group, kills it, and waits until it is gone.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from multiprocessing.util import Finalize

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


@cache
def contain_worker() -> None:
    parent = multiprocessing.parent_process()
    if parent is None:
        return
    home = os.getpgrp()

    def leave(*_: object) -> None:
        _end_group(home)
        os._exit(1)

    os.setpgid(0, 0)
    Finalize(None, _end_group, (home,), exitpriority=0)
    signal.signal(signal.SIGTERM, leave)
    if sys.platform == "linux":
        from ctypes import CDLL

        prctl = CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1)  # Orphans become ours, so we can wait for them.
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _end_group(home: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    group = os.getpid()
    # If the group that we came from is gone, nobody waits for us, and we go with our own.
    with suppress(OSError):
        os.setpgid(0, home)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
        while True:
            os.waitpid(-group, 0)
