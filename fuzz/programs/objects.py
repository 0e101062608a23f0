"""Statements that make objects, end them, and let them escape."""

from __future__ import annotations

from fuzz.programs.builder import Builder
from fuzz.programs.model import SLOT_ROOM, Pointer

_SIZES = (8, 16, 16, 24, 32, 32, 32, 48)


def new_pointer(b: Builder, name: str, size: int) -> Pointer:
    may_escape = b.signature.is_open and b.chance(0.7)
    return Pointer(
        name,
        size,
        align=16,
        origins=frozenset([name]),
        is_private=not may_escape,
        may_escape=may_escape,
        tag=b.pick(("", "", "int", "long")),
    )


def initialize(b: Builder, pointer: Pointer) -> None:
    name, size = pointer.name, pointer.room
    if b.chance(0.3):
        b.must(f"store <{size // 8} x i64> splat (i64 {b.pick((0, 1, 513))}), ptr {name}, align 1")
    else:
        align, byte = b.pick((1, 4, pointer.align)), b.pick((0, 0, 1, -86))
        b.must(f"call void @llvm.memset(ptr align {align} {name}, i8 {byte}, i64 {size}, i1 false)")


def stack_object(b: Builder, room: int = 0) -> Pointer:
    size = _size(b, room)
    with b.part():
        # Outside the entry block, each iteration of a loop makes another object.
        text = _alloca(b, size)
        name = b.fixed_value(text, "%a") if b.chance(0.15) else b.reserve(text)
        pointer = new_pointer(b, name, size)
        initialize(b, pointer)
    return b.add(pointer)


def heap_object(b: Builder, room: int = 0) -> Pointer | bool:
    if not b.signature.observes:
        return False
    with b.part():
        return b.add(_allocate(b, _size(b, room)))


def zeroed_object(b: Builder, size: int) -> Pointer:
    name = b.value(f"call ptr @calloc(i64 1, i64 {size})", "%m")
    return b.add(new_pointer(b, name, size)._replace(may_be_stack=False))


def escaping_object(b: Builder) -> Pointer:
    if b.chance(0.7):
        stack_object(b, SLOT_ROOM)
    else:
        heap_object(b, SLOT_ROOM)
    return b.amend_last(is_private=False, may_escape=True)


def short_lived_object(b: Builder) -> bool:
    if not b.may_nest:
        return False
    size, is_heap = b.pick(_SIZES), b.signature.observes and b.chance(0.5)
    with b.part(), b.nested():
        if is_heap:
            pointer = _allocate(b, size)
        else:
            pointer = new_pointer(b, b.reserve(_alloca(b, size)), size)
            b.must(f"call void @llvm.lifetime.start(ptr {pointer.name})")
            initialize(b, pointer)
        b.add(pointer)
        b.statements(2, 5)
        b.do(f"call void @{'free' if is_heap else 'llvm.lifetime.end'}(ptr {pointer.name})")
        if pointer.may_escape:
            b.reset_slots(b.scope.slots)
    return True


def local_slot(b: Builder) -> bool:
    if not b.signature.is_open or b.scope.slots[2:]:
        return False
    with b.part():
        b.scope.slots.append(b.reserve("alloca ptr"))
        b.reset_slots(b.scope.slots[-1:])
    return True


def escape(b: Builder, pointer: Pointer | None = None) -> bool:
    pointer = pointer or b.pointer(lambda each: each.fits_slot)
    if pointer is None or not b.scope.slots:
        return False
    name, slot = pointer.name, b.pick(b.scope.slots)
    match b.pick(range(12)):
        case 0:
            b.do(f"store i64 {b.value(f'ptrtoint ptr {name} to i64')}, ptr {slot}")
        case 1:
            b.value(f"atomicrmw xchg ptr {slot}, ptr {name} monotonic")
        case 2:
            old = b.value(f"load ptr, ptr {slot}")
            b.value(f"cmpxchg ptr {slot}, ptr {old}, ptr {name} monotonic monotonic")
        case 3:
            packed = b.value(f"insertvalue {{ ptr }} zeroinitializer, ptr {name}, 0")
            b.do(f"store {{ ptr }} {packed}, ptr {slot}")
        case 4 | 5:
            b.do(f"call void @{b.pick(('keep', 'keep_and_peek'))}(ptr {name})")
        case 6:
            b.do(f"call void @link(ptr {slot}, ptr {name})")
        case 7:
            b.do(f"call void @llvm.memmove(ptr {slot}, ptr {b.pick(b.scope.slots)}, i64 8, i1 0)")
        case _:
            b.do(f"store ptr {name}, ptr {slot}")
    return True


def recover(b: Builder) -> bool:
    """Get back whatever has escaped."""
    if not b.scope.slots:
        return False
    slot = b.pick(b.scope.slots)
    match b.pick(range(6)):
        case 0:
            text = f"inttoptr i64 {b.value(f'load i64, ptr {slot}')} to ptr"
        case 1:
            text = "call ptr @fetch()"
        case 2:
            text = f"extractvalue {{ ptr }} {b.value(f'load {{ ptr }}, ptr {slot}')}, 0"
        case _:
            text = f"load ptr, ptr {slot}"
    b.add(Pointer(b.value(text, "%p"), SLOT_ROOM))
    return True


def _size(b: Builder, room: int) -> int:
    """A multiple of 8, since objects are also allocated and filled as words."""
    return max(b.pick(_SIZES), room + -room % 8)


def _alloca(b: Builder, size: int) -> str:
    spellings = (f"[{size} x i8]", f"[{size // 4} x i32]", f"i64, i32 {size // 8}")
    return f"alloca {b.pick(spellings)}, align 16"


def _allocate(b: Builder, size: int) -> Pointer:
    is_zeroed = b.chance(0.4)
    call = f"@calloc(i64 {size // 8}, i64 8)" if is_zeroed else f"@malloc(i64 {size})"
    name = b.fixed_value(f"call ptr {call}", "%m")
    pointer = new_pointer(b, name, size)._replace(may_be_stack=False)
    if is_zeroed:
        return pointer
    if b.chance(0.3):
        good, bad = b.name("allocated"), b.name("failed")
        failed = b.fixed_value(f"icmp eq ptr {name}, null")
        b.must(f"br i1 {failed}, label %{bad}, label %{good}")
        b.label(bad)
        b.must("unreachable")
        b.label(good)
    is_used_early = b.chance(0.3)
    if is_used_early:
        with b.part():
            b.must(f"store i64 {b.pick((0, 9, 9))}, ptr {name}")
            if b.chance(0.5):
                b.do(f"call void @show(ptr {name}, i64 8)")
    initialize(b, pointer)
    if is_used_early and b.chance(0.5):
        b.do(f"call void @show(ptr {name}, i64 8)")
    return pointer
