"""Convert a file in any common encoding to bytes that LLVM can read."""

from __future__ import annotations

import codecs
import json
from typing import NamedTuple, TypeVar

from optpy.asm.prepare.containers import (
    ARCHIVE_MAGIC,
    archive_members,
    bitcode_modules,
    embedded_bitcode,
)
from optpy.errors import OptpyError, ParseError

Error = TypeVar("Error", bound=OptpyError)

# The second is the wrapper that Apple's tools put around bitcode.
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
# ELF, Mach-O, WebAssembly, and COFF for x86-64, AArch64 and x86.
_OBJECT_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\0asm", b"d\x86", b"d\xaa", b"L\x01")
_OTHER_FORMATS = {b"\x1f\x8b": "compressed with gzip", b"PK\x03\x04": "a zip archive"}


class Input(NamedTuple):
    """One input file. Text has no byte order mark, and its lines end in `\\n`."""

    name: str
    data: bytes
    is_bitcode: bool = False

    def error_at(self, offset: int, message: str, kind: type[Error]) -> Error:
        """An error that points at a byte of the text."""
        data = self.data
        start = data.rfind(b"\n", 0, offset) + 1
        end = data.find(b"\n", offset)
        return kind(
            message,
            path=self.name,
            line=data.count(b"\n", 0, start) + 1,
            column=len(data[start:offset].decode("utf-8", "replace")) + 1,
            source_line=data[start : None if end < 0 else end].decode("utf-8", "replace"),
        )


def decode_input(name: str, data: bytes) -> Input:
    first, *others = _decode_modules(name, data)
    if others:
        message = "this bitcode holds several modules, as from -fsplit-lto-unit; -link joins them"
        raise ParseError(message, path=name)
    return first


def _decode_modules(name: str, data: bytes) -> list[Input]:
    if data.startswith(_BITCODE_MAGIC):
        return [Input(name, module, is_bitcode=True) for module in bitcode_modules(data)]
    if data.startswith(_OBJECT_MAGIC):
        if bitcode := embedded_bitcode(data):
            return _decode_modules(name, bitcode)
        message = "this is an object file or a program, not LLVM IR; compile it with clang -flto"
        raise ParseError(message, path=name)
    if data.startswith(ARCHIVE_MAGIC):
        raise ParseError("this is an archive, not LLVM IR; -link takes archives", path=name)
    for magic, description in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise ParseError(f"this is {description}, not LLVM IR", path=name)
    return [decode_text(name, data)]


def decode_members(name: str, data: bytes, max_size: int, skips_others: bool) -> list[Input]:
    """The modules in an archive or another file. `skips_others` is for what is not IR."""
    if not data.startswith(ARCHIVE_MAGIC):
        return _decode_modules(name, data)
    inputs = []
    for member, contents in archive_members(name, data, max_size):
        try:
            modules = _decode_modules(member, contents)
            if not (modules[0].is_bitcode or member.endswith(".ll)")):
                raise ParseError("this is not bitcode; remove it")
            inputs += modules
        except ParseError as error:
            if not skips_others:
                cure = "or give -ignore-non-bitcode, and the archive to the final link too"
                raise ParseError(f"{error.message}, {cure}", path=member) from None
    return inputs


def decode_text(name: str, data: bytes) -> Input:
    encoding = json.detect_encoding(data)
    # UTF-8 is not decoded, because a string or a comment may hold any bytes.
    if not encoding.startswith("utf-8"):
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            message = f"the file starts as {encoding.upper()} text, but is damaged ({error})"
            raise ParseError(message, path=name) from None
    while data.startswith(codecs.BOM_UTF8):
        data = data[len(codecs.BOM_UTF8) :]
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n") if b"\n" in data else data.replace(b"\r", b"\n")
    # Old DOS tools, `copy a+b` among them, end a text file with Ctrl-Z.
    text = Input(name, data.removesuffix(b"\x1a"))
    if b"\0" in data:
        # LLVM would take it for the end of the file, and silently ignore the rest.
        message = "NUL byte in the text; in a string, write \\00"
        raise text.error_at(data.index(b"\0"), message, ParseError)
    return text
