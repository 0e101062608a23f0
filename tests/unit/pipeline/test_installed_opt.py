"""`-llvm-opt`: what runs in the user's opt, what does not, and which programs are refused."""

import shlex
import sys

import pytest

import optpy
from optpy.pipeline.llvm.opt_remarks import read_remarks
from optpy.pipeline.plan import plan
from optpy.pipeline.settings_for_llvm import LLVMSettings
from tests.support import OPTPY, ROOT, essence, run, run_optpy, tool

LIT = ROOT / "tests" / "lit" / "llvm-passes"
LOOP = """
source_filename = "loop.c"
target triple = "x86_64-unknown-linux-gnu"
define i32 @sum(ptr %p, i32 %n) sanitize_address {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %step = load i32, ptr %p
  %again = load i32, ptr %p
  %both = add i32 %step, %again
  %next = add i32 %i, %both
  %limit = load i32, ptr %slot
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
"""
needs_shell = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")


@pytest.fixture
def opt():
    return tool("opt-22")


@pytest.fixture
def script(tmp_path):
    def write(body, name="opt"):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return write


def error_of(*arguments, status=2, input=LOOP, **options):
    done = run_optpy(*arguments, input=input, check=False, **options)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (status, "", False)
    return done.stderr


@pytest.mark.parametrize(
    "pipeline",
    [
        "gvn",
        "licm",
        "function(sccp,early-cse<memssa>,dce,loop-mssa(licm,indvars))",
        "simplifycfg<hoist-common-insts>",
        "cgscc(devirt<2>(function(gvn)))",
        "lto<O2>",
        "asan",
        "function(expand-memcmp)",
    ],
)
def test_the_result_is_opts(opt, pipeline):
    module = optpy.parse(LOOP)
    optpy.run(module, pipeline, options={"llvm-opt": opt})
    assert essence(str(module)) == essence(run(opt, "-S", "-p", pipeline, input=LOOP).stdout)


def test_only_what_we_lack_goes_to_opt(opt):
    text = "dse,sroa,gvn,default<Oz>,loop-mssa(loop-rotate,licm),function(loop(indvars,loop-idiom))"
    steps = [step for stage in plan([text], LLVMSettings(opt)) for step in stage]
    assert [step.definition.entry for step in steps if step.runs_in_opt] == [
        "gvn",
        "loop-mssa(licm)",
        "function(loop(indvars,loop-idiom))",
    ]


def test_a_targets_own_pass(opt):
    text = 'target triple = "nvptx64"\n@g = global i8 0'
    module = optpy.parse(text)
    optpy.run(module, "generic-to-nvvm", options={"llvm-opt": opt})
    assert "@g = addrspace(1) global" in str(module)


def test_between_python_passes_and_with_exact_changes(opt):
    loads = []

    @optpy.function_pass("count-loads")
    def count_loads(function, context):
        loads.append(sum(each.opcode == "load" for each in function.instructions()))

    pipeline = "count-loads,sroa,lower-expect,early-cse,sccp,count-loads"
    result = optpy.run(optpy.parse(LOOP), pipeline, options={"llvm_opt": opt})
    assert (loads, result.changed_by) == ([3, 1], ("sroa", "early-cse"))


def test_it_is_never_chosen_unasked(opt, monkeypatch):
    for pipeline in ("gvn", "simplifycfg<hoist-common-insts>", "cgscc(devirt<2>(sroa))"):
        with pytest.raises(optpy.PipelineError, match="-llvm-opt=PROGRAM"):
            optpy.run(optpy.parse(LOOP), pipeline)
    monkeypatch.setenv("OPTPY_LLVM_OPT", opt)
    assert optpy.run(optpy.parse(LOOP), "gvn")
    assert "%again" not in run_optpy("-gvn", input=LOOP).stdout
    assert "-llvm-opt=PROGRAM" in error_of("-gvn", "-llvm-opt=")


def test_the_variable_is_not_checked_until_it_is_needed(monkeypatch):
    monkeypatch.setenv("OPTPY_LLVM_OPT", "no-such-opt")
    assert optpy.run(optpy.parse(LOOP), "sroa,dse")
    assert "no such program" in error_of("-gvn")


def test_flags_printers_and_remarks(opt):
    flags = "-asan -asan-instrumentation-with-call-threshold 0 -p print<domtree>,gvn"
    done = run_optpy(f"-llvm-opt={opt}", *flags.split(), input=LOOP)
    assert "call void @__asan_load4" in done.stdout
    assert "DominatorTree for function: sum" in done.stderr
    done = run_optpy("-llvm-opt", opt, "-licm", "-pass-remarks=licm", input=LOOP)
    assert "hoisting load" in done.stderr


