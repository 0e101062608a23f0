"""A folder with the programs that tests call, and the search for a FileCheck that runs."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from optpy.errors import OptpyError
from optpy.testing import INSTALL_HINT

OPTPY = "optpy.cli:main"
PYPI_FILECHECK = "filecheck.main:main"
FILECHECKS = ("auto", "llvm", "pypi")
SERVER = "optpy-warm-server"
EXE = ".exe" if sys.platform == "win32" else ""

_ALWAYS = {
    "optpy": OPTPY,
    "opt": OPTPY,
    "not": "optpy.testing.programs:negate",
    "count": "optpy.testing.programs:count",
}
# A script for sh and for Python at once: a `#!` line cannot hold a long path, or a space.
_LAUNCHER = """\
#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import sys
from {module} import {function} as main
sys.exit(main())
"""


class Toolbox(NamedTuple):
    """The programs in `folder`: Python's by their `module:function`, and others by their path."""

    folder: str
    entries: Mapping[str, str]
    binaries: Mapping[str, str]

    def entry(self, executable: str) -> str | None:
        return self.entries.get(self._name(executable))

    def command(self, executable: str) -> list[str] | None:
        """Return the command that a launcher in `folder` runs, or None for any other program."""
        name = self._name(executable)
        if name in self.entries:
            return [sys.executable, os.path.join(self.folder, name)]
        return [self.binaries[name]] if name in self.binaries else None

    def _name(self, executable: str) -> str:
        wanted = os.path.normcase(executable).removesuffix(".bat")
        for name in (*self.entries, *self.binaries):
            if os.path.normcase(os.path.join(self.folder, name)) == wanted:
                return name
        return ""


def make_toolbox(folder: str, filecheck: str) -> Toolbox:
    """`filecheck` is one of `FILECHECKS`."""
    entries, binaries = dict(_ALWAYS), {}
    if filecheck != "pypi" and (binary := llvm_filecheck()):
        binaries["FileCheck"] = binary
    elif filecheck == "llvm":
        raise OptpyError("LLVM's FileCheck is not on PATH, and llvm-testing-tools has none to run")
    elif find_spec("filecheck") is None:
        raise OptpyError(f"FileCheck is missing; {INSTALL_HINT}")
    else:
        entries["FileCheck"] = PYPI_FILECHECK
    if not any(programs_on_path("split-file")) and (binary := _bundled("split-file")):
        binaries["split-file"] = binary
    return _written(Toolbox(folder, entries, binaries))


def variant_of(toolbox: Toolbox, name: str, entries: Mapping[str, str]) -> Toolbox:
    """A toolbox beside this one, with `entries` in the place of some programs."""
    binaries = {each: path for each, path in toolbox.binaries.items() if each not in entries}
    return _written(Toolbox(f"{toolbox.folder}-{name}", {**toolbox.entries, **entries}, binaries))


def _written(toolbox: Toolbox) -> Toolbox:
    folder = Path(toolbox.folder)
    folder.mkdir()
    python = shlex.quote(Path(sys.executable).as_posix())
    for name, entry in {**toolbox.entries, SERVER: "optpy.testing.warm_server:serve"}.items():
        module, _, function = entry.partition(":")
        script = _LAUNCHER.format(python=python, module=module, function=function)
        (folder / name).write_bytes(os.fsencode(script))
        (folder / name).chmod(0o755)
    if sys.platform == "win32":
        for name in (*toolbox.entries, *toolbox.binaries):
            words = [f'"{word}"' for word in toolbox.command(str(folder / name)) or ()]
            line = " ".join(words).replace("%", "%%")
            (folder / f"{name}.bat").write_text(f"@{line} %*\n", "oem", "replace")
    else:
        for name, path in toolbox.binaries.items():
            (folder / name).symlink_to(path)
    return toolbox


def llvm_filecheck() -> str | None:
    """LLVM's own binary: on PATH, or else the one inside llvm-testing-tools."""
    return next(filter(_is_llvm_filecheck, _filecheck_candidates()), None)


def programs_on_path(pattern: str) -> Iterator[str]:
    """The programs whose whole name matches. Of one folder, the last by name comes first."""
    matches = re.compile(f"(?:{pattern}){re.escape(EXE)}").fullmatch
    for folder in os.get_exec_path():
        with suppress(OSError):
            for name in sorted(filter(matches, os.listdir(folder)), reverse=True):
                path = os.path.abspath(os.path.join(folder, name))
                if os.access(path, os.X_OK) and not os.path.isdir(path) and not _is_wrapper(path):
                    yield path


def _filecheck_candidates() -> Iterator[str]:
    yield from programs_on_path("FileCheck")
    yield from filter(None, [_bundled("FileCheck")])
    yield from programs_on_path(r"FileCheck-\d+")


def _bundled(name: str) -> str | None:
    package = find_spec("llvm_testing_tools")
    if package is None or package.origin is None:
        return None
    path = os.path.join(os.path.dirname(package.origin), "binaries", name + EXE)
    return path if os.access(path, os.X_OK) else None


def _is_wrapper(path: str) -> bool:
    """The scripts of llvm-testing-tools start Python only to start its binaries."""
    with suppress(OSError), open(path, "rb") as program:
        start = program.read(1024)
        return start.startswith(b"#!") and b"llvm_testing_tools" in start
    return False


def _is_llvm_filecheck(path: str) -> bool:
    """pip installs llvm-testing-tools even where its binaries cannot run."""
    try:
        done = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return False
    return done.returncode == 0 and b"LLVM" in done.stdout
