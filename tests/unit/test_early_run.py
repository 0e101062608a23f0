"""Running ahead on the user's text must change nothing but the time."""

import sys

import pytest
from support import essence, run, run_optpy

import optpy
from optpy.asm.presumption import intrinsic_rewrites, is_equivalent
from optpy.asm.rewrites import apply_rewrites
from optpy.native.conversion import LARGE_MODULE_BYTES

SOURCE = """
@note = constant [16 x i8] c"#0 ; preds = %a\\0A"
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define internal void @dead(i32 %x) nounwind {
  %a = add i32 %x, 1
  %b = add i32 %a, 1
  ret void
}
define void @live(ptr %p, i1 %c) cold {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  store i32 1, ptr %p
  ret void
}
"""
PRINTED = str(optpy.parse(SOURCE))
PADDING = f'@padding = constant [{LARGE_MODULE_BYTES} x i8] c"{"x" * LARGE_MODULE_BYTES}"\n'
EDITS = {
    "none": ("", "", True),
    "order of predecessors": ("preds = %a, %0", "preds = %0, %a", True),
    "attributes of an intrinsic": ("{ nocallback", "{ mustprogress nocallback", True),
    "a comment that names a global": ("  store", "  ; @dead\n  store", False),
    "a global among the predecessors": ("preds = %a, %0", "preds = @dead", False),
    "a missing alignment": ("ptr %p, align 4", "ptr %p", False),
    "attributes out of order": ("{ cold }", "{ nounwind cold }", False),
}


@pytest.mark.parametrize(("old", "new", "expected"), EDITS.values(), ids=EDITS)
def test_which_text_is_equivalent(old, new, expected):
    assert old in PRINTED
    data = PRINTED.replace(old, new).encode()
    presumed = apply_rewrites(data, intrinsic_rewrites(data)).decode()
    assert is_equivalent(presumed, str(optpy.parse(data))) is expected


@pytest.mark.parametrize("passes", ["globaldce,dse", "verify"])
@pytest.mark.parametrize(
    ("old", "new"),
    [*(edit[:2] for edit in EDITS.values()), ("%a = add i32 %x", "%a = add i32 %b")],
    ids=[*EDITS, "invalid dead code"],
)
def test_the_result_is_that_of_an_ordinary_run(tmp_path, passes, old, new):
    path = tmp_path / "large.ll"
    path.write_text(PRINTED.replace(old, new).replace("@note", PADDING + "@note"))
    early, ordinary = (
        run_optpy("-p", passes, "-stats", "-why-live=*", path, *flags, check=False)
        for flags in ([], ["-j1"])
    )
    assert (early.returncode, early.stderr) == (ordinary.returncode, ordinary.stderr)
    assert early.stdout == ordinary.stdout
    assert early.returncode == ("i32 %b" in new)


def many_functions():
    """Dead stores everywhere; some edits also need a new declaration, or a new node."""
    bodies = [
        "store i8 0, ptr %p\n store i8 1, ptr %p\n ret ptr %p",
        "ret ptr %p",
        "call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 32, i1 false)\n"
        " store i64 1, ptr %p\n ret ptr %p",
        "%m = call ptr @malloc(i64 8)\n"
        " call void @llvm.memset.p0.i64(ptr %m, i8 0, i64 8, i1 false)\n ret ptr %m",
    ]
    functions = [
        f"define ptr @f{n}(ptr %p) {{\n {bodies[3 if n % 97 == 96 else n % 3]}\n}}\n"
        for n in range(600)
    ]
    declared = 'declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)\n'
    return str(optpy.parse(PADDING + declared + "".join(functions)))


def test_two_processes_give_what_one_gives(tmp_path):
    path = tmp_path / "many.ll"
    path.write_text(many_functions())
    shared, alone = (run_optpy("-dse", "-stats", path, *flags) for flags in ([], ["-j1"]))
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert alone.stdout.count("call ptr @calloc") == 6


def test_sharing_without_an_ordinary_run_to_fall_back_on():
    program = (
        "import sys, optpy\n"
        "from optpy.passapi.session import Session\n"
        "from optpy.pipeline import driver, plan, sharing\n"
        "module = optpy.parse(sys.stdin.read())\n"
        "sharing.run_sharing_last_stage(driver.Driver(Session()), module, plan.plan(['dse']))\n"
        "print(module)\n"
    )
    text = many_functions()
    shared = run(sys.executable, "-c", program, input=text).stdout
    assert essence(shared)[1:] == essence(run_optpy("-dse", input=text).stdout)[1:]


@pytest.mark.parametrize("flags", [[], ["-j1"]])
def test_a_large_answer_in_the_inputs_syntax(tmp_path, flags):
    path = tmp_path / "many.ll"
    path.write_text(many_functions())
    given = run_optpy("-dse", "-output-syntax=input", path, *flags).stdout
    assert essence(run_optpy(input=given).stdout) == essence(run_optpy("-dse", path).stdout)
