"""`-output-syntax=llvm-N`: what is dropped, respelled or refused, and the choice of N."""

import re

import pytest
from support import run, run_optpy, tool

import optpy
from optpy.asm.prepare import Input
from optpy.dialect import Unwritable
from optpy.dialect.downgrade import downgrade
from optpy.dialect.producer import named_version, proved_version
from optpy.dialect.syntax import OutputSyntax
from optpy.errors import OutputError

INSTALLED = (16, 19)
X86 = 'target triple = "x86_64-unknown-linux-gnu"\n'


def older(text, version):
    """The text for that version, which its own `llvm-as` has read if CI installs one."""
    output = downgrade(str(optpy.parse(text)).encode(), version).decode()
    if version in INSTALLED:
        assert not run(tool(f"llvm-as-{version}"), "-o", "/dev/null", input=output).stderr
    return output


def function(body, rest=""):
    parameters = "ptr %p, i32 %x, float %y, <2 x i32> %v"
    return f"define void @f({parameters}) {{\n{body}\nret void\n}}\n{rest}"


@pytest.mark.parametrize(
    ("since", "new", "old"),
    [
        (18, "or disjoint i32 %x, 1", "or i32 %x, 1"),
        (18, "zext nneg i32 %x to i64", "zext i32 %x to i64"),
        (19, "uitofp nneg i32 %x to float", "uitofp i32 %x to float"),
        (19, "trunc nuw nsw i32 %x to i8", "trunc i32 %x to i8"),
        (19, "getelementptr inbounds nuw i8, ptr %p", "getelementptr inbounds i8, ptr %p"),
        (19, "getelementptr nusw nuw i8, ptr %p", "getelementptr i8, ptr %p"),
        (20, "icmp samesign ult i32 %x, 1", "icmp ult i32 %x, 1"),
        (20, "fpext nnan nsz float %y to double", "fpext float %y to double"),
        (20, "call fast { float, float } %p()", "call { float, float } %p()"),
        (22, "ptrtoaddr ptr %p to i64", "ptrtoint ptr %p to i64"),
        (18, "add nuw <2 x i32> %v, splat (i32 1)", "add nuw <2 x i32> %v, <i32 1, i32 1>"),
        (19, "call range(i8 0, 2) i8 %p()", "call i8 %p()"),
        (17, "call float %p(float nofpclass(nan inf) %y)", "call float %p(float %y)"),
        (19, "call i8 %p(ptr initializes((0, 1), (4, 8)) %p)", "call i8 %p(ptr %p)"),
        (21, "call i8 %p(ptr captures(none) %p)", "call i8 %p(ptr nocapture %p)"),
        (21, "call i8 %p(ptr captures(ret: address) %p)", "call i8 %p(ptr %p)"),
        (17, "load ptr, ptr %p, align 8, !nonnull !0", "load ptr, ptr %p, align 8"),
    ],
)
def test_an_instruction_before_and_from_its_version(since, new, old):
    text = function(f"%r = {new}", "!0 = !{}")
    for version in {16, since - 1}:
        assert f"%r = {old}\n" in older(text, version)
    assert since == 22 or f"%r = {new}\n" in older(text, since)


def test_names_and_strings_that_look_like_keywords_stay():
    lines = [
        '@range = constant [25 x i8] c" range(i8 0, 2) ; splat (", section "a nneg b"',
        "  %nneg = add nuw nsw i32 %x, 1",
        '  %"or disjoint x" = fadd nnan float %y, %y',
        "  br label %captures",
        "captures:",
    ]
    output = older(f"{lines[0]}\n" + function("\n".join(lines[1:])), 16)
    assert set(lines) <= set(output.splitlines())


@pytest.mark.parametrize(
    ("version", "new", "old"),
    [
        (15, "memory(none)", "readnone"),
        (15, "memory(argmem: read)", "argmemonly readonly"),
        (15, "memory(read, argmem: none)", "readonly"),
        (15, "memory(argmem: read, inaccessiblemem: write)", "inaccessiblemem_or_argmemonly"),
        (15, "memory(errnomem: write)", "writeonly"),
        (15, "skipprofile", "noprofile"),
        (16, "memory(errnomem: write)", "memory(write, argmem: none, inaccessiblemem: none)"),
        (19, "memory(readwrite, errnomem: none)", "memory(readwrite)"),
        (21, "memory(errnomem: write)", "memory(errnomem: write)"),
        (21, "memory(target_mem0: read)", "memory(inaccessiblemem: read)"),
        (16, "noinline optnone nocreateundeforpoison", "noinline optnone"),
        (16, '"frame-pointer"="reserved"', '"frame-pointer"="all"'),
        (16, '"branch-target-enforcement"', '"branch-target-enforcement"="true"'),
    ],
)
def test_function_attributes_promise_no_more_than_before(version, new, old):
    assert f"attributes #0 = {{ {old} }}" in older(f"declare void @f() {new}", version)


