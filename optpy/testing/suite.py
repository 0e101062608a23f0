"""The defaults of a lit suite: tools, features, and a folder for temporary files."""

from __future__ import annotations

import atexit
import os
import shutil
import sys
import tempfile
from typing import Any, NamedTuple

from lit.formats import ShTest

from optpy.errors import OptpyError
from optpy.native.failure import NativeError
from optpy.testing.containment import fork_workers
from optpy.testing.format import GoldenTest
from optpy.testing.llvm_site import describe_site
from optpy.testing.toolbox import EXE, FILECHECKS, Toolbox, make_toolbox, programs_on_path

# `REQUIRES: clang-22` holds if that program is on PATH. A bare `opt` is always ours.
_FEATURE_PROGRAMS = r"opt-\d+|(clang|clang\+\+|llc|lli|lld|llvm-[a-z-]+|rustc|swiftc|csmith)(-\d+)?"
# lit hides the environment from tests, but optpy or a plugin may be found only through this.
_SEARCH_PATH = "PYTHONPATH"


class RunResources(NamedTuple):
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
        parent = os.path.abspath(kept) if kept else run_resources(lit_config).scratch
        os.makedirs(parent, exist_ok=True)
        config.test_exec_root = tempfile.mkdtemp(prefix="suite-", dir=parent)
    config.test_format = ShTest()
    add_defaults(config, lit_config)
    use_our_tools(config, lit_config)


def add_defaults(config: Any, lit_config: Any) -> None:
    """Set the defaults early, so that a suite's `lit.local.cfg` files can read or change them."""
    if hasattr(config, "optpy_has_defaults"):
        return
    config.optpy_has_defaults = True
    try:
        describe_site(config)
    except NativeError as error:
        lit_config.fatal(str(error))
    config.available_features |= run_resources(lit_config).features
    if sys.platform == "win32":
        # Python would write to a pipe in the code page, and FileCheck reads UTF-8.
        config.environment.setdefault("PYTHONIOENCODING", "utf-8")
    if "OPTPY_OUTPUT_SYNTAX" in os.environ:
        config.environment.setdefault("OPTPY_OUTPUT_SYNTAX", os.environ["OPTPY_OUTPUT_SYNTAX"])
    if os.environ.get(_SEARCH_PATH):
        folders = map(os.path.abspath, os.environ[_SEARCH_PATH].split(os.pathsep))
        config.environment.setdefault(_SEARCH_PATH, os.pathsep.join(folders))


def use_our_tools(config: Any, lit_config: Any) -> None:
    """A suite with a configuration of its own keeps it, and gains the tools."""
    if type(config.test_format) is ShTest:
        config.test_format = GoldenTest(run_resources(lit_config).toolbox, config.test_format)


def run_resources(lit_config: Any) -> RunResources:
    if not hasattr(lit_config, "optpy_resources"):
        try:
            lit_config.optpy_resources = _create_resources(
                lit_config.params.get("filecheck", "auto")
            )
        except (OptpyError, OSError) as error:
            lit_config.fatal(str(error))
    found: RunResources = lit_config.optpy_resources
    return found


def _create_resources(filecheck: str) -> RunResources:
    if filecheck not in FILECHECKS:
        raise OptpyError(f"filecheck={filecheck} is not one of {', '.join(FILECHECKS)}")
    scratch = os.path.realpath(tempfile.mkdtemp(prefix="optpy-test-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    fork_workers()
    programs = map(os.path.basename, programs_on_path(_FEATURE_PROGRAMS))
    features = frozenset(name.removesuffix(EXE) for name in programs)
    return RunResources(scratch, make_toolbox(os.path.join(scratch, "bin"), filecheck), features)
