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
from typing import NamedTuple

from optpy.errors import OptpyError
from optpy.testing import INSTALL_HINT

OPTPY = "optpy.cli:main"
PYPI_FILECHECK = "filecheck.main:main"
FILECHECKS = ("auto", "llvm", "pypi")
SERVER = "optpy-warm-server"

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
    """`entries` gives the `module:function` of each program in `folder` that is Python."""

    folder: str
    entries: Mapping[str, str]

    def entry(self, executable: str) -> str | None:
        folder, name = os.path.split(executable)
        return self.entries.get(name) if folder == self.folder else None


def make_toolbox(folder: str, filecheck: str) -> Toolbox:
    """`filecheck` is one of `FILECHECKS`."""
    binary = None if filecheck == "pypi" else llvm_filecheck()
    if binary is None and filecheck == "llvm":
        raise OptpyError("LLVM's FileCheck is not on PATH, and llvm-testing-tools has none to run")
    if binary is None and find_spec("filecheck") is None:
        raise OptpyError(f"FileCheck is missing; {INSTALL_HINT}")
    toolbox = _write_programs(folder, {} if binary else {"FileCheck": PYPI_FILECHECK})
    for name, path in (("FileCheck", binary), ("split-file", _bundled("split-file"))):
        if path is not None and (name == "FileCheck" or not any(programs_on_path(name))):
            os.symlink(path, os.path.join(folder, name))
    return toolbox


def variant_of(toolbox: Toolbox, name: str, entries: Mapping[str, str]) -> Toolbox:
    """A toolbox beside this one, with `entries` in the place of some programs."""
    variant = _write_programs(f"{toolbox.folder}-{name}", entries)
    for program in sorted(set(os.listdir(toolbox.folder)) - set(os.listdir(variant.folder))):
        os.symlink(os.path.join(toolbox.folder, program), os.path.join(variant.folder, program))
    return variant


def _write_programs(folder: str, entries: Mapping[str, str]) -> Toolbox:
    """The programs that every toolbox has, with `entries` added or in their place."""
    toolbox = Toolbox(folder, {**_ALWAYS, **entries})
    os.makedirs(folder)
    for name, entry in {**toolbox.entries, SERVER: "optpy.testing.warm_server:serve"}.items():
        module, _, function = entry.partition(":")
        path = os.path.join(folder, name)
        with open(path, "w", encoding="utf-8") as script:
            python = shlex.quote(sys.executable)
            script.write(_LAUNCHER.format(python=python, module=module, function=function))
        os.chmod(path, 0o755)
    return toolbox


def llvm_filecheck() -> str | None:
    """LLVM's own binary: on PATH, or else the one inside llvm-testing-tools."""
    return next(filter(_is_llvm_filecheck, _filecheck_candidates()), None)


def programs_on_path(pattern: str) -> Iterator[str]:
    """The programs whose whole name matches. Of one folder, the last by name comes first."""
    matches = re.compile(pattern).fullmatch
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
    path = os.path.join(os.path.dirname(package.origin), "binaries", name)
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