def test_an_attribute_group_that_becomes_empty_goes():
    assert "#" not in older("declare void @f() nocreateundeforpoison", 16)


@pytest.mark.parametrize(("limits", "index"), [("-8, 16", "inrange i32 0"), ("-8, 8", "i32 0")])
def test_inrange_marks_the_index_of_a_whole_vtable(limits, index):
    operands = "{ [3 x ptr] }, ptr @vt, i32 0, %s, i32 1"
    text = "@vt = external constant { [3 x ptr] }\n@p = global ptr getelementptr inbounds "
    output = older(f"{text}inrange({limits}) ({operands % 'i32 0'})", 16)
    assert f"inbounds ({operands % index})" in output


def test_a_splat_takes_the_type_of_its_own_operand():
    body = """%s = select <2 x i1> splat (i1 true), <2 x i32> %v, <2 x i32> splat (i32 3)
        call void %p(<2 x i32> %v, <3 x i8> noundef splat (i8 1), <vscale x 2 x i8> splat (i8 2))"""
    output = older(function(body), 16)
    assert "noundef <i8 1, i8 1, i8 1>, <vscale x 2 x i8> shufflevector (" in output


def test_lifetime_markers_get_the_size_of_their_alloca():
    body = """%a = alloca { i8, i32 }
        %b = alloca i8, i32 %x
        call void @llvm.lifetime.start.p0(ptr %a)
        call void @llvm.lifetime.end.p0(ptr nonnull %b)"""
    output = older(function(body), 19)
    assert "start.p0(i64 8, ptr %a)" in output and "end.p0(i64 -1, ptr nonnull %b)" in output


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("call void @llvm.va_end.p0(ptr %p)", "@llvm.va_end(ptr %p)"),
        ("call ptr @llvm.stacksave.p0()", "@llvm.stacksave()"),
        ("call i32 @llvm.eh.typeid.for.p0(ptr null)", "@llvm.eh.typeid.for(ptr null)"),
        ("call <2 x i32> @llvm.vector.reverse(<2 x i32> %v)", "@llvm.experimental.vector.reverse."),
        (
            "call void @llvm.masked.store(<2 x i32> %v, ptr align 4 %p, <2 x i1> undef)",
            "(<2 x i32> %v, ptr %p, i32 4, <2 x i1> undef)",
        ),
        (
            "call <2 x i32> @llvm.vector.splice.right(<2 x i32> %v, <2 x i32> %v, i32 1)",
            "@llvm.experimental.vector.splice.v2i32(<2 x i32> %v, <2 x i32> %v, i32 -1)",
        ),
        ("call <1 x i64> @llvm.x86.mmx.psrli.w(<1 x i64> undef, i32 1)", "call x86_mmx @llvm.x86"),
    ],
)
def test_an_intrinsic_is_declared_the_old_way(new, old):
    assert old in older(function(new), 16)


def test_llvm_15_takes_the_address_of_a_thread_local_directly():
    text = function(
        "%a = call ptr @llvm.threadlocal.address.p0(ptr @t)", "@t = thread_local global i8 0"
    )
    assert "%a = bitcast ptr @t to ptr" in older(text, 15)


def test_the_end_of_a_coroutine_tells_whether_it_was_resumed():
    body = """call void @llvm.coro.end(ptr null, i1 true, token none)
        %ramp = call i1 @llvm.coro.is_in_ramp()"""
    pattern = r"(%\S+) = call i1 @llvm.coro.end\(ptr null, i1 true\)\n  %ramp = xor i1 \1, true"
    assert re.search(pattern, older(function(body), 16))


