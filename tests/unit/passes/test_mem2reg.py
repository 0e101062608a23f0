"""mem2reg and strip-debug print what opt prints."""

import cProfile
import pstats
import random

import pytest
from support import EXAMPLES, essence, run, run_optpy, tool

import optpy
from optpy.transforms import phi_placement

SLOTS, BLOCKS = 4, 7


def random_function(rng, name):
    """Any control flow, with unreachable blocks and loads of what was never stored."""
    lines = [f"define ptr @{name}(i32 %c, ptr %a, ptr noundef %b, ptr nonnull %n) {{"]
    lines += [f"%s{slot} = alloca ptr" for slot in range(SLOTS)]
    for block in range(BLOCKS):
        values = ["%a", "%b", "%n", "null", "undef", "poison", "@g"]
        lines += [f"b{block}:"] * bool(block)
        for index in range(rng.randrange(4)):
            slot, value = rng.randrange(SLOTS), f"%v{block}.{index}"
            if rng.random() < 0.5:
                lines.append(f"store ptr {rng.choice(values)}, ptr %s{slot}")
            else:
                lines += [f"{value} = load ptr, ptr %s{slot}", f"call void @use(ptr {value})"]
                values += [value] * 3
        default, *cases = (f"label %b{rng.randrange(1, BLOCKS)}" for _ in range(rng.randint(1, 3)))
        listed = " ".join(f"i32 {number}, {case}" for number, case in enumerate(cases))
        lines.append(f"switch i32 %c, {default} [{listed}]" if rng.random() < 0.9 else "ret ptr %a")
    return "\n".join([*lines, "}"])


def functions_of(text):
    return "\n".join(essence(text)).split("define ")


@pytest.mark.parametrize("is_bitcode", [False, True])
def test_random_control_flow(is_bitcode):
    rng = random.Random(1)
    functions = [random_function(rng, f"f{number}") for number in range(150)]
    data = "\n".join(["@g = global i8 0", "declare void @use(ptr)", *functions]).encode()
    if is_bitcode:  # The phis are then numbered in another order.
        data = run(tool("opt-22"), input=data).stdout
    theirs = run(tool("opt-22"), "-S", "-passes=mem2reg", input=data).stdout.decode()
    ours = run_optpy("-S", "-mem2reg", input=data).stdout.decode()
    assert ours.count(" phi ") > 100
    assert functions_of(ours) == functions_of(theirs)


@pytest.mark.parametrize("name", ["mem2reg", "strip-debug"])
@pytest.mark.parametrize("before", ["verify", "declare-to-assign", "inline"])
def test_a_program_with_debug_info(name, before):
    flags = ["-O2", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"]
    text = run(tool("clang-22"), *flags, EXAMPLES / "inventory.c").stdout
    text = run(tool("opt-22"), "-S", f"-passes={before}", input=text).stdout
    flag = "-passes=mem2reg" if name == "mem2reg" else "-strip-debug"
    theirs = run(tool("opt-22"), "-S", flag, input=text).stdout
    assert essence(theirs) != essence(text)
    assert essence(run_optpy("-S", flag, input=text).stdout) == essence(theirs)


def test_both_ways_to_place_phis_agree(monkeypatch):
    rng = random.Random(2)
    functions = [random_function(rng, f"f{number}") for number in range(150)]
    text, results = "\n".join(["@g = global i8 0", "declare void @use(ptr)", *functions]), []
    for limit in (0, BLOCKS):
        monkeypatch.setattr(phi_placement, "LIVE_BLOCKS_PER_ACCESS", limit)
        module = optpy.parse(text)
        optpy.run(module, "mem2reg,verify")
        results.append(str(module))
    assert " phi " in results[0]
    assert results[0] == results[1]


def set_early(n):
    start = "".join(f"%s{i} = alloca i8\nstore i8 0, ptr %s{i}\n" for i in range(n))
    return start + "".join(
        f"br i1 %c, label %t{i}, label %e{i}\nt{i}: store i8 1, ptr %s{i}\nbr label %e{i}\n"
        f"e{i}: load i8, ptr %s{i}\n"
        for i in range(n)
    )


def nested(n):
    start = "".join(f"%s{i} = alloca i8\n" for i in range(n))
    down = "".join(
        f"store i8 0, ptr %s{i}\nstore i8 1, ptr %s{i}\nbr i1 %c, label %t{i}, label %e{i}\n"
        f"t{i}: load i8, ptr %s{i}\n"
        for i in range(n)
    )
    return start + down + "".join(f"br label %e{i}\ne{i}:\n" for i in reversed(range(n)))


def one_block(n):
    slots = (
        f"%s{i} = alloca i8\n" + f"store i8 0, ptr %s{i}\nload i8, ptr %s{i}\n" * 2
        for i in range(n)
    )
    return "".join(slots)


@pytest.mark.parametrize("body", [set_early, nested, one_block])
def test_the_work_grows_linearly(body):
    def calls(n):
        module = optpy.parse(f"define void @f(i1 %c) {{\n{body(n)}ret void\n}}")
        with cProfile.Profile() as profile:
            optpy.run(module, "mem2reg")
        assert "alloca" not in str(module)
        return pstats.Stats(profile).total_calls

    calls(2)
    assert calls(1000) < 11 * calls(100)
