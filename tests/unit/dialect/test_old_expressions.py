"""Removed constant expressions are read as their value, or as instructions."""

import pytest
from support import run, run_optpy, tool

import optpy
from optpy.errors import ParseError

ADDRESS = "i64 ptrtoint (i8* @g to i64)"
ABSENT = "i64 ptrtoint (i8* @absent to i64)"
GLOBALS = "@g = global i8 0, align 64\n@absent = extern_weak global i8\n"
PAIR_SIZE = (
    "i64 ptrtoint ({ i8, i64 }* getelementptr ({ i8, i64 }, { i8, i64 }* null, i32 1) to i64)"
)


def current(text):
    return str(optpy.parse(text))


@pytest.mark.parametrize(("layout", "size"), [("e-i64:64", 48), ("e-i64:32", 36)])
def test_a_size_is_folded_under_the_layout(layout, size):
    text = f'target datalayout = "{layout}"\n@n = global i64 mul ({PAIR_SIZE}, i64 3)\n'
    text = current(text + f"define i64 @f() {{ ret i64 mul nuw ({PAIR_SIZE}, i64 3) }}")
    assert f"global i64 {size}" in text
    assert f"ret i64 {size}" in text


def test_without_a_layout_a_size_is_left_to_the_target():
    assert "= mul i64 ptrtoint" in current(
        f"define i64 @f() {{ ret i64 mul ({PAIR_SIZE}, i64 3) }}"
    )
    with pytest.raises(ParseError, match="`mul` was removed"):
        optpy.parse(f"@n = global i64 mul ({PAIR_SIZE}, i64 3)")


def main(*lines):
    return (
        GLOBALS
        + "\n".join(["define i64 @value() {", *lines, "}"])
        + "\ndefine i32 @main() { %v = call i64 @value() %r = trunc i64 %v to i32 ret i32 %r }"
    )


def phi_of(expression, is_taken):
    return main(
        f"br i1 {str(is_taken).lower()}, label %2, label %1",
        "br label %2",
        f"%3 = phi i64 [ {expression}, %0 ], [ 5, %1 ]",
        "ret i64 %3",
    )


LOW_BITS = f"i64 and ({ADDRESS}, i64 63)"
PROGRAMS = [
    (main(f"ret i64 add (i64 or ({LOW_BITS}, i64 8), i64 1)"), 9),
    (main("ret i64 select (i1 icmp ne (i8* @absent, i8* null), i64 1, i64 2)"), 2),
    (main(f"%v = sub i64 7, shl ({LOW_BITS}, i64 1)", "ret i64 %v"), 7),
    (
        main(f"ret i64 fptosi (float fadd (float uitofp ({LOW_BITS} to float), float 4.0) to i64)"),
        4,
    ),
    (
        main(
            f"%v = extractvalue {{ i8, [2 x i64] }} {{ i8 1, [2 x i64] [i64 3, i64 or ({LOW_BITS},"
            " i64 6)] }, 1, 1",
            "ret i64 %v",
        ),
        6,
    ),
    (
        main(
            f"%v = extractelement <2 x i64> <i64 or ({LOW_BITS}, i64 3), i64 1>, i32 0",
            "ret i64 %v",
        ),
        3,
    ),
    (
        main(
            "switch i8 1, label %end [ i8 1, label %end ]",
            f"end: %v = phi i64 [ or ({ABSENT}, i64 4), %0 ], [ or ({ABSENT}, i64 4), %0 ]",
            "ret i64 %v",
        ),
        4,
    ),
    *[(phi_of(f"{op} (i64 9, {ABSENT})", False), 5) for op in ("udiv", "sdiv", "urem", "srem")],
    (phi_of(f"sdiv (i64 {-(2**63)}, i64 add ({ABSENT}, i64 -1))", False), 5),
    (phi_of(f"sdiv (i64 -9, i64 add ({ABSENT}, i64 -1))", True), 9),
    (phi_of(f"srem (i64 9, i64 add ({ABSENT}, i64 -7))", True), 2),
    (phi_of(f"udiv (i64 9, i64 add ({ABSENT}, i64 3))", True), 3),
    (main("br i1 true, label %2, label %1", f"ret i64 udiv (i64 1, {ABSENT})", "ret i64 8"), 8),
]


