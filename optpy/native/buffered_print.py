"""Printing a module through a buffered stream, which takes LLVM a third less time.

llvmlite prints to a string, and LLVM does that unbuffered, a few characters at a time. It exports
nothing that prints to a file. But `-opt-bisect-print-ir-path` does, when a pass is first skipped.
So a pass is named here only to be skipped, and it never runs.
"""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack
from ctypes import c_void_p

from optpy.native.binding import ParsedModule
from optpy.native.failure import NativeError
from optpy.native.limits import limits_file_size
from optpy.native.passes import run_entry, set_flags


def print_buffered(module: ParsedModule) -> bytes:
    """As `module.text()`, which serves wherever LLVM could fail on a file, since it would abort."""
    if sys.platform != "linux" or limits_file_size():
        return module.text()
    with ExitStack() as cleanup:
        try:
            file = cleanup.enter_context(open(os.memfd_create("llvm-text"), "rb", buffering=0))
            path = f"/proc/self/fd/{file.fileno()}"
            os.close(os.open(path, os.O_WRONLY))
        except (AttributeError, OSError):
            return module.text()
        set_flags(["-opt-bisect-verbose=false", f"-opt-bisect-print-ir-path={path}"])
        set_flags(["-opt-bisect-limit=0"])
        # The descriptor's number will soon be another file's, which LLVM must not overwrite.
        cleanup.callback(set_flags, ["-opt-bisect-limit=-1", "-opt-bisect-print-ir-path="])
        run_entry(module, c_void_p(), "StripDeadPrototypesPass")
        if text := file.readall():
            return module.text() if b"\0" in text else text  # That refuses a NUL.
    raise NativeError("system", "this build of llvmlite does not print the module as expected")
