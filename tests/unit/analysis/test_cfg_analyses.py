"""The fast graph analyses against their definitions, on seeded random graphs."""

import random

import pytest

from optpy.analysis.cfg import reachability
from optpy.analysis.cfg.dominators import DominatorTree, PostDominatorTree
from optpy.analysis.cfg.graph import CFG
from optpy.analysis.cfg.reachability import Reachability
from optpy.analysis.loops.loop_info import LoopInfo
from optpy.ir import (
    I32,
    VOID,
    BinaryOp,
    Branch,
    ConstantInt,
    Function,
    FunctionType,
    Invoke,
    Phi,
    Return,
    Switch,
    Use,
)

ONE = ConstantInt(I32, 1)


def build(edges):
    """A function whose block number i branches to the blocks `edges[i]`."""
    function = Function("f", FunctionType(VOID, []))
    blocks = [function.add_block(f"b{index}") for index in range(len(edges))]
    for block, numbers in zip(blocks, edges, strict=True):
        targets = [blocks[number] for number in numbers]
        if len(targets) > 1:
            cases = [(ConstantInt(I32, n), target) for n, target in enumerate(targets[1:])]
            block.append(Switch(ONE, targets[0], cases))
        else:
            block.append(Branch(*targets) if targets else Return())
    return function


def random_edges(seed):
    rng = random.Random(seed)
    count = rng.randint(2, 16)
    backward = rng.choice([0.0, 0.15, 0.5, 1.0])

    def target(source):
        if rng.random() < backward:
            return rng.randrange(1, count)
        return min(count - 1, source + rng.randint(1, 3))

    return [[target(i) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 2, 3]))] for i in range(count)]


@pytest.fixture(scope="module")
def functions():
    return [build(random_edges(seed)) for seed in range(400)]


def reached(starts, avoiding=None, step=lambda block: block.successors):
    seen = set()
    work = list(starts)
    while work:
        block = work.pop()
        if block is not avoiding and block not in seen:
            seen.add(block)
            work += step(block)
    return seen


def backward(block):
    return block.predecessors


def check_tree(tree, blocks, step, inverse):
    inside = reached(tree.roots, step=step)
    avoidable = {a: reached(tree.roots, a, step) for a in blocks}
    above = {b: {a for a in blocks if b not in avoidable[a]} for b in blocks}

    def deepest(candidates):
        return max(candidates, key=lambda block: len(above[block]), default=None)

    for b in blocks:
        assert {a for a in blocks if tree.dominates(a, b)} == above[b]
    assert set(tree.preorder()) == inside
    for b in inside:
        assert tree.immediate_dominator(b) is deepest(above[b] - {b})
        assert tree.depth(b) == len(above[b]) - 1
        assert set(tree.children(b)) == {c for c in inside if tree.immediate_dominator(c) is b}
        for a in inside:
            assert tree.nearest_common_dominator(a, b) is deepest(above[a] & above[b])

    def frontier(a):
        joins = [b for b in inside if any(p in inside and a in above[p] for p in inverse(b))]
        return [b for b in joins if b is a or a not in above[b]]

    for stride in (2, 3, 5):
        chosen = blocks[1::stride]
        first = [join for block in chosen for join in frontier(block)]
        assert set(tree.iterated_frontier(chosen)) == reached(first, step=frontier)


def test_orders_and_edges(functions):
    def visit(block, seen, order):
        seen.add(block)
        for target in block.successors:
            if target not in seen:
                visit(target, seen, order)
        order.append(block)
        return order

    for function in functions:
        cfg = CFG(function)
        assert cfg.post_order == cfg.reverse_post_order[::-1] == visit(function.entry, set(), [])
        for block in cfg.blocks:
            assert cfg.predecessors[block] == [p for p in cfg.blocks if block in p.successors]


def test_dominators(functions):
    for function in functions:
        tree = DominatorTree(function)
        check_tree(tree, function.blocks, lambda block: block.successors, backward)
        assert set(filter(tree.is_reachable, function.blocks)) == reached([function.entry])


def test_post_dominators(functions):
    for function in functions:
        tree = PostDominatorTree(function)
        assert reached(tree.roots, step=backward) == set(function.blocks)
        assert all(reached([root]) & set(tree.roots) == {root} for root in tree.roots)
        check_tree(tree, function.blocks, backward, lambda block: block.successors)


