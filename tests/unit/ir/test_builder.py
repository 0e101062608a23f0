"""`ir.Builder`: what it makes, where it puts it, and what it refuses."""

import sys

import pytest
from support import run, tool

import optpy
from optpy import IRError, ir

VOID = ir.FunctionType(ir.VOID)
DEBUG = """
define i32 @f(i32 %x) !dbg !3 {
entry:
  br label %next
next:
  %p = phi i32 [ %x, %entry ]
    #dbg_value(i32 %p, !6, !DIExpression(), !5)
  %y = add i32 %p, 1, !dbg !5
  ret i32 %y
}
define void @hook() !dbg !7 {
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 4, scope: !3)
!6 = !DILocalVariable(name: "p", scope: !3)
!7 = distinct !DISubprogram(name: "hook", type: !4, spFlags: DISPFlagDefinition, unit: !0)
"""


def new_function(parameters=(), result=ir.VOID):
    module = optpy.parse("")
    function = module.add(ir.Function("f", ir.FunctionType(result, parameters)))
    return ir.Builder(function.add_block("entry")), *function.arguments


def test_every_operation_makes_its_own_opcode():
    vector = ir.VectorType(ir.I32, 2)
    b, i, d, p, v = new_function([ir.I32, ir.DOUBLE, ir.PTR, vector], ir.I32)
    single = b.fptrunc(d, ir.FLOAT)
    slot = b.alloca(pair := ir.StructType([ir.I32, ir.I32]))
    both = b.load(pair, slot)
    made = {
        **dict.fromkeys("add sub mul udiv sdiv urem srem".split(), (i, 3)),
        **dict.fromkeys("shl lshr ashr and_ or_ xor".split(), (i, 3)),
        **dict.fromkeys("fadd fsub fmul fdiv frem".split(), (1.5, d)),
        **dict.fromkeys(["zext", "sext"], (i, ir.I64)),
        **dict.fromkeys(["fptoui", "fptosi"], (d, ir.I64)),
        **dict.fromkeys(["uitofp", "sitofp", "bitcast"], (i, ir.FLOAT)),
        **dict.fromkeys(["ptrtoint", "ptrtoaddr"], (p, ir.I64)),
        **dict.fromkeys(["fneg", "freeze"], (d,)),
        "trunc": (i, ir.I8),
        "fpext": (single, ir.DOUBLE),
        "inttoptr": (i, ir.PTR),
        "addrspacecast": (p, ir.PointerType(1)),
        "icmp": ("slt", v, 0),
        "fcmp": ("olt", d, 0),
        "select": (b.icmp("eq", i, 0), i, 7),
        "extractvalue": (both, 1),
        "insertvalue": (both, 5, 0),
        "extractelement": (v, 1),
        "insertelement": (v, 9, 0),
        "shufflevector": (v, v, ir.zero(vector)),
        "store": (i, p),
        "getelementptr": (pair, p, 2**40, 1),
        "atomicrmw": ("add", p, i, "seq_cst"),
        "cmpxchg": (p, 0, i, "seq_cst", "monotonic"),
        "fence": ("acquire",),
        "va_arg": (ir.I32, p),
        "ret": (0,),
    }
    for method, arguments in made.items():
        assert getattr(b, method)(*arguments).opcode == method.rstrip("_")
    optpy.verify(b.module)
    for line in ("sub i32 %0, 3", "fsub double 1.500000e+00, %1", "i64 1099511627776, i32 1"):
        assert line in str(b.module)


def test_control_flow_and_landing_pads():
    b, x, p = new_function([ir.I32, ir.PTR])
    entry = b.block
    one, two, three, four, pad, end = map(b.function.add_block, "abcdpe")
    b.function.personality = b.declare_function("__gxx_personality_v0", VOID)
    b.switch(x, one, [(1, two)])
    ir.Builder(one).cond_br(ir.ConstantInt(ir.I1, 1), two, three)
    b.set_insert_point(two)
    assert b.phi(ir.I32, [(0, entry), (x, one)]).values == (ir.zero(ir.I32), x)
    b.invoke(p, [], three, pad, function_type=VOID)
    ir.Builder(three).callbr(ir.InlineAsm("", "!i"), [], [four, end], function_type=VOID)
    ir.Builder(four).indirectbr(p, [end])
    b.set_insert_point(pad)
    b.resume(b.landingpad(ir.I32, is_cleanup=True))
    ir.Builder(end).unreachable()
    optpy.verify(b.module)


