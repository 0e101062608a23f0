"""Awkward inputs cost work in proportion to their size. Work is counted in calls, not timed."""

import difflib
import random
import sys

import pytest

import optpy
from optpy.pipeline.diffs import unified_diff


def class_family(n):
    classes = "".join(
        f"@t{i} = internal constant [1 x ptr] [ptr @m{i}], !type !0, !vcall_visibility !1\n"
        f"define internal void @m{i}() {{ ret void }}\n"
        f"define ptr @use{i}(ptr %t) {{\n"
        '  call {ptr, i1} @llvm.type.checked.load(ptr %t, i32 0, metadata !"Base")\n'
        f"  ret ptr @t{i}\n}}\n"
        for i in range(n)
    )
    flag = '!llvm.module.flags = !{!2}\n!2 = !{i32 1, !"Virtual Function Elim", i32 1}'
    return f'{classes}!0 = !{{i64 0, !"Base"}}\n!1 = !{{i64 2}}\n{flag}'


def alias_chain(n):
    aliases = "".join(f"@a{i + 1} = alias i8, ptr @a{i}\n" for i in range(n))
    return f"$a0 = comdat any\n@a0 = global i8 0, comdat\n{aliases}"


def block_addresses(n):
    addresses = ", ".join(f"ptr blockaddress(@f, %b{i})" for i in range(n))
    blocks = "".join(f"b{i}: ret void\n" for i in range(n))
    table = f"@table = global [{n} x ptr] [{addresses}]"
    return f"{table}\ndefine internal void @f() {{\nret void\n{blocks}}}"


def loop_nest(n):
    down = "".join(f"h{i}: store i8 0, ptr %p\nbr label %h{i + 1}\n" for i in range(n))
    up = "".join(f"l{i + 1}: br i1 %c, label %h{i}, label %l{i}\n" for i in range(n))
    body = f"br label %h0\n{down}h{n}: br label %l{n}\n{up}l0: ret void"
    return f"define void @f(ptr %p, i1 %c) {{\n{body}\n}}"


def chain_of_back_edges(n):
    blocks = "".join(
        f"b{i}: %p{i} = getelementptr i8, ptr %a, i64 {i}\nload volatile i8, ptr %p{i}\n"
        f"store i8 0, ptr %p{i}\nbr i1 %c, label %b{i + 1}, label %b{max(i - 1, 0)}\n"
        for i in range(n)
    )
    body = f"entry: %a = alloca [{n} x i8]\nbr label %b0\n{blocks}b{n}: ret void"
    return f"define void @f(i1 %c) {{\n{body}\n}}"


def wide_dead_phi(n):
    blocks = "".join(
        f"b{i}: %v{i} = add i32 %x, {i}\nbr i1 %c, label %end, label %b{i + 1}\n" for i in range(n)
    )
    incoming = "".join(f", [%v{i}, %b{i}]" for i in range(n))
    body = f"{blocks}b{n}: br label %end\nend: %p = phi i32 [0, %b{n}]{incoming}\nret i32 %p"
    return f"define internal i32 @f(i1 %c, i32 %x) {{\n{body}\n}}"


def calls_made(work):
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    ("pipeline", "shape"),
    [
        ("globaldce", class_family),
        ("globaldce", alias_chain),
        ("internalize,globaldce", alias_chain),
        ("globaldce", block_addresses),
        ("deadargelim<aggressive>", wide_dead_phi),
        ("dse<aggressive>", chain_of_back_edges),
        ("print<loop-attributes>", loop_nest),
    ],
)
def test_passes(pipeline, shape):
    def cost(size):
        module = optpy.parse(shape(size))
        return calls_made(lambda: optpy.run(module, pipeline))

    _, small, large = map(cost, (5, 100, 400))
    assert large < 5 * small


@pytest.mark.parametrize("has_labels", [True, False])
def test_a_diff_of_lines_that_look_alike(has_labels):
    def cost(size):
        old = [line for n in range(size) for line in (f"b{n * has_labels}:", "a", "b", "c")]
        return calls_made(lambda: list(unified_diff(old, [line for line in old if line != "a"])))

    assert cost(800) < 5 * cost(200)


@pytest.mark.parametrize("seed", range(30))
def test_a_diff_turns_the_old_text_into_the_new(seed):
    rng = random.Random(seed)
    size, variety = rng.choice([0, 30, 900]), rng.choice([3, 2000])
    old = [str(rng.randrange(variety)) for _ in range(size)]
    new = [rng.choice([line] * 9 + ["new"]) for line in old if rng.random() < 0.9] + ["end"]
    diff, patched, done = list(unified_diff(old, new)), [], 0
    for line in diff:
        if line.startswith("@@"):
            start = max(0, int(line.split()[1].split(",")[0][1:]) - 1)
            patched, done = patched + old[done:start], start
        else:
            assert line[0] == "+" or old[done] == line[1:]
            done += line[0] != "+"
            patched += [line[1:]] * (line[0] != "-")
    assert patched + old[done:] == new
    assert size > 30 or diff == list(difflib.unified_diff(old, new, lineterm=""))[2:]
