"""Statements that make one pointer out of others. They know each value that an index can have."""

from __future__ import annotations

from collections.abc import Callable

from fuzz.programs.builder import Builder
from fuzz.programs.model import Index, Pointer

_ELEMENTS = {1: "i8", 2: "i16", 4: "i32", 8: "i64", 16: "[2 x i64]"}
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": lambda left, right: left + right,
    "sub": lambda left, right: left - right,
    "mul": lambda left, right: left * right,
    "shl": lambda left, right: left << right,
    "or": lambda left, right: left | right,
    "xor": lambda left, right: left ^ right,
    "and": lambda left, right: left & right,
}


def place(b: Builder, base: Pointer, size: int) -> Pointer:
    """A pointer to `size` bytes, at or near `base`, which has that much room."""
    if b.chance(0.55):
        return base
    step = b.pick((1, 4, 8, min(size & -size, 8), min(size & -size, 8)))
    offset = step * b.pick(range(-(min(base.back, 8) // step), (base.room - size) // step + 1))
    return shifted(b, base, offset) if offset else base


def shifted(b: Builder, base: Pointer, offset: int) -> Pointer:
    flags = b.pick(("", "inbounds ", "inbounds nuw " if offset >= 0 else "inbounds "))
    if offset in (4, 8) and b.chance(0.3):
        steps = f"{{ i32, i32, i64 }}, ptr {base.name}, i32 0, i32 {offset // 4}"
    else:
        stride = b.pick([stride for stride in _ELEMENTS if not offset % stride])
        steps = f"{_ELEMENTS[stride]}, ptr {base.name}, i64 {offset // stride}"
    return b.add(base.moved(b.value(f"getelementptr {flags}{steps}", "%p"), [offset]))


def element(b: Builder) -> Pointer | bool:
    base = b.pointer(lambda each: each.room + each.back >= 16)
    if base is None:
        return False
    index = b.pick_late(b.scope.indices) if b.scope.indices and b.chance(0.8) else new_index(b)
    for _ in range(b.pick((0, 0, 1, 1, 2, 3))):
        index = derived_index(b, index)
    for stride in b.random.sample(list(_ELEMENTS), 3):
        if pointer := indexed(b, base, index, stride):
            b.scope.indices.append(index)
            return pointer
    return False


def indexed(b: Builder, base: Pointer, index: Index, stride: int) -> Pointer | None:
    """None if some value of the index leads out of the object."""
    offsets = [stride * value for value in index.values]
    if min(offsets) < -base.back or max(offsets) + min(stride, 8) > base.room:
        return None
    flags = b.pick(("", "inbounds ", "inbounds nuw " if min(offsets) >= 0 else "inbounds "))
    steps = f"{_ELEMENTS[stride]}, ptr {base.name}, i{index.bits} {index.name}"
    return b.add(base.moved(b.value(f"getelementptr {flags}{steps}", "%p"), offsets))


def choice(b: Builder) -> bool:
    first, second = b.pointer(), b.pointer()
    if first is None or second is None or first is second:
        return False
    name = b.value(f"select i1 {b.condition()}, ptr {first.name}, ptr {second.name}", "%p")
    b.add(first.either(second, name))
    return True


def disguise(b: Builder) -> bool:
    """The same address, by a way that an analysis has to see through, or give up on."""
    pointer = b.pointer(lambda each: each.may_show_address)
    if pointer is None:
        return False
    name = pointer.name
    match b.pick(range(8)):
        case 0:
            text = f"inttoptr i64 {b.value(f'ptrtoint ptr {name} to i64')} to ptr"
        case 1:
            packed = b.value(f"insertvalue {{ i64, ptr }} zeroinitializer, ptr {name}, 1")
            text = f"extractvalue {{ i64, ptr }} {packed}, 1"
        case 2:
            packed = b.value(f"insertelement <2 x ptr> zeroinitializer, ptr {name}, i32 1")
            text = f"extractelement <2 x ptr> {packed}, i32 1"
        case 3:
            text = f"freeze ptr {name}"
        case 4:
            text = f"call ptr @llvm.ptrmask(ptr {name}, i64 {-pointer.align})"
        case 5:
            text = f"call ptr @same(ptr {name})"
        case _:
            text = f"call ptr @derive(ptr {name})"
    b.add(pointer._replace(name=b.value(text, "%p")))
    return True


def new_index(b: Builder, *, is_narrow: bool = False) -> Index:
    number = b.number()
    match 2 if is_narrow else b.pick(range(5)):
        case 0:
            return Index(b.value(f"urem i64 {number}, 3", "%i"), 64, (0, 1, 2))
        case 1:
            mixed = b.value(f"mul i64 {number}, -7046029254386353131")
            return Index(b.value(f"lshr i64 {mixed}, 62", "%i"), 64, (0, 1, 2, 3))
        case 2:
            return Index(b.value(f"trunc i64 {number} to i2", "%i"), 2, (-2, -1, 0, 1))
    mask = b.pick((1, 1, 3))
    return Index(b.value(f"and i64 {number}, {mask}", "%i"), 64, tuple(range(mask + 1)))


def derived_index(b: Builder, index: Index) -> Index:
    """One more cast or operation, with only such flags as hold for every value."""
    bits, signed = index.bits, index.values
    unsigned = tuple(value % (1 << bits) for value in signed)
    if b.chance(0.5 if bits < 64 else 0.2):
        width = b.pick([each for each in (2, 3, 32, 64, 64) if each != bits])
        cast = "trunc" if width < bits else b.pick(("zext", "sext"))
        values = tuple(_signed(value, width) for value in (unsigned if cast == "zext" else signed))
        flags = " nneg" if cast == "zext" and min(signed) >= 0 and b.chance(0.5) else ""
        return Index(
            b.value(f"{cast}{flags} i{bits} {index.name} to i{width}", "%i"), width, values
        )
    opcode = b.pick(("add", "add", *_OPERATIONS))
    amount = 1 if opcode == "shl" else _signed(b.pick((1, 1, 2, 3, -1)), bits)
    operation = _OPERATIONS[opcode]
    values = tuple(_signed(operation(value, amount), bits) for value in signed)
    flags = ""
    if opcode == "or" and not any(value & amount for value in signed) and b.chance(0.7):
        flags = " disjoint"
    elif opcode in ("add", "sub", "mul", "shl"):
        if all(0 <= operation(v, amount % (1 << bits)) < 1 << bits for v in unsigned):
            flags += b.pick(("", " nuw"))
        if values == tuple(operation(value, amount) for value in signed):
            flags += b.pick(("", " nsw"))
    return Index(b.value(f"{opcode}{flags} i{bits} {index.name}, {amount}", "%i"), bits, values)


def _signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half
