"""Taking instructions out and putting them back, and what must stay cheap between such edits."""

import itertools
import random
import sys

import pytest
from support import ROOT

import optpy
from optpy import ir

TEXT = """
define i32 @f(i32 %x, i1 %c) {
entry:
  %y = add i32 %x, 1
  %0 = mul i32 %y, 2
  br i1 %c, label %left, label %right
left:
  ret i32 %y
right:
  ret i32 %0
}
"""


@pytest.fixture
def function():
    return optpy.parse(TEXT)["f"]


def test_every_instruction_can_be_detached_and_put_back():
    module = optpy.load(ROOT / "tests/unit/inputs/debug_info.ll")
    before = str(module)
    assert "#dbg_" in before
    for instruction in [each for f in module.functions for each in f.instructions()]:
        block, follower = instruction.parent, instruction.next
        instruction.detach()
        assert instruction.parent is None
        assert instruction not in block.instructions()
        instruction.insert_before(follower) if follower else block.append(instruction)
    optpy.verify(module)
    assert str(module) == before


def test_users_follow_a_detached_instruction_whose_name_was_taken(function):
    add, multiply, _ = function.entry
    add.detach()
    ir.BinaryOp("sub", *add.operands, name="y").insert_before(multiply)
    add.insert_before(multiply)
    assert "%y1 = add i32 %x, 1\n  %0 = mul i32 %y1, 2" in str(function.module)


def test_a_used_instruction_that_stays_detached_is_reported(function):
    function.entry.first.detach()
    with pytest.raises(optpy.VerifyError):
        optpy.verify(function.module)


def test_an_erased_instruction_cannot_be_inserted(function):
    block = function.blocks[1]
    ret = block.terminator
    value = ret.value
    ret.erase()
    with pytest.raises(optpy.IRError, match=r"erased `ret`.*detach"):
        block.append(ret)
    ret.value = value
    block.append(ret)
    optpy.verify(function.module)


def test_the_cfg_revision_follows_the_cfg_alone(function):
    entry, left, right = function.blocks
    add, multiply, branch = entry
    seen = [function.cfg_revision]

    def has_changed():
        seen.append(function.cfg_revision)
        return seen[-1] != seen[-2]

    multiply.insert_before(right.terminator)
    add.name, left.name = "sum", "other"
    branch.set_operand(0, ir.ConstantInt(ir.I1, 1))
    left.terminator.value = function.arguments[0]
    assert not has_changed()
    for edit in (
        lambda: branch.set_operand(1, right),
        left.erase,
        lambda: function.add_block("new"),
        lambda: right.replace_all_uses_with(function.blocks[-1]),
        branch.detach,
        lambda: entry.append(branch),
        function.delete_body,
    ):
        edit()
        assert has_changed()


def test_a_growing_phi_has_its_operands_and_uses(function):
    entry, left, right = function.blocks
    phi = ir.Phi(ir.I32, [(entry.first, entry)])
    phi.add_incoming(function.arguments[0], left)
    assert phi.operands == (entry.first, entry, function.arguments[0], left)
    phi.add_incoming(entry.first, right)
    assert phi in right.users()
    phi.erase()
    assert phi not in right.users() + left.users() + entry.first.users()


@pytest.mark.parametrize("seed", range(3))
def test_the_order_survives_insertions(function, seed):
    chance, recent = random.Random(seed), function.entry.instructions()[:2]
    for _ in range(1500):
        new, other = ir.Fence("seq_cst"), chance.choice(recent[-1 - seed :])
        is_before = chance.random() < 0.5
        new.insert_before(other) if is_before else new.insert_after(other)
        assert new.comes_before(other) == is_before
        recent.append(new)
    assert all(a.comes_before(b) for a, b in itertools.pairwise(function.entry))


def lines_run(work):
    count = itertools.count()

    def trace(*_):
        next(count)
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(previous)
    return next(count)


def test_queries_between_insertions_do_not_walk_the_function():
    def cost(size):
        function = optpy.parse(TEXT)["f"]
        add, phi, shown = function.entry.first, ir.Phi(ir.I32), set()

        def work():
            for index in range(size):
                new = ir.BinaryOp("add", add, add)
                new.insert_after(add)
                phi.add_incoming(new, function.entry)
                assert add.comes_before(new)
                if index >= 100:
                    shown.add(repr(new))

        lines = lines_run(work)
        assert len(shown) == size - 100
        return lines

    assert cost(1200) < 5 * cost(300)
