"""A run writes all of its outputs or none, and loses nothing on the way."""

import os
import select
import signal
import sys

import pytest
from support import OPTPY, run, run_optpy, tool

import optpy
from optpy.support.files import read_stream

TEXT = "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  store i8 1, ptr %p\n  ret void\n}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.ll").write_text(TEXT)
    return tmp_path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("flag", ["-pass-remarks-output", "-info-output-file"])
@pytest.mark.parametrize("path", ["nodir/report", "/dev/full"])
@pytest.mark.parametrize("destination", ["in.ll", "new.ll", "-"])
def test_a_report_that_fails_leaves_all_as_it_was(folder, flag, path, destination):
    flags = ["-dse", "-dot-cfg", "-stats", f"{flag}={path}", "-o", destination]
    done = run_optpy("in.ll", *flags, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"{path}: error: cannot write" in done.stderr
    assert contents(folder) == {"in.ll": TEXT}


def test_a_module_that_cannot_be_written_leaves_no_report(folder):
    done = run_optpy("-dse", "in.ll", "-o", "/dev/full", "-pass-remarks-output=r", check=False)
    assert done.returncode == 1
    assert contents(folder) == {"in.ll": TEXT}


def test_a_hard_link_is_restored(folder):
    os.link("in.ll", "twin.ll")
    done = run_optpy("-dse", "in.ll", "-o", "in.ll", "-pass-remarks-output=/dev/full", check=False)
    assert done.returncode == 1
    assert contents(folder) == {"in.ll": TEXT, "twin.ll": TEXT}


def test_a_batch_tries_its_reports_first(folder):
    done = run_optpy("-dse", "in.ll", "-output-dir=.", "-pass-remarks-output=no/r", check=False)
    assert done.returncode == 1
    assert contents(folder) == {"in.ll": TEXT}


@pytest.mark.parametrize(
    "flags",
    [
        "-o out -pass-remarks-output=./out",
        "-o old -info-output-file=hard",
        "-o old -dot-liveness -liveness-dot-filename=soft",
        "-pass-remarks-output=r -info-output-file=r",
        "-output-dir=d -pass-remarks-output=d/in.ll",
        "-pass-remarks-output=in.ll",
        "-pass-remarks-output=old >>old",
    ],
)
def test_two_outputs_on_one_file_are_refused(folder, flags):
    (folder / "old").write_text("old")
    os.link("old", "hard")
    os.symlink("old", "soft")
    before = contents(folder)
    done = run("sh", "-c", f"{OPTPY} -dse in.ll {flags}", check=False)
    assert done.returncode == 2
    assert "would both land on" in done.stderr or "would replace the input" in done.stderr
    assert contents(folder) == before


def test_outputs_may_share_a_device_or_standard_output(folder):
    run_optpy("-dse", "in.ll", "-o", "/dev/null", "-pass-remarks-output=/dev/null")
    run("sh", "-c", f"{OPTPY} -dse in.ll -pass-remarks-output=- >both")
    assert "define void @f" in contents(folder)["both"]
    assert "--- !Passed" in contents(folder)["both"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_termination_during_the_write(folder, is_linked):
    if is_linked:
        os.link("in.ll", "twin.ll")
    before = contents(folder)
    program = (
        "import signal; from optpy.support.files import OutputFile, write_files\n"
        "write_files([OutputFile('in.ll', b'new')], lambda: signal.raise_signal(signal.SIGTERM))"
    )
    done = run(sys.executable, "-c", program, check=False)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, "")
    assert contents(folder) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write another's file as its own")
def test_the_owner_stays(folder):
    os.chown("in.ll", 1234, 4321)
    run_optpy("-dse", "in.ll", "-o", "in.ll")
    assert (os.stat("in.ll").st_uid, os.stat("in.ll").st_gid) == (1234, 4321)
    assert "store i8 0" not in contents(folder)["in.ll"]


def test_what_a_plugin_prints_goes_to_standard_error(folder):
    (folder / "plugin.py").write_text(
        "import atexit, optpy\nprint('loading')\natexit.register(print, 'leaving')\n"
        "optpy.module_pass('chatty')(lambda module, context: print('running'))\n"
    )
    done = run_optpy("-load-pass-plugin=plugin.py", "-chatty", "in.ll")
    assert done.stdout == run_optpy("in.ll").stdout
    assert done.stderr.split() == ["loading", "running", "leaving"]


@pytest.mark.parametrize("clang", ["clang-14", "clang-22"])
@pytest.mark.parametrize(("lto", "is_lost"), [("-flto=thin", True), ("-flto", False)])
def test_a_thin_lto_summary_is_not_dropped_in_silence(folder, clang, lto, is_lost):
    run(tool(clang), lto, "-c", "-xc", "-", "-o", "a.o", input="int g(void) { return 1; }")
    run(tool("llvm-dis-22"), "a.o", "-o", "a.ll")
    for inputs in (["a.o"], ["a.ll"], ["-link", "in.ll", "a.o"]):
        assert ("ThinLTO" in run_optpy(*inputs, "-emit-bitcode", "-o", "b.o").stderr) is is_lost
    assert run_optpy("a.o").stderr == ""


def test_an_input_past_the_limit_is_refused_unread(folder):
    with open("huge.ll", "wb") as file:
        file.truncate(1 << 40)
    done = run_optpy("huge.ll", check=False)
    assert done.returncode == 1
    assert "huge.ll: error: the input is larger than the limit" in done.stderr
    with pytest.raises(optpy.InputError, match="larger than the limit"):
        optpy.load("huge.ll")
    os.unlink("huge.ll")


@pytest.mark.parametrize("source", ["in.ll", "-"])
@pytest.mark.parametrize(("limit", "status"), [(len(TEXT) - 1, 1), (len(TEXT), 0), (0, 0)])
def test_the_limit_can_be_set(folder, source, limit, status):
    done = run_optpy(f"-max-input-size={limit}", source, input=TEXT, check=False)
    assert done.returncode == status


def test_names_carry_no_control_characters():
    text = TEXT.replace("@f", r'@"a\1B[31m\0Ab\07\C2\9B"')
    flags = ["-print-after-all", "-print-changed", "-opt-bisect-limit=9", "-pass-remarks=."]
    messages = run_optpy("-dse", *flags, "-summary", input=text).stderr
    assert r"on a\1B[31m\0Ab\07" in messages
    assert messages.replace("\n", "").isprintable()


def test_a_pipe_that_does_not_block_is_read_to_its_end(monkeypatch):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    pieces = [b"first ", b"second"]
    monkeypatch.setattr(
        select, "select", lambda *_: os.write(writer, pieces.pop(0)) if pieces else os.close(writer)
    )
    with open(reader, "rb", buffering=0) as file:
        assert read_stream(file, "<stdin>", 0) == b"first second"


def test_a_closed_standard_output_is_an_error():
    done = run_optpy(input=TEXT, preexec_fn=lambda: os.close(1), check=False)
    assert done.returncode == 1
    assert "<stdout>: error: cannot write the output" in done.stderr
