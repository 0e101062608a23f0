"""mem2reg and strip-debug print what opt prints."""

import random

import pytest
from support import EXAMPLES, essence, run, run_optpy, tool

import optpy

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


def test_the_edits_keep_the_use_lists_right():
    rng = random.Random(2)
    functions = [random_function(rng, f"f{number}") for number in range(50)]
    module = optpy.parse("\n".join(["@g = global i8 0", "declare void @use(ptr)", *functions]))
    optpy.run(module, "mem2reg,verify")
    assert "alloca" not in str(module)
