"""A process that may crash or hang in our stead."""

from __future__ import annotations

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A call is limited in processor time, so that a busy machine does not look like a hang. One that
# waits for ever uses none, and is given this many times as long by the clock.
_PATIENCE = 12
_MEMORY_BYTES = 2 << 30


class Died(Exception):
    """`how` is `crash`, `hang` or `traceback`."""

    def __init__(self, how: str, details: str = "") -> None:
        super().__init__(f"{how}: {details}" if details else how)
        self.how = how
        self.details = details


class Sandbox:
    """The process starts on first use, and again after each death."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._child: tuple[BaseProcess, Connection] | None = None

    def call(
        self,
        function: Callable[Arguments, Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        process, pipe = self._child or self._start()
        try:
            pipe.send((function, arguments, keywords))
            if not pipe.poll(self._seconds * _PATIENCE):
                self.close()
                raise Died("hang")
            succeeded, result = pipe.recv()
        except (EOFError, OSError):
            process.join()
            status = process.exitcode or 0
            self.close()
            if status == -signal.SIGPROF:
                raise Died("hang") from None
            cause = signal.strsignal(-status) if status < 0 else None
            raise Died("crash", cause or f"exit status {status}") from None
        if not succeeded:
            raise Died("traceback", result)
        return cast(Result, result)

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            process, pipe = child
            pipe.close()
            # Given a moment, it ends the helper process that optpy may have started in it.
            process.join(1)
            process.kill()
            process.join()

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._seconds), daemon=True)
        process.start()
        theirs.close()
        self._child = process, ours
        return self._child


def _serve(pipe: Connection, seconds: float) -> None:
    import resource

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # Not every system has this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    while True:
        try:
            function, arguments, keywords = pipe.recv()
        except EOFError:
            return
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply = True, function(*arguments, **keywords)
        except Exception:
            reply = False, traceback.format_exc()
        signal.setitimer(signal.ITIMER_PROF, 0)
        pipe.send(reply)
