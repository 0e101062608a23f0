"""The sections and symbols of an object file that LLVM has just written.

llvmlite shows neither symbols nor the flags of sections, and no one library reads all four formats.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from struct import Struct, unpack_from
from typing import NamedTuple

from optpy.errors import OutputError

CODE, DATA, BSS, UNWIND = "code", "data", "bss", "unwind"
_UNWIND_SECTIONS = (
    *(b".eh_frame", b".gcc_except_table", b".rodata.gcc_except_table", b".ARM.ex", b".sframe"),
    *(b"__eh_frame", b"__gcc_except_tab", b"__compact_unwind", b".pdata", b".xdata"),
)


class Piece(NamedTuple):
    kind: str
    size: int


class _ElfSection(NamedTuple):
    """The fields of an `Elf_Shdr`."""

    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class ObjectFile:
    """`sections` are those that a program loads. `symbols` has what is defined in them."""

    def __init__(self, data: bytes) -> None:
        self.sections: list[Piece] = []
        self.symbols: dict[bytes, Piece] = {}
        # The symbols of other sections, such as those of embedded bitcode.
        self.unloaded: set[bytes] = set()
        # What the format puts before the name of each global.
        self.prefix = b""
        self._data = data
        if data.startswith(b"\x7fELF"):
            self._read_elf()
        elif data.startswith(b"\0asm"):
            self._read_wasm()
        elif data.startswith((b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe")):
            self._read_mach_o()
        elif data.startswith((b"\x4c\x01", b"\x64\x86", b"\x64\xaa", b"\xc4\x01", b"\0\0\xff\xff")):
            self._read_coff()
        else:
            raise OutputError("sizes can be measured only for ELF, Mach-O, COFF and WebAssembly")

    def _string(self, start: int) -> bytes:
        return self._data[start : self._data.index(b"\0", start)]

    def _table(self, layout: str, start: int, count: int) -> Iterator[tuple[int, ...]]:
        row = Struct(layout)
        return row.iter_unpack(self._data[start : start + count * row.size])

    def _add_section(self, name: bytes, size: int, is_code: object, is_bss: object) -> Piece:
        plain = UNWIND if name.startswith(_UNWIND_SECTIONS) else DATA
        self.sections.append(Piece(CODE if is_code else BSS if is_bss else plain, size))
        return self.sections[-1]

    def _add_common(self, name: bytes, size: int) -> None:
        self.symbols[name] = self._add_section(b"", size, False, True)

    def _add_by_distance(self, section: Piece, starts: list[tuple[int, bytes]]) -> None:
        """Mach-O and COFF record no sizes, so a symbol reaches to the next, padding included."""
        ends = dict(pairwise([*sorted({start for start, _ in starts}), section.size]))
        for start, name in starts:
            self.symbols[name] = Piece(section.kind, ends[start] - start)

    def _read_elf(self) -> None:
        data, is_wide = self._data, self._data[4] == 2
        order, word = "<" if data[5] == 1 else ">", "Q" if is_wide else "I"
        start, count, names_index = unpack_from(f"{order}24x3{word}12xHH", data)[2:]
        layout = f"{order}II4{word}II2{word}"
        # With 65,280 sections or more, the first header holds what the file's header cannot.
        first = _ElfSection(*unpack_from(layout, data, start))
        headers = [_ElfSection(*row) for row in self._table(layout, start, count or first.size)]
        names = headers[first.link if names_index == 0xFFFF else names_index].offset
        loaded, table, large_indices = {}, first, []
        for index, header in enumerate(headers):
            name, kind, flags, _, offset, size = header[:6]
            if flags & 2:  # SHF_ALLOC, and then SHF_EXECINSTR and SHT_NOBITS.
                name_text = self._string(names + name)
                loaded[index] = self._add_section(name_text, size, flags & 4, kind == 8)
            elif kind == 2:  # SHT_SYMTAB
                table = header
            elif kind == 18:  # SHT_SYMTAB_SHNDX
                large_indices = [row[0] for row in self._table(f"{order}I", offset, size // 4)]
        strings = headers[table.link].offset
        layout = order + ("I2xH8xQ" if is_wide else "I4xI2xH")
        rows = self._table(layout, table.offset, table.size // table.entry_size)
        for number, row in enumerate(rows):
            index, size = (row[1], row[2]) if is_wide else (row[2], row[1])
            if not (name_text := self._string(strings + row[0])):
                continue
            if index == 0xFFF2:  # SHN_COMMON, and then SHN_XINDEX and the other reserved indices.
                self._add_common(name_text, size)
            elif index == 0xFFFF or index < 0xFF00:
                section = loaded.get(large_indices[number] if index == 0xFFFF else index)
                if section is not None:
                    self.symbols[name_text] = Piece(section.kind, size)
                elif index and size:
                    self.unloaded.add(name_text)

    def _read_mach_o(self) -> None:
        data, is_wide = self._data, self._data[0] == 0xCF
        self.prefix = b"_"
        word, at, segment_size = ("Q", 32, 72) if is_wide else ("I", 28, 56)
        header = Struct(f"<16s16s2{word}16xI{12 if is_wide else 8}x")
        sections: list[tuple[int, Piece | None, list[tuple[int, bytes]]]] = []
        table = count = strings = 0
        for _ in range(unpack_from("<I", data, 16)[0]):
            command, length = unpack_from("<II", data, at)
            if command in (0x1, 0x19):  # LC_SEGMENT and LC_SEGMENT_64
                rows = header.iter_unpack(data[at + segment_size : at + length])
                for name, segment, address, size, flags in rows:
                    piece = None
                    if not segment.startswith((b"__DWARF\0", b"__LLVM\0")):
                        is_zero_fill = flags & 0xFF in (0x1, 0xC, 0x12)
                        piece = self._add_section(name, size, flags & 0x80000400, is_zero_fill)
                    sections.append((address, piece, []))
            elif command == 0x2:  # LC_SYMTAB
                table, count, strings = unpack_from("<III", data, at + 8)
            at += length
        for name, kind, index, value in self._table(f"<IBB2x{word}", table, count):
            if kind & 0xEE == 0xE:  # N_SECT
                address, _, starts = sections[index - 1]
                starts.append((value - address, self._string(strings + name)))
            elif kind & 0xEE == 0 and value:
                self._add_common(self._string(strings + name), value)
        for _, piece, starts in sections:
            if piece is not None:
                self._add_by_distance(piece, starts)
            else:
                self.unloaded.update(name for _, name in starts)

    def _read_coff(self) -> None:
        data, is_big = self._data, self._data.startswith(b"\0\0")
        self.prefix = b"_" if data.startswith(b"\x4c\x01", 6 * is_big) else b""  # 32-bit x86
        head = Struct("<44xIII" if is_big else "<2xH4xII4x")
        row = Struct("<8sIiHBB" if is_big else "<8sIHHBB")
        section_count, at, count = head.unpack_from(data)
        strings = at + count * row.size
        sections: dict[int, tuple[Piece, list[tuple[int, bytes]]]] = {}
        for index in range(section_count):
            name, size, flags = unpack_from("<8s8xI16xI", data, head.size + 40 * index)
            if name[:1] == b"/" and name[1:2].isdigit():
                name = self._string(strings + int(name[1:].rstrip(b"\0")))
            if not flags & 0x2000A00:  # It is neither discardable nor for the linker alone.
                sections[index + 1] = self._add_section(name, size, flags & 0x20, flags & 0x80), []
        while at < strings:
            name, value, index, kind, storage, extra = row.unpack_from(data, at)
            at += row.size * (1 + extra)
            is_long = name.startswith(bytes(4))
            name = self._string(strings + unpack_from("<I", name, 4)[0]) if is_long else name
            name = name.rstrip(b"\0")
            if name.startswith(b".weak."):  # The body of a weak `f` is `.weak.f.default.OTHER`.
                name = name[6:].partition(b".default")[0]
            if index in sections:
                piece, starts = sections[index]
                # Labels and the funclets of exception handlers belong to the function before them.
                is_inner = storage == 3 and (not kind or name.startswith((b"?catch$", b"?dtor$")))
                if not (piece.kind == CODE and is_inner):
                    starts.append((value, name))
            elif 0 < index <= section_count:
                self.unloaded.add(name)
            elif not index and value and storage == 2:
                self._add_common(name, value)
        for piece, starts in sections.values():
            self._add_by_distance(piece, starts)

    def _read_wasm(self) -> None:
        file = _WasmReader(self._data[8:])
        bodies: list[int] = []
        segments: list[int] = []
        linking = _WasmReader(b"")
        while file.has_more():
            kind, section = file.number(), _WasmReader(file.sized())
            if kind == 10:  # Code. As for llvm-nm, a function's size includes its own encoding.
                self._add_section(b"", len(section.data), True, False)
                for _ in range(section.number()):
                    start = section.at
                    section.sized()
                    bodies.append(section.at - start)
            elif kind == 11:  # Data. An active segment starts with `iN.const OFFSET end`.
                for _ in range(section.number()):
                    section.skip((3, 0, 4)[section.number()])
                    segments.append(len(section.sized()))
            elif kind == 0 and section.sized() == b"linking":
                section.skip(1)
                linking = section
        parts = {}
        while linking.has_more():
            kind = linking.number()
            parts[kind] = _WasmReader(linking.sized())
        pieces: list[Piece] = []
        for size in segments:  # WASM_SEGMENT_INFO has a count, then a name and two numbers each.
            parts[5].skip(2 if pieces else 1)
            name = parts[5].sized()
            pieces.append(self._add_section(name, size, False, name.startswith(b".bss")))
        if 8 in parts:
            self._read_wasm_symbols(parts[8], bodies, pieces)

    def _read_wasm_symbols(self, table: _WasmReader, bodies: list[int], data: list[Piece]) -> None:
        functions = {}
        for _ in range(table.number()):
            kind, flags = table.number(), table.number()
            is_defined = not flags & 0x10
            if kind == 1:  # Data
                name = table.sized()
                if is_defined:
                    segment, _, size = table.number(), table.number(), table.number()
                    self.symbols[name] = Piece(data[segment].kind, size)
                continue
            index = table.number()
            name = table.sized() if kind != 3 and (is_defined or flags & 0x40) else b""
            if kind == 0 and is_defined:
                functions[name] = index
        # Imported functions are numbered first, and every body has a symbol.
        first = min(functions.values(), default=0)
        for name, index in functions.items():
            self.symbols[name] = Piece(CODE, bodies[index - first])


class _WasmReader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def has_more(self) -> bool:
        return self.at < len(self.data)

    def number(self) -> int:
        """An unsigned LEB128."""
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value, shift = value | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return value

    def skip(self, numbers: int) -> None:
        for _ in range(numbers):
            self.number()

    def sized(self) -> bytes:
        size = self.number()
        self.at += size
        return self.data[self.at - size : self.at]
