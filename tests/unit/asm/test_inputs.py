"""Input as people have it, bad input, and where output goes."""

import os
import resource
import stat

import pytest
from support import OPTPY, essence, run, run_optpy

from optpy.asm.prepare.nesting import MAX_NESTING

CLEAN = 'source_filename = "x"\n; café\n@g = global [2 x i8] c"a\n"\ndeclare void @f()\n'
UNDOMINATED = "define i8 @f() {\n  %a = add i8 %b, 1\n  %b = add i8 1, 1\n  ret i8 %a\n}\n"
DEBUG_FLAG = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("latin-1"),
    ],
)
def test_variants_give_the_clean_result(data):
    assert run_optpy(input=data).stdout == run_optpy(input=CLEAN.encode()).stdout


def test_bytes_in_strings_are_kept():
    assert b'c"\\E9"' in run_optpy(input=b'@g = global [1 x i8] c"\xe9"').stdout


def test_an_empty_file():
    assert essence(run_optpy("-globaldce", input="").stdout) == ['source_filename = "<stdin>"']


def test_odd_paths_in_the_c_locale(tmp_path):
    path, output = tmp_path / "é [1].ll", tmp_path / "résultat 1.ll"
    path.write_text("@g = global i8 0")
    run_optpy(path, "-o", output, env={**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"})
    assert '\\C3\\A9 [1].ll"' in output.read_text()


def nested(depth):
    return f"@g = global {'[1 x ' * depth}i8{']' * depth} zeroinitializer\n"


@pytest.mark.parametrize(
    ("text", "place", "complaint"),
    [
        ("define void @f() {\n\tret i32 0 x\n}", "2:6", "doesn't match function result"),
        ("declare void @f(ptr liveoncall, i32 liveoncall, oops)", "1:49", "expected type"),
        ('target triple = "x86_64-linux"\n\n@g = oops', "3:6", "expected 'global'"),
        ('@"é" = oops', "1:8", "expected 'global'"),
        ("@g =\u00a0global i8 0", "1:5", "U+00A0 (no-break space)"),
        ("@café = global i8 0", "1:5", "U+00E9"),
        (UNDOMINATED, "2:3", "does not dominate all uses"),
        (UNDOMINATED + DEBUG_FLAG, "2:3", "does not dominate all uses"),
        ("@a = global i8 0\n@g = common global i8 1\n", "2:1", "zero initializer"),
        ("@a = global i8 0\n  \0@b = global i8 0", "2:3", "NUL byte"),
        (nested(MAX_NESTING + 1), f"1:{13 + 5 * MAX_NESTING}", "limit"),
        (nested(200_000), f"1:{13 + 5 * MAX_NESTING}", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_shown_with_a_caret(tmp_path, text, place, complaint):
    (tmp_path / "bad.ll").write_text(text)
    done = run_optpy("-globaldce", "bad.ll", "-o", "out.ll", cwd=tmp_path, check=False)
    headline, _, caret, *_ = done.stderr.splitlines()
    assert (done.returncode, done.stdout, caret.strip()) == (1, "", "^")
    assert headline.startswith(f"bad.ll:{place}: error: ")
    assert complaint in headline
    assert os.listdir(tmp_path) == ["bad.ll"]


def test_nesting_at_the_limit_works():
    depth = MAX_NESTING - 1
    constant = "getelementptr (i8, ptr " * depth + "@a" + ", i64 1)" * depth
    stores = f"store ptr {constant}, ptr %p\n store ptr @a, ptr %p"
    body = f"define void @f(ptr %p) {{\n {stores}\n ret void\n}}"
    done = run_optpy(
        "-dse", "-globaldce", "-verify", input=nested(depth) + "@a = global i8 0\n" + body
    )
    assert done.stdout.count("store") == 1


def test_disable_verify():
    assert "%a = add i8 %b" in run_optpy("-disable-verify", input=UNDOMINATED).stdout


@pytest.mark.parametrize(
    ("name", "complaint"), [("none.ll", "No such file"), (".", "directory"), ("cut.bc", "bitcode")]
)
def test_unreadable_input(tmp_path, name, complaint):
    bitcode = run_optpy("-emit-bitcode", input=CLEAN.encode()).stdout
    (tmp_path / "cut.bc").write_bytes(bitcode[: len(bitcode) // 2])
    done = run_optpy(name, cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"{name}: error: ")
    assert complaint in done.stderr


def test_output_may_be_the_input_and_keeps_its_mode(tmp_path):
    path = tmp_path / "in.ll"
    path.write_text("@dead = internal global i8 0\n@live = global i8 0")
    path.chmod(0o640)
    run_optpy("-globaldce", path, "-o", path)
    assert essence(path.read_text())[1:] == ["@live = global i8 0"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_output_goes_through_links(tmp_path, make_link):
    real = tmp_path / "real.ll"
    real.write_text("old" * 100)
    make_link(real, tmp_path / "link.ll")
    run_optpy("-o", tmp_path / "link.ll", input=CLEAN)
    assert real.read_text() == run_optpy(input=CLEAN).stdout


def test_output_goes_through_pipes(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    done = run("sh", "-c", '"$0" -o pipe & cat pipe', OPTPY, cwd=tmp_path)
    assert "ModuleID" in done.stdout
    assert "@f" in run_optpy("-o", "/dev/stdout", input=CLEAN).stdout


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("redirection", ["-o /dev/full", "> /dev/full"])
def test_a_full_disk(redirection):
    done = run("sh", "-c", f'"$0" {redirection}', OPTPY, input=CLEAN, check=False)
    assert done.returncode == 1
    assert done.stderr.endswith("error: cannot write the output: No space left on device\n")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    output = tmp_path / "out.ll"
    output.write_text("old")
    done = run_optpy(
        *("-o", output),
        input=CLEAN,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
    )
    assert done.returncode == 1
    assert (os.listdir(tmp_path), output.read_text()) == (["out.ll"], "old")
