"""Locations, aliasing, call effects, escapes and memory SSA, each asked directly."""

import itertools
import random
import sys

import pytest

import optpy
from optpy.analysis import DominatorTree, LoopInfo
from optpy.analysis.calls import CallTables
from optpy.analysis.cfg.reachability import Reachability
from optpy.analysis.memory.aliasing import MAY_ALIAS, MUST_ALIAS, NO_ALIAS, PARTIAL_ALIAS
from optpy.analysis.memory.flow import Flow
from optpy.analysis.memory.locations import AFTER, AT_MOST, EXACT, SCALABLE
from optpy.analysis.memory.memory_ssa import PHI, MemorySSA
from optpy.analysis.memory.mod_ref import MemoryAnalysis, ModuleFacts
from optpy.ir import CallBase, Load, Store
from optpy.passapi import Context

PARAMETERS = (
    "ptr %p, ptr %q, ptr noalias %only, ptr dereferenceable(64) %big, i32 %i, i64 %j, i1 %c"
)
TAGS = """
!0 = !{!"root"}
!1 = !{!"char", !0}
!2 = !{!"int", !1}
!3 = !{!"float", !1}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
"""


def analyse(body, header="", **options):
    lines = f"%a = alloca [16 x i32]; %b = alloca i32; {body}; ret void".replace("; ", "\n")
    text = f"{header}\ndefine void @f({PARAMETERS}) {{\nentry:\n{lines}\n}}\n{TAGS}"
    return MemoryAnalysis(optpy.parse(text)["f"], **options)


def every(memory, kind):
    return [each for each in memory.function.instructions() if isinstance(each, kind)]


def alias(body, first="ptr %x", second="ptr %y"):
    memory = analyse(f"{body}; store i32 0, {first}; store i32 0, {second}")
    a, b = map(memory.location, every(memory, Store)[-2:])
    assert memory.aliasing.alias(a, b) == memory.aliasing.alias(b, a)
    return memory.aliasing.alias(a, b)


GEP = "getelementptr"
NEXT = "%k = add{} i32 %i, 1; %x = {gep} i32, ptr %p, i32 %i; %y = {gep} i32, ptr %p, i32 %k"
FIELDS = "%x = {0} [3 x i32], ptr %p, i64 %j, i64 0; %y = {0} [3 x i32], ptr %p, i32 %i, i64 1"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"%x = {GEP} i32, ptr %p, i64 1; %y = {GEP} i8, ptr %p, i64 4", MUST_ALIAS),
        (f"%x = {GEP} i32, ptr %p, i64 1; %y = {GEP} i8, ptr %p, i64 6", PARTIAL_ALIAS),
        (f"%x = {GEP} i32, ptr %p, i64 1; %y = {GEP} i8, ptr %p, i64 8", NO_ALIAS),
        (f"%x = {GEP} i8, ptr %p, i64 0; %y = {GEP} i32, ptr %p, i64 {1 << 62}", MUST_ALIAS),
        (f"%x = {GEP} i32, ptr %p, i64 1; %y = {GEP} i32, ptr %q, i64 2", MAY_ALIAS),
        (NEXT.format(" nsw", gep=GEP), NO_ALIAS),
        (NEXT.format("", gep=GEP), MAY_ALIAS),
        (FIELDS.format(f"{GEP} inbounds"), NO_ALIAS),
        (FIELDS.format(GEP), MAY_ALIAS),
        ("%x = select i1 %c, ptr %a, ptr %b; %y = bitcast ptr %p to ptr", NO_ALIAS),
        ("%x = select i1 %c, ptr %a, ptr %b; %y = select i1 %c, ptr %a, ptr %b", MUST_ALIAS),
        ("%x = select i1 %c, ptr %a, ptr %b; %y = bitcast ptr %a to ptr", MAY_ALIAS),
        (f"%x = load ptr, ptr %p; store ptr %a, ptr %q; %y = {GEP} i8, ptr %a", NO_ALIAS),
        (f"store ptr %a, ptr %q; %x = load ptr, ptr %p; %y = {GEP} i8, ptr %a", MAY_ALIAS),
        (f"%x = freeze ptr %a; %y = {GEP} i8, ptr %a", MAY_ALIAS),
    ],
)
def test_addresses(body, expected):
    assert alias(body) == expected


