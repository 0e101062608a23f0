"""Messages between processes: plain Python data over a pipe."""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from typing import IO, Any

_LENGTH_BYTES = 8
_PIPE_BYTES = 1 << 20


def open_pipe() -> tuple[IO[bytes], IO[bytes]]:
    """The end to read from, and the end to write to."""
    reader, writer = os.pipe()
    if sys.platform == "linux":
        with suppress(ImportError, OSError):  # Even the import fails if descriptors have run out.
            import fcntl

            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return os.fdopen(reader, "rb"), os.fdopen(writer, "wb")


def send(pipe: IO[bytes], message: Any) -> None:
    """Bytes at the end of a tuple go as they are, uncopied, since they may be a whole module."""
    has_load = isinstance(message, tuple) and bool(message) and isinstance(message[-1], bytes)
    head = marshal.dumps((message[:-1], len(message[-1])) if has_load else (message, None))
    pipe.write(len(head).to_bytes(_LENGTH_BYTES) + head)
    if has_load:
        pipe.write(message[-1])
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError if the other side is gone."""
    message, size = marshal.loads(pipe.read(int.from_bytes(pipe.read(_LENGTH_BYTES))))
    if size is None:
        return message
    load = pipe.read(size)
    if len(load) != size:
        raise EOFError
    return (*message, load)
