"""The fuzzer must notice a fault, survive it, and leave a small test of it."""

import os
import signal

import pytest
from support import run

from fuzz.mutants import Copy
from fuzz.mutations import Mutation
from fuzz.parts import Part, of_lines, shrink
from fuzz.programs import generator, jit
from fuzz.sandbox import Died, Sandbox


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


def test_a_miscompile_becomes_a_lit_test_that_passes_once_it_is_mended(tmp_path):
    copy = Copy(tmp_path)
    blind = Mutation(
        "blind", "dse", "passes/dse/unread.py", "_is_never_read(state, write, limit)", "True"
    )
    optpy_test = tmp_path / ".venv/bin/optpy-test"
    with copy.mutated(blind):
        done = copy.python("-m", "fuzz", "programs", "--seed=0", "--count=50", "--failures=1")
        assert done.returncode == 1
        assert "FAILED: the behaviour changes" in done.stdout
        test = tmp_path / done.stdout.split("wrote ")[1].splitlines()[0]
        assert test.read_text().count("\n") < 60
        assert "the behaviour changes" in run(optpy_test, "-v", test, check=False).stdout
    run(optpy_test, test)
