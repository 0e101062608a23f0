"""Files, with `-` for standard input and output."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Sequence

from optpy.asm.prepare import Input, decode_input, decode_members
from optpy.cli.settings import Settings
from optpy.errors import InputError, OutputError
from optpy.support.files import OutputFile, read_file, read_stream, write_files


def read_inputs(path: str, settings: Settings) -> list[Input]:
    """One input, or for `-link` the members of an archive."""
    name, limit = "<stdin>" if path == "-" else path, settings.max_input_size
    data = _read_standard_input(limit) if path == "-" else read_file(path, limit)
    if settings.links:
        return decode_members(name, data, limit, settings.flag("ignore-non-bitcode"))
    return [decode_input(name, data)]


def _read_standard_input(max_size: int) -> bytes:
    if sys.stdin is None:
        raise InputError("cannot read the input: it is closed", path="<stdin>")
    try:
        with open(0, "rb", buffering=0, closefd=False) as file:
            return read_stream(file, "<stdin>", max_size)
    except OSError as error:
        raise InputError(f"cannot read the input: {error.strerror}", path="<stdin>") from None


def write_outputs(files: Sequence[OutputFile]) -> None:
    """Write all of the files, or none."""
    printed = b"".join([file.data for file in files if file.path == "-"])
    named = [file for file in files if file.path != "-"]
    write_files(named, last=lambda: write_standard_output(printed))


def write_standard_output(data: bytes) -> None:
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[_write_some(rest) :]
    except BrokenPipeError:
        raise
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # The pipe is closed.
            raise BrokenPipeError from None
        raise OutputError(f"cannot write the output: {error.strerror}", path="<stdout>") from None


def _write_some(data: memoryview) -> int:
    try:
        return os.write(1, data)
    except BlockingIOError:  # Some programs give their children a non-blocking pipe.
        import select

        select.select([], [1], [])
        return 0
