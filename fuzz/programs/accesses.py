"""Statements that read and write memory."""

from __future__ import annotations

from fuzz.programs.addresses import place, shifted
from fuzz.programs.builder import Builder
from fuzz.programs.model import TEXT, Loaded, Pointer

_SIZES = (1, 1, 2, 3, 4, 4, 4, 8, 8, 8, 8)
_MASKS = ("<i1 1, i1 0, i1 1, i1 1>", "<i1 1, i1 0, i1 0, i1 0>", "<i1 0, i1 1, i1 1, i1 0>")
# A type, a value, the bytes that a store writes, and the stride.
_ODD_VALUES = (
    ("i24", "66051", 3, 4),
    ("i40", "4328719365", 5, 8),
    ("i56", "0", 7, 8),
    ("<3 x i8>", "<i8 1, i8 2, i8 3>", 3, 4),
    ("<3 x i16>", "<i16 1, i16 2, i16 3>", 6, 8),
)

# Access tags. `char` may alias the other two, and `field` is an `int` in a struct.
TBAA = """\
!0 = !{!"types"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"long", !1, i64 0}
!4 = !{!"box", !2, i64 0}
!5 = !{!1, !1, i64 0}
!6 = !{!2, !2, i64 0}
!7 = !{!3, !3, i64 0}
!8 = !{!4, !2, i64 0}"""
_TAGS = {"": ("!5",), "int": ("!6", "!6", "!8", "!5"), "long": ("!7", "!7", "!7", "!5")}


def target(b: Builder, size: int, *, writes: bool, reads: bool = False) -> Pointer | None:
    base = b.pointer(
        lambda p: p.room >= size and (p.may_write or not writes) and (p.may_read or not reads)
    )
    return base and place(b, base, size)


def store(b: Builder, pointer: Pointer | None = None) -> bool:
    size = b.pick([size for size in _SIZES if pointer is None or size <= pointer.room])
    pointer = pointer or target(b, size, writes=True)
    if pointer is None:
        return False
    type = f"i{8 * size}"
    if b.chance(0.65):
        value = _constant(b, size)
    else:
        value = b.number() if size == 8 else b.value(f"trunc i64 {b.number()} to {type}")
    _write(b, f"store {_access(b, pointer, size, f'{type} {value}', 'release')}")
    return True


def load(b: Builder, pointer: Pointer | None = None) -> bool:
    size = b.pick([size for size in _SIZES if pointer is None or size <= pointer.room])
    pointer = pointer or target(b, size, writes=False, reads=True)
    if pointer is None:
        return False
    type = f"i{8 * size}"
    name = b.value(f"load {_access(b, pointer, size, type, 'acquire')}")
    b.scope.loads.append(Loaded(name, type, pointer))
    b.use(name if size == 8 else b.value(f"zext {type} {name} to i64"))
    return True


def store_constant(b: Builder, pointer: Pointer, size: int = 1) -> None:
    b.do(f"store i{8 * size} {b.random.getrandbits(8 * size - 1)}, ptr {pointer.name}, align 1")


def load_byte(b: Builder, pointer: Pointer) -> None:
    b.use(b.value(f"zext i8 {b.value(f'load i8, ptr {pointer.name}')} to i64"))


def store_odd_size(b: Builder) -> bool:
    """A value that is shorter than its stride in an array, over a byte at or near its end."""
    type, value, size, stride = b.pick(_ODD_VALUES)
    pointer = target(b, stride, writes=True)
    if pointer is None:
        return False
    store_constant(b, shifted(b, pointer, b.pick((size - 1, size, stride - 1))))
    _write(b, f"store {type} {value}, ptr {pointer.name}, align 1")
    if pointer.may_read and b.chance(0.5):
        look(b, pointer)
    return True