EXPANDED = [
    *(f"i8 @llvm.{sign}cmp(i32 {x}, i32 1)" for sign in "su" for x in (-1, 0, 1, 2)),
    "<2 x i8> @llvm.scmp(<2 x i32> <i32 1, i32 5>, <2 x i32> splat (i32 3))",
    *(f"double @llvm.{name}(double 0.5)" for name in "tan acos asin atan cosh sinh tanh".split()),
    "float @llvm.exp10(float 2.0)",
    "<2 x float> @llvm.atan2(<2 x float> <float 1.0, float 2.0>, <2 x float> splat (float 3.0))",
    "double @llvm.ldexp(double 1.5, i32 3)",
    "{ float, i32 } @llvm.frexp(float 24.0)",
    "{ float, float } @llvm.sincos(float 0.5)",
    *(f"{{ float, float }} @llvm.modf(float {x})" for x in ("-2.5", "-2.0", "0xFFF0000000000000")),
    *(
        f"double @llvm.{name}imumnum(double {x}, double {y})"
        for name in ("min", "max")
        for pair in (("1.0", "2.0"), ("0.0", "-0.0"), ("0x7FF8000000000000", "1.0"))
        for x, y in (pair, pair[::-1])
    ),
    "i64 @llvm.experimental.cttz.elts(<4 x i1> <i1 0, i1 0, i1 1, i1 1>, i1 false)",
    "i64 @llvm.experimental.cttz.elts(<4 x i1> zeroinitializer, i1 false)",
    "<2 x i8> @llvm.vector.splice.left(<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, i32 1)",
    "i1 @llvm.allow.ubsan.check(i8 1)",
    "void @llvm.experimental.memset.pattern(ptr @out, i16 258, i64 3, i1 false)",
    "void @llvm.experimental.memset.pattern(ptr @out, i16 7, i64 0, i1 true)",
]


def test_expanded_intrinsics_compute_what_llvm_22_does():
    lines = []
    for number, call in enumerate(EXPANDED):
        type = call.partition(" @")[0]
        lines += [
            "store i64 0, ptr @out",
            f"%r{number} = " * (type != "void") + f"call {call}",
            f"store {type} %r{number}, ptr @out" * (type != "void"),
            f"%bits{number} = load i64, ptr @out",
            f"call i32 (ptr, ...) @printf(ptr @format, i64 %bits{number})",
        ]
    text = '@out = global i64 0\n@format = constant [6 x i8] c"%llx\\0A\\00"\n'
    text += "declare i32 @printf(ptr, ...)\ndefine i32 @main() {\n"
    text += "\n".join([*lines, "ret i32 0\n}"])
    output = older(text, 16)
    expected = run(tool("lli-22"), input=text).stdout.split()
    found = run(tool("lli-16"), input=output).stdout.split()
    assert dict(zip(EXPANDED, found, strict=True)) == dict(zip(EXPANDED, expected, strict=True))


@pytest.mark.parametrize(("mask", "status"), [("<i1 1, i1 1, i1 0>", 2), ("zeroinitializer", 9)])
def test_the_last_active_element(mask, status):
    """`lli-22` does not finish compiling this intrinsic on constants."""
    call = "call i32 @llvm.experimental.vector.extract.last.active(<3 x i32> <i32 1, i32 2, i32 3>"
    text = f"define i32 @main() {{\n%r = {call}, <3 x i1> {mask}, i32 9)\nret i32 %r\n}}"
    assert run(tool("lli-16"), input=older(text, 16), check=False).returncode == status


DEBUG_INFO = """
define void @f(i32 %x) !dbg !3 {
  %a = alloca i32, !DIAssignID !8
    #dbg_assign(i32 %x, !5, !DIExpression(), !8, ptr %a, !DIExpression(), !7)
    #dbg_value(i32 %x, !5, !DIExpression(DW_OP_constu, 1, DW_OP_eq, DW_OP_stack_value), !7)
  ret void, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_20, file: !1, nameTableKind: Apple)
!1 = !DIFile(filename: "a.cpp", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0,
  retainedNodes: !{!5, !9}, keyInstructions: true)
!4 = !DISubroutineType(cc: DW_CC_LLVM_PreserveNone, types: !{null})
!5 = !DILocalVariable(name: "x", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, dataSize: 31, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3, atomGroup: 1, atomRank: 2)
!8 = distinct !DIAssignID()
!9 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !3, entity: !6)
"""


@pytest.mark.parametrize(
    ("version", "present", "absent"),
    [
        (15, ["dbg.value(metadata i32 %x", "DW_LANG_C_plus_plus_14"], ["DIAssignID", "assign"]),
        (16, ["dbg.assign(metadata i32 %x", "dbg.value(metadata i1 poison"], ["Apple", "cc:"]),
        (19, ["#dbg_assign(i32 %x", "DW_OP_eq", "Apple", "cc:"], ["atomGroup", "dataSize"]),
        (21, ["atomGroup", "keyInstructions"], ["dataSize"]),
    ],
)
def test_debug_info(version, present, absent):
    output = older(DEBUG_INFO, version)
    assert [word for word in present + absent if word in output] == present