def test_opts_remarks_are_recorded_and_printed_once(opt, tmp_path):
    path = tmp_path / "remarks.yaml"
    flags = [f"-llvm-opt={opt}", "-p=licm,gvn", f"-pass-remarks-output={path}"]
    done = run_optpy(*flags, "-pass-remarks=gvn", "-pass-remarks-filter=licm", input=LOOP)
    assert done.stderr.count("remark:") == done.stderr.count("\n") > 0
    assert "--- !Passed\nPass:            licm\nName:            Hoisted" in path.read_text()
    assert "gvn" not in path.read_text()
    assert "cannot record" in run_optpy(*flags, "-O1", input=LOOP).stderr


@pytest.mark.parametrize("name", ["sum", "it's: a, b", "é\x1b\n--- !x", "a\nb\nc"])
def test_opts_remarks_in_the_library(opt, name):
    module = optpy.parse(LOOP)
    module["sum"].name = name
    result = optpy.run(module, "licm", options={"llvm-opt": opt}, remarks=True)
    found = {(each.kind, each.pass_name, each.function, each.message) for each in result.remarks}
    assert found == {("Passed", "licm", name, f"hoisting {what}") for what in ("load", "add")}


def test_remarks_with_locations_and_several_lines():
    (remark,) = read_remarks(
        "--- !Analysis\nPass: p\nName: N\nDebugLoc: { File: 'a, b.c', \n   Line: 3, Column: 4 }\n"
        "Function: f\nArgs:\n  - Callee: g\n    DebugLoc: { File: c.c, Line: 1, Column: 0 }\n"
        "  - String: |\n      x: y\n        z\n  - Cost: '5'\n...\n"
    )
    assert remark[:5] == ("Analysis", "p", "N", "f", ("a, b.c", 3, 4))
    assert remark.message == "g at c.c:1x: y\n  z\n5"


def test_a_printer_sees_the_processor_and_changes_nothing(opt):
    text = """target triple = "x86_64-unknown-linux-gnu"
    define <8 x i32> @twice(<8 x i32> %a) {
      %b = add <8 x i32> %a, %a
      ret <8 x i32> %b
    }"""
    flags = [f"-llvm-opt={opt}", "-p=print<cost-model>"]
    narrow, wide = run_optpy(*flags, input=text), run_optpy(*flags, "-mattr=+avx2", input=text)
    assert "cost of 2 for instruction:   %b" in narrow.stderr
    assert "cost of 1 for instruction:   %b" in wide.stderr
    assert wide.stdout == narrow.stdout


@pytest.mark.parametrize("kind", ["deep", "shallow"])
def test_the_attributor_may_not_copy_what_is_guarded(opt, kind):
    flag = f"attributor-allow-{kind}-wrappers"
    marked = optpy.load(LIT / "liveoncall.ll")
    with pytest.raises(optpy.PassError, match="could drop a 'liveoncall' argument"):
        optpy.run(marked, "attributor", options={"llvm-opt": opt, flag: True})
    optpy.run(marked, "attributor", options={"llvm-opt": opt, flag: False})
    optpy.run(optpy.parse(LOOP), "attributor", options={"llvm-opt": opt, flag: True})


def test_debug_is_llvmlites_flag_whenever_debug_only_is():
    flags = ("-debug-only=sroa", "-debug")
    only, every = (run_optpy("-sroa", flag, input=LOOP, check=False) for flag in flags)
    assert (every.returncode, "SROA" in every.stderr) == (only.returncode, "SROA" in only.stderr)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("-indvarz", "did you mean '-indvars'"),
        # LLVM reads these as groups of its one-letter flags.
        ("-hello", "unknown flag or pass '-hello'"),
        ("-foo=3", "unknown flag or pass '-foo=3'"),
        ("-pritn", "unknown flag or pass '-pritn'"),
        ("-passes=indvarz", "did you mean 'indvars'"),
        ("-passes=gvn<prre>", "invalid GVN pass parameter 'prre'"),
        ("-passes=simplifycfg<hoist>", "invalid SimplifyCFG pass parameter"),
        ("-passes=dse<x>", "'dse' has no parameter 'x'"),
        ("-passes=function(asan)", "cannot run 'function(asan)'"),
        ("-passes-ep-peephole", "-passes-ep-peephole needs a value"),
        ("-pgo-kind=x", "LLVM refuses -pgo-kind=x"),
    ],
)
def test_mistakes(opt, argument, message):
    assert message in error_of(f"-llvm-opt={opt}", argument)


@pytest.mark.parametrize("name", ["trigger-crash-module", "trigger-verifier-error"])
def test_a_crash_is_a_clean_error_and_leaves_the_module_alone(opt, name):
    module = optpy.parse(LOOP)
    before = str(module)
    with pytest.raises(optpy.PassError, match=f"cannot run 'sroa,{name}'.* failed: ") as raised:
        optpy.run(module, f"sroa,{name}", options={"llvm-opt": opt})
    assert (str(module), "PLEASE" in str(raised.value)) == (before, False)


