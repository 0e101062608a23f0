"""The caller's side: a process that runs native operations, is reused, and may die."""

from __future__ import annotations

import atexit
import os
import signal
import sys
from _thread import allocate_lock
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

from optpy.native.channel import receive, send
from optpy.native.failure import NativeError
from optpy.native.processes import die_with_parent
from optpy.native.serve import serve

_PIPE_BYTES = 1 << 20
_BROKEN_MODULE = "LLVM ERROR: Broken module found"


class Reply(NamedTuple):
    """An operation's result, and what LLVM wrote to standard error meanwhile."""

    value: Any
    messages: str


class _Process(NamedTuple):
    owner: int
    requests: IO[bytes]
    replies: IO[bytes]
    log: IO[bytes]
    kill: Callable[[], object]
    wait: Callable[[], int]


class Worker:
    """Only a program with one thread may set `may_fork`.

    Forking is far quicker than starting Python, but it deadlocks if another thread is inside
    llvmlite at that moment.
    """

    def __init__(self, may_fork: bool = False) -> None:
        self.may_fork = may_fork
        self._process: _Process | None = None
        self._lock = allocate_lock()

    def call(
        self, operation: str, *arguments: Any, meanwhile: Callable[[], object] | None = None
    ) -> Reply:
        """Run `optpy.native.<operation>(*arguments)`, and `meanwhile` here while it works."""
        with self._lock:
            try:
                process = self._submit((operation, arguments))
                if meanwhile is not None:
                    meanwhile()
                return self._collect(process)
            except NativeError:
                raise
            except BaseException:
                self.stop()  # Its reply is still to come, and would be taken for the next one.
                raise

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None and process.owner == os.getpid():
            process.kill()
            _reap(process)

    def forget(self) -> None:
        """In the child of a fork: the process, and the lock, are the parent's."""
        self._process = None
        self._lock = allocate_lock()

    def _submit(self, request: Any) -> _Process:
        if self._process is not None:
            try:
                send(self._process.requests, request)
                return self._process
            except OSError:
                self.stop()  # It died while idle, which says nothing about this request.
        try:
            if self.may_fork and hasattr(os, "fork"):
                self._process = _fork(request)
            else:
                self._process = _spawn()
                with suppress(BrokenPipeError):
                    send(self._process.requests, request)
        except OSError as error:
            raise NativeError("setup", f"cannot start a process for LLVM: {error}") from error
        return self._process

    def _collect(self, process: _Process) -> Reply:
        try:
            stage, value = receive(process.replies)
        except EOFError:
            self._process = None
            status = process.wait()
            last_words = _drain(process.log)
            _close(process)
            raise _death(status, last_words) from None
        messages = _drain(process.log)
        if stage is not None:
            raise NativeError(stage, value or messages)
        return Reply(value, messages)


def _fork(request: Any) -> _Process:
    log = _open_log()
    (their_requests, requests), (replies, their_replies) = _pipe(), _pipe()
    pid = os.fork()
    if pid == 0:
        try:
            die_with_parent()
            os.close(requests)
            os.close(replies)
            # Holding on to the caller's output would keep a shell pipeline open.
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
            serve(os.fdopen(their_requests, "rb"), os.fdopen(their_replies, "wb"), request)
        finally:
            os._exit(0)
    os.close(their_requests)
    os.close(their_replies)
    return _Process(
        os.getpid(),
        os.fdopen(requests, "wb"),
        os.fdopen(replies, "rb"),
        log,
        lambda: os.kill(pid, signal.SIGKILL),
        lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]),
    )


def _spawn() -> _Process:
    import subprocess

    log = _open_log()
    program = (
        "import sys; sys.path[:] = sys.argv[1:]; "
        "from optpy.native.serve import serve_standard_streams as main; main()"
    )
    package_root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    search_path = [entry for entry in sys.path if entry and isinstance(entry, str)]
    child = subprocess.Popen(
        [sys.executable, "-c", program, *search_path, package_root],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
    )
    assert child.stdin is not None
    assert child.stdout is not None
    return _Process(os.getpid(), child.stdin, child.stdout, log, child.kill, child.wait)


def _pipe() -> tuple[int, int]:
    ends = os.pipe()
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(ends[1], fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return ends


def _open_log() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("llvm-messages"), "r+b", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


def _drain(log: IO[bytes]) -> str:
    log.seek(0)
    messages = log.read()
    log.seek(0)
    log.truncate()
    return messages.decode("utf-8", "replace")


def _reap(process: _Process) -> None:
    with suppress(ChildProcessError):
        process.wait()
    _close(process)


def _close(process: _Process) -> None:
    for stream in (process.requests, process.replies, process.log):
        with suppress(OSError):
            stream.close()


def _death(status: int, last_words: str) -> NativeError:
    complaint, found, _ = last_words.partition(_BROKEN_MODULE)
    if found:
        return NativeError("verify", complaint)
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return NativeError("crash", f"{last_words.strip()} ({cause})".strip())


_shared = Worker()
atexit.register(_shared.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_shared.forget)


def shared_worker() -> Worker:
    """The worker of this process. It holds no state, so sharing it couples nothing."""
    return _shared