def test_branch_weights_lose_their_origin():
    text = function(
        "%r = select i1 undef, i8 1, i8 2, !prof !0",
        '!0 = !{!"branch_weights", !"expected", i32 1, i32 9}',
    )
    assert '!{!"branch_weights", i32 1, i32 9}' in older(text, 16)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("declare preserve_nonecc void @g()", "`preserve_nonecc` in @g needs LLVM 19, not 16"),
        ("declare void @g() sanitize_type", "`sanitize_type` in #0 needs LLVM 20"),
        ('@g = global i8 0, code_model "large"', "`code_model` in @g"),
        (function("atomicrmw usub_sat ptr %p, i8 1 monotonic"), "`usub_sat` in @f"),
        (function("atomicrmw fadd ptr %p, <2 x float> undef monotonic"), "on a vector in @f"),
        (function("call i64 @llvm.readsteadycounter()"), "@llvm.readsteadycounter needs LLVM 19"),
        (function("call i1 @llvm.coro.is_in_ramp()"), "@llvm.coro.is_in_ramp needs LLVM 22"),
        (
            function("call float @llvm.tan(float %y)", "@tanf = internal global i8 0"),
            "would call the module's own @tanf",
        ),
        (X86 + function("alloca { i64, i128 }"), "layout of { i64, i128 } differs in LLVM 16"),
        (X86 + "%t = type { i128, i8 }\n@g = external global [2 x %t]", "layout of"),
        (X86 + "declare void @g(ptr byval(i128))", "alignment of `byval.i128.`"),
    ],
)
def test_what_has_no_equal_is_named(text, cause):
    with pytest.raises(Unwritable, match=cause):
        older(text, 16)


def test_i128_is_written_where_its_place_is_the_same():
    text = X86 + "@g = global i128 0\n@h = global { i64, i64, i128 } zeroinitializer, align 32\n"
    text += function("call { i128, i1 } @llvm.sadd.with.overflow(i128 1, i128 2)")
    output = older(text, 16)
    assert "@g = global i128 0, align 16\n" in output and "align 32\n" in output
    assert "i128:128" not in output and "i128:128" in older(text, 19)


@pytest.mark.parametrize("version", [14, 16, 19, 22])
def test_bitcode_tells_its_version(version):
    bitcode = run(tool(f"llvm-as-{version}"), input=b"").stdout
    assert named_version(Input("a.bc", bitcode, True)) == version


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("declare void @f()", 15),
        ("declare void @f(ptr writable)", 18),
        ('@writable = global [8 x i8] c"samesign"', 15),
        ('!0 = !{!"clang version 17.0.1"}', 17),
    ],
)
def test_text_proves_a_version(text, version):
    assert proved_version(Input("a.ll", text.encode()), False) == version


WIDENS = "define i64 @f(i8 %x) {\n%a = and i8 %x, 7\n%r = sext i8 %a to i64\nret i64 %r\n}\n"


@pytest.mark.parametrize(("version", "has_flag"), [(16, False), (19, True)])
def test_input_means_the_version_that_wrote_the_bitcode(version, has_flag):
    bitcode = run(tool(f"llvm-as-{version}"), input=WIDENS.encode()).stdout
    output = run_optpy("-S", "-passes=instcombine", "-output-syntax=input", input=bitcode).stdout
    assert b"zext" in output and (b"nneg" in output) == has_flag


def test_input_cannot_be_written_for_bitcode_with_typed_pointers():
    bitcode = run(tool("llvm-as-14"), input=b"declare void @f(i8*)").stdout
    done = run_optpy("-S", "-output-syntax=input", input=bitcode, check=False)
    assert done.returncode and b"typed pointers" in done.stderr and not done.stdout


def test_a_preferred_syntax_falls_back_and_a_requested_one_does_not():
    module, warnings = optpy.parse("declare graalcc void @g()"), []
    assert b"graalcc" in OutputSyntax(module, None, preferred="llvm-16").write(warnings.append)
    assert len(warnings) == 1 and "needs LLVM 18" in warnings[0]
    with pytest.raises(OutputError, match="in LLVM 16's syntax"):
        OutputSyntax(module, "llvm-16", preferred="current").write(warnings.append)


@pytest.mark.parametrize(("named", "version"), [(16, 16), (22, None)])
def test_the_version_of_an_older_compiler(named, version):
    module = optpy.parse(f'!llvm.ident = !{{!0}}\n!0 = !{{!"clang version {named}.0.1"}}')
    assert OutputSyntax(module, None).older_version == version
