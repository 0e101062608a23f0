"""Calling LLVM in a helper process, which may die.

A helper serves one request after another and keeps no state between them. It is started when no
other is idle, and ends when LLVM kills it or we stop it.
"""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

from optpy.native.failure import NativeError, describe, explain_death, shortage
from optpy.native.limits import SMALLEST_BUFFERED_BYTES
from optpy.native.serve import Request, run_request, serve
from optpy.support.processes import Process, usable_cores

# After a module of this size, forking a new helper is quicker than letting the old one clean up.
_LARGE_REQUEST_BYTES = 1 << 20


class Reply(NamedTuple):
    """An operation's result, and what LLVM wrote to standard error meanwhile."""

    value: Any
    messages: str


class _Helper:
    def __init__(self, request: Request, forks: bool) -> None:
        try:
            self._log = _open_log()
            self.process = Process(serve, request, forks=forks, log=self._log)
        except OSError as error:
            cause = shortage(describe(error)) or error
            raise NativeError("system", f"cannot start a process for LLVM: {cause}") from error

    def accepts(self, request: Request) -> bool:
        """Submit the request. Return False if the helper has died."""
        try:
            self.process.channel.send(request)
        except OSError:
            return False
        return True

    def reply(self) -> Reply | NativeError:
        """It raises if the helper has died, and returns the error that a live helper reports."""
        try:
            stage, value = self.process.channel.receive()
        except EOFError:
            raise explain_death(self.process.wait(), _drain(self._log)) from None
        messages = _drain(self._log)
        return Reply(value, messages) if stage is None else NativeError(stage, value or messages)

    def stop(self) -> None:
        self.process.stop()
        self._log.close()


class Helpers:
    """The pool of helper processes. Only a program with one thread may set `may_fork`.

    If `cores` is 1, the caller does no work while a helper does.
    """

    def __init__(self) -> None:
        self.may_fork = False
        self.cores = usable_cores()
        self._idle: list[_Helper] = []
        self._killed: list[_Helper] = []
        # `optpy-test` sets this in a command that it would run again after a crash, so that a small
        # module needs no helper. It is called with True on entering LLVM, and False on leaving.
        self.expendable: Callable[[bool], object] | None = None

    def call(
        self, operation: str, *arguments: Any, meanwhile: Callable[[], object] | None = None
    ) -> Reply:
        """Run `optpy.native.<operation>(*arguments)`, and `meanwhile` here while it works."""
        is_here = self._runs_here(operation, arguments)
        if meanwhile is not None and (self.cores == 1 or is_here):
            meanwhile()
            meanwhile = None
        if is_here:
            return self._call_here((operation, arguments))
        helper = self._submit((operation, arguments))
        try:
            if meanwhile is not None:
                meanwhile()
            reply = helper.reply()
        except BaseException:
            helper.stop()  # Its reply may be still to come, and would be taken for the next one.
            raise
        size = sum(len(each) for each in arguments if isinstance(each, bytes))
        if (self.may_fork and size >= _LARGE_REQUEST_BYTES) or len(self._idle) >= self.cores:
            helper.process.kill()
            self._killed.append(helper)
        else:
            self._idle.append(helper)
        if isinstance(reply, NativeError):
            raise reply
        return reply

    def stop(self) -> None:
        for helper in (*_emptying(self._idle), *_emptying(self._killed)):
            helper.stop()

    def forget(self) -> None:
        """Drop the helpers in the child of a fork, since they belong to the parent."""
        self._idle, self._killed, self.expendable = [], [], None

    def _runs_here(self, operation: str, arguments: tuple[Any, ...]) -> bool:
        """Only what sets none of LLVM's flags, which the helpers that we fork would inherit."""
        is_plain = operation == "modules.convert" and len(arguments[0]) < SMALLEST_BUFFERED_BYTES
        return is_plain and self.expendable is not None

    def _call_here(self, request: Request) -> Reply:
        assert self.expendable is not None
        with _open_log() as log:
            self.expendable(True)
            errors = os.dup(2)
            os.dup2(log.fileno(), 2)
            [(stage, value)] = run_request(request)
            os.dup2(errors, 2)
            os.close(errors)
            self.expendable(False)
            messages = _drain(log)
        if stage is not None:
            raise NativeError(stage, value or messages)
        return Reply(value, messages)

    def _submit(self, request: Request) -> _Helper:
        for helper in _emptying(self._killed):
            helper.stop()
        for helper in _emptying(self._idle):
            if helper.accepts(request):
                return helper
            helper.stop()
        return _Helper(request, self.may_fork)


def _emptying(pool: list[_Helper]) -> Iterator[_Helper]:
    """`pop` is atomic, so no two threads get the same helper, and there is no lock to inherit."""
    with suppress(IndexError):
        while True:
            yield pool.pop()


def _drain(log: IO[bytes]) -> str:
    log.seek(0)
    messages = log.read()
    log.seek(0)
    log.truncate()
    return messages.decode("utf-8", "replace").replace(os.linesep, "\n")


def _open_log() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("llvm-messages"), "r+b", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


helpers = Helpers()
atexit.register(helpers.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=helpers.forget)
