"""The golden tests under pytest: each folder in one run, under each FileCheck that is here."""

import os
import sys
from pathlib import Path

import pytest
from support import run

from optpy.testing.toolbox import llvm_filecheck

HERE = Path(__file__).parent
FILES = [path.relative_to(HERE) for kind in ("*.ll", "*.test") for path in HERE.rglob(kind)]
GROUPS = sorted({path.parts[0] for path in FILES if "Inputs" not in path.parts})
FILECHECKS = ["llvm", "pypi"] if llvm_filecheck() else ["pypi"]
# When pytest spreads its tests over the cores, lit need not.
WORKERS = ["-j1"] if "PYTEST_XDIST_WORKER" in os.environ else []


def run_suite(program, *arguments):
    done = run(Path(sys.executable).with_name(program), "-sv", *WORKERS, *arguments, check=False)
    if done.returncode != 0:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
    if "Unsupported" in done.stdout:
        pytest.skip("some of these tests need a tool that is missing; the rest passed")
    assert "Passed" in done.stdout


@pytest.mark.parametrize("filecheck", FILECHECKS)
@pytest.mark.parametrize("group", GROUPS)
def test_golden(group, filecheck):
    run_suite("optpy-test", f"--filecheck={filecheck}", HERE / group)


def test_plain_lit_runs_them_too():
    run_suite("lit", HERE / "strip-dead-prototypes")
