"""Files, with `-` for standard input and output."""

from __future__ import annotations

import os
import sys

from optpy.asm.decoding import Input, decode_input
from optpy.asm.files import write_file
from optpy.asm.loading import read_file
from optpy.errors import InputError, OutputError


def read_input(path: str) -> Input:
    if path != "-":
        return decode_input(path, read_file(path))
    try:
        return decode_input("<stdin>", sys.stdin.buffer.read())
    except (OSError, AttributeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is closed"
        raise InputError(f"cannot read the input: {cause}", path="<stdin>") from None


def write_output(destination: str | None, data: bytes) -> None:
    if destination is not None and destination != "-":
        write_file(destination, data)
        return
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
        rest = memoryview(data)
        while rest:
            rest = rest[_write_some(rest) :]
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write the output: {error.strerror}", path="<stdout>") from None


def _write_some(data: memoryview) -> int:
    try:
        return os.write(1, data)
    except BlockingIOError:  # Some runners hand their children a pipe that does not block.
        import select

        select.select([], [1], [])
        return 0
