"""Convert a file in any common encoding to bytes that LLVM can read."""

from __future__ import annotations

import codecs
import json
from typing import NamedTuple, TypeVar

from optpy.errors import OptpyError, ParseError

Error = TypeVar("Error", bound=OptpyError)

# The second is the wrapper that Apple's tools put around bitcode.
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_OTHER_FORMATS = {
    b"\x7fELF": "an object file or a program",
    b"\xcf\xfa\xed\xfe": "an object file or a program",
    b"!<arch>\n": "an archive",
    b"\x1f\x8b": "compressed with gzip",
    b"PK\x03\x04": "a zip archive",
}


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
    if data.startswith(_BITCODE_MAGIC):
        return Input(name, data, is_bitcode=True)
    for magic, description in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise ParseError(f"this is {description}, not LLVM IR", path=name)
    return decode_text(name, data)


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
