"""The memory that an instruction reaches through one of its operands."""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import Bytes, runs_of
from optpy.analysis.memory.pointers import MemoryObject, Pointers, fixed_size
from optpy.ir import CallBase, ConstantInt, Instruction, Type, Value, VectorType

# How much of the memory at a pointer a location is.
EXACT = 0  # `size` bytes, all of them.
AT_MOST = 1  # Some of the first `size` bytes.
SCALABLE = 2  # A multiple of `vscale` bytes.
AFTER = 3  # Any bytes from the pointer on.
ANYWHERE = 4  # Any bytes of the object, those before the pointer too.

MEMSETS = frozenset(["llvm.memset", "llvm.memset.inline"])
MEMORY_INTRINSICS = MEMSETS | {"llvm.memcpy", "llvm.memcpy.inline", "llvm.memmove"}
ATOMIC_MEMORY_INTRINSICS = frozenset(
    f"llvm.{name}.element.unordered.atomic" for name in ("memset", "memcpy", "memmove")
)

# For each function: the index of its length argument, and the extents of its two pointers.
_LENGTHS = dict.fromkeys(MEMORY_INTRINSICS | ATOMIC_MEMORY_INTRINSICS, (2, EXACT, EXACT))
_LENGTHS |= {
    "llvm.invariant.start": (0, EXACT, EXACT),
    "llvm.invariant.end": (1, EXACT, EXACT),
    "memcmp": (2, AT_MOST, AT_MOST),
    "bcmp": (2, AT_MOST, AT_MOST),
    "memchr": (2, AT_MOST, AT_MOST),
    "memccpy": (3, AT_MOST, AT_MOST),
    "strncpy": (2, EXACT, AT_MOST),
    # These abort, and write nothing, if the destination is too small.
    "__memset_chk": (2, AT_MOST, AT_MOST),
    "__memcpy_chk": (2, AT_MOST, AT_MOST),
    "memset_pattern4": (2, EXACT, EXACT),
    "memset_pattern8": (2, EXACT, EXACT),
    "memset_pattern16": (2, EXACT, EXACT),
}

# More runs of bytes than this are treated as one, with the gaps between them.
MAX_RUNS = 16


class Location:
    """It starts at `anchor` plus `offset`, in `object`. So does `pointer`, except in `of_range`.

    `size` is None unless `extent` is `EXACT` or `AT_MOST`. `tagged` is the instruction whose
    `!tbaa` describes the access, and `scoped` the one whose `!alias.scope` and `!noalias` do.
    `at` is the one that makes the access, so the conditions under which it runs hold.
    """

    __slots__ = (
        "anchor",
        "at",
        "extent",
        "object",
        "offset",
        "pointer",
        "scoped",
        "size",
        "tagged",
    )
    object: MemoryObject
    anchor: Value
    offset: int

    def __init__(
        self,
        pointers: Pointers,
        pointer: Value,
        extent: int = ANYWHERE,
        size: int | None = None,
        tagged: Instruction | None = None,
    ) -> None:
        address = pointers.addresses.get(pointer) or pointers.trace(pointer)
        self.object, self.anchor, self.offset = address
        self.pointer = pointer
        self.extent = extent
        self.size = size
        self.at = self.tagged = self.scoped = tagged

    def without_type(self) -> Location:
        """This location without its `!tbaa`, which does not keep two writes apart.

        In C and C++, a store may give memory a new type. `v = *i; *f = 1.0f; *i = v;` is valid
        if `i` and `f` point to the same heap memory, and it needs the last store.
        """
        untyped = Location.__new__(Location)
        untyped.object, untyped.anchor, untyped.offset = self.object, self.anchor, self.offset
        untyped.pointer, untyped.extent, untyped.size = self.pointer, self.extent, self.size
        untyped.at, untyped.tagged, untyped.scoped = self.at, None, self.scoped
        return untyped


