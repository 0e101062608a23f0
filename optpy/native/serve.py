"""The worker's side: run operations until the other end of the pipe is closed.

An operation is a generator function of this package, named `module.function`. It yields its
one result, which is sent at once, and then cleans up while the caller is already at work.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, TypeAlias

from optpy.native.channel import receive, send
from optpy.native.failure import NativeError

Request: TypeAlias = tuple[str, tuple[Any, ...]]

_STACK_BYTES = 120 << 20


def serve(requests: IO[bytes], replies: IO[bytes], first_request: Request | None = None) -> None:
    adjust_limits()
    with suppress(EOFError, BrokenPipeError):
        if first_request is not None:
            _answer(replies, first_request)
        while True:
            _answer(replies, receive(requests))


def serve_standard_streams() -> None:
    # Ctrl-C reaches the whole process group, and it is the caller's to decide what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(sys.stdin.buffer, replies)


def begin(request: Request) -> Iterator[Any]:
    operation, arguments = request
    module, _, name = operation.rpartition(".")
    steps: Iterator[Any] = getattr(import_module(f"optpy.native.{module}"), name)(*arguments)
    return steps


def _answer(replies: IO[bytes], request: Request) -> None:
    steps = begin(request)
    try:
        stage, value = None, next(steps)
    except NativeError as error:
        stage, value = error.stage, error.message
    except Exception as error:
        stage, value = "crash", f"{type(error).__name__}: {error}"
    send(replies, (stage, value))
    next(steps, None)


def adjust_limits() -> None:
    """LLVM recurses along chains of metadata, and its aborts are no reason for a core file."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
            if 0 <= soft < _STACK_BYTES:
                resource.setrlimit(resource.RLIMIT_STACK, (_STACK_BYTES, hard))
