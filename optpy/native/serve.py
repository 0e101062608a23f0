"""The helper's side: run operations until the other end of the channel is closed.

An operation is a generator function of this package, named `module.function`. It yields its
one result, which is sent at once, and then cleans up while the caller is already at work.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib import import_module
from typing import Any, TypeAlias

from optpy.native.failure import NativeError, describe
from optpy.native.limits import call_on_large_stack, crash_quietly
from optpy.support.processes import Channel

Request: TypeAlias = tuple[str, tuple[Any, ...]]


def serve(channel: Channel, first_request: Request) -> None:
    def serve_all() -> None:
        request = first_request
        while True:
            for reply in run_request(request):
                channel.send(reply)
            request = channel.receive()

    try:
        crash_quietly()
        call_on_large_stack(serve_all)
    except (EOFError, BrokenPipeError):
        pass
    except Exception as error:
        # LLVM may be in any state: on Windows, ctypes makes an exception even of a crash.
        os.write(2, f"\n{describe(error)}".encode("utf-8", "replace"))
        os._exit(1)


def run_request(request: Request) -> Iterator[tuple[str | None, Any]]:
    """Yield None and the result, or the stage that failed and its message. Then clean up."""
    operation, arguments = request
    module, _, name = operation.rpartition(".")
    steps: Iterator[Any] = getattr(import_module(f"optpy.native.{module}"), name)(*arguments)
    try:
        stage, value = None, next(steps)
    except NativeError as error:
        stage, value = error.stage, error.message
    yield stage, value
    next(steps, None)
