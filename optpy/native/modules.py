"""Operations on one module: parse it, verify it, print it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.native.library import ParsedModule

_FLAGS = b"\n!llvm.module.flags = !{"
_DEBUG_VERSION = rb'\n(!\d+) = !\{i32 \d, !"Debug Info Version", i32 3\}'


def convert(data: bytes, is_bitcode: bool, verify: bool, result: str) -> Iterator[bytes]:
    """The module as LLVM writes it. `result` is `text`, `bitcode` or `nothing`."""
    module = ParsedModule(data, is_bitcode)
    try:
        if verify and (is_bitcode or not _is_verified_by_parser(data)):
            module.verify()
        yield (
            module.text() if result == "text" else module.bitcode() if result == "bitcode" else b""
        )
    finally:
        module.dispose()


def _is_verified_by_parser(text: bytes) -> bool:
    """The parser runs the verifier on a module with current debug info, and aborts if it fails."""
    start = text.find(_FLAGS)
    if start < 0:
        return False
    flags = text[start + len(_FLAGS) : text.find(b"}", start)].split(b", ")
    version = text.find(b'!"Debug Info Version"', start)
    found = re.compile(_DEBUG_VERSION).match(text, text.rfind(b"\n", 0, max(version, 0)))
    return found is not None and found[1] in flags
