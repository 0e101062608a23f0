"""Files that hold IR among other things: archives, object files, and multi-module bitcode."""

from __future__ import annotations

import os
from collections.abc import Iterator

from optpy.errors import ParseError
from optpy.support.files import read_file

_THIN = b"!<thin>\n"
ARCHIVE_MAGIC = (b"!<arch>\n", _THIN)
_HEADER_BYTES = 60
# Tables of symbols, and what rustc knows about a crate.
_NOT_CODE = (b"/SYM64/", b"/<", b"__.SYMDEF", b"lib.rmeta")
# The names that ELF, Mach-O, COFF and WebAssembly give to a section of bitcode.
_BITCODE_SECTIONS = (b".llvmbc", b".llvm.lto", b"__bitcode")
# The magic number, and the word that opens the identification block.
_BITCODE_START = b"BC\xc0\xde\x35\x14\0\0"
_MODULE_BLOCK, _IDENTIFICATION_BLOCK, _STRING_TABLE_BLOCK = 8, 13, 23


def archive_members(path: str, data: bytes, max_size: int) -> Iterator[tuple[str, bytes]]:
    """The members of a GNU, BSD or thin archive, each under a name such as `libfoo.a(foo.o)`."""
    position, long_names = len(_THIN), b""
    while position < len(data):
        header, position = data[position : position + _HEADER_BYTES], position + _HEADER_BYTES
        name, digits = header[:16].rstrip(), header[48:58].strip()
        if not (header.endswith(b"`\n") and digits.isdigit()):
            raise ParseError("the archive is damaged: a member has no header", path=path)
        is_table = name in (b"/", b"//", b"/SYM64/")
        size = int(digits) if is_table or not data.startswith(_THIN) else 0
        member, position = data[position : position + size], position + size + size % 2
        if len(member) < size:
            raise ParseError("the archive is cut short", path=path)
        # GNU ar gives a member of an archive that a thin one lists as `/name:offset of its header`.
        index, _, nested_at = name[1:].partition(b":")
        is_long = name[:1] == b"/" and index.isdigit()
        if name == b"//":
            long_names = member.replace(b"\0", b"\n")
        elif is_long:
            name = long_names[int(index) :].partition(b"\n")[0]
        elif name[:3] == b"#1/" and name[3:].isdigit():
            name, member = member[: int(name[3:])].rstrip(b"\0"), member[int(name[3:]) :]
        if not is_table and not name.startswith(_NOT_CODE):
            file = os.fsdecode(name.removesuffix(b"/"))
            if data.startswith(_THIN):
                member = read_file(os.path.join(os.path.dirname(path), file), max_size)
                if is_long and nested_at.isdigit():
                    member = member[int(nested_at) + _HEADER_BYTES :][: int(digits)]
            yield f"{path}({file})", member


def embedded_bitcode(data: bytes) -> bytes | None:
    """The module that `-fembed-bitcode`, `-ffat-lto-objects` or rustc put into an object file.

    A linked program has the modules of only some of its files, so several count as none.
    """
    if data.count(_BITCODE_START) != 1 or not any(name in data for name in _BITCODE_SECTIONS):
        return None
    start = data.index(_BITCODE_START)
    ends = (end for block, _, end in _blocks(data, start) if block == _STRING_TABLE_BLOCK)
    return next((data[start:end] for end in ends), None)


def bitcode_modules(data: bytes) -> list[bytes]:
    """Each module as a file of its own. For ThinLTO, clang puts vtables in a second module."""
    blocks = list(_blocks(data, 0)) if data.startswith(_BITCODE_START) else []
    starts = [start for block, start, _ in blocks if block == _IDENTIFICATION_BLOCK]
    ends = [end for block, _, end in blocks if block == _MODULE_BLOCK]
    tables = [data[start:end] for block, start, end in blocks if block == _STRING_TABLE_BLOCK]
    if not (len(starts) == len(ends) > 1 and len(tables) == 1):
        return [data]
    return [data[:4] + data[start:end] + tables[0] for start, end in zip(starts, ends, strict=True)]


def _blocks(data: bytes, magic: int) -> Iterator[tuple[int, int, int]]:
    """The number, start and end of each top-level block after the magic number at this offset."""
    start = magic + 4
    # A block starts with a word that has its number, and another with its length in words.
    while start + 8 <= len(data) and data[start] & 3 == 1:
        end = start + 8 + 4 * int.from_bytes(data[start + 4 : start + 8], "little")
        yield int.from_bytes(data[start : start + 2], "little") >> 2 & 0xFF, start, end
        start = end
