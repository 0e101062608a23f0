"""Make sure that no process that a test starts outlives the run.

Each of lit's workers leads a process group, which holds all that its tests start. However the
worker ends, it steps out of the group, kills it, and waits until it is gone. On Windows a job
object does the same.
"""

from __future__ import annotations

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from multiprocessing.util import Finalize


def fork_workers() -> None:
    """Python 3.14 would start a fork server and a resource tracker, which outlive the runner.

    lit has no threads yet when it starts its workers, so it may fork, except on macOS.
    """
    if sys.platform == "linux":
        multiprocessing.set_start_method("fork", force=True)


@cache
def contain_worker() -> None:
    runner = multiprocessing.parent_process()
    if runner is None:
        return
    _hold_descendants()

    def end_with_runner() -> None:
        runner.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with_runner, daemon=True).start()


if sys.platform == "win32":
    _EXTENDED_LIMIT_INFORMATION, _LIMIT_KILL_ON_JOB_CLOSE = 9, 0x2000

    def _hold_descendants() -> None:
        """The job's only handle is ours, and closes when this process ends."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION has 144 bytes, with LimitFlags at offset 16.
        limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, _LIMIT_KILL_ON_JOB_CLOSE)
        kernel.SetInformationJobObject(
            job, _EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits)
        )
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))

else:
    _PR_SET_CHILD_SUBREAPER = 36

    def _hold_descendants() -> None:
        original_group = os.getpgrp()

        def leave(*_: object) -> None:
            _end_group(original_group)
            os._exit(1)

        os.setpgid(0, 0)
        Finalize(None, _end_group, (original_group,), exitpriority=0)
        signal.signal(signal.SIGTERM, leave)
        if sys.platform == "linux":
            # Orphans become ours, so we can wait for them.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)

    def _end_group(original_group: int) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        group = os.getpid()
        # If the group that we came from is gone, nobody waits for us, so we die with our group.
        with suppress(OSError):
            os.setpgid(0, original_group)
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
            while True:
                os.waitpid(-group, 0)
