"""What dse asks and tells the rest of a run: permissions, counters, remarks and statistics."""

from collections import Counter

import pytest
from support import ROOT

import optpy
from optpy.passapi import Context
from optpy.passapi.session import DebugCounter, Listener, Session
from optpy.passes import dce, dse

TESTS = ROOT / "tests" / "lit"
FILES = sorted(path.name for path in (TESTS / "dse").glob("*.ll"))


class Recorder(Listener):
    def __init__(self):
        self.kinds = Counter()

    def wants_remarks(self, kind, pass_name):
        return True

    def remark(self, remark):
        self.kinds[remark.kind] += 1


def run_in(session, path, run=dse.run):
    module = optpy.load(TESTS / path)
    context = Context(module, run.name, (), session)
    for function in module.functions:
        if not function.is_declaration:
            run(function, context)
    return str(module)


@pytest.mark.parametrize("name", FILES)
def test_remarks_add_up_to_statistics_and_change_nothing(name):
    session = Session(listener=Recorder())
    assert run_in(session, f"dse/{name}") == run_in(Session(), f"dse/{name}")
    assert session.listener.kinds["Passed"] == sum(session.statistics.values())


@pytest.mark.parametrize("name", FILES)
def test_counters_can_hold_back_every_edit(name):
    session = Session()
    session.counters = {"dse-memoryssa": DebugCounter([]), "dse-other": DebugCounter([])}
    assert run_in(session, f"dse/{name}") == str(optpy.load(TESTS / "dse" / name))


@pytest.mark.parametrize(
    ("what", "path", "run", "made"),
    [
        ("calloc", "dse/calloc.ll", dse.run, "@calloc("),
        ("offset", "dse/trim.ll", dse.run, "getelementptr inbounds"),
        ("debug-expression", "dse/assignment-tracking.ll", dse.run, "ptr poison"),
        ("debug-expression", "dce/salvage.ll", dce.run, "DW_OP_stack_value"),
    ],
)
def test_a_refused_edit_is_left_out(what, path, run, made):
    refusing = Session()
    refusing.may_create = lambda asked, subject: asked != what
    assert made in run_in(Session(), path, run)
    assert made not in run_in(refusing, path, run)


def test_a_long_chain_of_needless_stores_goes():
    """Past a few hundred readers, a removed store leaves a placeholder in memory SSA."""
    blocks = "".join(
        f"b{n}:\n%v{n} = load i8, ptr %p\nstore i8 %v{n}, ptr %p\n"
        f"load i16, ptr %p\nbr label %b{n + 1}\n"
        for n in range(700)
    )
    module = optpy.parse(
        f"define void @f(ptr %p) {{\nstore i8 7, ptr %p\nbr label %b0\n{blocks}"
        "b700:\nstore i8 8, ptr %p\nret void\n}"
    )
    optpy.run(module, "dse")
    stores = [line.split(",")[0] for line in str(module).splitlines() if "store" in line]
    assert stores == ["  store i8 7", "  store i8 8"]
