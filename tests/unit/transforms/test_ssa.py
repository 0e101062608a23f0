"""SSA construction keeps what a function computes, on random control flow."""

import ctypes
import random

import llvmlite.binding as llvm
import pytest
from support import EXAMPLES, run, tool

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
    for word in (" alloca ", " phi ", "#dbg_value(i32 %", "#dbg_declare", "#dbg_assign"):
        assert str(module).count(word) == theirs.count(word), word