def memset_pattern(b: Builder) -> bool:
    """It writes one value for each stride, and leaves the padding between them alone."""
    type, value, _, stride = b.pick((*_ODD_VALUES, ("i16", "258", 2, 2), ("i64", "0", 8, 8)))
    pointer = target(b, stride, writes=True)
    if pointer is None:
        return False
    count = _length(b, pointer.room // stride)
    if b.chance(0.7):
        store_constant(b, shifted(b, pointer, b.pick((0, stride - 1, stride - 1))))
    operands = f"ptr {pointer.name}, {type} {value}, i64 {count}, i1 {_is_volatile(b, pointer)}"
    _write(b, f"call void @llvm.experimental.memset.pattern({operands})")
    if pointer.may_read and b.chance(0.5):
        look(b, pointer)
    return True


def store_wide_field(b: Builder) -> bool:
    """An `i128` after an `i64` is at offset 8 or 16, as the layout has it."""
    base = b.pointer(lambda each: each.may_write and each.room >= 32)
    if base is None:
        return False
    store_constant(b, shifted(b, base, b.pick((8, 16, 24))), 8)
    field = b.value(f"getelementptr {{ i64, i128 }}, ptr {base.name}, i32 0, i32 1", "%p")
    store_constant(b, base.moved(field, [8, 16]), 16)
    if base.may_read and b.chance(0.6):
        look(b, base)
    return True


def store_in_pieces(b: Builder) -> bool:
    """Most of a range, in some order, with other statements in between."""
    piece, count = b.pick((1, 2, 4, 4, 8)), b.pick((2, 2, 3, 4))
    base = b.pointer(lambda each: each.may_write and each.room >= piece * count)
    if base is None:
        return False
    if b.chance(0.6):
        b.do(f"store i{8 * piece * count} {_constant(b, piece * count)}, ptr {base.name}, align 1")
    for index in b.random.sample(range(count), count - b.chance(0.3)):
        pointer = shifted(b, base, index * piece) if index else base
        opcode = "store volatile" if _is_volatile(b, pointer, chance=0.15) == "true" else "store"
        _write(b, f"{opcode} i{8 * piece} {_constant(b, piece)}, ptr {pointer.name}, align 1")
        if b.may_nest and b.chance(0.2):
            b.statements(1, 1)
    return True


def store_back(b: Builder) -> bool:
    """Store what an earlier load found, which may or may not still be there."""
    if not b.scope.loads and not load(b):
        return False
    name, type, source = b.pick_late(b.scope.loads)
    if source.may_write:
        b.scope.recent.append(source)
        _write(b, f"store {type} {name}, ptr {source.name}, align 1")
    return source.may_write


def write_again(b: Builder) -> bool:
    if b.scope.writes:
        b.do(b.pick_late(b.scope.writes))
    return bool(b.scope.writes)


def store_wide(b: Builder) -> bool:
    pointer = target(b, 16, writes=True)
    if pointer is None:
        return False
    word, name = _constant(b, 4), pointer.name
    vector = f"<4 x i32> <i32 {word}, i32 {b.pick((word, '3'))}, i32 {word}, i32 {word}>"
    if b.chance(0.6):
        _write(b, f"call void @llvm.masked.store({vector}, ptr {name}, <4 x i1> {b.pick(_MASKS)})")
    else:
        value = b.pick((vector, "{ i64, i64 } { i64 0, i64 1 }", "double -0.0", "double 0.0"))
        _write(b, f"store {value}, ptr {name}, align 1")
    return True


def load_masked(b: Builder) -> bool:
    pointer = target(b, 16, writes=False, reads=True)
    if pointer is None:
        return False
    operands = f"ptr {pointer.name}, <4 x i1> {b.pick(_MASKS)}, <4 x i32> zeroinitializer"
    vector = b.value(f"call <4 x i32> @llvm.masked.load({operands})")
    halves = b.value(f"bitcast <4 x i32> {vector} to <2 x i64>")
    b.use(b.value(f"extractelement <2 x i64> {halves}, i32 {b.pick((0, 1))}"))
    return True


def update(b: Builder) -> bool:
    pointer = b.pointer(lambda p: p.may_read and p.may_write and p.room >= 8 <= p.align)
    if pointer is None:
        return False
    ordering = b.pick(("monotonic", "seq_cst")) if b.signature.is_open else "monotonic"
    if b.chance(0.5):
        b.use(b.value(f"atomicrmw add ptr {pointer.name}, i64 3 {ordering}"))
    else:
        pair = b.value(f"cmpxchg ptr {pointer.name}, i64 0, i64 5 {ordering} monotonic")
        b.use(b.value(f"extractvalue {{ i64, i1 }} {pair}, 0"))
    return True


def memset(b: Builder) -> bool:
    pointer = target(b, 4, writes=True)
    if pointer is None:
        return False
    length, byte = _length(b, pointer.room), b.pick((0, 0, 1, -86))
    match b.pick(range(10)):
        case 0:
            _write(b, f"call ptr @memset(ptr {pointer.name}, i32 {byte}, i64 {length})")
        case 1:
            _write(b, f"call void @fill(ptr {pointer.name}, i64 {length})")
        case _:
            rest = f"i8 {byte}, i64 {length}, i1 {_is_volatile(b, pointer)}"
            _write(b, f"call void @llvm.memset({_aligned(b, pointer)}, {rest}){_tag(b, pointer)}")
    return True


def memcpy(b: Builder) -> bool:
    pointer, source = target(b, 4, writes=True), target(b, 4, writes=False, reads=True)
    if pointer is None or source is None:
        return False
    if b.chance(0.2):
        source = TEXT
    elif pointer.may_read and pointer.room >= 8 and b.chance(0.25):
        source = shifted(b, pointer, b.pick((1, 2, 4)))
    is_apart = source is TEXT or source.is_apart_from(pointer)
    name = "memcpy" if is_apart or source is pointer else "memmove"
    length = _length(b, min(pointer.room, source.room))
    if is_apart and b.chance(0.15):
        _write(b, f"call ptr @memcpy(ptr {pointer.name}, ptr {source.name}, i64 {length})")
    else:
        rest = f"ptr {source.name}, i64 {length}, i1 {_is_volatile(b, pointer, source)}"
        _write(b, f"call void @llvm.{name}({_aligned(b, pointer)}, {rest})")
    if b.chance(0.25):
        b.do(b.scope.writes[-1])
    return True


def string_call(b: Builder) -> bool:
    writes = b.chance(0.6)
    pointer = target(b, 8, writes=writes, reads=not writes)
    if pointer is None:
        return False
    name, length = pointer.name, _length(b, pointer.room)
    if not writes:
        b.use(b.value(f"call i64 @strnlen(ptr {name}, i64 {length})"))
    elif b.chance(0.5):
        _write(b, f"call ptr @strcpy(ptr {name}, ptr @word)")
    else:
        _write(b, f"call ptr @strncpy(ptr {name}, ptr @word, i64 {length})")
    return True


def scoped_pair(b: Builder) -> bool:
    """Two cells that differ now, though the next iteration of a loop may swap them."""
    base = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 16)
    if base is None or not b.scope.indices:
        return False
    index = b.pick(b.scope.indices)
    domain = b.node("distinct !{!self}")
    scopes = b.node(f"!{{{b.node(f'distinct !{{!self, {domain}}}')}}}")
    is_odd = b.value(f"trunc i{index.bits} {index.name} to i1")
    upper = b.value(f"getelementptr i8, ptr {base.name}, i64 8")
    first = b.value(f"select i1 {is_odd}, ptr {upper}, ptr {base.name}")
    second = b.value(f"select i1 {is_odd}, ptr {base.name}, ptr {upper}")
    with b.part():
        b.must(f"call void @llvm.experimental.noalias.scope.decl(metadata {scopes})")
        b.do(f"store i64 {b.number()}, ptr {first}, align 1, !alias.scope {scopes}")
        b.use(b.value(f"load i64, ptr {second}, align 1, !noalias {scopes}"))
    return True


