"""SSA construction keeps what a function computes, on random control flow."""

import ctypes
import random

import llvmlite.binding as llvm
import pytest
from support import EXAMPLES, essence, run, tool

import optpy
from optpy import ir
from optpy.transforms import SSAUpdater, demote_to_stack, is_promotable, promote_allocas


def random_function(seed):
    """Three variables, in blocks that jump anywhere until `%fuel` runs out."""
    rng, count = random.Random(seed), 7
    lines = ["define i32 @f(i32 %x) {", "entry:"]
    for name in ("a", "b", "c", "fuel"):
        lines += [f"%{name} = alloca i32", f"store i32 {'%x' if name == 'a' else 30}, ptr %{name}"]
    lines.append("br label %b0")
    for n in range(count):
        source, other, target = rng.choices("abc", k=3)
        one, two = (f"label %b{rng.randrange(count - 1)}" for _ in range(2))
        lines.append(f"""b{n}:
            %p{n} = load i32, ptr %{source}
            %q{n} = load i32, ptr %{other}
            %m{n} = mul i32 %p{n}, 3
            %s{n} = add i32 %m{n}, %q{n}
            {f"store i32 %{rng.choice('sp')}{n}, ptr %{target}" * (rng.random() < 0.7)}
            %f{n} = load i32, ptr %fuel
            %g{n} = sub i32 %f{n}, 1
            store i32 %g{n}, ptr %fuel
            switch i32 %g{n}, label %t{n} [i32 0, label %end i32 7, {one} i32 9, {one}]
            t{n}:
            %odd{n} = trunc i32 %s{n} to i1
            br i1 %odd{n}, {one}, {two}""")
    lines.append("end:\n%r = load i32, ptr %b\n%s = load i32, ptr %c\n%t = xor i32 %r, %s")
    return optpy.parse("\n".join([*lines, "ret i32 %t\n}"]))


def results(module):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    with llvm.create_mcjit_compiler(optpy.to_llvmlite(module), machine) as engine:
        engine.finalize_object()
        call = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int32)(engine.get_function_address("f"))
        return list(map(call, range(8)))


def slots_of(function):
    return [each for each in function.entry if isinstance(each, ir.Alloca) and is_promotable(each)]


