"""A plugin's pass keeps its name, whatever names optpy has added since its release."""

import os

import pytest

from optpy.cli.flags import ALIASES, FLAGS
from optpy.cli.foreign_flags import RESERVED_FLAGS
from optpy.pipeline.llvm import legacy
from optpy.registry import PASSES, RESERVED_NAMES
from tests.support import run_optpy

ADDED = sorted(
    {
        *(FLAGS.keys() | ALIASES.keys()) - RESERVED_FLAGS,
        *PASSES.keys() - RESERVED_NAMES,
        *legacy.ANALYSES - RESERVED_FLAGS,
        *legacy.RENAMED_PASSES,
        *legacy.REMOVED_PASSES,
        *legacy._REFUSED_FLAGS,
        *(flag[1:] for flag in legacy.RENAMED_FLAGS),
        *("Os", "Oz", "repeat", "gvn", "unroll-count"),
    }
)
PLUGIN = f"""
import optpy
for name in {ADDED}:
    optpy.module_pass(name)(lambda module, context: print(context.pass_name))
"""


@pytest.fixture(params=["file", "installed"])
def with_plugin(request, tmp_path):
    (tmp_path / "theirs.py").write_text(PLUGIN)
    if request.param == "file":
        # It comes last, where a flag before it could take it for its value.
        return lambda *flags: run_optpy(*flags, f"-load-pass-plugin={tmp_path}/theirs.py", input="")
    (folder := tmp_path / "theirs-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (folder / "entry_points.txt").write_text("[optpy.passes]\nall = theirs\n")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    return lambda *flags: run_optpy(*flags, input="", env=environment)


def test_every_added_name(with_plugin):
    assert with_plugin(*(f"-{name}" for name in ADDED)).stderr.split() == ADDED
    assert with_plugin("-p", ",".join(ADDED)).stderr.split() == ADDED


@pytest.mark.parametrize("name", ["loops", "analyze", "Os", "dead-code", "llvm-opt", "inline"])
def test_a_name_alone(with_plugin, name):
    done = with_plugin(f"--{name}")
    assert (done.stderr, "ModuleID" in done.stdout) == (f"{name}\n", True)


def test_a_flag_with_its_value_is_still_ours(with_plugin):
    assert with_plugin("-max-input-size=100").stderr == ""
