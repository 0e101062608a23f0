"""LLVM's flags and remarks in llvmlite, the size levels, and the spellings of older opts."""

import pytest

import optpy
from optpy.pipeline.llvm.catalog import LLVMS
from optpy.pipeline.llvm.legacy import ANALYSES, REMOVED_PASSES, RENAMED_PASSES
from optpy.pipeline.llvm.missing import MISSING
from optpy.pipeline.plan import plan
from optpy.pipeline.settings_for_llvm import LLVMSettings
from optpy.registry import PASSES
from tests.support import run_optpy, tool

LOOP = """
target triple = "x86_64-unknown-linux-gnu"
declare void @use(i32)
define void @count() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @plain() optnone noinline { ret void }
define void @debugged() optdebug { ret void }
"""


def calls(pipeline, **options):
    module = optpy.parse(LOOP)
    optpy.run(module, pipeline, options=options)
    return str(module).count("call void @use")


def test_a_flag_reaches_llvmlite_and_does_not_outlast_its_run():
    assert [calls("loop-unroll", unroll_count=2), calls("loop-unroll")] == [2, 8]
    assert [calls("default<O2>", disable_loop_unrolling=True), calls("default<O2>")] == [1, 8]
    assert run_optpy("-loop-unroll", "-unroll-count", "4", input=LOOP).stdout.count("call ") == 4


def test_our_options_reach_llvms_pipelines():
    module = optpy.parse(LOOP)
    optpy.run(module, "default<O1>", options={"force-attribute": "count:cold"})
    assert "cold" in module["count"].attributes.function


def test_remarks_do_not_outlast_their_run(capsys):
    calls("loop-unroll", pass_remarks="unroll")
    assert "completely unrolled loop" in capsys.readouterr().err
    calls("loop-unroll")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-loop-unroll -pass-remarks=unroll", "completely unrolled loop"),
        ("-O2 -disable-loop-unrolling -pass-remarks-missed=loop-vec", "loop not vectorized"),
        ("-O2 -disable-loop-unrolling -pass-remarks-analysis=loop-vec", "cannot be vectorized"),
        ("-loop-unroll -pass-remarks=(?i)UNROLL", "LLVM cannot read the expression"),
        ("-dse -unroll-count=2", "-unroll-count=2 has no effect"),
    ],
)
def test_remarks_and_warnings(flags, message):
    assert message in run_optpy(*flags.split(), input=LOOP).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-unroll-count=x", "'x' value invalid"),
        ("-unroll-count -S", "-unroll-count needs a value"),
        ("-unroll-cont=2", "unknown flag or pass"),
        ("-load ./Hello.so -hello", "use -load-pass-plugin"),
        ("-loops -analyze", "print<loops>"),
        ("-std-compile-opts", "use -O3"),
        ("-std-link-opts", "use -internalize"),
        ("-constprop", "'sccp' does its work"),
        ("-loop-unswitch", "was replaced by 'simple-loop-unswitch"),
        ("-p repeat(dse)", "needs a count"),
        ("-p repeat<200>(repeat<200>(dse))", "more than 10000 passes"),
        ("-p function(default<Os>)", "works on the module"),
    ],
)
def test_errors(flags, message):
    done = run_optpy(*flags.split(), input=LOOP, check=False)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(("level", "added"), [("Os", {"optsize"}), ("Oz", {"optsize", "minsize"})])
def test_size_levels(level, added):
    module = optpy.parse(run_optpy(f"-{level}", input=LOOP).stdout)
    found = {
        each.name: {name for name in ("optsize", "minsize") if name in each.attributes.function}
        for each in module.functions
    }
    assert found == {"use": set(), "count": added, "plain": set(), "debugged": set()}
    assert str(module).count("call void @use") == 1


def test_a_size_level_does_not_affect_the_passes_before_it():
    assert calls("loop-unroll,default<Oz>") == 8


def names(pipeline):
    return [step.name for stage in plan([pipeline]) for step in stage]


def test_old_spellings_and_repeat():
    assert names(",".join(ANALYSES)) == []
    assert names("functionattrs,function(lowerswitch)") == ["function-attrs", "lower-switch"]
    assert names("repeat<2>(dse,sroa),repeat<0>(dce)") == ["dse", "sroa", "dse", "sroa"]
    flags = "-loops -domtree -basicaa -scalar-evolution -memdep -disable-opt".split()
    assert run_optpy(*flags, input=LOOP).stdout == run_optpy(input=LOOP).stdout


def test_the_old_names_are_free_and_their_replacements_exist():
    assert not {*ANALYSES, *RENAMED_PASSES, *REMOVED_PASSES} & {*PASSES, *LLVMS, *MISSING}
    assert all(plan([*RENAMED_PASSES, *REMOVED_PASSES.values()], LLVMSettings(tool("opt-22"))))
