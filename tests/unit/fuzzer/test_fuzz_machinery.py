"""The fuzzer must notice a fault, survive it, and leave a small test of it."""

import os
import signal

import pytest
from support import run, tool

from fuzz.mutants import Copy
from fuzz.mutations import Mutation
from fuzz.parts import Part, of_lines, shrink
from fuzz.programs import generator, jit
from fuzz.programs.checks import Programs
from fuzz.sandbox import Died, Sandbox

_BLIND = Mutation(
    "blind", "dse", "passes/dse/unread.py", "_is_never_read(state, write, limit)", "True"
)


def test_a_seed_names_one_program():
    first, again, other = (
        generator.render(generator.generate(seed, jit.host())) for seed in (7, 7, 8)
    )
    assert first == again != other


def test_shrinking_keeps_just_what_the_failure_needs():
    branch = Part(["if", Part(["c"]), Part(["d"]), "end"], is_wrapper=True)
    tree = Part(["header", *of_lines("a\nb").items, branch, Part(["e", "f"])])
    shrink(tree, lambda: {"b", "d", "f"} <= set(tree.lines()))
    assert list(tree.lines()) == ["header", "b", "d", "e", "f"]


def test_the_sandbox_outlives_a_crash_a_hang_and_an_exception():
    sandbox = Sandbox(seconds=1)
    try:
        for how, call in (
            ("crash", (signal.raise_signal, signal.SIGSEGV)),
            ("hang", (sum, range(10**15))),
            ("traceback", (int, "x")),
        ):
            with pytest.raises(Died) as raised:
                sandbox.call(*call)
            assert raised.value.how == how
        assert sandbox.call(os.getpid) != os.getpid()
    finally:
        sandbox.close()


def test_a_miscompile_becomes_a_lit_test_that_passes_once_it_is_fixed(tmp_path):
    copy = Copy(tmp_path)
    optpy_test = tmp_path / ".venv/bin/optpy-test"
    with copy.mutated(_BLIND):
        done = copy.python("-m", "fuzz", "programs", "--seed=0", "--count=50", "--failures=1")
        assert done.returncode == 1
        assert "FAILED: the behaviour changes" in done.stdout
        test = tmp_path / done.stdout.split("wrote ")[1].splitlines()[0]
        assert test.read_text().count("\n") < 60
        assert "the behaviour changes" in run(optpy_test, "-v", test, check=False).stdout
    run(optpy_test, test)


# LLVM's dse takes the padding of an `i56` for written, and so removes the second store.
_MISCOMPILED = """
define i64 @main(i64 %x, i64 %y) {
  %local = alloca i64
  store i64 %x, ptr %local
  call void @show(ptr %local, i64 8)
  store i8 2, ptr getelementptr (i8, ptr @shared, i64 7)
  call void @llvm.experimental.memset.pattern(ptr @shared, i56 0, i64 2, i1 false)
  ret i64 0
}
define void @dump() {
  ret void
}
declare void @show(ptr captures(none), i64)
@shared = external global [32 x i8]
"""


def test_a_miscompile_by_llvm_is_excused():
    tool("opt-22")
    with Programs() as check:
        assert check.judge(_MISCOMPILED, "dse,default<O2>") is None
    assert check.tally["programs that opt alone miscompiles too"] == 1


@pytest.mark.parametrize("passes", ["dse,default<O2>", "default<O2>,dse"])
def test_a_miscompile_by_llvm_does_not_excuse_one_of_ours(passes, tmp_path):
    tool("opt-22")
    copy = Copy(tmp_path)
    (tmp_path / "case.ll").write_text(_MISCOMPILED)
    with copy.mutated(_BLIND):
        done = copy.python("-m", "fuzz", "programs", "--replay=case.ll", f"--passes={passes}")
    assert "the behaviour changes" in done.stdout
