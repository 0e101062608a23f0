"""Reading a file of limited size, and writing several files whole or not at all."""

from __future__ import annotations

import errno
import os
import signal
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO, RawIOBase
from typing import NamedTuple

from optpy.errors import InputError, OutputError

# A run needs about ten times the size of its input in memory.
MAX_INPUT_SIZE = 2 << 30
_CHUNK_BYTES = 1 << 20
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class OutputFile(NamedTuple):
    path: str
    data: bytes
    appends: bool = False


def read_file(path: str | os.PathLike[str], max_size: int = MAX_INPUT_SIZE) -> bytes:
    """A `max_size` of 0 means no limit."""
    try:
        with open(path, "rb", buffering=0) as file:
            return read_stream(file, os.fspath(path), max_size)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the input: {_cause(error)}", path=os.fspath(path)) from None


def read_stream(file: RawIOBase, name: str, max_size: int) -> bytes:
    """A regular file that is too large is refused unread, and a pipe once it has given too much."""
    chunks: list[bytes] = []
    size, total = os.fstat(file.fileno()).st_size, 0
    while not max_size or max(size, total) <= max_size:
        chunk = file.read(max(size - total, _CHUNK_BYTES))
        if chunk is None:  # The pipe is non-blocking, and its writer has more to come.
            import select

            select.select([file], [], [])
        elif chunk:
            chunks.append(chunk)
            total += len(chunk)
        else:
            return b"".join(chunks)
    hint = "-max-input-size=0 lifts it"
    raise InputError(f"the input is larger than the limit of {max_size} bytes; {hint}", path=name)


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    write_files([OutputFile(os.fspath(path), data)])


def check_writable(path: str) -> None:
    """Raise the error that writing would, as far as that can be known without writing."""
    with _explaining(path):
        if _status(path) is None:
            os.stat(_folder(path))
        elif os.path.isdir(path):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if not os.access(path if os.path.exists(path) else _folder(path), os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def write_files(files: Iterable[OutputFile], last: Callable[[], object] = lambda: None) -> None:
    """Write all of the files, unless one of them fails, or `last`, which is called at the end.

    Links stay links. What goes to a device or a pipe, or is added to a file that other runs share,
    cannot be taken back, so it is written when all else is ready.
    """
    streams, updates = [], {}
    for file in files:
        with _explaining(file.path):
            existing = _status(file.path)
        is_regular = existing is None or stat.S_ISREG(existing.st_mode)
        if file.appends or is_descriptor(file.path) or not is_regular:
            streams.append(file)
        else:
            updates[os.path.realpath(file.path)] = file, existing
    with ExitStack() as changes:
        changes.enter_context(_cleaning_up_before_termination())
        for path, (file, existing) in updates.items():
            changes.enter_context(_explaining(file.path))
            changes.enter_context(_updating(path, existing, file.data))
        for path, data, appends in streams:
            mode = "ab" if appends or is_descriptor(path) else "wb"
            with _explaining(path), open(path, mode) as stream:
                stream.write(data)
        last()


def is_descriptor(path: str) -> bool:
    """`-o /dev/stdout >> log` must append to the log, not replace it."""
    return path in ("/dev/stdout", "/dev/stderr") or path.startswith(("/dev/fd/", "/proc/self/fd/"))


@contextmanager
def _updating(path: str, existing: os.stat_result | None, data: bytes) -> Iterator[None]:
    """Rename a new file over the old, or write in place if that would lose links or the owner."""
    if existing is not None:
        os.close(os.open(path, os.O_WRONLY))  # A rename would replace even a read-only file.
    temporary = os.path.join(os.path.dirname(path), f".optpy-{os.urandom(6).hex()}.tmp")
    try:
        if not _write_replacement(temporary, existing, data):
            with _overwriting(path, data):
                yield
            return
        yield
        try:
            os.replace(temporary, path)
        except OSError:
            # A file that is mounted into a container, or open on Windows, can only be written to.
            with _overwriting(path, data):
                pass
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _write_replacement(temporary: str, existing: os.stat_result | None, data: bytes) -> bool:
    """Return False if the file has hard links, or we may not create one with the same owner."""
    if existing is not None and existing.st_nlink > 1:
        return False
    try:
        with open(temporary, "xb") as file:
            if existing is not None:
                made = os.stat(temporary)
                if (made.st_uid, made.st_gid) != (existing.st_uid, existing.st_gid):
                    os.chown(temporary, existing.st_uid, existing.st_gid)
                os.chmod(temporary, stat.S_IMODE(existing.st_mode))
            file.write(data)
    except OSError as error:
        # In a user namespace, an owner from outside it is an invalid argument.
        if existing is None or error.errno not in (errno.EACCES, errno.EPERM, errno.EINVAL):
            raise
        return False
    return True


@contextmanager
def _overwriting(path: str, data: bytes) -> Iterator[None]:
    with open(path, "r+b", buffering=0) as file:
        old = file.read()
        try:
            _fill(file, data)
            yield
        except BaseException:
            _fill(file, old)
            raise


def _fill(file: FileIO, data: bytes) -> None:
    file.seek(0)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()


@contextmanager
def _cleaning_up_before_termination() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into an exception so that cleanup runs, then die of the signal."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise SystemExit(128 + number)

    handled = []
    try:
        with suppress(ValueError):  # Only the main thread may handle signals.
            for number in _ENDING_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, interrupt)
                    handled.append(number)
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _explaining(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise OutputError(f"cannot write the output: {_cause(error)}", path=path) from None


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        if path.endswith(("/", os.sep)):  # A missing folder must not become a file.
            raise
        return None


def _folder(path: str) -> str:
    return os.path.dirname(os.path.realpath(path))


def _cause(error: OSError | ValueError) -> object:
    return error.strerror if isinstance(error, OSError) else error