def look(b: Builder, pointer: Pointer | None = None) -> bool:
    """Let the world read an object, without keeping its address."""
    pointer = pointer or b.pointer(lambda each: each.may_read)
    if pointer is None or not b.signature.observes:
        return load(b, pointer)
    if pointer.room >= 16 and pointer.align >= 8 and b.chance(0.2):
        b.do(f"tail call void @show_copy(ptr byval([16 x i8]) align 8 {pointer.name})")
    else:
        b.do(f"call void @show(ptr {pointer.name}, i64 {pointer.room})")
    return True


def _write(b: Builder, text: str) -> None:
    b.do(text)
    b.scope.writes.append(text)


def _constant(b: Builder, size: int) -> str:
    if b.chance(0.35):  # What a `memset` may have left there.
        return str(int.from_bytes(bytes([b.pick((0, 0, 1, 170))]) * size, signed=True))
    return str(b.random.getrandbits(8 * size - 1))


def _length(b: Builder, room: int) -> str:
    fitting = [
        index.name
        for index in b.scope.indices
        if index.bits == 64 and min(index.values) >= 0 and max(index.values) <= room
    ]
    if fitting and b.chance(0.3):
        return b.pick(fitting)
    return str(min(room, b.pick((room, room, 4, 8, 16, 24, b.random.randint(0, room)))))


def _is_volatile(b: Builder, *pointers: Pointer, chance: float = 0.05) -> str:
    is_allowed = b.signature.is_open and all(each.may_show_address for each in pointers)
    return "true" if is_allowed and b.chance(chance) else "false"


def _aligned(b: Builder, pointer: Pointer) -> str:
    return f"ptr align {b.pick((1, min(4, pointer.align), pointer.align))} {pointer.name}"


def _tag(b: Builder, pointer: Pointer) -> str:
    return f", !tbaa {b.pick(_TAGS[pointer.tag])}" if b.chance(0.7 if pointer.tag else 0.1) else ""


def _access(b: Builder, pointer: Pointer, size: int, operand: str, strong: str) -> str:
    volatile = "volatile " if _is_volatile(b, pointer) == "true" else ""
    text = f"{volatile}{operand}, ptr {pointer.name}"
    if size != 3 and pointer.align >= size and b.chance(0.08):
        orderings = ("unordered", "monotonic", strong) if b.signature.is_open else ("unordered",)
        return f"atomic {text} {b.pick(orderings)}, align {size}"
    return f"{text}, align {min(pointer.align, size & -size)}{_tag(b, pointer)}"
