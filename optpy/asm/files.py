"""Writing a file whole, or not at all."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from io import FileIO

from optpy.errors import OutputError


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    """A link stays a link. A device or a pipe cannot be replaced, so it is written to."""
    path = os.fspath(path)
    try:
        try:
            existing = os.stat(path)
        except FileNotFoundError:
            if path.endswith(os.sep):  # A missing folder must not become a file.
                raise
            existing = None
        if _is_descriptor(path):
            _write_through(path, "ab", data)
        elif existing is None or (stat.S_ISREG(existing.st_mode) and existing.st_nlink <= 1):
            _replace(os.path.realpath(path), existing, data)
        elif stat.S_ISREG(existing.st_mode):
            _overwrite(path, data)
        else:
            _write_through(path, "wb", data)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise OutputError(f"cannot write the output: {cause}", path=path) from None


def _is_descriptor(path: str) -> bool:
    """`-o /dev/stdout >> log` must add to the log, not replace it."""
    return path in ("/dev/stdout", "/dev/stderr") or path.startswith(("/dev/fd/", "/proc/self/fd/"))


def _write_through(path: str, mode: str, data: bytes) -> None:
    with open(path, mode) as file:
        file.write(data)


def _replace(path: str, existing: os.stat_result | None, data: bytes) -> None:
    if existing is not None:
        os.close(os.open(path, os.O_WRONLY))  # Renaming would get round a read-only file.
    scratch = os.path.join(os.path.dirname(path), f".optpy-{os.urandom(6).hex()}.tmp")
    try:
        _write_through(scratch, "xb", data)
        if existing is not None:
            os.chmod(scratch, stat.S_IMODE(existing.st_mode))
        os.replace(scratch, path)
    except PermissionError:
        if existing is None:
            raise
        _overwrite(path, data)  # We may write to the file, but not to its folder.
    finally:
        with suppress(OSError):
            os.unlink(scratch)


def _overwrite(path: str, data: bytes) -> None:
    """For a file that must stay the same file, as one with hard links must."""
    with open(path, "r+b", buffering=0) as file:
        old = file.read()
        try:
            _fill(file, data)
        except BaseException:
            _fill(file, old)
            raise


def _fill(file: FileIO, data: bytes) -> None:
    file.seek(0)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()
