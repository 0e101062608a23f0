"""The generated programs make each aggressive rule fire, so that passing them means something."""

import pytest

from fuzz.campaign import first_failure
from fuzz.liveness.checks import Liveness
from fuzz.programs.checks import Aggressive, Programs
from fuzz.programs.observers import with_observers

RULES = (
    "dse: Number of removed writes that a callee's summary bears on",
    "dse: Number of stores to globals that nothing reads",
    "dse: Number of stores dead by the byte on every path",
    "dse: Number of memory intrinsics cut to their live bytes",
    "dse: Number of memsets split around dead bytes",
    "dse: Number of writes of a value known on each edge",
    "dse: Number of writes of bytes that a fill left",
    "dse: Number of values written back past a store of them",
    "dse: Number of memsets folded into an allocation across a branch",
    "dse: Number of removed writes kept apart by constant addresses",
    "dse: Number of removed writes kept apart by a known index",
    "dse: Number of removed writes kept apart by separate_storage",
    "deadargelim: Number of dead computations removed",
)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [(Aggressive, RULES), (Liveness, ["globals that only an aggressive run removes"])],
)
def test_each_rule_fires_and_keeps_the_behaviour(kind, expected):
    with kind() as check:
        for seed in range(300):
            found = first_failure(check, [seed])
            assert found is None, f"python -m fuzz {check.name} --count 1 --seed {seed}\n{found[2]}"
            silent = [rule for rule in expected if not check.tally[rule]]
            if not silent:
                break
    assert silent == []


def test_some_default_pipelines_are_aggressive_and_some_plain():
    with Programs() as check:
        counts = [check.generate(seed).passes.count("<aggressive>") for seed in range(40)]
    assert 10 <= counts.count(0) <= 30
    assert min(filter(None, counts)) >= 3


def test_an_assumption_is_not_observed_as_a_volatile_call():
    volatile = "  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 true)"
    assert "@note(i64 -2)" in with_observers(volatile)
    assert "@note(i64 -2)" not in with_observers("  call void @llvm.assume(i1 true)")
