"""Generated programs still verify, and behave the same, after random edits with the toolkit."""

import os
import runpy
from collections import Counter
from random import Random
from unittest.mock import patch

import pytest
from support import EXAMPLES

import optpy
from fuzz.programs import generator, jit, jumps
from fuzz.programs.checks import DIRT, Programs
from fuzz.programs.observers import with_observers
from optpy import ir
from optpy import transforms as edit
from optpy.analysis import LoopInfo
from optpy.passapi.definition import defined

SEEDS = range(int(os.environ.get("OPTPY_TOOLKIT_SEEDS", "20")))


def records_by_instruction(function):
    return {each: each.debug_records for each in function.instructions() if each.debug_records}


def split(function, random):
    records, count = records_by_instruction(function), 0
    for instruction in function.instructions():
        is_musttail = getattr(instruction.previous, "tail", "") == "musttail"
        is_pinned = is_musttail or isinstance(instruction, (ir.Phi, ir.LandingPad))
        if random.random() < 0.15 and not is_pinned:
            count += bool(edit.split_block(instruction))
    for block in function.blocks:
        sources = [s for s in block.predecessors if edit.can_split_edge(s, block)]
        if sources := [source for source in sources if random.random() < 0.6]:
            count += bool(edit.split_predecessors(block, sources))
    assert records_by_instruction(function) == records
    return count


def add_preheaders(function, random):
    loops = LoopInfo(function).loops
    made = [edit.ensure_preheader(loop) for loop in random.sample(loops, len(loops))]
    updated, afresh = (
        {loop.header: set(loop.blocks) for loop in each}
        for each in (loops, LoopInfo(function).loops)
    )
    assert updated == afresh
    return sum(map(bool, made))


def duplicate_tail(function, random):
    """Some predecessors of a block get their own copy of all that it leads to."""
    start = random.choice(function.blocks)
    region = [start]
    for block in region:
        region += [each for each in dict.fromkeys(block.successors) if each not in region]
    entering = [each for each in start.predecessors if each not in region]
    if not entering:
        return 0
    edit.clone_blocks(region, predecessors=random.sample(entering, (len(entering) + 1) // 2))
    edit.delete_unreachable_blocks(function)
    return 1


def direct_calls(function):
    calls = [each for each in function.instructions() if isinstance(each, ir.CallBase)]
    return [c for c in calls if c.called_function and edit.can_clone_function(c.called_function)]


def call_clones(function, random):
    calls = [call for call in direct_calls(function) if random.random() < 0.5]
    for call in calls:
        call.callee = edit.clone_function(call.callee)
    return len(calls)


def inline(function, random):
    for call in direct_calls(function):
        callee = call.callee
        # Inlining any of these takes more than cloning.
        harder = ("musttail", "byval", "landingpad", "...", "alloca", "liveoncall", "tail call")
        if call.is_terminator or any(word in repr(callee) + repr(call) for word in harder):
            continue
        values = dict(zip(callee.arguments, call.arguments, strict=True))
        copies = edit.clone_blocks(callee.blocks, values, inlined_at=call)
        head, tail = call.parent, edit.split_block(call)
        edit.replace_terminator(head, ir.Branch(copies[0]))
        returns = [(b.last.value, b) for b in copies if isinstance(b.last, ir.Return)]
        for _, block in returns:
            edit.replace_terminator(block, ir.Branch(tail))
        if call.type is not ir.VOID:
            call.replace_all_uses_with(ir.Builder(call).phi(call.type, returns))
        call.erase()
        edit.delete_unreachable_blocks(function)
        return 1
    return 0


def edit_randomly(module, random, tally):
    for function in [each for each in module.functions if not each.is_declaration]:
        for change in random.sample(EDITS, 3):
            tally[change.__name__] += change(function, random)


def run_examples(module, random, tally):
    tally.update(optpy.run(module, "specialize,hoist-invariants").changed_by)


EDITS = [split, add_preheaders, duplicate_tail, call_clones, inline]


@pytest.mark.parametrize(
    ("transform", "exercised"),
    [
        (edit_randomly, [each.__name__ for each in EDITS]),
        (run_examples, ["specialize", "hoist-invariants"]),
    ],
)
@patch.dict(defined)
def test_behaviour_is_kept(transform, exercised):
    for name in ("licm.py", "specialize.py"):
        runpy.run_path(EXAMPLES / "plugin" / name)
    tally = Counter()
    with Programs() as check:
        for seed in SEEDS:
            # After `longjmp`, a value in a register may have changed, which no edit can know of.
            program = generator.generate(seed, jit.host(), [jumps.second_return])
            module = optpy.parse(generator.render(program))
            before = str(module)
            transform(module, Random(seed), tally)
            optpy.verify(module)
            expected, found = (
                check._run(with_observers(text, only_runtime=True), DIRT)
                for text in (before, str(module))
            )
            assert isinstance(expected, list), (seed, expected)
            assert found == expected, seed
            tally["debug info"] += "!DISubprogram(" in str(module)
    assert all(tally[name] for name in [*exercised, "debug info"]), tally
