"""The caller's side: a process that runs native operations, is reused, and may die."""

from __future__ import annotations

import atexit
import os
import sys
from _thread import allocate_lock, get_ident
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple, Protocol

from optpy.native.channel import open_pipe, receive, send
from optpy.native.failure import NativeError, describe, explain_death, shortage
from optpy.native.limits import call_on_large_stack, crash_quietly
from optpy.native.processes import Child, ctrl_c_held_back
from optpy.native.serve import Request, begin, serve


class Reply(NamedTuple):
    """An operation's result, and what LLVM wrote to standard error meanwhile."""

    value: Any
    messages: str


class _Handle(Protocol):
    def kill(self) -> None: ...

    def wait(self) -> int: ...


class _Process(NamedTuple):
    handle: _Handle
    requests: IO[bytes]
    replies: IO[bytes]
    log: IO[bytes]


class Worker:
    """Only a program with one thread may set `may_fork`.

    Forking is far quicker than starting Python, but it deadlocks if another thread is inside
    llvmlite at that moment.
    """

    def __init__(self, may_fork: bool = False) -> None:
        self.may_fork = may_fork
        self._process: _Process | None = None
        self._lock = allocate_lock()
        self._calling_thread: int | None = None
        self._prefetched: Request | None = None
        self._own_log: IO[bytes] | None = None
        self._unfinished: list[Iterator[Any]] = []

    def call(
        self, operation: str, *arguments: Any, meanwhile: Callable[[], object] | None = None
    ) -> Reply:
        """Run `optpy.native.<operation>(*arguments)`, and `meanwhile` here while it works.

        A call from within `meanwhile` gets a process of its own, so the two overlap.
        """
        request = (operation, arguments)
        if self._own_log is not None:
            self._unfinished.append(begin(request))
            return Reply(call_on_large_stack(self._unfinished[-1].__next__), _drain(self._own_log))
        if self._calling_thread == get_ident():
            second = Worker(self.may_fork)
            try:
                return second.call(operation, *arguments, meanwhile=meanwhile)
            finally:
                second.stop()
        with self._lock:
            self._calling_thread = get_ident()
            try:
                process = self._submit(request)
                if meanwhile is not None:
                    meanwhile()
                return self._collect(process)
            except NativeError:
                raise
            except BaseException:
                self.stop()  # Its reply is still to come, and would be taken for the next one.
                raise
            finally:
                self._calling_thread = None

    def prefetch(self, operation: str, *arguments: Any) -> None:
        """Begin the call that will probably be the next. A wrong guess costs only time."""
        with suppress(NativeError):
            self._submit((operation, arguments))
            self._prefetched = (operation, arguments)

    def work_here(self) -> None:
        """For a process that may itself die, and ends soon: no other is needed, nor cleaning up."""
        self._own_log = _open_log()
        _write_only_to(self._own_log)
        crash_quietly()

    def dismiss(self) -> None:
        """Kill the process without waiting for it. A later call starts another."""
        if self._process is not None:
            self._process.handle.kill()
            self._prefetched = ("", ())

    def stop(self) -> None:
        process, self._process, self._prefetched = self._process, None, None
        if process is not None:
            process.handle.kill()
            process.handle.wait()
            _close(process)

    def forget(self) -> None:
        """In the child of a fork: the process, and the lock, are the parent's."""
        self._process = self._prefetched = self._calling_thread = None
        self._lock = allocate_lock()

    def _submit(self, request: Request) -> _Process:
        prefetched, self._prefetched = self._prefetched, None
        if self._process is not None:
            if prefetched == request:
                return self._process
            if prefetched is None:
                # If it died while idle, that says nothing about this request.
                with suppress(OSError):
                    send(self._process.requests, request)
                    return self._process
            self.stop()
        try:
            if self.may_fork and hasattr(os, "fork"):
                self._process = _fork(request)
            else:
                self._process = _spawn()
                with suppress(OSError):  # If it is dead already, `_collect` will say why.
                    send(self._process.requests, request)
        except OSError as error:
            cause = shortage(describe(error)) or error
            raise NativeError("system", f"cannot start a process for LLVM: {cause}") from error
        return self._process

    def _collect(self, process: _Process) -> Reply:
        try:
            stage, value = receive(process.replies)
        except EOFError:
            death = explain_death(process.handle.wait(), _drain(process.log))
            self.stop()
            raise death from None
        messages = _drain(process.log)
        if stage is not None:
            raise NativeError(stage, value or messages)
        return Reply(value, messages)


def _fork(request: Request) -> _Process:
    log = _open_log()
    (their_requests, requests), (replies, their_replies) = open_pipe(), open_pipe()

    def work() -> None:
        requests.close()
        replies.close()
        _write_only_to(log)
        serve(their_requests, their_replies, request)

    with their_requests, their_replies:
        return _Process(Child(work), requests, replies, log)


def _spawn() -> _Process:
    import subprocess

    log = _open_log()
    program = (
        "import sys; sys.path[:] = sys.argv[1:]; "
        "from optpy.native.serve import serve_standard_streams as main; main()"
    )
    package_root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    search_path = [entry for entry in sys.path if entry and isinstance(entry, str)]
    with ctrl_c_held_back():
        child = subprocess.Popen(
            [sys.executable, "-c", program, *search_path, package_root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # On Windows, a process in a group of its own gets no Ctrl-C.
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    assert child.stdin is not None
    assert child.stdout is not None
    return _Process(child, child.stdin, child.stdout, log)


def _open_log() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("llvm-messages"), "r+b", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


def _write_only_to(log: IO[bytes]) -> None:
    # Standard output too: holding on to the caller's would keep a shell pipeline open.
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)


def _drain(log: IO[bytes]) -> str:
    log.seek(0)
    messages = log.read()
    log.seek(0)
    log.truncate()
    return messages.decode("utf-8", "replace").replace(os.linesep, "\n")


def _close(process: _Process) -> None:
    for stream in (process.requests, process.replies, process.log):
        with suppress(OSError):
            stream.close()


_shared = Worker()
atexit.register(_shared.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_shared.forget)


def shared_worker() -> Worker:
    """The worker of this process. It holds no state, so sharing it couples nothing."""
    return _shared