def test_loops(functions):
    for function in functions:
        info, tree = LoopInfo(function), DominatorTree(function)
        order = info.cfg.reverse_post_order
        bodies = {}
        for header in order:
            latches = [b for b in order if header in b.successors and tree.dominates(header, b)]
            if latches:
                body = reached(latches, header, backward) | {header}
                bodies[header] = [block for block in order if block in body], latches
        assert {loop.header: (loop.blocks, loop.latches) for loop in info.loops} == bodies
        for loop in info.loops:
            body = set(loop.blocks)
            assert set(filter(loop.contains, function.blocks)) == body
            assert set(loop.exit_blocks) == {t for b in body for t in b.successors} - body
            assert set(loop.exiting_blocks) == {b for b in body if set(b.successors) - body}
            assert [inner.header for inner in loop.nest if inner.parent is loop] == [
                inner.header for inner in loop.children
            ]
        for block in order:
            assert info.depth(block) == sum(block in body for body, _ in bodies.values())
            assert info.in_cycle(block) == (block in reached(block.successors))


def test_irreducible_cycles(functions):
    """A cycle with one entry is peeled to look inside it; one with several is irreducible."""
    for function in functions:
        live = reached([function.entry])
        expected = set()
        regions = [live]
        while regions:
            region = regions.pop()

            def step(block, region=region):
                return [target for target in block.successors if target in region]

            after = {block: reached(step(block), step=step) for block in region}
            for cycle in {frozenset(b for b in after[a] if a in after[b]) for a in region}:
                entries = {b for b in cycle if (set(b.predecessors) & live) - cycle}
                if len(entries) > 1:
                    expected |= cycle
                elif cycle:
                    regions.append(cycle - entries)
        info = LoopInfo(function)
        assert set(filter(info.in_irreducible_cycle, function.blocks)) == expected
        assert info.has_irreducible_cycles == bool(expected)


def test_reachability_is_exact(functions):
    for function in functions:
        paths = Reachability(function)
        for a in function.blocks:
            assert {b for b in function.blocks if paths.block_reaches(a, b)} == reached([a])
            later = {b for b in function.blocks if paths.reaches(a.terminator, b.terminator)}
            assert later == reached(a.successors)


def test_reachability_errs_towards_yes_when_runs_are_joined(functions, monkeypatch):
    monkeypatch.setattr(reachability, "MAX_RUNS", 2)
    for function in functions:
        paths = Reachability(function)
        assert all(paths.block_reaches(a, b) for a in function.blocks for b in reached([a]))


def test_an_invokes_result_exists_only_along_its_normal_edge():
    function = build([[], [3], [3], []])
    entry, normal, unwind, join = function.blocks
    invoke = Invoke(Function("g", FunctionType(I32, [])), [], normal, unwind)
    entry.terminator.replace_with(invoke)
    phi, direct = Phi(I32, [(invoke, normal), (ONE, unwind)]), Phi(I32, [(invoke, entry)])
    phi.insert_before(join.terminator)
    direct.insert_before(normal.terminator)
    tree = DominatorTree(function)
    assert tree.value_dominates(invoke, normal.terminator)
    assert not tree.value_dominates(invoke, unwind.terminator)
    assert not tree.value_dominates(invoke, join.terminator)
    assert tree.instruction_dominates(invoke, unwind.terminator)
    assert tree.dominates_use(invoke, Use(direct, 0))
    assert tree.dominates_use(invoke, Use(phi, 0))
    assert not tree.dominates_use(invoke, Use(phi, 2))
    assert tree.nearest_common_instruction(direct, unwind.terminator) is invoke


def test_instructions_of_one_block():
    function = build([[1], [1, 2], []])
    body = function.blocks[1]
    phi, add = Phi(I32), BinaryOp("add", ONE, ONE)
    phi.insert_before(body.terminator)
    add.insert_after(phi)
    phi.incoming = [(ONE, function.entry), (add, body)]
    tree, post = DominatorTree(function), PostDominatorTree(function)
    assert tree.instruction_dominates(phi, add) and post.instruction_dominates(add, phi)
    assert not tree.instruction_dominates(add, add) and not post.instruction_dominates(phi, add)
    assert tree.dominates_use(add, Use(phi, 2)) and not tree.dominates_use(add, Use(phi, 0))
    assert not tree.value_dominates(add, phi)
    assert Reachability(function).reaches(add, phi)


def test_a_deep_nest_needs_no_recursion():
    depth = 5000
    headers = [[index + 1] for index in range(depth + 1)]
    latches = [[depth - index, depth + index + 2] for index in range(depth)]
    function = build([*headers, *latches, []])
    assert [loop.depth for loop in LoopInfo(function).loops] == list(range(1, depth + 1))
    assert PostDominatorTree(function).depth(function.entry) == 2 * depth + 1


def test_a_chain_of_endless_loops_has_a_root_in_each():
    edges = [pair for i in range(0, 6000, 2) for pair in ([i + 1, i + 2], [i + 1])]
    function = build([*edges, [6000]])
    blocks = function.blocks
    assert set(PostDominatorTree(function).roots) == {*blocks[1::2], blocks[-1]}
