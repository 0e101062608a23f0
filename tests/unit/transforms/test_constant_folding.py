"""Folding gives what LLVM gives, on random operands and on awkward ones."""

import math
import random
import struct

import pytest

import optpy
from optpy import ir
from optpy.transforms import fold_constants

INTEGERS = ["i1", "i8", "i32", "i64", "i77", "i128"]
FLOATS = {"float": ">f", "double": ">d"}
ODD_FLOATS = [
    0.0,
    -0.0,
    1.0,
    -1.5,
    0.1,
    255.5,
    2.0**31,
    -(2.0**63),
    3e38,
    1e-40,
    math.inf,
    math.nan,
]


def operand(rng, type):
    if rng.random() < 0.02:
        return "poison"
    if type in FLOATS:
        number = rng.choice([*ODD_FLOATS, rng.uniform(-9, 9), rng.uniform(-1e19, 1e19)])
        (number,) = struct.unpack(FLOATS[type], struct.pack(FLOATS[type], number))
        return "0x" + struct.pack(">d", number).hex()
    bits = int(type[1:])
    near_tie = (1 << bits - 1) + (1 << max(0, bits - 25)) + rng.choice([0, 1])
    choices = [0, 1, -1, bits - 1, bits, 1 << bits - 1, near_tie, *[rng.getrandbits(bits)] * 3]
    return str(rng.choice(choices) % (1 << bits))


def random_instruction(rng):
    integer, (real, other) = rng.choice(INTEGERS), rng.sample(list(FLOATS), 2)
    narrow, wide = sorted(rng.sample(INTEGERS, 2), key=INTEGERS.index)
    same_size = {"float": "i32", "double": "i64"}[real]
    on_integers = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split()
    signed = "eq ne ult ule ugt uge slt sle sgt sge".split()
    ordered = "true false ord uno oeq one olt ole ogt oge ueq une ult ule ugt uge".split()
    binary = [
        (rng.choice(on_integers), integer, integer),
        (rng.choice("fadd fsub fmul fdiv frem".split()), real, real),
        (f"icmp {rng.choice(signed)}", integer, "i1"),
        (f"fcmp {rng.choice(ordered)}", real, "i1"),
    ]
    casts = [
        ("trunc", wide, narrow),
        (rng.choice(["zext", "sext"]), narrow, wide),
        (rng.choice(["uitofp", "sitofp"]), integer, real),
        (rng.choice(["fptoui", "fptosi"]), real, integer),
        ("fpext" if real == "float" else "fptrunc", real, other),
        ("bitcast", *rng.sample([real, same_size], 2)),
    ]
    if rng.random() < 0.6:
        opcode, type, result = rng.choice(binary)
        return result, f"{opcode} {type} {operand(rng, type)}, {operand(rng, type)}"
    if rng.random() < 0.1:
        return real, f"fneg {real} {operand(rng, real)}"
    opcode, type, result = rng.choice(casts)
    return result, f"{opcode} {type} {operand(rng, type)} to {result}"


def is_nan(constant):
    return (
        isinstance(constant, ir.ConstantFloat)
        and constant.reference()[3:5] == "FF"
        and "0" * 13 not in constant.reference()
    )


@pytest.mark.parametrize("seed", range(3))
def test_against_llvm(seed):
    rng = random.Random(seed)
    cases = [random_instruction(rng) for _ in range(1000)]
    text = "".join(
        f"define {t} @f{n}() {{\n%r = {i}\nret {t} %r\n}}\n" for n, (t, i) in enumerate(cases)
    )
    ours, theirs = optpy.parse(text), optpy.parse(text)
    optpy.run(theirs, "instcombine")
    for (_, case), mine, llvms in zip(cases, ours.functions, theirs.functions, strict=True):
        found, expected = fold_constants(mine.entry.first), llvms.entry.last.operands[0]
        # LLVM does not see that -1 / -1 overflows an `i1`.
        may_be_poison = "poison" in case or case in ("sdiv i1 1, 1", "srem i1 1, 1")
        is_free = may_be_poison and isinstance(found, ir.Poison)
        # A number has two spellings, and LLVM sometimes picks the longer one.
        is_same = getattr(found, "bits", found) == getattr(expected, "bits", expected)
        assert (
            (is_same and found.type is expected.type)
            or is_free
            or (is_nan(found) and is_nan(expected))
        ), case


def folded(line, attributes=""):
    module = optpy.parse(f"define void @f(i8 %x) {attributes} {{\n%r = {line}\nret void\n}}")
    result = fold_constants(module["f"].entry.first)
    return result and result.reference()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("add <2 x i8> <i8 1, i8 poison>, splat (i8 2)", "<i8 3, i8 poison>"),
        (
            "select <2 x i1> <i1 1, i1 0>, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer",
            "<i8 1, i8 0>",
        ),
        ("select i1 true, i8 1, i8 poison", "1"),
        ("select i1 true, i8 %x, i8 1", None),
        ("add i8 %x, 1", None),
        ("and i8 undef, 1", None),
        ("fadd half 1.0, 1.0", None),
        ("bitcast <2 x i8> <i8 1, i8 2> to i16", None),
        ("bitcast i16 1 to <2 x i8>", None),
        ("inttoptr i64 1 to ptr", None),
        ("load i8, ptr poison", None),
    ],
)
def test_what_is_folded(line, expected):
    assert folded(line) == expected


def test_subnormals_are_left_where_they_may_be_flushed():
    line = "fmul double 1.0e-300, 1.0e-10"
    assert folded(line) is not None
    assert folded(line, '"denormal-fp-math"="preserve-sign"') is None


def test_no_constant_is_made_of_type_x86_amx():
    text = "define void @f() { bitcast <256 x i32> poison to x86_amx\n ret void }"
    assert fold_constants(optpy.parse(text)["f"].entry.first) is None
