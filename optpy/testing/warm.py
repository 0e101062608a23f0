"""Start our programs by forking a "warm" server, a process that has already imported them.

The server is started as the program itself would be, in the suite's environment, and it never
runs a test's command, so no test can leave anything in it. A command with another environment
is started the ordinary way, as is any command if the server is gone.
"""

from __future__ import annotations

import os
import selectors
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from typing import IO, Any

from optpy.support.processes import Channel
from optpy.testing.recording import RECORD_VARIABLE
from optpy.testing.toolbox import SERVER, Toolbox

# These differ from test to test, and nothing reads them while Python starts.
_PER_TEST = ("LIT_CURRENT_TESTCASE", RECORD_VARIABLE)


class LostStatusError(Exception):
    """LLVM killed the command, or the server died, which alone could know how the command ended."""


def warm_popen(toolbox: Toolbox, environment: Mapping[str, str]) -> Callable[..., Any]:
    """Return the function that lit's shell calls in place of `subprocess.Popen`."""
    usual = _shared_variables(environment)

    def start(arguments: Sequence[str], **options: Any) -> Any:
        entry = toolbox.entry(options["executable"])
        if entry is not None and _shared_variables(options["env"]) == usual:
            with suppress(OSError, EOFError):
                server = _server(toolbox.folder, tuple(toolbox.entries.values()), usual)
                return _WarmProcess(server, entry, arguments, options)
        return subprocess.Popen(arguments, **options)

    return start


def _shared_variables(environment: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset(item for item in environment.items() if item[0] not in _PER_TEST)


class _Server:
    """It ends when its socket is closed, if the worker's process group is not killed first."""

    def __init__(self, folder: str, entries: Sequence[str], environment: dict[str, str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, os.path.join(folder, SERVER), *entries],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env=environment,
            )
        self._channel = Channel(self._socket.makefile("rb"), self._socket.makefile("wb"))

    def ask(self, request: Any, descriptors: Sequence[int] = ()) -> int:
        socket.send_fds(self._socket, [b"."], descriptors)
        self._channel.send(request)
        answer: int | None = self._channel.receive()
        if answer is None:
            raise LostStatusError
        return answer


@cache
def _server(
    folder: str, entries: tuple[str, ...], environment: frozenset[tuple[str, str]]
) -> _Server:
    return _Server(folder, entries, dict(sorted(environment)))


class _WarmProcess:
    """As much of `subprocess.Popen` as lit uses."""

    def __init__(
        self, server: _Server, entry: str, arguments: Sequence[str], options: Mapping[str, Any]
    ) -> None:
        self._server = server
        umask = os.umask(0)
        os.umask(umask)
        argv = [options["executable"], *arguments[1:]]
        with ExitStack() as theirs:
            self.stdin, source = _connect(options["stdin"], "w", theirs)
            self.stdout, output = _connect(options["stdout"], "r", theirs)
            is_merged = options["stderr"] == subprocess.STDOUT
            self.stderr, errors = _connect(output if is_merged else options["stderr"], "r", theirs)
            request = ("start", entry, argv, options["cwd"], dict(options["env"]), umask)
            self.pid = server.ask(request, [source, output, errors])

    def communicate(self) -> tuple[bytes | None, bytes | None]:
        received = {stream: bytearray() for stream in (self.stdout, self.stderr) if stream}
        with selectors.DefaultSelector() as selector:
            for stream in received:
                selector.register(stream, selectors.EVENT_READ, stream)
            while selector.get_map():
                for key, _ in selector.select():
                    if data := os.read(key.fd, 1 << 16):
                        received[key.data] += data
                    else:
                        selector.unregister(key.fd)
                        key.data.close()
        output, errors = (each and bytes(received[each]) for each in (self.stdout, self.stderr))
        return output, errors  # type: ignore[return-value]

    def wait(self) -> int:
        try:
            return self._server.ask(("wait", self.pid))
        except (OSError, EOFError) as error:
            raise LostStatusError from error


def _connect(wanted: Any, mode: str, theirs: ExitStack) -> tuple[IO[bytes] | None, int]:
    """Our end, if a pipe is wanted, and the descriptor for the program."""
    if wanted != subprocess.PIPE:
        return None, wanted if isinstance(wanted, int) else wanted.fileno()
    reading, writing = os.pipe()
    ours, other = (reading, writing) if mode == "r" else (writing, reading)
    theirs.callback(os.close, other)
    return open(ours, mode + "b"), other
