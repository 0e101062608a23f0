"""Decide where each output goes before any work is done, so that none overwrites another."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from optpy.cli.console import Console
from optpy.cli.flags import FLAGS
from optpy.cli.settings import Settings
from optpy.errors import OutputError, UsageError
from optpy.support.files import check_writable, is_descriptor

_SUFFIXES: dict[str | None, str] = {"obj": ".o", "asm": ".s"}


def destinations(settings: Settings, console: Console) -> list[str | None]:
    """For each job, the path of its module: `-` for standard output, or None if it has none."""
    folder = settings.text("output-dir")
    found: list[str | None]
    if not settings.is_batch:
        writes = settings.report or _writes_module(settings, console)
        found = [settings.destination if writes else None]
    elif "-" in settings.inputs:
        raise UsageError("standard input has no name, so it cannot be one of a batch")
    elif folder is None or settings.flag("disable-output"):
        found = [None] * len(settings.inputs)
    else:
        suffix = _SUFFIXES.get(settings.filetype, ".bc" if settings.writes_bitcode else ".ll")
        stems = (os.path.splitext(os.path.basename(path))[0] for path in settings.inputs)
        found = [os.path.join(folder, stem + suffix) for stem in stems]
    _refuse_clashes(settings, found)
    if folder is not None:
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot make the folder: {error.strerror}", path=folder) from None
    # A batch writes these last, when its modules have already been written.
    for _, path in _side_files(settings):
        if path != "-":
            check_writable(path)
    return found


def _writes_module(settings: Settings, console: Console) -> bool:
    if settings.flag("disable-output"):
        return False
    if settings.filetype == "obj" and settings.goes_to_terminal and not settings.flag("f"):
        raise UsageError("an object file is not written to a terminal; use -o FILE, or -f")
    if settings.writes_bitcode and settings.goes_to_terminal and not settings.flag("f"):
        console.warning("bitcode is not written to a terminal; use -S for text, -o FILE, or -f")
        return False
    return True


def _side_files(settings: Settings) -> Iterator[tuple[str, str]]:
    """The flag and the path of each output that is not a module."""
    for name, flag in FLAGS.items():
        if flag.is_output and name != "o":
            yield from ((f"-{name}", path) for path in settings.texts(name)[-1:])
    if settings.flag("dead-code-update-baseline"):
        yield from (("the baseline", path) for path in settings.texts("dead-code-baseline"))


def _refuse_clashes(settings: Settings, modules: list[str | None]) -> None:
    """A module may replace its own input. No other output may share a file with anything."""
    only = f"-{settings.report}" if settings.report else "the module"
    writers = settings.inputs if settings.is_batch else [only]
    outputs = [*zip(writers, modules, strict=True), *_side_files(settings)]
    inputs = {_identity(path): path for path in settings.inputs if path != "-"}
    if not settings.flag("dead-code-update-baseline"):
        inputs |= {_identity(path): path for path in settings.texts("dead-code-baseline")}
    taken: dict[object, tuple[str, str]] = {}
    for index, (writer, path) in enumerate(outputs):
        if path is None or (file := _identity(path)) is None:
            continue
        if file in taken and not (_is_stream(path) and _is_stream(taken[file][1])):
            raise UsageError(f"{taken[file][0]} and {writer} would both land on {path}")
        taken[file] = writer, path
        is_own = index < len(modules) and (not settings.is_batch or _identity(writer) == file)
        if file in inputs and (settings.report or not is_own):
            raise UsageError(f"the output of {writer} would replace the input {inputs[file]}")


def _identity(path: str) -> object:
    """Return a key that all names of one regular file share, or None for a device or a pipe."""
    try:
        status = os.stat(1 if path == "-" else path)
    except (OSError, ValueError):
        return None if _is_stream(path) else os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _is_stream(path: str) -> bool:
    """Whether several outputs can be written there one after another."""
    return path == "-" or is_descriptor(path)