@pytest.mark.parametrize("seed", range(25))
def test_promoting_demoting_and_promoting_again(seed):
    module = random_function(seed)
    expected, function = results(module), module["f"]
    promote_allocas(slots_of(function))
    assert "alloca" not in str(module)
    assert results(module) == expected
    values = [each for each in function.instructions() if each.type is not ir.VOID]
    for value in random.Random(seed).sample(values, len(values) // 2):
        demote_to_stack(value)
    assert results(module) == expected
    promote_allocas(slots_of(function))
    assert results(module) == expected


@pytest.mark.parametrize("seed", range(25))
def test_the_updater_can_do_the_same(seed):
    module = random_function(seed)
    expected, slot = results(module), slots_of(module["f"])[1]
    updater = SSAUpdater(ir.I32, "b")
    stores = [each for each in slot.users() if isinstance(each, ir.Store)]
    for store in stores:
        copy = ir.UnaryOp("freeze", store.value)
        copy.insert_before(store)
        updater.add_available_value(store.parent, copy)
        store.erase()
    for load in slot.users():
        copy = ir.UnaryOp("freeze", load)
        copy.insert_before(load)
        updater.rewrite_use(ir.Use(copy, 0))
        load.replace_all_uses_with(copy)
        load.erase()
    slot.erase()
    assert results(module) == expected


@pytest.mark.parametrize(
    "use",
    [
        "load volatile i32, ptr %a",
        "load i8, ptr %a",
        "store ptr %a, ptr %p",
        "call void %p(ptr %a)",
        "getelementptr i8, ptr %a, i64 1",
    ],
)
def test_what_is_not_promotable(use):
    module = optpy.parse(f"define void @f(ptr %p) {{\n%a = alloca i32\n{use}\nret void\n}}")
    with pytest.raises(optpy.IRError, match="not promotable"):
        promote_allocas([module["f"].entry.first])


def test_the_result_of_an_invoke_is_stored_on_its_normal_edge():
    module = optpy.parse("""
        define i32 @f(ptr %g, i1 %c) personality ptr null {
        entry: br i1 %c, label %try, label %done
        try: %r = invoke i32 %g() to label %done unwind label %pad
        pad: %p = landingpad i32 cleanup
          br label %done
        done: %v = phi i32 [0, %entry], [%r, %try], [%p, %pad]
          ret i32 %v
        }""")
    for value in [each for each in module["f"].instructions() if each.name]:
        demote_to_stack(value)
        optpy.verify(module)
    assert "phi" not in str(module)


@pytest.mark.parametrize("tracking", ["disabled", "forced"])
def test_debug_info_follows_the_values(tracking):
    flags = ["-O2", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"]
    text = run(tool("clang-22"), *flags, EXAMPLES / "inventory.c").stdout
    if tracking == "forced":
        text = run(tool("opt-22"), "-S", "-passes=declare-to-assign", input=text).stdout
    module = optpy.parse(text)
    for function in module.functions:
        promote_allocas([] if function.is_declaration else slots_of(function))
    optpy.verify(module)
    theirs = run(tool("opt-22"), "-S", "-passes=mem2reg", input=text).stdout
    assert "#dbg_value" in theirs
    assert essence(str(module)) == essence(theirs)


@pytest.mark.parametrize(
    "body",
    [
        "%c = musttail call ptr @f()\n%v = bitcast ptr %c to ptr\nret ptr %v",
        '%v = call ptr (...) @llvm.experimental.deoptimize.p0() ["deopt"()]\nret ptr %v',
        "%v = alloca ptr\ncall void (...) @llvm.localescape(ptr %v)\nret ptr null",
        "%v = alloca ptr\ncall void @llvm.gcroot(ptr %v, ptr null)\nret ptr null",
        "%v = alloca inalloca i32\ncall void null(ptr inalloca(i32) %v)\nret ptr null",
        '%v = call target("unsized") null()\nret ptr null',
    ],
)
def test_what_cannot_be_demoted(body):
    module = optpy.parse(f"""
        declare ptr @llvm.experimental.deoptimize.p0(...)
        declare void @llvm.localescape(...)
        define ptr @f() gc "shadow-stack" {{ {body} }}""")
    (value,) = (each for each in module["f"].entry if each.name == "v")
    with pytest.raises(optpy.IRError, match="cannot be kept"):
        demote_to_stack(value)


def tracked_function(line):
    """`%slot` holds the variable `x`, and needs a phi."""
    return optpy.parse(f"""
        define i32 @f(i1 %c) !dbg !3 {{
        entry: %slot = alloca i32, !DIAssignID !9
          #dbg_assign(i1 poison, !5, !DIExpression(), !9, ptr %slot, !DIExpression(), !4)
          store i32 5, ptr %slot
          br i1 %c, label %set, label %end
        set: store i32 7, ptr %slot
          {line}
          br label %end
        end: %v = load i32, ptr %slot
          ret i32 %v
        }}
        !llvm.dbg.cu = !{{!0}}
        !llvm.module.flags = !{{!2}}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
        !1 = !DIFile(filename: "a.c", directory: "")
        !2 = !{{i32 2, !"Debug Info Version", i32 3}}
        !3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
        !4 = !DILocation(line: 1, scope: !3)
        !5 = !DILocalVariable(name: "x", scope: !3, type: !7)
        !6 = !DILocalVariable(name: "y", scope: !3, type: !7)
        !7 = !DIBasicType(name: "int", size: 32)
        !8 = distinct !DIAssignID()
        !9 = distinct !DIAssignID()""")["f"]


def described(block):
    records = [record for each in block for record in each.debug_records]
    return [(r.operands[1].get("name"), r.operands[0].reference()) for r in records]


def test_a_store_without_an_assignment_id_is_described():
    function = tracked_function("")
    promote_allocas(slots_of(function))
    assert described(function.blocks[1]) == [("x", "7")]


@pytest.mark.parametrize(
    "record",
    [
        "ptr %slot, !6, !DIExpression(), !8, ptr poison, !DIExpression()",
        "i8 0, !6, !DIExpression(), !9, ptr %slot, !DIExpression(DW_OP_plus_uconst, 1)",
    ],
    ids=["points to the slot", "is a part of the slot"],
)
def test_another_variable_does_not_get_the_value_of_the_slot(record):
    function = tracked_function(f"#dbg_assign({record}, !4)")
    promote_allocas(slots_of(function))
    assert sorted(described(function.blocks[2])) == [("x", "%slot.0")]


def test_a_demoted_phi_is_loaded_before_it_is_described():
    function = tracked_function("")
    promote_allocas(slots_of(function))
    end = function.blocks[2]
    demote_to_stack(end.first)
    assert described([end.last]) == [("x", "%slot.0.reload")]
