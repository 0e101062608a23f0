"""The worker's side: run operations until the other end of the pipe is closed.

An operation is a generator function of this package, named `module.function`. It yields its
one result, which is sent at once, and then cleans up while the caller is already at work.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import IO, Any, TypeAlias

from optpy.native.channel import receive, send
from optpy.native.failure import NativeError, describe
from optpy.native.limits import call_on_large_stack, crash_quietly

Request: TypeAlias = tuple[str, tuple[Any, ...]]


def serve(requests: IO[bytes], replies: IO[bytes], first_request: Request | None = None) -> None:
    def answer_all() -> None:
        if first_request is not None:
            _answer(replies, first_request)
        while True:
            _answer(replies, receive(requests))

    try:
        crash_quietly()
        call_on_large_stack(answer_all)
    except (EOFError, BrokenPipeError):
        pass
    except Exception as error:
        # LLVM may be in any state: on Windows, ctypes makes an exception even of a crash.
        os.write(2, f"\n{describe(error)}".encode("utf-8", "replace"))
        os._exit(1)


def serve_standard_streams() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "win32":
        import msvcrt

        # In binary mode, which Python has set, the C runtime writes a failed assertion as UTF-16.
        msvcrt.setmode(2, os.O_TEXT)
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
    send(replies, (stage, value))
    next(steps, None)
