from collections import Counter

import pytest

import optpy
from optpy.passapi import Context
from optpy.passapi.session import Listener, Session
from optpy.passes import deadargelim
from tests.unit.passes.test_deadargelim_against_opt import random_module

CHAIN = """
define internal i32 @inner(i32 %x, ...) {
  ret i32 0
}
define internal void @outer(i32 %x, i32 %unused) {
  call i32 (i32, ...) @inner(i32 %x, i32 1)
  ret void
}
define void @main() {
  call void @outer(i32 2, i32 3)
  ret void
}
"""
COUNTED_AS = {
    "ArgumentRemoved": "Number of unread args removed",
    "ReturnValueRemoved": "Number of unused return values removed",
    "ArgumentPoisoned": "Number of unread args replaced with poison",
    "VariadicRemoved": "Number of unused variadic lists removed",
}


class Recorder(Listener):
    def __init__(self):
        self.remarks = []

    def wants_remarks(self, kind, pass_name):
        return True

    def remark(self, remark):
        self.remarks.append(remark)


def run(text, session):
    module = optpy.parse(text)
    changed = deadargelim.run(module, Context(module, "deadargelim", (), session))
    optpy.run(module, "verify")
    return changed, str(module)


def test_a_signature_that_cannot_be_written_keeps_what_feeds_it():
    session = Session()
    session.may_create = lambda what, subject: what == "signature" and subject.name != "inner"
    _, text = run(CHAIN, session)
    assert "define internal void @outer(i32 %x)" in text
    assert "call i32 (i32, ...) @inner(i32 %x, i32 1)" in text


def test_poison_stands_in_for_a_signature_that_cannot_be_written():
    session = Session()
    session.may_create = lambda what, subject: what == "poison"
    _, text = run(CHAIN, session)
    assert "call void @outer(i32 poison, i32 poison)" in text


def test_nothing_changes_when_nothing_may_be_created():
    session = Session()
    session.may_create = lambda what, subject: False
    assert run(CHAIN, session) == (False, str(optpy.parse(CHAIN)))


@pytest.mark.parametrize("seed", range(25))
def test_remarks_add_up_to_the_statistics_and_change_nothing(seed):
    recorder = Recorder()
    session = Session(listener=recorder)
    assert run(random_module(seed), session) == run(random_module(seed), Session())
    passed = Counter(COUNTED_AS[each.name] for each in recorder.remarks if each.kind == "Passed")
    assert passed == {description: n for (_, description), n in session.statistics.items()}


@pytest.mark.parametrize(("last", "kept"), [("0", 0), ("%x", 3001)])
def test_a_long_chain_needs_no_recursion(last, kept):
    link = "define internal i32 @f{}(i32 %x) {{ %r = call i32 @f{}(i32 %x)\nret i32 %r }}\n"
    text = "".join(link.format(index, index + 1) for index in range(3000))
    text += f"define internal i32 @f3000(i32 %x) {{ ret i32 {last} }}\n"
    text += "define i32 @main() { %r = call i32 @f0(i32 1)\nret i32 %r }"
    module = optpy.parse(text)
    optpy.run(module, "deadargelim")
    assert sum(len(function.arguments) for function in module.functions) == kept
