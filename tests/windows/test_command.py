"""The command on Windows. No stream is a file here, since Python under wine refuses that."""

import os
import subprocess

import psutil
import pytest
from support import EXAMPLES, OPTPY, run, run_optpy

MODULE = b"""@dead = internal global i32 0
@text = constant [3 x i8] c"\\0D\\0A\\1A"
define i32 @main() {
  %sum = add i32 1, 2
  ret i32 %sum
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.ll").write_bytes(MODULE)
    return tmp_path


def assert_optimized(text):
    assert b"@main" in text
    assert b"@dead" not in text
    assert b"\r" not in text


def test_pipes_carry_text_with_bare_line_feeds():
    done = run_optpy("-globaldce", "-print-after-all", input=MODULE.replace(b"\n", b"\r\n"))
    assert_optimized(done.stdout)
    assert_optimized(done.stderr)


def test_pipes_carry_bitcode_untouched():
    every_byte = "".join(f"\\{byte:02X}" for byte in range(256))
    module = f'@bytes = constant [256 x i8] c"{every_byte}"\n'.encode()
    bitcode = run_optpy("-emit-bitcode", input=module).stdout
    assert bitcode.startswith(b"BC\xc0\xde")
    printed = run_optpy("-S", input=bitcode).stdout
    assert printed.splitlines()[-1] == run_optpy(input=module).stdout.splitlines()[-1]


def test_a_file_is_replaced_in_place(folder):
    path = folder / "\u65e5\u672c \u00e9.ll"
    path.write_bytes(MODULE)
    run_optpy("-globaldce", path, "-o", path)
    assert_optimized(path.read_bytes())
    assert sorted(os.listdir()) == ["in.ll", path.name]


def test_output_may_be_thrown_away():
    assert run_optpy("in.ll", "-o", "NUL").stdout == ""


def test_an_error_is_utf_8_whatever_the_code_page():
    done = run_optpy("\u65e5\u672c.ll", check=False, text=False)
    assert done.returncode == 1
    assert done.stderr.decode().startswith("\u65e5\u672c.ll: error: cannot read")


def test_a_response_file_keeps_backslashes_and_apostrophes(folder):
    (folder / "O'Neil").mkdir()
    (folder / "new folder").mkdir()
    (folder / "in.ll").rename("O'Neil\\test.ll")
    words = f'-globaldce\r\n{folder}\\O\'Neil\\test.ll -o "new folder\\out.ll"\r\n'
    (folder / "words.rsp").write_bytes(words.encode("utf-16"))
    run_optpy("@words.rsp")
    assert_optimized((folder / "new folder" / "out.ll").read_bytes())


def test_a_batch_expands_wildcards_and_survives_a_bad_file(folder):
    (folder / "bad.ll").write_bytes(b"nonsense")
    (folder / "other.ll").write_bytes(MODULE)
    done = run_optpy("-globaldce", "-j2", "*.ll", "-output-dir=out", check=False)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (
        1,
        "optpy: error: 1 of 3 files failed",
    )
    assert sorted(os.listdir("out")) == ["in.ll", "other.ll"]
    assert_optimized((folder / "out" / "other.ll").read_bytes())


def test_linking_and_llvms_passes(folder):
    (folder / "other.ll").write_bytes(b"@other = global i8 1\n")
    text = run_optpy("-link", "in.ll", "other.ll", "-passes=default<O2>", text=False).stdout
    assert_optimized(text)
    assert b"@other" in text
    assert b"ret i32 3" in text


def test_a_plugin(folder):
    (folder / "rename.py").write_text(
        "import optpy\n"
        "@optpy.module_pass('rename')\n"
        "def rename(module, context):\n"
        "    module['main'].name = 'start'\n"
        "    return True\n"
    )
    assert (
        "@start()" in run_optpy(f"-load-pass-plugin={folder}\\rename.py", "-rename", "in.ll").stdout
    )


def test_reports_have_bare_line_feeds(folder):
    passes = ["-globaldce", "-deadargelim", "-dse", EXAMPLES / "inventory.ll", "-disable-output"]
    run_optpy(*passes, "-pass-remarks-output=r.yaml", "-stats-json", "-info-output-file=s.json")
    for name in ("r.yaml", "s.json"):
        report = (folder / name).read_bytes()
        assert b"globaldce" in report
        assert b"\r" not in report


def large_module():
    body = (
        "(ptr %p) {\n  store i8 1, ptr %p, align 1\n  store i8 2, ptr %p, align 1\n  ret void\n}\n"
    )
    return "".join(f"\ndefine void @f{index}{body}" for index in range(6000)).encode()


def test_a_large_input(folder):
    (folder / "in.ll").write_bytes(large_module())
    text = run_optpy("-dse", "in.ll").stdout
    assert (text.count("store i8 1"), text.count("store i8 2")) == (0, 6000)


def test_a_closed_pipe_ends_quietly(folder):
    (folder / "in.ll").write_bytes(large_module())
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([OPTPY, "in.ll"], **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_a_failed_assertion_is_legible():
    module = "define void @f() {\n  br label %l\nl:\n  br label %l, !llvm.loop !{}\n}\n"
    message = run_optpy(input=module, check=False).stderr
    assert "LLVM crashed on this input: Assertion `!N->operands().empty()" in message
    assert "\0" not in message
    assert ".cpp" not in message


def test_optpy_test_updates_passes_and_fails(folder):
    test = folder / "in.ll"
    test.write_bytes(b"; RUN: optpy -globaldce %s | FileCheck %s\n" + MODULE)
    run(f"{OPTPY}-test", "--update", test)
    updated = test.read_bytes()
    assert b"CHECK" in updated
    assert b"\r" not in updated
    (folder / "wrong.ll").write_bytes(updated.replace(b"-globaldce", b"-O2"))
    done = run(f"{OPTPY}-test", folder, "--xunit-xml-output=report.xml", check=False)
    assert done.returncode == 1
    assert 'tests="2" failures="1"' in (folder / "report.xml").read_text("utf-8")


def test_optpy_test_runs_a_plugins_tests():
    assert "Passed: 1" in run(f"{OPTPY}-test", EXAMPLES / "plugin").stdout


def test_optpy_test_stops_a_slow_test_and_all_that_tests_start(folder):
    (folder / "start.py").write_text(
        "import subprocess as s, sys\n"
        "streams = dict.fromkeys(['stdin', 'stdout', 'stderr'], s.DEVNULL)\n"
        "child = s.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], **streams)\n"
        "open(sys.argv[1], 'w').write(str(child.pid))\n"
    )
    (folder / "orphan.ll").write_text("; RUN: %python %S/start.py %S/pid\n")
    (folder / "slow.ll").write_text('; RUN: %python -c "import time; time.sleep(600)"\n')
    done = run("optpy-test", "-j1", "--timeout=15", "orphan.ll", "slow.ll", check=False)
    assert done.returncode == 1
    assert "TIMEOUT: " in done.stdout
    assert int((folder / "pid").read_text()) not in psutil.pids()


def test_optpy_test_takes_names_outside_the_code_page(folder):
    test = folder / "w é 表" / "message.ll"
    test.parent.mkdir()
    test.write_text("; RUN: not optpy %s 2>&1 | FileCheck %s\n表 é\n", "utf-8")
    run("optpy-test", "--update", test, text=False)
    assert test.read_text("utf-8").count("表 é") == 2
    run("optpy-test", test, text=False)
