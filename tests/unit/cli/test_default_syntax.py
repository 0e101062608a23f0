"""`OPTPY_OUTPUT_SYNTAX`, and the hint that names `-output-syntax` on a terminal."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest
from support import OPTPY, run_optpy

TYPED = "define i8 @f(i8* %p) {\n  %v = load i8,i8* %p\n  ret i8 %v\n}\n"
OPAQUE = 'target triple = "x86_64-linux-gnu"\ndefine void @f(ptr %p) { ret void }\n'
HINT = "-output-syntax=input writes LLVM 16's"


def with_variable(value, *flags, input=OPAQUE, **options):
    environment = {**os.environ, "OPTPY_OUTPUT_SYNTAX": value}
    return run_optpy(*flags, input=input, env=environment, **options)


def from_clang(version):
    ident = f'!llvm.ident = !{{!0}}\n!0 = !{{!"clang version {version}.0.0"}}\n'
    return OPAQUE + ident


@pytest.fixture
def on_terminal(tmp_path):
    def said(text, *flags, **variables):
        (tmp_path / "in.ll").write_text(text)
        ours, theirs = pty.openpty()
        environment = {"PATH": os.environ["PATH"], "TERM": "dumb", **variables}
        command = [OPTPY, "in.ll", "-o", "out", *flags]
        shown = b""
        with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=theirs) as process:
            os.close(theirs)
            with suppress(OSError):  # On Linux, reading fails once the other side is closed.
                while chunk := os.read(ours, 1 << 16):
                    shown += chunk
        os.close(ours)
        assert process.returncode == 0, shown
        return shown.decode()

    return said


def test_the_variable_sets_the_default():
    assert "load i8, i8* %p, align 1" in with_variable("llvm-14", input=TYPED).stdout
    assert "ptr %p" in with_variable("current", input=TYPED).stdout


def test_an_empty_variable_is_not_set():
    assert with_variable("", input=TYPED).stdout == TYPED


def test_the_flag_overrides_the_variable():
    assert with_variable("llvm-14", "-output-syntax=input", input=TYPED).stdout == TYPED


def test_an_invalid_variable_is_named():
    done = with_variable("llvm-13", check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "OPTPY_OUTPUT_SYNTAX is 'llvm-13'" in done.stderr


@pytest.mark.parametrize("flag", ["-emit-bitcode", "-filetype=obj", "-filetype=asm"])
@pytest.mark.parametrize("value", ["llvm-14", "llvm-16"])
def test_the_variable_only_applies_to_ir_text(flag, value):
    done, plain = (with_variable(each, flag, input=OPAQUE.encode()) for each in (value, ""))
    assert (done.stdout, done.stderr) == (plain.stdout, b"")


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (OPAQUE, []),
        (TYPED.replace("ret", "%w = add i8 %v, 0\n  ret"), ["-instcombine"]),
        (TYPED + "declare void @g() memory(none)\n", []),
    ],
)
def test_what_llvm_14_cannot_express_falls_back_unless_the_flag_asks_for_it(text, flags):
    done = with_variable("llvm-14", *flags, input=text)
    assert done.stdout == with_variable("current", *flags, input=text).stdout
    assert "warning: cannot write the result in LLVM 14's syntax" in done.stderr
    done = with_variable("llvm-14", "-output-syntax=llvm-14", *flags, input=text, check=False)
    assert (done.returncode, done.stdout) == (1, "")


def test_a_terminal_gets_one_hint_for_an_older_compiler(on_terminal):
    assert on_terminal(from_clang(16)).count(HINT) == 1
    assert run_optpy(input=from_clang(16)).stderr == ""


@pytest.mark.parametrize(
    "flag", ["-output-syntax=current", "-emit-bitcode", "-filetype=obj", "-disable-output"]
)
def test_no_hint_if_a_flag_decides_the_output(on_terminal, flag):
    assert "-output-syntax" not in on_terminal(from_clang(16), flag)


def test_no_hint_if_the_syntax_is_already_right(on_terminal):
    assert "-output-syntax" not in on_terminal(from_clang(16), OPTPY_OUTPUT_SYNTAX="current")
    assert "-output-syntax" not in on_terminal(from_clang(22))
    assert "-output-syntax" not in on_terminal(from_clang(14).replace("ptr", "i8*"))


def test_only_the_last_value_of_a_flag_is_checked():
    assert run_optpy("-output-syntax=none", "-output-syntax=input", input=TYPED).stdout == TYPED