@pytest.mark.parametrize(("text", "status"), PROGRAMS)
def test_instructions_compute_the_same(text, status):
    assert run(tool("lli-22"), "-O0", input=current(text), check=False).returncode == status


def test_the_input_syntax_has_the_instructions():
    text = (
        GLOBALS + "define internal void @f(i8* %unused, i8* %p) { store i8 0, i8* %p ret void }\n"
    )
    tagged = f"i8* inttoptr (i64 or ({ADDRESS}, i64 1) to i8*)"
    text += f"define void @main() {{\n  call void @f({tagged}, {tagged})\n  ret void\n}}"
    written = run_optpy("-deadargelim", "-output-syntax=input", input=text).stdout
    assert (
        "%constexpr.3 = inttoptr i64 %constexpr.2 to i8*\n  call void @f(i8* %constexpr.3)"
        in written
    )


def test_a_phis_operand_is_computed_in_the_incoming_block():
    """A coroutine may resume on another thread, where `@local` has another address."""
    text = """@local = thread_local global i8 0
    declare void @suspend()
    define i64 @f(i1 %c) {
      br i1 %c, label %"a b", label %end
    "a b":
      call void @suspend()
      br label %end
    end:
      %v = phi i64 [ 0, %0 ], [ or (i64 ptrtoint (i8* @local to i64), i64 1), %"a b" ]
      ret i64 %v
    }"""
    assert "call void @suspend()\n  %constexpr.0 = or i64" in current(text)


def test_nothing_is_computed_in_the_block_of_a_catchswitch():
    text = f"""declare void @g.throws()
    define void @f() personality void ()* @g.throws {{
      invoke void @g.throws() to label %end unwind label %dispatch
    dispatch:
      %switch = catchswitch within none [label %catch] unwind to caller
      br label %end
    catch:
      %v = phi i64 [ {LOW_BITS[4:]}, %dispatch ]
      %pad = catchpad within %switch []
      catchret from %pad to label %end
    end:
      ret void
    }}"""
    assert ", 63\n  invoke void" in current(GLOBALS + text)


def test_phis_of_different_types_do_not_share_an_operand():
    phis = [f"%{name} = phi %{name.upper()} [ {{ {LOW_BITS} }}, %0 ]" for name in "ab"]
    text = "%A = type { i64 }\n%B = type { i64 }\n" + main("br label %1", *phis, "ret i64 0")
    assert "insertvalue %B undef" in current(text)


@pytest.mark.parametrize(("divisor", "is_guarded"), [(127, False), (255, True), (256, True)])
def test_a_divisor_that_wraps_is_guarded(divisor, is_guarded):
    phi = f"%v = phi i8 [ sdiv (i8 ptrtoint (i8* @g to i8), i8 {divisor}), %0 ]"
    assert ("freeze" in current(main("br label %1", phi, "ret i64 0"))) == is_guarded


def test_an_expression_in_a_splat_is_named():
    with pytest.raises(ParseError, match="`and` was removed"):
        optpy.parse(main(f"%v = extractelement <2 x i64> splat ({LOW_BITS}), i32 0", "ret i64 %v"))


def test_new_names_avoid_those_of_the_text():
    text = main("%constexpr.0 = add i64 1, 1", f"ret i64 or ({ADDRESS}, i64 1)")
    assert "ret i64 %constexpr.x.0" in current(text)


def test_an_error_after_an_expansion_points_into_the_users_text():
    with pytest.raises(ParseError) as raised:
        optpy.parse(main(f"%v = add i64 1, or ({ADDRESS}, i64 1)", "ret x86_mmx oops"))
    assert (raised.value.line, raised.value.column) == (5, 13)