def test_a_call_in_a_funclet_names_its_pad():
    (b,) = new_function()
    names = "cleanup dispatch handler inner_dispatch inner_handler resumed done".split()
    cleanup, dispatch, handler, inner_dispatch, inner_handler, resumed, done = map(
        b.function.add_block, names
    )
    b.function.personality = b.declare_function("__CxxFrameHandler3", VOID)
    hook = b.declare_function("hook", VOID)
    b.invoke(hook, [], done, cleanup)
    b.set_insert_point(cleanup)
    b.cleanupret(first := b.cleanuppad(), dispatch)
    switch = ir.Builder(dispatch).catchswitch(None, [handler])
    b.set_insert_point(handler)
    outer = b.catchpad(switch)
    assert b.invoke(hook, [], resumed, inner_dispatch).bundles == [("funclet", (outer,))]
    switch = ir.Builder(inner_dispatch).catchswitch(outer, [inner_handler])
    b.set_insert_point(inner_handler)
    b.catchret(inner := b.catchpad(switch), resumed)
    ir.Builder(resumed).catchret(outer, done)
    ir.Builder(done).ret()
    for block, pad in {cleanup: first, inner_handler: inner, resumed: outer, done: None}.items():
        bundles = ir.Builder.at_start(block).call(hook).bundles
        assert bundles == ([("funclet", (pad,))] if pad else [])
    with pytest.raises(IRError, match="catchswitch"):
        ir.Builder.at_start(dispatch)
    optpy.verify(b.module)


@pytest.mark.parametrize("debug", ["-g0", "-g"])
def test_new_calls_survive_code_generation_for_windows(debug):
    source = "struct S { ~S(); }; void g(); void f() { try { S s; g(); } catch (int) { g(); } }"
    clang = [tool("clang-22"), "--target=x86_64-pc-windows-msvc", "-S", "-o", "-"]
    module = optpy.parse(run(*clang, debug, "-emit-llvm", "-xc++", "-", input=source).stdout)
    blocks = [b for f in module.functions for b in f.blocks if b.last.opcode != "catchswitch"]
    for block in blocks:
        builder = ir.Builder.at_start(block)
        builder.call(builder.declare_function("hook", VOID))
    optpy.verify(module)
    assert run(*clang, "-xir", "-", input=str(module)).stdout.count("callq\thook") == len(blocks)


def test_debug_locations_and_records():
    module = optpy.parse(DEBUG)
    _, phi, add, ret = module["f"].instructions()
    hook = module["hook"]
    top = ir.Builder.after(phi).call(hook)
    assert (top.previous, top.get_metadata("dbg").get("line")) == (phi, 4)
    assert ir.Builder(module["f"].entry.last).call(hook).get_metadata("dbg").get("line") == 0
    assert (len(top.debug_records), len(add.debug_records)) == (0, 1)
    assert ir.Builder(add).call(hook).get_metadata("dbg") is add.get_metadata("dbg")
    b = ir.Builder.after(add)
    first, second = b.add(add, 1), b.add(add, 2)
    assert (add.next, first.next, second.next) == (first, second, ret)
    assert second.get_metadata("dbg") is add.get_metadata("dbg")
    b.set_insert_point(hook.add_block())
    assert b.ret().get_metadata("dbg") is None
    optpy.verify(module)


def test_functions_are_declared_once():
    b = ir.Builder(module := optpy.parse("@g = global i8 0"))
    assert b.declare_function("ext", VOID) is b.declare_function("ext", VOID) is module["ext"]
    with pytest.raises(IRError, match="exists as `void"):
        b.declare_function("ext", ir.FunctionType(ir.I8))
    with pytest.raises(IRError, match="not a function"):
        b.declare_function("g", VOID)
    with pytest.raises(IRError, match="no insertion point"):
        b.unreachable()


