"""The one way in which optpy starts a process of its own, and talks to it."""

from __future__ import annotations

import _thread
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import CompletedProcess, Popen

CAN_FORK = hasattr(os, "fork")
_PR_SET_PDEATHSIG = 1
_PIPE_BYTES = 1 << 20

# `Popen` returns once a pipe of its own is closed. If another thread forked meanwhile, that child
# would hold the pipe open for as long as it lived, so forks wait for this lock.
_spawning = _thread.allocate_lock()
if CAN_FORK:
    os.register_at_fork(
        before=_spawning.acquire,
        after_in_parent=_spawning.release,
        after_in_child=_spawning.release,
    )


class Channel:
    """A pair of pipes that carries Python objects to and from another process."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming = incoming
        self.outgoing = outgoing

    def send(self, message: object) -> None:
        pickle.dump(message, self.outgoing, pickle.HIGHEST_PROTOCOL)
        self.outgoing.flush()

    def receive(self) -> Any:
        """Raises EOFError if the other side is gone."""
        try:
            return pickle.load(self.incoming)
        except pickle.UnpicklingError:
            raise EOFError from None

    def close(self) -> None:
        for stream in (self.incoming, self.outgoing):
            with suppress(OSError):
                stream.close()


class Process:
    """A child that calls `work(channel, *arguments)` and exits. It prints to `log`, if given.

    A fork starts far sooner than a new Python, and shares the arguments instead of copying them.
    It is safe only in a program with one thread. Only the parent receives Ctrl-C.
    """

    def __init__(
        self,
        work: Callable[..., object],
        *arguments: object,
        forks: bool = True,
        log: IO[bytes] | None = None,
    ) -> None:
        self._status: int | None = None
        self._spawned: Popen[bytes] | None = None
        with _sigint_blocked():
            self.pid, self.channel = self._fork(work, arguments, log) if forks else self._spawn(log)
        if not forks:
            with suppress(OSError):  # If it is dead already, its status and its log will say why.
                self.channel.send((work, arguments))

    def kill(self) -> None:
        if self._spawned is not None:
            self._spawned.kill()
        elif self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        """0 if the work returned, 1 if it raised, and negative for a signal."""
        if self._spawned is not None:
            return self._spawned.wait()
        if self._status is None:
            try:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            except ChildProcessError:  # Whoever started us had SIGCHLD ignored.
                self._status = 1
        return self._status

    def stop(self) -> None:
        self.kill()
        self.wait()
        self.channel.close()

    def _fork(
        self, work: Callable[..., object], arguments: tuple[object, ...], log: IO[bytes] | None
    ) -> tuple[int, Channel]:
        (our_input, their_output), (their_input, our_output) = _pipe(), _pipe()
        ours, theirs = Channel(our_input, our_output), Channel(their_input, their_output)
        if pid := os.fork():
            theirs.close()
            return pid, ours
        try:
            ours.close()
            _die_with_parent()
            if log is not None:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            work(theirs, *arguments)
            os._exit(0)
        finally:
            os._exit(1)

    def _spawn(self, log: IO[bytes] | None) -> tuple[int, Channel]:
        import subprocess

        program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m._main()"
        package_root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        search_path = [entry for entry in sys.path if entry and isinstance(entry, str)]
        with _spawning:
            child = self._spawned = subprocess.Popen(
                [sys.executable, "-c", program, *search_path, package_root],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                # On Windows, a process in a group of its own gets no Ctrl-C.
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert child.stdin is not None and child.stdout is not None
        return child.pid, Channel(child.stdout, child.stdin)


def run_program(
    command: Sequence[str], data: bytes, environment: Mapping[str, str], seconds: int | None = None
) -> CompletedProcess[bytes]:
    """Run another program on `data`. The result's `stdout` has its standard error too."""
    from subprocess import PIPE, STDOUT, CompletedProcess, Popen

    with _spawning:
        child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, env=environment)
    with child:
        try:
            printed, _ = child.communicate(data, seconds)
        finally:
            child.kill()
    return CompletedProcess(command, child.returncode, printed)


def describe_end(status: int) -> str:
    """Put a result of `Process.wait` into words."""
    if status >= 0:
        return f"exit status {status}"
    if -status == getattr(signal, "SIGKILL", None):
        return "SIGKILL, which the system sends when it is out of memory"
    return str(signal.strsignal(-status))


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _main() -> None:
    channel = Channel(sys.stdin.buffer, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    work, arguments = channel.receive()
    work(channel, *arguments)


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reader, writer = os.pipe()
    if sys.platform == "linux":
        with suppress(ImportError, OSError):  # Even the import fails if descriptors have run out.
            import fcntl

            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return os.fdopen(reader, "rb"), os.fdopen(writer, "wb")


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """A process that is started meanwhile never sees Ctrl-C, not even while Python starts up."""
    if sys.platform == "win32":
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _die_with_parent() -> None:
    """Elsewhere than on Linux, a child that is left behind ends when it finds its pipe closed."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        # If memory or descriptors have run out, the child's work fails too, and can say why.
        with suppress(ImportError, MemoryError, OSError):
            from ctypes import CDLL

            CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