def test_noalias_and_object_sizes():
    assert alias("fence acquire", "ptr %only", "ptr %p") == NO_ALIAS
    memory = analyse("store i32 0, ptr @g; store i8 0, ptr %big", "@g = global i32 0")
    assert memory.aliasing.alias(*map(memory.location, every(memory, Store))) == NO_ALIAS
    memory = analyse("store i32 0, ptr @g; store i8 0, ptr %big", "@g = external global i32")
    assert memory.aliasing.alias(*map(memory.location, every(memory, Store))) == MAY_ALIAS


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("!tbaa !11", "!tbaa !12", NO_ALIAS),
        ("!tbaa !11", "!tbaa !10", MAY_ALIAS),
        ("!tbaa !13", "!tbaa !14", NO_ALIAS),
        ("!tbaa !11", "!tbaa !14", MAY_ALIAS),
        ("!alias.scope !{!21}", "!noalias !{!21}", NO_ALIAS),
        ("!alias.scope !{!21, !22}", "!noalias !{!21}", MAY_ALIAS),
    ],
)
def test_tags(first, second, expected):
    assert alias("fence acquire", f"ptr %p, {first}", f"ptr %q, {second}") == expected


def test_addresses_outrank_tags():
    assert alias("fence acquire", "ptr %p, !tbaa !11", "ptr %p, !tbaa !12") == MUST_ALIAS


@pytest.mark.parametrize("seed", range(4))
def test_variable_offsets_against_all_values(seed):
    """With 8-bit pointers, wrapping is common and every value of the index can be tried."""
    generator = random.Random(seed)
    pick = generator.choice
    operations = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__, "shl": int.__lshift__}
    recipes = [
        (
            pick(list(operations)),
            pick([1, 2, 3]),
            pick(["sext", "zext"]),
            pick([2, 4, 6, 16]),
            n % 5,
        )
        for n in range(24)
    ]
    lines = ["%v = trunc i32 %i to i5"]
    for n, (operation, amount, extension, stride, offset) in enumerate(recipes):
        wide, narrow = (f"%e{n}", "%v") if n % 2 else (f"%o{n}", f"%o{n}")
        steps = [f"%e{n} = {extension} i5 {narrow} to i8"]
        steps.insert(n % 2, f"%o{n} = {operation} {'i8 ' + wide if n % 2 else 'i5 %v'}, {amount}")
        index = f"%o{n}" if n % 2 else f"%e{n}"
        lines += [*steps, f"%g{n} = {GEP} [{stride} x i8], ptr %p, i8 {index}, i8 {offset}"]
        lines.append(f"store i8 0, ptr %g{n}")

    def address(n, value):
        operation, amount, extension, stride, offset = recipes[n]
        value = value if n % 2 else operations[operation](value, amount) % 32
        value -= 32 * (extension == "sext" and value >= 16)
        return ((operations[operation](value, amount) if n % 2 else value) * stride + offset) % 256

    memory = analyse("; ".join(lines), 'target datalayout = "p:8:8"')
    locations = list(map(memory.location, every(memory, Store)))
    decided = 0
    for a, b in itertools.combinations(range(len(recipes)), 2):
        result = memory.aliasing.alias(locations[a], locations[b])
        if result != MAY_ALIAS:
            decided += 1
            assert {address(a, v) == address(b, v) for v in range(32)} == {result == MUST_ALIAS}
    assert decided > 50


def test_extents():
    memory = analyse(
        "store i17 0, ptr %p; store <vscale x 2 x i32> zeroinitializer, ptr %p; "
        "call void @llvm.memset(ptr %p, i8 0, i64 %j, i1 0); "
        "call void @llvm.masked.store(<2 x i32> poison, ptr %p, <2 x i1> poison)"
    )
    found = [memory.location(each) for each in every(memory, (Store, CallBase))]
    assert [(each.extent, each.size) for each in found] == [
        (EXACT, 3),
        (SCALABLE, None),
        (AFTER, None),
        (AT_MOST, 8),
    ]