@pytest.mark.parametrize("pipeline", ["lto<O3>", "attributor,gvn,adce", "thinlto<O2>"])
def test_marked_arguments_and_dependencies_survive(opt, pipeline):
    marked, entries = (optpy.load(LIT / name) for name in ("liveoncall.ll", "conditional.ll"))
    for module in (marked, entries):
        optpy.run(module, pipeline, options={"llvm-opt": opt})
        assert "optpy." not in str(module)
    assert "store i64 %class" in repr(marked["marked"])
    assert marked["method"].linkage == "internal"
    assert "!{ptr @folded, ptr @0, ptr @split, ptr @declared, ptr @inlined}" in str(entries)


@pytest.mark.parametrize("name", ["liveoncall.ll", "conditional.ll"])
def test_a_pass_may_not_rename_what_is_guarded(opt, name):
    with pytest.raises(optpy.PassError, match="was renamed"):
        optpy.run(optpy.load(LIT / name), "metarenamer", options={"llvm-opt": opt})


def test_a_guarded_local_function_is_not_left_for_the_linker_to_merge(opt):
    text = 'target triple = "x86_64-unknown-linux-gnu"\n' + (LIT / "liveoncall.ll").read_text()
    flags = ["-sanitizer-coverage-level=1", "-sanitizer-coverage-trace-pc-guard"]
    done = run_optpy(f"-llvm-opt={opt}", "-sancov-module", *flags, input=text)
    assert "$method = comdat nodeduplicate" in done.stdout


@needs_shell
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("echo 'LLVM version 19.1.7'", "it belongs to LLVM 19"),
        ("echo hello", "names no version of LLVM"),
        ("echo 'LLVM version 22.1.0'; test $1 = --version", "does not take opt's flags"),
        (f'exec {shlex.quote(OPTPY)} "$@"', "it is optpy itself"),
        (f'OPTPY_LLVM_OPT="$0" exec {shlex.quote(OPTPY)} -gvnn "$@"', "it is optpy itself"),
        (f'exec {shlex.quote(OPTPY)} -llvm-opt="$0" "$@"', "it is optpy itself"),
    ],
)
def test_other_programs_are_refused(script, body, message):
    assert message in error_of(f"-llvm-opt={script(body)}", "-gvn")


@needs_shell
def test_what_cannot_run_is_refused(tmp_path, script):
    (tmp_path / "opt").symlink_to(OPTPY)
    assert "it is optpy itself" in error_of("-llvm-opt", tmp_path / "opt")
    assert "no such program" in error_of("-llvm-opt", tmp_path / "absent")
    (path := script("", "data")).write_bytes(b"\0\1")
    assert "cannot run" in error_of("-llvm-opt", path)
    path.chmod(0o644)
    assert "not executable" in error_of("-llvm-opt", path)


@needs_shell
@pytest.mark.parametrize(
    ("work", "message"),
    [
        ("echo 'no luck' >&2; exit 1", "failed: no luck"),
        ("kill -SEGV $$", "Segmentation fault"),
        ("true", "wrote no module"),
        ('for last; do :; done; echo junk > "$last"', "llvmlite cannot read what"),
    ],
)
def test_a_failing_opt(script, work, message):
    answers = '--version) echo "LLVM version 22";; *-disable-output*) ;;'
    body = f'case "$*" in {answers} *) {work};; esac'
    assert message in error_of("-llvm-opt", script(body, "an opt; $(x)"), "-gvn", status=1)


@needs_shell
def test_a_native_plugin(opt, script, tmp_path):
    # The script plays the plugin: it knows `mine` only when it has been loaded, and prints.
    program = script(f"""
        for word; do
            shift
            case $word in
                -load-pass-plugin=/*) loaded=yes; echo "plugin is here"; continue;;
                -passes=mine|-passes=loops) test "$loaded" && word=-passes=early-cse;;
            esac
            set -- "$@" "$word"
        done
        exec {shlex.quote(opt)} "$@"
    """)
    (tmp_path / "mine.so").touch()
    load = [f"-llvm-opt={program}", "-load-pass-plugin=mine.so"]
    for name in ("-mine", "-passes=sroa,mine,dse", "-loops", "-O1"):
        done = run_optpy(*load, name, input=LOOP, cwd=tmp_path)
        assert (done.stderr, "%again" in done.stdout) == ("plugin is here\n", False)
    options = {"llvm-opt": str(program), "load-pass-plugin": [tmp_path / "mine.so"]}
    assert optpy.run(optpy.parse(LOOP), "mine", options=options).changed_by == ("mine",)
    assert "unknown flag or pass '-mine'" in error_of(load[0], "-mine")
    assert "-llvm-opt=PROGRAM" in error_of(load[1], cwd=tmp_path)
    assert "cannot load the plugin mine.so" in error_of("-llvm-opt", opt, load[1], cwd=tmp_path)
