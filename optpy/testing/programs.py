"""The small programs that RUN lines find on their PATH."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


def negate() -> int:
    """`not [--crash] COMMAND`. A crash is not the failure that a plain `not` asks for."""
    import shutil
    import subprocess

    wants_crash = sys.argv[1:2] == ["--crash"]
    command = sys.argv[1 + wants_crash :]
    if not command:
        _fail("usage: not [--crash] COMMAND...", 1)
    try:
        status = subprocess.call([shutil.which(command[0]) or command[0], *command[1:]])
    except OSError as error:
        _fail(f"not: cannot run {command[0]}: {error.strerror}", 1)
    # On Windows a crash ends a program with an NTSTATUS error, and `abort` with 3.
    has_crashed = status == 3 or status >= 0xC0000000 if sys.platform == "win32" else status < 0
    if has_crashed and not wants_crash:
        cause = f"signal {-status}" if status < 0 else f"status {status:#x}"
        _fail(f"not: {command[0]} was killed by {cause}", 1)
    if wants_crash and not has_crashed:
        _fail(f"not: {command[0]} did not crash; its exit status is {status}", 1)
    return int(status == 0)


def count() -> int:
    """`count N` succeeds if its input has N lines."""
    if len(sys.argv) != 2 or not sys.argv[1].isdecimal():
        _fail("usage: count LINES", 2)
    wanted, found = int(sys.argv[1]), sys.stdin.buffer.read().count(b"\n")
    if found != wanted:
        _fail(f"Expected {wanted} lines, got {found}.", 1)
    return 0


def _fail(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
