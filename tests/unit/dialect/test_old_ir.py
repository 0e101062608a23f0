"""IR that LLVM 22 refuses: read if it has an exact modern equal, and explained if not."""

import pytest
from support import run, run_optpy, tool

import optpy
from optpy.errors import InputError, ParseError, VerifyError

TABLES = "%t = type { [3 x i8*], [5 x i8*] }\n@vt = external global %t\n"


def function(*lines):
    return "\n".join(["define void @f(i32* %p) {", *lines, "ret void }"])


@pytest.mark.parametrize(
    ("old", "modern"),
    [
        (
            TABLES + "@p = global i8** getelementptr (%t, %t* @vt, i32 0, inrange i32 1, i32 2)",
            "getelementptr inrange(-16, 24) (%t, ptr @vt, i32 0, i32 1, i32 2)",
        ),
        (
            'target triple = "i386-linux"\n@vt = external global { [4 x ptr] }\n'
            "@p = global ptr getelementptr inbounds ({ [4 x ptr] }, ; (\n"
            " ptr @vt, i32 0, inrange i32 0, i32 2)",
            "inbounds inrange(-8, 8) (",
        ),
        (
            "%s = type { i8 }\ndeclare void @f(%s* noalias sret, [2 x i8*]* byval align 8 %x)",
            "(ptr noalias sret(%s), ptr byval([2 x ptr]) align 8)",
        ),
        (function("call void @f(i32* byval %p)"), "@f(ptr byval(i32) %p)"),
        (function('call void asm "", "=*m,r"(i32* %p, i32* %p)'), "elementtype(i32) %p, ptr %p)"),
        (
            function(
                'callbr void asm "", "r,X"(i32* %p, i8* blockaddress(@f, %b))',
                "to label %a [label %b] a: ret void b:",
            ),
            '"r,!i"(ptr %p)',
        ),
        (
            "declare i64 @llvm.aarch64.ldxr.p0i32(i32*)\n"
            + function("call i64 @llvm.aarch64.ldxr.p0i32(i32* %p)"),
            "(ptr elementtype(i32) %p)",
        ),
        (
            "declare void @f()\n@llvm.global_ctors = appending global [1 x { i32, void ()* }] "
            "[{ i32, void ()* } { i32 1, void ()* @f }]",
            "{ i32 1, ptr @f, ptr null }",
        ),
        ("declare x86_mmx @f(x86_mmx*)", "declare <1 x i64> @f(ptr)"),
        ("$c = comdat noduplicates\n@c = global i8 0, comdat", "comdat nodeduplicate"),
        ("@x = hidden dllexport global i8 0", "protected dllexport"),
        ("declare x86_intrcc void @f([5 x i64]*, i64)", "(ptr byval([5 x i64]), i64)"),
        ('deplibs = ["m"]\n@x = global i8 0', "@x = global i8 0"),
        ("@x = global i32 zext (i8 -1 to i32)", "i32 255"),
        ("@x = global i8 mul nsw (i8 sdiv (i8 -7, i8 2), i8 lshr (i8 -128, i8 6))", "i8 -6"),
        ("@x = global i8 select (i1 icmp ult (i8 -1, i8 1), i8 3, i8 4)", "i8 4"),
    ],
)
def test_exact_equals(old, modern, tmp_path):
    module = optpy.parse(old)
    assert modern in str(module)
    module.named_metadata["changed"] = []
    optpy.save(module, tmp_path / "out.ll", syntax="input")
    lines = [line.partition(" ;")[0] for line in old.split("\n")]
    assert (tmp_path / "out.ll").read_text().split("\n") == [*lines, "!changed = !{}", ""]


@pytest.mark.parametrize("version", [14, 16])
def test_inrange_means_what_llvm_upgrades_it_to(version):
    source = "struct A { virtual void f(); }; struct B { virtual void g(); virtual void h(); };"
    source += "struct C : A, B { C(); void g(); }; C::C() {}"
    clang = [tool(f"clang++-{version}"), "-xc++", "-S", "-emit-llvm", "-o-", "-"]
    text = run(*clang, input=source).stdout
    assert "inrange i32" in text
    current = run_optpy("-output-syntax=current", input=text).stdout
    # Each table has two words in front of its functions.
    assert (
        "inrange(-16, 16) ({ [4 x ptr], [4 x ptr] }, ptr @_ZTV1C, i32 0, i32 1, i32 2)" in current
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "@g = global i8 0\n@x = global i64 and (i64 ptrtoint (i8* @g to i64), i64 7)",
            "2:17: error: the constant expression `and` was removed from LLVM; compute the value",
        ),
        ("@x = global i8 udiv (i8 1, i8 0)", "`udiv` was removed from LLVM"),
        ("@x = global i8 extractvalue ({i8} {i8 1}, 0)", "`extractvalue` was removed from LLVM"),
        (function("%v = load i32* %p"), "`load` without its own type was removed from LLVM"),
        ("!0 = metadata !{}", "`metadata` in a node was removed from LLVM"),
        ("declare webkit_jscc void @f()", "`webkit_jscc` was removed from LLVM"),
        (
            "@g = global i8 0\n@p = global i8* getelementptr (i8, i8* @g, inrange i64 undef)",
            "this form of `inrange` was removed from LLVM",
        ),
    ],
)
def test_what_has_no_equal(text, words):
    with pytest.raises(ParseError) as raised:
        optpy.parse(text)
    assert words in str(raised.value)


def test_a_failed_upgrade_of_an_intrinsic_is_explained():
    with pytest.raises(InputError, match="cannot upgrade a call of an intrinsic"):
        optpy.parse(
            "declare i8 @llvm.ctlz.i32(i32)\n" + function("%n = call i8 @llvm.ctlz.i32(i32 1)")
        )


def test_an_error_after_an_upgrade_points_into_the_users_text():
    with pytest.raises(ParseError) as raised:
        optpy.parse("declare void @f(i8* byval, x86_mmx, oops)")
    assert (raised.value.line, raised.value.column) == (1, 37)


@pytest.mark.parametrize(
    "text",
    [
        "declare void @f(ptr byval)",
        "@llvm.global_ctors = appending global [0 x { i32, ptr }] zeroinitializer",
        'define void @f(ptr %p) { call void asm "", "=*m"(ptr %p) ret void }',
        "inrange byval ) sret",
        "%t = type { %t }\n@p = global ptr getelementptr (%t, ptr null, inrange i32 0",
    ],
)
def test_what_was_never_valid_stays_an_error(text):
    with pytest.raises((ParseError, VerifyError)):
        optpy.parse(text)
