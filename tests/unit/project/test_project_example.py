"""The lit configuration, Make rule, CMake rule and CI job that the manual shows."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from support import EXAMPLES, OPTPY, ROOT, run, tool


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(OPTPY).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    monkeypatch.chdir(shutil.copytree(EXAMPLES / "project", tmp_path / "project"))


def assert_optimized(folder):
    assert "store i32 -1" not in Path(folder, "counter.ll").read_text()
    assert "alloca" not in Path(folder, "square.ll").read_text()


@pytest.mark.parametrize("name", ["tests/lit.cfg.py", "Makefile", "CMakeLists.txt", "ci.yml"])
def test_the_manual_shows_the_file_as_it_is(name):
    assert (EXAMPLES / "project" / name).read_text() in (ROOT / "docs/testing.md").read_text()


def test_lit_configuration(project):
    assert "Passed: 2" in run("lit", "tests").stdout


def test_make_rule_redoes_only_what_changed(project):
    run(tool("make"))
    assert_optimized("out")
    later = Path("out/.done").stat().st_mtime + 10
    os.utime("src/square.ll", (later, later))
    again = run("make").stdout
    assert "square.ll" in again
    assert "counter.ll" not in again
    assert "Passed: 2" in run("make", "check").stdout


def test_cmake_rule(project):
    tool("make")
    run(tool("cmake"), "-S", ".", "-B", "build")
    run("cmake", "--build", "build")
    assert_optimized("build/out")
    assert "100% tests passed" in run("ctest", cwd="build").stdout


def test_ci_job(project):
    job = yaml.safe_load(Path("ci.yml").read_text())["jobs"]["golden"]
    install, gate, tests = [step["run"] for step in job["steps"] if "run" in step]
    assert "pip install" in install  # That has been done, or this test would not run.
    names = []
    for shard in job["strategy"]["matrix"]["shard"]:
        value = job["env"]["SHARD"].replace("${{ matrix.shard }}", str(shard))
        run("sh", "-ec", f"{gate}\n{tests}", env={**os.environ, "SHARD": value})
        report = ElementTree.parse("reports/golden.xml")
        names += [case.get("name") for case in report.iter("testcase")]
    assert sorted(names) == ["dead-global.ll", "dead-store.ll"]

    Path("src/dead.ll").write_text("@forgotten = internal global i32 0\n")
    refused = run("sh", "-ec", gate, check=False)
    assert refused.returncode == 1
    assert refused.stdout == "src/dead.ll: warning: unused variable 'forgotten'\n"
