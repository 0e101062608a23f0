"""A write whose bytes are overwritten in pieces, by other pieces on each path, or nearly so."""

from __future__ import annotations

from functools import partial

from fuzz.programs import accesses, addresses, calls, control, objects
from fuzz.programs.builder import Builder
from fuzz.programs.model import TEXT, Pointer
from fuzz.programs.plots import perhaps_nested, perhaps_show


def overwrite_on_paths(b: Builder) -> bool:
    """All of a write is covered, or one of its ends."""
    pointer = b.pointer(lambda each: each.may_write and each.room >= 16)
    if pointer is None or not b.may_nest:
        return False
    size = b.pick([size for size in (4, 8, 16, 24, 32) if size <= pointer.room])
    cut = b.pick(range(1, size))
    start, end = b.pick(((0, size), (0, size), (0, cut), (cut, size)))

    def story() -> None:
        write_range(b, pointer, 0, size)
        cover(b, pointer, start, end, fork_chance=0.8)

    perhaps_nested(b, story, 0.2)
    perhaps_show(b, pointer, 0.8)
    return True


def overwrite_middle(b: Builder) -> bool:
    """A large object's fill has gaps of about the size at which splitting it pays."""
    if not b.may_nest:
        return False
    pointer, end = objects.stack_object(b, b.pick((128, 192, 256))), 0
    while (start := end + b.pick((1, 4, 8, 16, 21))) + 64 < pointer.room:
        end = min(start + b.pick((63, 64, 67, 80, 96, 100)), pointer.room - 1)
        cover(b, pointer, start, end)
    perhaps_show(b, pointer, 0.9)
    return True


def copy_through(b: Builder) -> bool:
    """Bytes reach a reader by way of a copy, of which only a part is needed."""
    source = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 16)
    if source is None or not b.may_nest:
        return False
    size = min(source.room, 32)
    start = b.pick(range(size - 4))
    write_range(b, source, start, start + b.pick((1, 4, size - start)))
    copy = objects.stack_object(b, size)
    b.do(f"call void @llvm.memcpy(ptr {copy.name}, ptr {source.name}, i64 {size}, i1 false)")
    cut = b.pick(range(1, size))
    cover(b, copy, *b.pick(((0, cut), (cut, size))))
    accesses.look(b, copy)
    if b.chance(0.7):
        write_range(b, source, 0, size)
    return True


def cover(b: Builder, pointer: Pointer, start: int, end: int, fork_chance: float = 0.3) -> None:
    """Write a range. Now and then a piece is missing, or something may look first."""
    if b.chance(fork_chance):
        control.fork(b, *[partial(cover, b, pointer, start, end, 0.1)] * 2)
        return
    inner = {b.pick(range(start, end)) & b.pick((-1, -4, -4)) for _ in range(b.pick((0, 1, 2)))}
    cuts = sorted({start, end, *(cut for cut in inner if cut > start)})
    for index in b.random.sample(range(len(cuts) - 1), len(cuts) - 1):
        if b.chance(0.15):
            hazard(b, pointer)
        if not b.chance(0.06):
            write_range(b, pointer, cuts[index], cuts[index + 1])


def hazard(b: Builder, pointer: Pointer) -> None:
    """Something that may read or write the object, or leave."""
    b.scope.recent += [pointer] * 2
    ways = (calls.throw, calls.call_world, control.leave_early, accesses.load, accesses.store)
    if (b.chance(0.3) or b.pick(ways)(b) is False) and b.may_nest:
        b.statements(1, 1)


def write_range(b: Builder, base: Pointer, start: int, end: int) -> None:
    pointer, size = addresses.shifted(b, base, start) if start else base, end - start
    target = f"ptr align {b.pick((1, pointer.align))} {pointer.name}"
    if size in (1, 2, 3, 4, 8, 16) and b.chance(0.7):
        accesses.store_constant(b, pointer, size)
    elif size <= TEXT.room and b.chance(0.5):
        b.do(f"call void @llvm.memcpy({target}, ptr {TEXT.name}, i64 {size}, i1 false)")
    else:
        b.do(f"call void @llvm.memset({target}, i8 {b.pick(range(128))}, i64 {size}, i1 false)")
