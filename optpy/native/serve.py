"""The worker's side: run operations until the other end of the pipe is closed.

An operation is a generator function of this package, named `module.function`. It yields its
one result, which is sent at once, and then cleans up while the caller is already at work.
"""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import IO, Any

from optpy.native.channel import receive, send
from optpy.native.failure import NativeError

_STACK_BYTES = 120 << 20


def serve(requests: IO[bytes], replies: IO[bytes], first_request: Any = None) -> None:
    # Ctrl-C reaches the whole process group, and it is the caller's to decide what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _adjust_limits()
    with suppress(EOFError, BrokenPipeError):
        request = first_request or receive(requests)
        while True:
            _answer(replies, *request)
            request = first_request = None
            request = receive(requests)


def serve_standard_streams() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(sys.stdin.buffer, replies)


def _answer(replies: IO[bytes], operation: str, arguments: tuple[Any, ...]) -> None:
    module, _, name = operation.rpartition(".")
    steps = getattr(import_module(f"optpy.native.{module}"), name)(*arguments)
    reply: tuple[str | None, Any]
    try:
        reply = (None, next(steps))
    except NativeError as error:
        reply = (error.stage, error.message)
    except Exception as error:
        reply = ("crash", f"{type(error).__name__}: {error}")
    send(replies, reply)
    next(steps, None)


def _adjust_limits() -> None:
    """LLVM recurses along chains of metadata, and its aborts are no reason for a core file."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
            if 0 <= soft < _STACK_BYTES:
                resource.setrlimit(resource.RLIMIT_STACK, (_STACK_BYTES, hard))
