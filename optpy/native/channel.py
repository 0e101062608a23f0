"""Messages between processes: plain Python data over a pipe."""

from __future__ import annotations

import marshal
from typing import IO, Any

_LENGTH_BYTES = 8


def send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(_LENGTH_BYTES))
    pipe.write(data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError if the other side is gone."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    return marshal.loads(pipe.read(length))
