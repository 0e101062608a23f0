"""What a suite gets without asking: the tools, the features, a place for its temporary files."""

from __future__ import annotations

import atexit
import os
import platform
import shutil
import tempfile
from typing import Any, NamedTuple

from lit.formats import ShTest

from optpy.errors import OptpyError
from optpy.testing.format import GoldenTest
from optpy.testing.toolbox import FILECHECKS, Toolbox, make_toolbox, programs_on_path

# `REQUIRES: clang-22` holds if that program is on PATH. A bare `opt` is always ours.
_FEATURE_PROGRAMS = r"opt-\d+|(clang|clang\+\+|llc|lli|lld|llvm-[a-z-]+|rustc|swiftc|csmith)(-\d+)?"
# lit hides the environment from tests, but optpy or a plugin may be found only through this.
_SEARCH_PATH = "PYTHONPATH"


class Workshop(NamedTuple):
    """What all suites of one run share. `scratch` is removed when the run ends."""

    scratch: str
    toolbox: Toolbox
    features: frozenset[str]


def set_up(config: Any, lit_config: Any) -> None:
    if config.name == "<unnamed>":
        config.name = "optpy"
    config.suffixes = config.suffixes or {".ll", ".test"}
    config.excludes = {*config.excludes, "Inputs", ".venv"}
    if config.test_exec_root is None:
        kept = lit_config.params.get("work_dir")
        parent = os.path.abspath(kept) if kept else workshop(lit_config).scratch
        os.makedirs(parent, exist_ok=True)
        config.test_exec_root = tempfile.mkdtemp(prefix="suite-", dir=parent)
    _equip(config, lit_config, ShTest())


def adopt(config: Any, lit_config: Any) -> None:
    """A suite with a configuration of its own keeps it, and gains the tools."""
    given = config.test_format
    if type(given) is ShTest:
        _equip(config, lit_config, given)


def workshop(lit_config: Any) -> Workshop:
    if not hasattr(lit_config, "optpy_workshop"):
        try:
            lit_config.optpy_workshop = _open_workshop(lit_config.params.get("filecheck", "auto"))
        except (OptpyError, OSError) as error:
            lit_config.fatal(str(error))
    found: Workshop = lit_config.optpy_workshop
    return found


def _open_workshop(filecheck: str) -> Workshop:
    if filecheck not in FILECHECKS:
        raise OptpyError(f"filecheck={filecheck} is not one of {', '.join(FILECHECKS)}")
    scratch = os.path.realpath(tempfile.mkdtemp(prefix="optpy-test-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    features = {os.path.basename(path) for path in programs_on_path(_FEATURE_PROGRAMS)}
    features.add(f"system-{platform.system().lower()}")
    toolbox = make_toolbox(os.path.join(scratch, "bin"), filecheck)
    return Workshop(scratch, toolbox, frozenset(features))


def _equip(config: Any, lit_config: Any, like: Any) -> None:
    shared = workshop(lit_config)
    config.test_format = GoldenTest(shared.toolbox, like)
    config.available_features = {*config.available_features, *shared.features}
    if os.environ.get(_SEARCH_PATH):
        folders = map(os.path.abspath, os.environ[_SEARCH_PATH].split(os.pathsep))
        config.environment.setdefault(_SEARCH_PATH, os.pathsep.join(folders))
