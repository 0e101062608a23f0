"""What may run on a path where it did not, and what may be erased."""

import pytest

import optpy
from optpy import IRError
from optpy.transforms import erase_and_salvage, hoist, is_safe_to_speculate, is_trivially_dead


def parse(line, attributes=""):
    module = optpy.parse(f"""
    target datalayout = "e"
    @g = global [2 x i32] zeroinitializer, align 4
    @maybe = extern_weak global i32, align 4
    declare i32 @pure(i32) memory(none) nounwind willreturn
    declare i32 @strict(i32 noundef) memory(none) nounwind willreturn speculatable
    define void @f(i32 %x, ptr %p, ptr align 4 dereferenceable(4) %d) {attributes} {{
      %slot = alloca i32, align 4
      br label %next
    next:
      %late = alloca i32, align 4
      {line}
      ret void
    }}""")
    return module["f"].blocks[1].last.previous


@pytest.mark.parametrize(
    "line",
    [
        "add nsw i32 %x, 1",
        "udiv i32 %x, -1",
        "srem i32 %x, 3",
        "load i32, ptr %slot",
        "load i32, ptr getelementptr (i8, ptr @g, i64 4)",
        "call i32 @llvm.umax.i32(i32 %x, i32 1)",
    ],
)
def test_safe(line):
    assert is_safe_to_speculate(parse(line))


@pytest.mark.parametrize(
    "line",
    [
        "udiv i32 1, %x",
        "urem i32 %x, 0",
        "sdiv i32 %x, -1",
        "alloca i8",
        "store i32 0, ptr %slot",
        "load i32, ptr %p",
        "load i32, ptr %late",
        "load i32, ptr @maybe",
        "load i64, ptr %slot, align 4",
        "load i32, ptr %slot, align 8",
        "load volatile i32, ptr %slot",
        "load i32, ptr getelementptr (i8, ptr @g, i64 2)",
        "load i32, ptr getelementptr (i8, ptr @g, i64 8)",
        "load i32, ptr getelementptr (i8, ptr @g, i64 -4)",
        "%q = getelementptr i32, ptr @g, i32 %x\n load i32, ptr %q",
        "call i32 @pure(i32 %x)",
        "call i32 @strict(i32 %x)",
        "call fastcc i32 @llvm.umax.i32(i32 %x, i32 1)",
        "call i32 @llvm.umax.i32(i32 %x, i32 1) noreturn",
        'call i32 @llvm.umax.i32(i32 "liveoncall" %x, i32 1)',
    ],
)
def test_unsafe(line):
    assert not is_safe_to_speculate(parse(line))


def test_what_depends_on_the_function():
    assert is_safe_to_speculate(parse("load i32, ptr %d", "nofree nosync"))
    assert not is_safe_to_speculate(parse("load i32, ptr %d"))
    assert not is_safe_to_speculate(parse("load i32, ptr %slot", "sanitize_thread"))
    assert not is_safe_to_speculate(parse("call i32 @llvm.bswap.i32(i32 %x)", "presplitcoroutine"))


def test_hoisting_drops_what_would_be_undefined_behaviour():
    load = parse("load i32, ptr %slot, !range !{i32 0, i32 5}, !noundef !{}")
    call = parse("call noundef i32 @llvm.bswap.i32(i32 noundef %x)")
    for each in (load, call):
        hoist(each, each.function.entry.terminator)
        assert each.parent is each.function.entry
        assert "noundef" not in repr(each)
    assert list(load.metadata) == ["range"]


def test_erasing_returns_the_operands_that_die():
    call = parse("%y = add i32 %x, 1\n call i32 @pure(i32 %y)")
    add = call.previous
    assert (is_trivially_dead(add), is_trivially_dead(call)) == (False, True)
    with pytest.raises(IRError, match="still used"):
        erase_and_salvage(add)
    assert erase_and_salvage(call) == [add]
    assert not is_trivially_dead(parse("call void %p()"))