def test_intrinsics_are_mangled_as_llvm_does():
    types = [
        *map(ir.FloatType, "half bfloat float x86_fp80 fp128 ppc_fp128".split()),
        ir.IntType(7),
        ir.PointerType(3),
        ir.VectorType(ir.PTR, 2, True),
        ir.ArrayType(ir.StructType([ir.I8, ir.VectorType(ir.DOUBLE, 4)]), 3),
        ir.NamedStructType("pair", [ir.I8]),
        ir.TargetType("spirv.Image", [ir.I8], [1, 2]),
    ]
    b = ir.Builder(module := optpy.parse(""))
    names = [
        b.declare_intrinsic("llvm.arithmetic.fence", ir.FunctionType(type, [type]), [type]).name
        if isinstance(type, ir.FloatType)
        else b.declare_intrinsic("llvm.is.constant", ir.FunctionType(ir.I1, [type]), [type]).name
        for type in types
    ]
    # LLVM renames an intrinsic that is mangled wrongly.
    text = run(tool("opt-22"), "-S", input=str(module)).stdout
    assert [name for name in names if f"@{name}(" not in text] == []


@pytest.mark.parametrize("before", ["", "[0 x { i32, ptr, ptr }] zeroinitializer"])
def test_strings_and_constructors(before):
    b = ir.Builder(optpy.parse(before and f"@llvm.global_ctors = appending global {before}"))
    b.append_constructor(b.declare_function("a", VOID))
    b.append_constructor(b.declare_function("b", VOID), 5)
    b.append_destructor(b.module["a"])
    assert b.c_string("é\n") is not b.c_string(b"")
    optpy.verify(b.module)
    text = str(b.module)
    assert "65535, ptr @a, ptr null }, { i32, ptr, ptr } { i32 5, ptr @b, ptr null }]" in text
    assert "@llvm.global_dtors = appending global [1 x" in text
    assert '@.str = private unnamed_addr constant [4 x i8] c"\\C3\\A9\\0A\\00", align 1' in text


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda b, x: b.add(x, ir.zero(ir.I64)), "expected a value of type i32"),
        (lambda b, x: b.add(x, 2**32), "does not fit"),
        (lambda b, x: b.add(x, 1.5), "got 1.5"),
        (lambda b, x: b.add(1, 2), "has a type"),
        (lambda b, x: b.fcmp("oeq", x, x), "cannot compare"),
        (lambda b, x: b.call(b.function), "with 0 arguments"),
        (lambda b, x: b.ret(), "must return"),
        (lambda b, x: ir.Builder(b.block).add(x, 1), "after the terminator"),
        (lambda b, x: ir.Builder(b.block.first).add(x, 1), "at_start"),
        (lambda b, x: ir.Builder(b.block.last).phi(ir.I32), "not a phi"),
        (lambda b, x: ir.Builder(b.block.last).add(x, 1), "must be last"),
        (lambda b, x: ir.Builder.after(b.block.last), "nothing can follow"),
        (lambda b, x: b.append_constructor(b.function), "must have type"),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(mistake, message):
    module = optpy.parse(
        "define i32 @f(i32 %x) {\n br label %b\nb:\n %p = phi i32 [%x, %0]\n"
        " %r = musttail call i32 @f(i32 %p)\n ret i32 %r\n}"
    )
    function, before = module["f"], str(module)
    with pytest.raises(IRError, match=message):
        mistake(ir.Builder.at_start(function.blocks[1]), *function.arguments)
    assert str(module) == before


def test_the_built_in_passes_do_not_import_the_toolkit():
    script = (
        "import sys, optpy\n"
        "optpy.run(optpy.parse('define void @f() { ret void }'), 'globaldce,deadargelim,dse,dce')\n"
        "print(*sys.modules)"
    )
    loaded = run(sys.executable, "-c", script).stdout.split()
    assert "optpy.transforms.dead_code" in loaded
    assert {"optpy.ir.building.builder", "optpy.ir.building.insertion"}.isdisjoint(loaded)
