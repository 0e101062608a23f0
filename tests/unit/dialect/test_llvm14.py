"""`-output-syntax=llvm-14` prints what `opt-14 -S` prints, byte for byte."""

from pathlib import Path

import pytest
from support import run, tool

import optpy
from optpy.errors import OutputError

INPUTS = Path(__file__).parent / "llvm14_inputs"
PASSES = "globaldce,deadargelim,dse"


@pytest.fixture
def written(tmp_path):
    def write(text, passes="", syntax="llvm-14"):
        module = optpy.parse(text, name="<stdin>")
        if passes:
            optpy.run(module, passes, syntax=syntax)
        optpy.save(module, tmp_path / "out.ll", syntax=syntax)
        return (tmp_path / "out.ll").read_text()

    return write


def opt_14(text, *flags):
    return run(tool("opt-14"), "-S", *flags, input=text).stdout


def test_an_empty_module_has_a_header(written):
    assert written("") == "; ModuleID = '<stdin>'\nsource_filename = \"<stdin>\"\n"


def test_untidy_text(written):
    text = (INPUTS / "untidy.ll").read_text()
    assert written(text) == opt_14(text)


@pytest.mark.parametrize(
    "head",
    [
        "",
        'target triple = "x86_64-unknown-linux-gnu"',
        'target datalayout = "e-p:32:32-i64:32:64-i128:32-a:0:32"',
    ],
)
def test_default_alignments_follow_the_stated_layout_alone(written, head):
    types = ["i1", "i64", "i128", "i8*", "{i8}", "<3 x i32>", "[2 x double]"]
    lines = [f"%p{i} = alloca {t}\nload {t}, {t}* %p{i}" for i, t in enumerate(types)]
    text = "\n".join([head, "define void @f() {", *lines, "ret void }"])
    assert written(text) == opt_14(text)


@pytest.mark.parametrize("source", ["records.c", "shapes.cpp"])
@pytest.mark.parametrize("level", ["-O0", "-O2", "-O1 -Xclang -disable-llvm-passes"])
def test_what_clang_14_emits(written, source, level):
    flags = ["-g", "-S", "-emit-llvm", "--target=x86_64-linux-gnu", *level.split(), "-o", "-"]
    text = run(tool("clang-14"), *flags, INPUTS / source).stdout
    assert written(text) == opt_14(text)
    ours, theirs = written(text, PASSES), opt_14(written(text, PASSES, "input"))
    assert ours.replace("poison", "undef") == theirs.replace("poison", "undef")


def test_the_attributes_of_intrinsics(written):
    declarations = """
        void @llvm.memcpy.element.unordered.atomic.p0i8.p0i8.i64(i8*, i8*, i64, i32)
        void @llvm.memset.element.unordered.atomic.p0i8.i64(i8*, i8, i64, i32)
        void @llvm.memcpy.inline.p0i8.p0i8.i64(i8*, i8*, i64, i1)
        void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
        void @llvm.memmove.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
        void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)
        void @llvm.lifetime.end.p0i8(i64, i8*)
        void @llvm.invariant.end.p0i8({}*, i64, i8*)
        <2 x i8> @llvm.masked.load.v2i8.p0v2i8(<2 x i8>*, i32, <2 x i1>, <2 x i8>)
        void @llvm.masked.store.v2i8.p0v2i8(<2 x i8>, <2 x i8>*, i32, <2 x i1>)
        void @llvm.init.trampoline(i8*, i8*, i8*)
        void @llvm.va_copy(i8*, i8*)
        i8* @llvm.stacksave()
        void @llvm.sideeffect()
        void @llvm.assume(i1)
        i8* @llvm.launder.invariant.group.p0i8(i8*)
        {i8*, i1} @llvm.type.checked.load(i8*, i32, metadata)
        i1 @llvm.type.test(i8*, metadata)
        i64 @llvm.expect.i64(i64, i64)
        void @llvm.donothing()
        i32 @llvm.eh.typeid.for(i8*)
        void @llvm.trap()
        i8 @llvm.ctlz.i8(i8, i1)
        i64 @llvm.objectsize.i64.p0i8(i8*, i1, i1, i1)
        void @llvm.dbg.value(metadata, i64, metadata, metadata)
        {i8, i1} @llvm.umul.with.overflow.i8(i8, i8)
        float @llvm.fmuladd.f32(float, float, float)
        float @llvm.log2.f32(float)
    """
    text = "".join(f"declare {line} cold\n" for line in declarations.strip().splitlines())
    assert written(text) == opt_14(text)