class Locations:
    """Makes the locations of one function."""

    def __init__(self, pointers: Pointers) -> None:
        self.pointers = pointers
        self._extents: dict[Type, tuple[int, int | None]] = {}

    def of_value(self, access: Instruction, address: Value, type: Type) -> Location:
        """What a load, a store or an atomic operation on a value of `type` touches."""
        extent, size = self._extents.get(type) or self._extent_of(type)
        return Location(self.pointers, address, extent, size, access)

    def of_operand(self, call: CallBase, name: str, index: int) -> Location:
        """What a call may touch through a pointer operand. `name` is `CallEffects.name`."""
        extent, size = self._operand_extent(call, name, index) if name else (ANYWHERE, None)
        return Location(self.pointers, call.operands[index], extent, size, call)

    def of_range(
        self, call: CallBase | None, pointer: Value, start: int, size: int | None
    ) -> Location:
        """What a callee may touch from `start` bytes after a pointer on."""
        location = Location(self.pointers, pointer, AFTER if size is None else AT_MOST, size, call)
        location.offset += start
        return location

    def of_bytes(self, call: CallBase, pointer: Value, touched: Bytes) -> list[Location]:
        """Locations that have at least these bytes of a callee's summary."""
        mask = touched.mask
        if not touched:
            return []
        is_ragged = (mask ^ mask << 1).bit_count() > 2 * MAX_RUNS
        if touched.has_earlier or is_ragged or self.may_wrap(pointer):
            return [self.around(call, pointer, touched)]
        return [self.of_range(call, pointer, start, size) for start, size in runs_of(mask)]

    def around(self, call: CallBase, pointer: Value, touched: Bytes) -> Location:
        """One location at `pointer` that has at least these bytes."""
        if touched.has_earlier or self.may_wrap(pointer):
            return Location(self.pointers, pointer, tagged=call)
        return self.of_range(
            call, pointer, 0, None if touched.mask < 0 else touched.mask.bit_length()
        )

    def may_wrap(self, pointer: Value) -> bool:
        """Whether the offsets of a summary may be too large for the pointer's index type."""
        return self.pointers.index_bits(pointer) < 32

    def _extent_of(self, type: Type) -> tuple[int, int | None]:
        layout = self.pointers.layout
        found: tuple[int, int | None]
        if not layout.is_sized(type):
            found = AFTER, None
        elif layout.is_scalable(type):
            found = SCALABLE, None
        else:
            found = EXACT, layout.store_size(type)
        self._extents[type] = found
        return found

    def _operand_extent(self, call: CallBase, name: str, index: int) -> tuple[int, int | None]:
        operands = call.operands
        if name in ("llvm.lifetime.start", "llvm.lifetime.end"):
            size = self.pointers.size_of(self.pointers.trace(operands[0])[0])
            return (AFTER, None) if size is None else (EXACT, size)
        if index >= len(call.arguments):
            return ANYWHERE, None
        if name in _LENGTHS:
            if index == 1 and name.startswith("memset_pattern"):
                return EXACT, int(name.removeprefix("memset_pattern"))
            if index == 0 and name == "llvm.invariant.end":
                return EXACT, 0
            position, first, second = _LENGTHS[name]
            return _scaled(second if index else first, operands[position], 1)
        if name in ("strcpy", "strcat", "strncat"):
            return AFTER, None
        if name == "llvm.experimental.memset.pattern":
            return self._repeated(operands[1].type, operands[2])
        if name == "llvm.masked.load":
            return self._masked(call.type, operands[1])
        if name == "llvm.masked.store":
            return self._masked(operands[0].type, operands[2])
        if name == "llvm.matrix.column.major.load":
            return self._matrix(call.type, operands[1], operands[3], operands[4])
        if name == "llvm.matrix.column.major.store":
            return self._matrix(operands[0].type, operands[2], operands[4], operands[5])
        if name == "llvm.arm.neon.vld1":
            return self._extent_of(call.type)
        if name == "llvm.arm.neon.vst1":
            return self._extent_of(operands[1].type)
        return ANYWHERE, None

    def _repeated(self, type: Type, count: Value) -> tuple[int, int | None]:
        """An `i24` is stored every four bytes, and the fourth is not written."""
        stride, stored = fixed_size(type, self.pointers.layout), self._extent_of(type)[1]
        if isinstance(count, ConstantInt) and count.value == 1 and stored is not None:
            return EXACT, stored
        return _scaled(EXACT if stored == stride else AT_MOST, count, stride)

    def _masked(self, type: Type, mask: Value) -> tuple[int, int | None]:
        vector, layout = cast(VectorType, type), self.pointers.layout
        # Lanes of `i1`, `i24` or `x86_fp80` are packed in the vector, but a target that has to
        # access them one by one spaces them as in an array.
        stride = layout.alloc_size(vector.element)
        is_dense = layout.size_in_bits(vector.element) == 8 * stride
        if isinstance(mask, CallBase) and mask.intrinsic.startswith("llvm.get.active.lane.mask."):
            first, end = mask.arguments
            if is_dense and isinstance(first, ConstantInt) and isinstance(end, ConstantInt):
                lanes = end.unsigned - first.unsigned
                if lanes > 0 and (lanes <= vector.count or not vector.is_scalable):
                    return EXACT, min(lanes, vector.count) * stride
        return (AFTER, None) if vector.is_scalable else (AT_MOST, vector.count * stride)

    def _matrix(
        self, type: Type, stride: Value, rows: Value, columns: Value
    ) -> tuple[int, int | None]:
        if not isinstance(stride, ConstantInt):
            return AFTER, None
        height, width = cast(ConstantInt, rows).unsigned, cast(ConstantInt, columns).unsigned
        layout = self.pointers.layout
        element = layout.alloc_size(type.scalar)
        is_dense = stride.unsigned == height and layout.size_in_bits(type.scalar) == 8 * element
        return EXACT if is_dense else AT_MOST, (stride.unsigned * (width - 1) + height) * element


def _scaled(extent: int, count: Value, unit: int | None) -> tuple[int, int | None]:
    if isinstance(count, ConstantInt) and count.value >= 0 and unit is not None:
        return extent, count.value * unit
    return AFTER, None
