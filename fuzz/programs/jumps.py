"""Calls that return twice, in each way that a program can spell one."""

from __future__ import annotations

from fuzz.parts import Part
from fuzz.programs import accesses, objects
from fuzz.programs.builder import Builder


def second_return(b: Builder) -> bool:
    """An object escapes after `setjmp`, another is written, and both are used after `longjmp`."""
    if not (b.signature.may_stop and b.may_nest):
        return False
    pointer = b.pointer(lambda each: each.fits_slot) or objects.escaping_object(b)
    if b.chance(0.6):
        objects.heap_object(b)
    # A stack slot that is written between the two returns would be indeterminate after the jump.
    lasting = b.pointer(lambda each: each.may_write and not each.may_be_stack)
    attempt, handler, join = map(b.name, ("attempt", "handler", "join"))
    fails, is_builtin = b.condition(), b.program.is_x86_64 and b.chance(0.25)
    with b.part():
        buffer = b.reserve("alloca [512 x i8], align 16")
        jumped = b.fixed_value((_builtin_setjmp if is_builtin else _setjmp)(b, buffer))
        is_first = b.fixed_value(f"icmp eq i32 {jumped}, 0")
        b.must(f"br i1 {is_first}, label %{attempt}, label %{handler}")
        b.label(attempt)
        if lasting is not None:
            b.do(f"store i8 77, ptr {lasting.name}")
        callee = "@attempt_builtin" if is_builtin else "@attempt"
        b.must(f"call void {callee}(ptr {pointer.name}, ptr {buffer}, i1 {fails})")
        if lasting is not None:
            b.do(f"store i8 78, ptr {lasting.name}")
        b.must(f"br label %{join}")
        b.label(handler)
        with b.nested():
            if lasting is not None and lasting.may_read and b.chance(0.7):
                accesses.load(b, lasting)
            accesses.store(b, pointer)
            b.do("call void @peek()")
            b.statements(0, 2)
        b.must(f"br label %{join}")
        b.label(join)
    return True


def _builtin_setjmp(b: Builder, buffer: str) -> str:
    b.must(f"store ptr {b.fixed_value('call ptr @llvm.frameaddress(i32 0)')}, ptr {buffer}")
    third = b.fixed_value(f"getelementptr i8, ptr {buffer}, i64 16")
    b.must(f"store ptr {b.fixed_value('call ptr @llvm.stacksave()')}, ptr {third}")
    return f"call i32 @llvm.eh.sjlj.setjmp(ptr {buffer})"


def _setjmp(b: Builder, buffer: str) -> str:
    """Of the declarations, only that of `_setjmp` has the attribute."""
    callee, parts = b.pick(("@_setjmp", "@setjmp")), b.program.parts
    match b.pick(range(5)):
        case 0:
            return f"call i32 @__sigsetjmp(ptr {buffer}, i32 0)"
        case 1:
            cell = b.name("@jumper")
            parts.append(Part([f"{cell} = internal global ptr {callee}"]))
            callee = b.fixed_value(f"load ptr, ptr {cell}")
        case 2:
            # An alias needs a definition, and this one leaves no frame of its own.
            own = b.name("@own_setjmp")
            b.program.define(
                f"internal i32 {own}(ptr %buffer) noinline nounwind returns_twice",
                f"%r = musttail call i32 {callee}(ptr %buffer)",
                "ret i32 %r",
            )
            callee = f"{own}.alias"
            parts.append(Part([f"{callee} = internal alias i32 (ptr), ptr {own}"]))
    return f"call i32 {callee}(ptr {buffer}){' returns_twice' * b.chance(0.4)}"
