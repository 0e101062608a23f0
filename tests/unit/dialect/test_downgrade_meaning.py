"""Text for an older LLVM keeps each instruction, and promises no more than the module does."""

import pytest

import optpy
from optpy.dialect import Unwritable
from optpy.dialect.downgrade import downgrade


def older(text, version):
    return downgrade(str(optpy.parse(text)).encode(), version).decode()


@pytest.mark.parametrize(
    "call", ["%c = call i8 @llvm.scmp.i8.i8(i8 %x, i8 0)", "call void (...) @llvm.fake.use(i8 %x)"]
)
def test_a_lifetime_marker_outlasts_the_expansion_of_the_call_before_it(call):
    text = f"""define void @f(i8 %x) {{
      %a = alloca i32
      {call}
      call void @llvm.lifetime.start.p0(ptr %a)
      ret void
    }}"""
    assert "\n  call void @llvm.lifetime.start.p0(i64 4, ptr %a)\n" in older(text, 16)


@pytest.mark.parametrize(
    ("bundle", "version", "is_kept"),
    [
        ('"dereferenceable"(ptr %p, i64 %n)', 19, False),
        ('"dereferenceable"(ptr %p, i64 8)', 19, False),
        ('"separate_storage"(ptr %p, ptr null)', 15, False),
        ('"separate_storage"(ptr %p, ptr null)', 16, True),
        ('"align"(ptr %p, i64 8)', 15, True),
    ],
)
def test_an_assumption_is_ignored_where_it_would_mean_more(bundle, version, is_kept):
    text = f"""define void @f(ptr %p, i64 %n) {{
      call void @llvm.assume(i1 true) [{bundle}]
      ret void
    }}"""
    expected = bundle if is_kept else '"ignore"(' + bundle.partition("(")[2]
    assert expected in older(text, version)


def test_a_library_function_that_is_an_alias_is_not_declared_again():
    text = """@tan = weak alias double (double), ptr @own
    declare double @llvm.tan.f64(double)
    define double @own(double %x) { ret double %x }
    define double @f(double %x) {
      %r = call double @llvm.tan.f64(double %x)
      ret double %r
    }"""
    assert "call double @tan(double %x)" in older(text, 16)
    assert "declare double @tan" not in older(text, 16)


def test_fast_math_flags_leave_a_call_that_returns_a_struct_with_attributes():
    text = """define void @f(ptr %g) {
      %r = call nnan nofpclass(nan inf) { float, float } %g()
      ret void
    }"""
    assert "call nofpclass(nan inf) { float, float }" in older(text, 19)


@pytest.mark.parametrize(
    ("call", "since"),
    [
        ("void @llvm.memcpy.inline.p0.p0.i64(ptr %p, ptr %p, i64 %n, i1 false)", 19),
        ("void @llvm.memset.inline.p0.i64(ptr %p, i8 0, i64 %n, i1 false)", 19),
        ("<2 x ptr> @llvm.ptrmask.v2p0.v2i64(<2 x ptr> poison, <2 x i64> poison)", 18),
    ],
)
def test_operands_that_an_older_intrinsic_cannot_take_are_refused(call, since):
    text = f"define void @f(ptr %p, i64 %n) {{\n call {call}\n ret void\n}}"
    assert call in older(text, since)
    with pytest.raises(Unwritable, match=f"needs LLVM {since}"):
        older(text, since - 1)
