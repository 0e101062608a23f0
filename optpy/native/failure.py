"""How a native operation fails, and what the death of its process means."""

from __future__ import annotations

import errno
import os
import signal

from optpy.native.limits import memory_limit
from optpy.support.processes import describe_end

_BROKEN_MODULE = "LLVM ERROR: Broken module found"
# These mark a failed allocation. They must start a line, whose rest may quote the user's module.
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
    """`stage` is `parse`, `verify`, `crash`, or a name that the operation defines.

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
    """The resource that ran out, if any, judging by standard error or `describe(error)`.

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


def explain_death(status: int, error_output: str) -> NativeError:
    """Turn the death of the helper process into an error. `status` is negative for a signal."""
    diagnostic, is_broken, _ = error_output.partition(_BROKEN_MODULE)
    if is_broken:
        return NativeError("verify", diagnostic)
    if resource := shortage(error_output):
        return NativeError("system", resource)
    cause, has_crashed = describe_end(status), bool(error_output.strip())
    if status < 0:
        has_crashed = any(getattr(signal, name) == -status for name in _CRASH_SIGNALS)
    elif status >= _FIRST_WINDOWS_EXCEPTION:
        cause, has_crashed = f"exception 0x{status:X}", True
    if has_crashed:
        return NativeError("crash", f"{_without_build_path(error_output)} ({cause})".strip())
    return NativeError("system", f"the process that runs LLVM was killed ({cause})")


def _without_build_path(error_output: str) -> str:
    """Drop the path from a failed assertion: it names a file on the machine that built llvmlite."""
    _, is_glibc, condition = error_output.partition("Assertion `")
    if is_glibc:
        return is_glibc + condition.strip()
    _, is_other, condition = error_output.partition("Assertion failed: ")
    if is_other:
        return f"Assertion `{condition.rsplit(', file ', 1)[0].strip()}' failed."
    return error_output.strip()
