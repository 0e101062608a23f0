"""A few seeds of each check of `make fuzz`, and the parts that make its failures useful."""

import pytest
from support import ROOT, tool

from fuzz.__main__ import CHECKS, main
from fuzz.campaign import first_failure
from fuzz.mutants import TESTS
from fuzz.mutations import MUTATIONS


@pytest.mark.parametrize(
    ("name", "count", "needs", "exercised"),
    [
        ("programs", 40, "", "dse: Number of stores deleted"),
        ("dialects", 8, "lli-14 lli-16 lli-19", "programs for LLVM 14"),
        ("downgrades", 4, "lli-16 lli-19 lli-22", "programs for LLVM 19"),
        ("liveness", 40, "", "conditional globals removed"),
        ("damage", 40, "", "refused"),
        ("stress", 5, "llvm-stress-22", "read, printed from objects and optimized"),
        ("generator", 4, "opt-22", "observations compared"),
    ],
)
def test_the_first_seeds_pass(name, count, needs, exercised):
    for program in needs.split():
        tool(program)
    with CHECKS[name]() as check:
        found = first_failure(check, range(count))
    assert found is None, f"python -m fuzz {name} --count 1 --seed {found[0]}\n{found[2]}"
    assert check.tally[exercised]


@pytest.mark.parametrize("mutation", MUTATIONS, ids=lambda mutation: mutation.name)
def test_each_mutation_still_applies(mutation):
    """If this fails, a safety check was reworded: give fuzz/mutations.py its new text."""
    source = (ROOT / "optpy" / mutation.file).read_text()
    mutated = mutation.applied_to(source)
    assert mutated != source
    compile(mutated, mutation.file, "exec")
    assert mutation.check in CHECKS
    assert mutation.victim in TESTS


@pytest.mark.parametrize("victim", TESTS)
def test_the_tests_that_are_set_on_the_mutants_exist(victim):
    folders, patterns = map(str.split, TESTS[victim])
    assert [each for each in folders if not (ROOT / "tests/lit" / each).is_dir()] == []
    assert [each for each in patterns if not any((ROOT / "tests/unit").glob(each))] == []


@pytest.mark.parametrize("words", ["nonesuch", "--time soon", "--count 0", "--replay x.ll"])
def test_bad_arguments_are_a_usage_error(words, capsys):
    with pytest.raises(SystemExit) as raised:
        main(words.split())
    assert raised.value.code == 2
    assert "error:" in capsys.readouterr().err


def test_a_value_that_a_landing_pad_reloads_is_right_under_debug_info():
    program = ROOT / "tests/unit/fuzzer/Inputs/landing-pad-reload.ll"
    assert main(["programs", "--passes", "dse", "--replay", str(program)]) == 0
