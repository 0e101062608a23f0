"""How a native operation fails, and what the death of its process means."""

from __future__ import annotations

import errno
import os
import signal

from optpy.native.limits import memory_limit
from optpy.support.processes import describe_end

_BROKEN_MODULE = "LLVM ERROR: Broken module found"
# How a line starts when an allocation has failed. Further on, it may quote the user's module.
_OUT_OF_MEMORY = (
    "LLVM ERROR: out of memory",
    "  what():  std::bad_alloc",
    "libc++abi: terminating due to uncaught exception of type std::bad_alloc",
    "cannot allocate memory for thread-local data",
    "MemoryError",
    f"OSError: [Errno {errno.ENOMEM}]",
    # On Windows, ctypes gives this for a C++ exception, and bad_alloc is the only one in LLVM.
    "OSError: [WinError -529697949]",
)
_CRASH_SIGNALS = ("SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGSEGV", "SIGTRAP")
_FIRST_WINDOWS_EXCEPTION = 0x80000000


class NativeError(Exception):
    """`stage` is `parse`, `verify`, `crash`, or a word of the operation's own.

    It is `system` if the input is not to blame: LLVM cannot be loaded, say, or memory ran out.
    """

    def __init__(self, stage: str, message: str) -> None:
        super().__init__(stage, message)
        self.stage = stage
        self.message = message

    def __str__(self) -> str:
        return self.message


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def shortage(report: str) -> str | None:
    """The resource that ran out, if any, by a process's last words or `describe(error)`.

    It takes text because the dynamic loader and the C++ runtime give nothing else.
    """
    for line in report.splitlines():
        if line.startswith(_OUT_OF_MEMORY):
            return "out of memory"
        if line.startswith(("ImportError: ", "OSError: ")):
            if os.strerror(errno.EMFILE) in line:
                return "out of file descriptors (too many open files)"
            # Without a limit, the likelier cause is a file system that is mounted noexec.
            if memory_limit() and ("failed to map segment" in line or "cannot map zero" in line):
                return "out of memory"
    return None


def explain_death(status: int, last_words: str) -> NativeError:
    """`status` is negative for a signal."""
    complaint, is_broken, _ = last_words.partition(_BROKEN_MODULE)
    if is_broken:
        return NativeError("verify", complaint)
    if resource := shortage(last_words):
        return NativeError("system", resource)
    cause, has_crashed = describe_end(status), bool(last_words.strip())
    if status < 0:
        has_crashed = any(getattr(signal, name) == -status for name in _CRASH_SIGNALS)
    elif status >= _FIRST_WINDOWS_EXCEPTION:
        cause, has_crashed = f"exception 0x{status:X}", True
    if has_crashed:
        return NativeError("crash", f"{_without_build_path(last_words)} ({cause})".strip())
    return NativeError("system", f"the process that runs LLVM was killed ({cause})")


def _without_build_path(last_words: str) -> str:
    """A failed assertion names a file on the machine that built llvmlite."""
    _, is_glibc, condition = last_words.partition("Assertion `")
    if is_glibc:
        return is_glibc + condition.strip()
    _, is_other, condition = last_words.partition("Assertion failed: ")
    if is_other:
        return f"Assertion `{condition.rsplit(', file ', 1)[0].strip()}' failed."
    return last_words.strip()