@pytest.mark.parametrize(
    ("call", "reads", "writes"),
    [
        ("@g(ptr null)", True, True),
        ("@g(ptr null) memory(argmem: readwrite)", False, False),
        ("@g(ptr %q) memory(argmem: read)", True, False),
        ("@g(ptr writeonly %q) memory(argmem: readwrite)", False, True),
        ("@g(ptr %a) memory(argmem: readwrite, errnomem: write)", False, False),
        ('@g(ptr "liveoncall" %a) memory(none)', True, False),
        ("@pure()", False, False),
        ('@pure() [ "deopt"() ]', True, False),
        ('@pure() [ "anything"() ]', True, True),
    ],
)
def test_call_effects(call, reads, writes):
    header = "declare void @g(ptr)\ndeclare void @pure() memory(none)"
    memory = analyse(f"store i64 0, ptr %p; call void {call}", header)
    location, (instruction,) = memory.location(*every(memory, Store)), every(memory, CallBase)
    assert memory.may_read(instruction, location) == reads
    assert memory.may_write(instruction, location) == writes


@pytest.mark.parametrize(
    ("triple", "length", "attributes", "is_known"),
    [
        ("arm64-apple-macosx", "i64", "", True),
        ("arm64-apple-macosx", "i32", "", False),
        ("arm64-apple-macosx", "i64", "nobuiltin", False),
        ("aarch64-unknown-linux-gnu", "i64", "", False),
    ],
)
def test_library_depends_on_target_and_prototype(triple, length, attributes, is_known):
    memory = analyse(
        f"call void @memset_pattern4(ptr %p, ptr %q, {length} 8) {attributes}",
        f'target triple = "{triple}"\ndeclare void @memset_pattern4(ptr, ptr, {length})',
    )
    assert bool(memory.calls.effects(*every(memory, CallBase)).name) == is_known


DIAMOND = (
    "store i32 0, ptr %b; br label %top; top:; br i1 %c, label %left, label %right; "
    "left:; %n = ptrtoint ptr %b to i64; br label %join; "
    "right:; store ptr %b, ptr %p; br label %join; join:; %v = load i32, ptr %b"
)


def test_earliest_escape_follows_erasure():
    memory = analyse(DIAMOND)
    first, escaping = every(memory, Store)
    slot = memory.location(first).object
    assert memory.escapes.earliest(slot) is memory.function.blocks[1].terminator
    assert not memory.escapes.has_escaped(slot, first)
    conversion = memory.function.blocks[2].first
    assert memory.forget_erased(conversion) == [slot]
    conversion.erase()
    assert memory.escapes.earliest(slot) is escaping


def test_too_many_uses_escape_at_entry():
    memory = analyse(DIAMOND, max_uses=3)
    slot = memory.location(every(memory, Store)[0]).object
    assert memory.escapes.earliest(slot) is memory.function.entry.first


def test_memory_ssa_has_phis_only_where_definitions_meet():
    memory = analyse(f"{DIAMOND}; br label %loop; loop:; %w = load i8, ptr %p; " + LOOP_END)
    ssa = MemorySSA(memory)
    first, second = (ssa.accesses[store] for store in every(memory, Store))
    joined, in_loop = (ssa.accesses[load] for load in every(memory, Load))
    assert joined.defining.kind == PHI
    assert list(joined.defining.incoming) == [first, second]
    assert in_loop.defining is joined.defining
    ssa.remove(second.instruction)
    assert list(joined.defining.incoming) == [first]


LOOP_END = "br i1 %c, label %loop, label %done; done:"


def random_flow(seed):
    generator = random.Random(seed)

    def target(n):
        is_back = generator.random() < 0.2
        return (
            generator.randint(max(0, n - 4), n) if is_back else min(12, n + generator.randint(1, 2))
        )

    blocks = [f"b{n}:; br i1 %c, label %b{n + 1}, label %b{target(n)}" for n in range(12)]
    return Flow(analyse("; ".join(["br label %b0", *blocks, "b12:"])).function)


