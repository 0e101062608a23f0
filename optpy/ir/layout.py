"""Sizes, alignments and field offsets, from a module's data layout string."""

from __future__ import annotations

from typing import NamedTuple

from optpy.errors import IRError
from optpy.ir.checks import expect
from optpy.ir.types import (
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)


class _Pointer(NamedTuple):
    bits: int
    alignment: int
    index_bits: int


class _Measure(NamedTuple):
    bits: int
    alignment: int
    is_scalable: bool = False
    offsets: tuple[int, ...] = ()

    @property
    def allocated(self) -> int:
        return _round_up((self.bits + 7) // 8, self.alignment)

    @property
    def footprint(self) -> tuple[int, int, tuple[int, ...]]:
        return self.bits, self.allocated, self.offsets


class DataLayout:
    """The sizes and alignments of types on a target.

    Sizes are in bytes unless named otherwise. Those of scalable types are for `vscale` 1.

    Asking for the size of an unsized type is an error. That includes target extension types, whose
    layout only their target knows.

    A module that does not state its layout may be compiled under another one. `is_sized` is then
    also false for the types that could be laid out differently, so that no pass relies on them.
    """

    def __init__(self, text: str = "") -> None:
        self._text = expect(text, str, "a data layout")
        self._is_big_endian = False
        self._alloca_address_space = 0
        self._program_address_space = 0
        self._globals_address_space = 0
        self._non_integral: set[int] = set()
        self._pointers = {0: _Pointer(64, 8, 64)}
        self._alignments = {
            "i": {1: 1, 8: 1, 16: 2, 32: 4, 64: 4},
            "f": {16: 2, 32: 4, 64: 8, 128: 16},
            "v": {64: 8, 128: 16},
        }
        self._aggregate_alignment = 1
        self._measures: dict[Type, _Measure | None] = {}
        # The other layouts that may apply, or None if any layout may.
        self._alternatives: list[DataLayout] | None = []
        # A type that an edit may have relied on before the alternatives put it in doubt.
        self._wrongly_trusted: Type | None = None
        for specification in filter(None, text.split("-")):
            try:
                self._read(*specification.split(":"))
            except (ValueError, IndexError):
                raise IRError(f"{specification!r} is not valid in a data layout") from None

    def __repr__(self) -> str:
        return f"DataLayout({self.text!r})"

    @property
    def text(self) -> str:
        """The layout string. Assigning one changes all that the layout says."""
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        vars(self).update(vars(DataLayout(text)))

    @property
    def is_big_endian(self) -> bool:
        """Whether the most significant byte has the lowest address."""
        return self._is_big_endian

    @property
    def alloca_address_space(self) -> int:
        """The address space of stack slots."""
        return self._alloca_address_space

    @property
    def program_address_space(self) -> int:
        """The address space of functions."""
        return self._program_address_space

    @property
    def globals_address_space(self) -> int:
        """The default address space of global variables."""
        return self._globals_address_space

    def _read(self, head: str, *fields: str) -> None:
        kind = head[0]
        if head in ("e", "E"):
            self._is_big_endian = head == "E"
        elif head == "ni":
            self._non_integral.update(map(int, fields))
        elif kind == "p":
            flags = head[1:].partition("(")[0]
            space = int(flags.lstrip("ue") or 0)
            if flags[:1] in ("u", "e"):
                self._non_integral.add(space)
            bits = int(fields[0])
            index_bits = int(fields[3]) if len(fields) > 3 else bits
            self._pointers[space] = _Pointer(bits, int(fields[1]) // 8, index_bits)
        elif kind in self._alignments and head[1:].isdigit():
            self._alignments[kind][int(head[1:])] = int(fields[0]) // 8
        elif kind == "a":
            self._aggregate_alignment = max(1, int(fields[0]) // 8)
        elif kind == "A":
            self._alloca_address_space = int(head[1:])
        elif kind == "P":
            self._program_address_space = int(head[1:])
        elif kind == "G":
            self._globals_address_space = int(head[1:])

    def pointer_bits(self, address_space: int = 0) -> int:
        """The width of a pointer."""
        return self._pointer(address_space).bits

    def index_bits(self, address_space: int = 0) -> int:
        """The width in which `getelementptr` offsets wrap."""
        return self._pointer(address_space).index_bits

    def is_non_integral(self, address_space: int) -> bool:
        """Whether pointers of this address space have no stable integer value."""
        return address_space in self._non_integral

    def is_sized(self, type: Type) -> bool:
        """Whether the type has a size that can be relied on. Ask this before any size."""
        measure = self._measures.get(type) or self._try_measure(type)
        if measure is None or self._alternatives is None:
            return False
        return not self._alternatives or all(
            measure.footprint == other._measure(type).footprint for other in self._alternatives
        )

    def is_scalable(self, type: Type) -> bool:
        """Whether the size of the type is a multiple of `vscale`."""
        return self._measure(type).is_scalable

    def size_in_bits(self, type: Type) -> int:
        """The width of the type, without padding at its end."""
        return self._measure(type).bits

    def store_size(self, type: Type) -> int:
        """How many bytes a store of this type may overwrite."""
        return (self._measure(type).bits + 7) // 8

    def alloc_size(self, type: Type) -> int:
        """The distance between neighbours in an array."""
        return self._measure(type).allocated

    def alignment(self, type: Type) -> int:
        """The ABI alignment of the type."""
        return self._measure(type).alignment

    def field_offsets(self, struct: StructType) -> tuple[int, ...]:
        """Where each field of the struct starts."""
        return self._measure(struct).offsets

    def _pointer(self, address_space: int) -> _Pointer:
        return self._pointers.get(address_space) or self._pointers[0]

    def _measure(self, type: Type) -> _Measure:
        measure = self._measures.get(type) or self._try_measure(type)
        if measure is None:
            raise IRError(f"{type} has no known size")
        return measure

    def _try_measure(self, type: Type) -> _Measure | None:
        # A work list, because named structs can nest to any depth without a bracket.
        measures = self._measures
        pending = [(type, False)]
        while pending:
            current, has_parts = pending.pop()
            if has_parts:
                measures[current] = self._compute(current)
            elif current not in measures:
                measures[current] = None
                pending.append((current, True))
                pending.extend((part, False) for part in current.contained)
        return measures[type]

    def _compute(self, type: Type) -> _Measure | None:
        if isinstance(type, IntType):
            table = self._alignments["i"]
            width = min((bits for bits in table if bits >= type.bits), default=max(table))
            return _Measure(type.bits, table[width])
        if isinstance(type, PointerType):
            return _Measure(*self._pointer(type.address_space)[:2])
        if isinstance(type, FloatType):
            return _Measure(type.bits, self._listed_or_natural("f", type.bits))
        parts = [self._measures[part] for part in type.contained]
        sized = [part for part in parts if part is not None]
        if len(sized) != len(parts):
            return None
        if isinstance(type, VectorType):
            bits = sized[0].bits * type.count
            return _Measure(bits, self._listed_or_natural("v", bits), type.is_scalable)
        if isinstance(type, ArrayType):
            return sized[0]._replace(bits=8 * sized[0].allocated * type.count, offsets=())
        if isinstance(type, StructType) and not type.is_opaque:
            return self._lay_out(sized, type.is_packed)
        return None

    def _listed_or_natural(self, kind: str, bits: int) -> int:
        return self._alignments[kind].get(bits) or 1 << ((bits + 7) // 8 - 1).bit_length()

    def _lay_out(self, fields: list[_Measure], is_packed: bool) -> _Measure:
        offsets, size, widest = [], 0, 1
        for field in fields:
            alignment = 1 if is_packed else field.alignment
            size = _round_up(size, alignment)
            offsets.append(size)
            size += field.allocated
            widest = max(widest, alignment)
        return _Measure(
            8 * _round_up(size, widest),
            1 if is_packed else max(widest, self._aggregate_alignment),
            any(field.is_scalable for field in fields),
            tuple(offsets),
        )


def is_known(layout: DataLayout) -> bool:
    """Whether the layout is known. If not, even the byte order and pointer width may be wrong."""
    return layout._alternatives is not None


def set_alternatives(layout: DataLayout, texts: list[str] | None) -> None:
    """Set the other layouts that the module may be compiled under. None means any layout."""
    layout._alternatives = None if texts is None else list(map(DataLayout, texts))


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
