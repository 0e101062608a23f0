"""Operations on one module: parse it, verify it, print it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from optpy.native.binding import ParsedModule
from optpy.native.failure import NativeError
from optpy.native.limits import SMALLEST_BUFFERED_BYTES
from optpy.native.nodes_first import with_nodes_first

_FLAGS = b"\n!llvm.module.flags = !{"
_COMPILE_UNITS = b"\n!llvm.dbg.cu = !{"
_DEBUG_VERSION = rb'\n(!\d+) = !\{i32 \d, !"Debug Info Version", i32 3\}'


def convert(data: bytes, is_bitcode: bool, verify: bool, result: str) -> Iterator[bytes]:
    """The module as LLVM writes it. `result` is `text`, `bitcode` or `nothing`."""
    module = ParsedModule(data, is_bitcode=True) if is_bitcode else _parse_text(data)
    try:
        if is_bitcode and result == "text":
            text = _print(module, len(data))  # Bitcode shows its flags only once it is printed.
            # If the reader's verifier found fault with the debug info, the units are stripped.
            if verify and not (_has_current_debug_info(text) and _COMPILE_UNITS in text):
                module.verify()
            yield text
            return
        if verify and (is_bitcode or not _has_current_debug_info(data)):
            module.verify()
        if result == "nothing":
            yield b""
        else:
            yield _print(module, len(data)) if result == "text" else module.bitcode()
    finally:
        module.dispose()


def _parse_text(text: bytes) -> ParsedModule:
    if (reordered := with_nodes_first(text)) is not None:
        # An error must point at the text that we were given, so that is parsed again.
        with suppress(NativeError):
            return ParsedModule(reordered)
    return ParsedModule(text)


def _print(module: ParsedModule, input_bytes: int) -> bytes:
    if input_bytes < SMALLEST_BUFFERED_BYTES:
        return module.text()
    from optpy.native.buffered_print import print_buffered

    return print_buffered(module)


def _has_current_debug_info(text: bytes) -> bool:
    """Then all that the parser's upgrade of debug info does is run the verifier."""
    start = text.find(_FLAGS)
    if start < 0:
        return False
    flags = text[start + len(_FLAGS) : text.find(b"}", start)].split(b", ")
    version = text.find(b'!"Debug Info Version"', start)
    found = re.compile(_DEBUG_VERSION).match(text, text.rfind(b"\n", 0, max(version, 0)))
    return found is not None and found[1] in flags
