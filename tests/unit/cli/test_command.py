import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support import OPTPY, essence, run, run_optpy, tool

MODULE = """
define internal void @dead() {
  ret void
}
define void @live(ptr %p) {
  store i32 0, ptr %p
  store i32 1, ptr %p
  ret void
}
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "in.ll"
    path.write_text(MODULE)
    return path


def order_of_passes(*arguments):
    said = run_optpy(*arguments, "-print-after-all", "-disable-output", input=MODULE).stderr
    return [line.split()[5] for line in said.splitlines() if line.startswith("; *** IR Dump")]


@pytest.mark.parametrize(
    "spelling",
    [
        "-globaldce",
        "--globaldce",
        "-passes=globaldce",
        "--passes globaldce",
        "-p globaldce",
        "-p=module(globaldce,function(verify<memoryssa>))",
        "-S=true -globaldce<vfe-linkage-unit-visibility> -enable-vfe=false",
        "-aa-pipeline=basic-aa -verify-memoryssa -march x86-64 -globaldce -stats=0 -",
    ],
)
def test_spellings(spelling):
    done = run_optpy(*spelling.split(), input=MODULE)
    assert "@live" in done.stdout
    assert "@dead" not in done.stdout
    assert not done.stderr


def test_passes_run_in_the_order_given():
    assert order_of_passes("-globaldce", "-verify", "-passes=dse", "-globaldce") == [
        "GlobalDCEPass",
        "VerifierPass",
        "DSEPass",
        "GlobalDCEPass",
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-output-dri=d", "did you mean '-output-dir'"),
        ("-pases=dse", "did you mean '-passes'"),
        ("-globaldec", "did you mean '-globaldce'"),
        ("-passes=deadargelm", "did you mean 'deadargelim'"),
        ("-passes=function(dse", "')' is missing"),
        ("-passes=dse,,dse", "a pass name is missing"),
        ("-passes=function(globaldce)", "cannot stand in function"),
        ("-passes=globaldce<x>", "has no parameter 'x'"),
        ("-stats=maybe", "'-stats'"),
        ("-dse-memoryssa-scanlimit=many", "'-dse-memoryssa-scanlimit'"),
        ("-pass-remarks=(", "not a regular expression"),
        ("-debug-counter=dse-memoryssa=x", "needs numbers"),
        ("-S -emit-bitcode", "cannot be used together"),
        ("second.ll", "need -output-dir or -link"),
        ("-o", "-o needs a value"),
    ],
)
def test_usage_errors(path, arguments, complaint):
    done = run_optpy(path, *arguments.split(), check=False, cwd=path.parent)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr
    assert os.listdir(path.parent) == ["in.ll"]


def test_about():
    assert "LLVM version 22" in run_optpy("-version").stdout
    assert "-print-changed[=diff]" in run_optpy("-help").stdout
    assert "globaldce" in run_optpy("--print-passes").stdout


def test_python_dash_m(path):
    done = run(sys.executable, "-m", "optpy", "-globaldce", path)
    assert done.stdout == run_optpy("-globaldce", path).stdout
    assert done.stdout.startswith(f"; ModuleID = '{path}'\nsource_filename = \"{path}\"\n")


def test_bitcode_is_told_by_content(path):
    bitcode = run_optpy("-emit-bitcode", path, text=False).stdout
    assert bitcode.startswith(b"BC\xc0\xde")
    wrapper = b"\xde\xc0\x17\x0b" + b"".join(
        n.to_bytes(4, "little") for n in (0, 20, len(bitcode), 0)
    )
    for data in (bitcode, wrapper + bitcode):
        assert essence(run_optpy(input=data).stdout.decode()) == essence(run_optpy(path).stdout)


def test_a_link_named_opt_writes_bitcode(path):
    link = path.with_name("opt")
    link.symlink_to(OPTPY)
    assert run(link, path, text=False).stdout.startswith(b"BC")
    assert "@live" in run(link, "-S", path).stdout


@pytest.mark.parametrize(
    "flags", ["-mtriple=i686-linux", "-mtriple=x86_64-windows", "-data-layout=i64:128"]
)
def test_target_flags_act_as_in_opt(flags):
    text = "define void @f(ptr %p) {\n store i64 0, ptr %p\n ret void\n}"
    expected = run(tool("opt-22"), "-S", flags, input=text).stdout
    assert essence(run_optpy(flags, input=text).stdout) == essence(expected)


def test_a_missing_layout_is_inferred_before_parsing():
    text = 'target triple = "x86_64"\ndefine void @f(ptr %p) {\n load i64, ptr %p\n ret void\n}'
    assert "load i64, ptr %p, align 8" in run_optpy(input=text).stdout


def test_optnone_functions_are_skipped():
    text = MODULE.replace("(ptr %p)", "(ptr %p) noinline optnone")
    done = run_optpy("-dse", "-pass-remarks-missed=dse", input=text)
    assert "store i32 0" in done.stdout
    assert "-ignore-optnone" in done.stderr
    assert "store i32 0" not in run_optpy("-dse", "-ignore-optnone", input=text).stdout


def test_statistics_and_timing(path):
    done = run_optpy("-globaldce", "-stats", "-time-passes", "-disable-output", path)
    assert not done.stdout
    assert "\n1 globaldce - Number of functions removed\n" in done.stderr
    assert "%  globaldce\n" in done.stderr
    report = path.with_name("info.json")
    assert not run_optpy("-globaldce", "-stats-json", "-info-output-file", report, path).stderr
    assert json.loads(report.read_text()) == {"globaldce.Number of functions removed": 1}


def test_response_files(path):
    spaced = path.rename(path.with_name("my input.ll"))
    path.with_name("inner").write_bytes(f'\ufeff-globaldce\r\n"{spaced}"\r\n'.encode())
    path.with_name("outer").write_text("-S @inner")
    path.with_name("loop").write_text("@loop")
    assert "@dead" not in run_optpy("@outer", cwd=path.parent).stdout
    assert "includes itself" in run_optpy("@loop", cwd=path.parent, check=False).stderr


def test_nothing_heavy_is_imported_for_a_plain_run(path):
    said = run(sys.executable, "-X", "importtime", "-m", "optpy", "-globaldce", "-j1", path).stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "optpy.ir" in imported
    assert not imported & {"click", "rich", "llvmlite", "optpy.passes.dse", "importlib.metadata"}


@pytest.mark.parametrize("flags", [[], ["-emit-bitcode"]], ids=["text", "bitcode"])
def test_llvm_starts_before_the_ir_is_imported(path, flags):
    path.write_text(f'target datalayout = "e"\n{path.read_text()}')
    run_optpy(path, *flags, "-o", path)
    program = (
        "import os, sys; from optpy.cli import main;"
        "os.register_at_fork(before=lambda: print('optpy.ir' in sys.modules)); main()"
    )
    done = run(sys.executable, "-c", program, "-globaldce", "-j2", path)
    assert done.stderr.split()[0] == "False"
    assert "@dead" not in done.stdout


@pytest.mark.parametrize("cores", ["-j1", "-j2"])
@pytest.mark.parametrize("text", ["", "no IR", "\0", 'target triple = "nonsense"'])
def test_a_mistyped_pass_is_reported_whatever_the_input(path, text, cores):
    path.write_text(text)
    done = run_optpy("-passes=globaldec", cores, path, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "unknown pass" in done.stderr


def test_plain_dse_imports_no_rule_that_it_does_not_apply(path):
    said = run(sys.executable, "-X", "importtime", "-m", "optpy", "-dse", path).stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "optpy.passes.dse.search" in imported
    rare = {f"optpy.passes.dse.{name}" for name in ("aggressive", "trim", "zeroing_allocator")}
    assert not imported & {*rare, "optpy.analysis.loops"}


def long_module(path):
    path.write_text("".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(40_000)))
    return path


def assert_group_ends(process):
    deadline = time.monotonic() + 30
    with pytest.raises(ProcessLookupError):
        while time.monotonic() < deadline:
            os.killpg(process.pid, 0)
            time.sleep(0.05)


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell starts a background job, such as `make test &`, with Ctrl-C ignored.
    return subprocess.Popen(
        [OPTPY, *arguments],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    )


def test_a_closed_pipe_ends_quietly(path):
    with start(long_module(path)) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
    assert_group_ends(process)


def test_ctrl_c_ends_quietly(path):
    plugin = path.with_name("slow.py")
    plugin.write_text(
        "import sys, time, optpy\n"
        "@optpy.module_pass('slow')\n"
        "def slow(module, context):\n"
        "    print('running', file=sys.stderr, flush=True)\n"
        "    time.sleep(60)\n"
    )
    with start(f"-load-pass-plugin={plugin}", "-slow", path) as process:
        assert process.stderr.readline() == b"running\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate() == (b"", b"")
    assert process.returncode == 130
    assert_group_ends(process)


@pytest.mark.parametrize(
    ("counter", "left"),
    [
        ("dce-transform-skip=1,dce-transform-count=2", "adef"),
        ("dce-transform-count=1", "bcdef"),
        ("dce-transform-skip=3", "abc"),
        ("dce-transform-count=0", "abcdef"),
    ],
)
def test_the_old_spelling_of_debug_counters(counter, left):
    unused = "".join(f"%{name} = alloca i8\n" for name in "abcdef")
    text = f"define void @f() {{\n{unused}ret void\n}}"
    result = run_optpy("-dce", f"-debug-counter={counter}", input=text).stdout
    assert "".join(name for name in "abcdef" if f"%{name}" in result) == left


def test_an_unknown_processor_is_only_a_warning_for_llvms_passes(path):
    done = run_optpy("-mcpu=bogus", "-mtriple=x86_64", "-instcombine", path)
    assert "knows no processor 'bogus'" in done.stderr
    assert "@live" in done.stdout and "bogus" not in done.stdout.partition("@live")[2]