@pytest.mark.parametrize("max_blocks", [2048, 5])
def test_block_masks_agree_with_the_full_analyses(max_blocks, monkeypatch):
    monkeypatch.setattr(sys.modules["optpy.analysis.cfg.block_masks"], "MAX_BLOCKS", max_blocks)
    seen = set()
    for flow in map(random_flow, range(100)):
        exact, tree, loops = (
            build(flow.function) for build in (Reachability, DominatorTree, LoopInfo)
        )
        is_reducible = not loops.has_irreducible_cycles
        for a, b in itertools.product(flow.order, repeat=2):
            assert flow.reaches(a.last, b.last) == exact.reaches(a.last, b.last)
            assert flow.common_dominator([a, b]) is tree.nearest_common_dominator(a, b)
            assert flow.in_cycle(a) == exact.in_cycle(a)
            is_same = is_reducible and loops.in_cycle(a) and loops.loop_of(a) is loops.loop_of(b)
            assert flow.in_same_loop(a, b) == is_same
        has_built_more = bool({"dominators", "loops", "reachability"} & vars(flow).keys())
        assert has_built_more == (not is_reducible or max_blocks < len(flow.order))
        seen.add((is_reducible, max(map(loops.depth, flow.order)) > 1))
    assert seen >= {(True, True), (True, False), (False, False)}


def test_only_what_reads_no_part_of_an_object_is_remembered():
    memory = analyse(
        "%pair = alloca [2 x i8]; %second = getelementptr i8, ptr %pair, i64 1; "
        "store i8 1, ptr %pair; %other = load i8, ptr %p; %beside = load i8, ptr %second; "
        "call void @g(); store ptr %pair, ptr %p; call void @g()",
        "declare void @g()",
    )
    written = memory.location(every(memory, Store)[0])
    (other, beside), (before, after) = every(memory, Load), every(memory, CallBase)
    asked = [other, beside, before, after]
    assert [memory.may_read(each, written) for each in asked] == [False, False, False, True]
    assert memory.non_readers[written.object] == {other, before}
    other.set_operand(0, written.pointer)
    memory.forget(other)
    assert other not in memory.non_readers[written.object]
    assert memory.may_read(other, written)


def test_a_context_keeps_module_analyses_and_they_follow_edits():
    memory = analyse('call void @g() [ "deopt"(i32 1) ]', "declare void @g()")
    module, (call,) = memory.function.module, every(memory, CallBase)
    context = Context(module)
    assert context.module_analysis(ModuleFacts) is context.module_analysis(ModuleFacts)
    assert call.bundle_sizes == (("deopt", 1),)
    calls = context.module_analysis(CallTables).of(memory.function)
    assert calls.effects(call).may_throw
    callee = module["g"]
    callee.attributes = callee.attributes.with_function(
        callee.attributes.function.adding("nounwind")
    )
    assert not calls.effects(call).may_throw


def test_reachability_is_exact_in_an_irreducible_function() -> None:
    """%some reaches every other exit: more scattered runs than `Reachability` keeps apart."""
    cases = [f"i32 {number}, label %exit{number}" for number in range(100)]
    exits = "\n".join(f"exit{number}:\n ret void" for number in range(100))
    module = optpy.parse(f"""
        define void @f(i32 %x, i1 %c) {{
          br i1 %c, label %left, label %right
        left:
          br i1 %c, label %right, label %all
        right:
          br label %left
        all:
          switch i32 %x, label %exit0 [{" ".join(cases)} i32 100, label %some]
        some:
          switch i32 %x, label %exit0 [{" ".join(cases[::2])}]
        {exits}
        }}""")
    (function,) = module.functions
    flow = Flow(function)
    some, *ends = (block.terminator for block in list(function.blocks)[4:])
    assert [flow.reaches(some, end) for end in ends] == [True, False] * 50
