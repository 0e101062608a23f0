"""Printing through a file gives the same text as printing to a string, and leaves no trace."""

import os
import resource
import sys

import pytest
from support import ROOT, run, run_optpy

from optpy.native import buffered_print, modules
from optpy.native.binding import ParsedModule
from optpy.native.failure import NativeError
from optpy.native.pool import Helpers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="others print to a string")

PADDING = b'@padding = constant [200000 x i8] c"%b"\n' % (b"x" * 200_000)
LARGE = PADDING + b"declare void @unused()\ndefine i8 @f() {\n %a = add i8 1, 2\n ret i8 %a\n}\n"


def convert(data, is_bitcode=False):
    return next(modules.convert(data, is_bitcode, True, "text"))


@pytest.mark.parametrize("is_bitcode", [False, True])
@pytest.mark.parametrize(
    "text", [LARGE, (ROOT / "tests/unit/inputs/debug_info.ll").read_bytes() + PADDING], ids=len
)
def test_a_large_module_is_not_printed_to_a_string(text, is_bitcode, monkeypatch, capfd):
    data = ParsedModule(text).bitcode() if is_bitcode else text
    expected = ParsedModule(data, is_bitcode).text()
    monkeypatch.delattr(ParsedModule, "text")
    assert convert(data, is_bitcode) == convert(data, is_bitcode) == expected
    assert capfd.readouterr() == ("", "")


def test_the_same_helper_still_runs_llvms_passes():
    helpers = Helpers()
    try:
        helpers.call("modules.convert", LARGE, False, True, "text")
        entries = ["InstCombinePass", "StripDeadPrototypesPass"]
        reply = helpers.call("passes.run", LARGE, b"m", b"x86_64-linux", ".", entries, True)
    finally:
        helpers.stop()
    assert (reply.value[1], reply.messages) == ([True, True], "")


@pytest.mark.parametrize("function", ["memfd_create", "open"])
def test_without_a_file_that_llvm_can_open(function, monkeypatch):
    def refuse(*_):
        raise FileNotFoundError

    monkeypatch.setattr(os, function, refuse)
    monkeypatch.delattr(buffered_print, "run_entry")
    assert convert(LARGE) == ParsedModule(LARGE).text()


def test_a_limit_on_the_size_of_files_does_not_apply_to_a_pipe():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert PADDING in run_optpy(input=LARGE, preexec_fn=limit).stdout


def test_an_llvm_that_ignores_the_flags_is_an_error(monkeypatch):
    monkeypatch.setattr(buffered_print, "set_flags", lambda _: None)
    with pytest.raises(NativeError, match="does not print"):
        convert(LARGE)


def test_a_fork_does_not_inherit_the_flags():
    """In `optpy-test`, the command calls LLVM itself, and then forks helpers for LLVM's passes."""
    program = (
        "from optpy.native import helpers; helpers.expendable = bool;"
        "from optpy.cli import main; main()"
    )
    flags = ["-passes=instcombine,strip-dead-prototypes", "-opt-bisect=1"]
    done, expected = (
        run(sys.executable, "-c", program, *flags, input=LARGE),
        run_optpy(*flags, input=LARGE),
    )
    assert b"ret i8 3" in done.stdout
    assert (done.stdout, done.stderr) == (expected.stdout, expected.stderr)


@pytest.mark.parametrize("padding", [b"", PADDING], ids=["small", "large"])
@pytest.mark.parametrize("ending", [b'gc "a\\00b"', b'"a\\00b"="c"'])
def test_a_nul_that_llvm_does_not_escape_is_refused(ending, padding):
    done = run_optpy(input=padding + b"declare void @f() " + ending, check=False)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"cannot print a NUL" in done.stderr


def test_a_module_that_prints_as_nothing_is_not_taken_for_a_cut_one():
    bitcode = run_optpy("-emit-bitcode", input=b'source_filename = ""\n').stdout
    assert run_optpy("-S", input=bitcode).stdout.startswith(b"; ModuleID")
