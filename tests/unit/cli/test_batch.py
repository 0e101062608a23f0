import os

import pytest
from support import run_optpy

MODULE = "@dead = internal global i8 0\n@live{} = global i8 0\n"


@pytest.fixture
def names(tmp_path):
    for number in range(6):
        (tmp_path / f"m{number}.ll").write_text(MODULE.format(number))
    return sorted(os.listdir(tmp_path))


@pytest.mark.parametrize("jobs", ["-j1", "-j=3"])
def test_each_file_is_written_as_a_single_run_would(tmp_path, names, jobs):
    done = run_optpy("-globaldce", jobs, "-stats", *names, "-output-dir", "a/b", cwd=tmp_path)
    assert "6 globaldce - " in done.stderr
    assert sorted(os.listdir(tmp_path / "a/b")) == names
    assert (tmp_path / "a/b/m4.ll").read_text() == run_optpy(
        "-globaldce", "m4.ll", cwd=tmp_path
    ).stdout


def test_a_bad_file_does_not_stop_the_rest(tmp_path, names):
    (tmp_path / "m2.ll").write_text("oops")
    done = run_optpy(
        *names, "gone.ll", "-emit-bitcode", "-output-dir=out", cwd=tmp_path, check=False
    )
    assert done.returncode == 1
    assert done.stderr.startswith("m2.ll:1:1: error")
    assert done.stderr.endswith("2 of 7 files failed\n")
    assert sorted(os.listdir(tmp_path / "out")) == [f"m{n}.bc" for n in (0, 1, 3, 4, 5)]


@pytest.mark.parametrize("twin", ["sub/m0.ll", "m0.bc", "m0.ll"])
def test_a_clash_is_refused_before_any_work(tmp_path, names, twin):
    done = run_optpy(*names, twin, "-output-dir=out", cwd=tmp_path, check=False)
    assert done.returncode == 2
    assert f"m0.ll and {twin} would both land on out/m0.ll" in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_gate_lists_what_would_go(tmp_path, names):
    done = run_optpy(
        "-globaldce", "-fail-if-changed", "m0.ll", "-o", "m0.ll", cwd=tmp_path, check=False
    )
    assert done.returncode == 1
    assert "globaldce: removed @dead" in done.stderr
    assert (tmp_path / "m0.ll").read_text() == MODULE.format(0)
    assert not run_optpy("-dse", "-fail-if-changed", *names, cwd=tmp_path).stderr


DYING_PASS = """
import os, optpy

@optpy.module_pass("die")
def die(module, context):
    if module.name in ("m0.ll", "m1.ll") or (module.name == "m3.ll" and not os.path.exists("once")):
        open("once" if module.name == "m3.ll" else os.devnull, "w").close()
        os.kill(os.getpid(), 9)
"""


def test_a_file_that_kills_its_worker_twice_fails_alone(tmp_path, names):
    (tmp_path / "die.py").write_text(DYING_PASS)
    flags = ["-j2", "-load-pass-plugin=die.py", "-die", "-output-dir=out"]
    done = run_optpy(*flags, *names, cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("m0.ll: error: the process that ran the passes died (SIGKILL")
    assert done.stderr.endswith("2 of 6 files failed\n")
    assert sorted(os.listdir(tmp_path / "out")) == names[2:]
