"""The operation that runs LLVM's linker."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ctypes import byref, c_char_p, c_int

from optpy.native.binding import ParsedModule, call, take_string
from optpy.native.failure import NativeError

Part = tuple[bytes, bytes]

# As in llvm-link, every input is linked into an empty module, so that the first is not special.
_EMPTY = b'source_filename = "llvm-link"\n'
_MAX_STEPS = 64


class _ClashError(Exception):
    def __init__(self, index: int, message: bytes) -> None:
        self.index = index
        self.message = message


def link(parts: Sequence[Part], verify: bool, in_order: bool) -> Iterator[tuple[bytes, list[int]]]:
    """Link `(name, text)` parts. Yields the text, or LLVM's error and the indices that clash."""
    whole = ParsedModule(_EMPTY)
    try:
        try:
            _link_into(whole, parts, verify, len(parts) if in_order else _MAX_STEPS)
        except _ClashError:
            # An error in a group does not say which part is at fault, so link them one by one.
            whole, failed = ParsedModule(_EMPTY), whole
            failed.dispose()
            _link_into(whole, parts, verify, len(parts))
        if verify:
            whole.verify("result")
        yield whole.text(), []
    except _ClashError as clash:
        yield clash.message, [*_earlier_part(parts, clash), clash.index]
    finally:
        whole.dispose()


def _link_into(whole: ParsedModule, parts: Sequence[Part], verify: bool, max_steps: int) -> None:
    """Each step costs a walk over all of `whole`, so many parts are first linked in groups."""
    size = max(1, math.ceil(len(parts) / max_steps))
    for index in range(0, len(parts), size):
        name, text = parts[index]
        part = ParsedModule(text if size == 1 else _EMPTY, beside=whole)
        if size > 1:
            _link_into(part, parts[index : index + size], verify, max_steps)
        elif verify:
            part.verify()
        call("SetModuleName", None, part.handle, name)
        error = c_char_p()
        if call("LinkModules", c_int, whole.handle, part.handle, byref(error)):
            raise _ClashError(index, take_string(error))


def _earlier_part(parts: Sequence[Part], clash: _ClashError) -> list[int]:
    """LLVM does not remember where a symbol came from, so the earlier parts are tried singly."""
    subject = _subject(clash.message)
    for index, earlier in enumerate(parts[: clash.index]):
        if subject.replace(b"_", b"").isalnum() and subject not in earlier[1]:
            continue
        pair = ParsedModule(_EMPTY)
        try:
            with suppress(NativeError):
                _link_into(pair, [earlier, parts[clash.index]], verify=False, max_steps=2)
        except _ClashError as again:
            # If the pair clashes over another symbol first, that clash is reported instead.
            clash.message = again.message
            return [index]
        finally:
            pair.dispose()
    return []


def _subject(message: bytes) -> bytes:
    """The symbol, comdat or module flag that an error is about."""
    found = re.search(rb"(?:named|flags) '([^']*)'", message)
    return found[1] if found else b""
