"""Operations on one module: parse it, verify it, print it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.native.failure import NativeError
from optpy.native.library import ParsedModule, call
from optpy.native.processes import Child

_FLAGS = b"\n!llvm.module.flags = !{"
_DEBUG_VERSION = rb'\n(!\d+) = !\{i32 \d, !"Debug Info Version", i32 3\}'


def convert(data: bytes, is_bitcode: bool, verify: bool, result: str) -> Iterator[bytes]:
    """The module as LLVM writes it. `result` is `text`, `bitcode` or `nothing`."""
    module = ParsedModule(data, is_bitcode)
    try:
        if verify and (is_bitcode or not _has_current_debug_info(data)):
            module.verify()
        if result == "nothing":
            yield b""
        else:
            yield module.text() if result == "text" else module.bitcode()
    finally:
        module.dispose()


def verify_while_printing(text: bytes) -> Iterator[bytes]:
    """What `convert` gives for valid text, with the verifier on another core.

    If this fails, for whatever reason, `convert` can say why.
    """
    _let_parser_verify(not _has_current_debug_info(text))
    try:
        module = ParsedModule(text)
    finally:
        _let_parser_verify(True)
    try:
        verifier = Child(module.verify)
        printed = module.text()
        if verifier.wait():
            raise NativeError("verify", "the module fails verification")
        yield printed
    finally:
        module.dispose()


def _let_parser_verify(is_allowed: bool) -> None:
    option = b"-disable-auto-upgrade-debug-info=%d" % (not is_allowed)
    call("SetCommandLine", None, b"optpy", option)


def _has_current_debug_info(text: bytes) -> bool:
    """Then all that the parser's upgrade of debug info does is run the verifier."""
    start = text.find(_FLAGS)
    if start < 0:
        return False
    flags = text[start + len(_FLAGS) : text.find(b"}", start)].split(b", ")
    version = text.find(b'!"Debug Info Version"', start)
    found = re.compile(_DEBUG_VERSION).match(text, text.rfind(b"\n", 0, max(version, 0)))
    return found is not None and found[1] in flags