def test_passes_give_undef_and_the_input_keeps_its_poison(written):
    text = """
        define void @ignores(i32 %unused, i32 %used) { call void @use(i32 %used) ret void }
        declare void @use(i32)
        define void @f(i32 %x) { call void @ignores(i32 %x, i32 poison) ret void }
    """
    assert "@ignores(i32 undef, i32 poison)" in written(text, "deadargelim")
    assert written(text, "deadargelim") == opt_14(text, "-passes=deadargelim")
    assert "@ignores(i32 poison, i32 poison)" in written(text, "deadargelim", "input")


UNUSUAL = {
    "backslashes in assembly": r"""
        module asm ""
        module asm ".ascii \22a\5C0Ab\22\0A\0Anop"
        module asm ""
    """,
    "a program address space": """
        target datalayout = "P1"
        define void @f(void ()* %p, void () addrspace(1)* %q) addrspace(0) {
          call addrspace(0) void %p()
          call void %q()
          ret void
        }
        declare void @g() unnamed_addr
    """,
    "casts that fold": """
        @g = global i8 0
        @p = global i8* bitcast (i8* @"g" to i8*)
        @a = alias i8, bitcast (i8* @g to i8*)
    """,
    "a quoted name that is upgraded": """
        declare void @llvm.lifetime.start(i64, i8*)
        define void @f(i8* %p) { call void @"llvm.lifetime.start"(i64 1, i8* %p) ret void }
    """,
    "a type that LLVM 22 lacks": """
        %x86_mmx = type {x86_mmx}
        define void @f(x86_mmx* %p) { alloca %x86_mmx load x86_mmx, x86_mmx* %p ret void }
    """,
    "a renamed debug constant": """
        @g = global i8* null
        !n = !{!0}
        !0 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: null)
    """,
    "control characters in metadata": r"""
        @g = global i8* null
        !n = !{!0, !1}
        !0 = !{!"\010\01"}
        !1 = !{i8** @g}
    """,
}


@pytest.mark.parametrize("case", UNUSUAL)
def test_unusual_text(written, case):
    assert written(UNUSUAL[case]) == opt_14(UNUSUAL[case])


def test_an_old_lifetime_marker_is_not_given_the_name_for_another_type(written):
    text = "declare void @llvm.lifetime.start(i64, i32*)"
    assert opt_14(written(text)) == opt_14(text)


def test_a_truncated_zero_is_folded(written):
    assert "@g = global i32 0\n" in written("@g = global i32 trunc (i64 0 to i32)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("declare void @f(ptr)", "pointers"),
        ("declare void @f() memory(none)", r"attribute `memory\(none\)`"),
        ("declare void @f() uwtable(sync)", r"attribute `uwtable\(sync\)`"),
        ("declare range(i8 0, 2) i8 @f()", "no `range`"),
        ("define i8 @f(i16 %x) { %y = trunc nuw i16 %x to i8 ret i8 %y }", "no `nuw`"),
        ("@g = global <2 x i8> splat (i8 1)", "no `splat`"),
        ('!n = !{!0} !0 = !DISubprogram(spFlags: 0, targetFuncName: "f")', "no `targetFuncName`"),
        ("define i8 @f(i8 %0) { %5 = add i8 %0, 1 ret i8 %5 }", "gap .* %5"),
    ],
)
def test_what_llvm_14_cannot_read_is_refused(written, text, cause):
    assert run(tool("opt-14"), "-S", input=text, check=False).returncode
    with pytest.raises(OutputError, match=f"LLVM 14's syntax: .*{cause}"):
        written(text)
