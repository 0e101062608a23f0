"""Edits that make the user's text acceptable to LLVM, and the mapping of offsets back to it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from optpy.asm.lexer import STRING_OR_COMMENT, keyword

_BARE_LIVE_ON_CALL = f"{STRING_OR_COMMENT}|({keyword('liveoncall')})".encode()
_OLD_START = rb'llvm\.lifetime\.start[\w.]*"?\s*\(\s*i64\s+(?:[a-z]+\s+)*-?\d'


class Rewrite(NamedTuple):
    start: int
    end: int
    replacement: bytes


def apply_rewrites(data: bytes, rewrites: Iterable[Rewrite]) -> bytes:
    pieces, position = [], 0
    for start, end, replacement in sorted(rewrites):
        pieces += [data[position:start], replacement]
        position = end
    return b"".join([*pieces, data[position:]]) if pieces else data


def original_offset(offset: int, rewrites: Iterable[Rewrite]) -> int:
    """Where a byte of the rewritten text came from."""
    for start, end, replacement in sorted(rewrites):
        if offset < start + len(replacement):
            return min(offset, start)
        offset += end - start - len(replacement)
    return offset


def quote_live_on_call(data: bytes) -> list[Rewrite]:
    """LLVM refuses the bare word `liveoncall`, but takes it as a string attribute."""
    if b"liveoncall" not in data:
        return []
    found = re.finditer(_BARE_LIVE_ON_CALL, data)
    return [Rewrite(*word.span(), b'"liveoncall"') for word in found if word[1]]


def count_dropped_starts(data: bytes, canonical: bytes) -> int:
    """How many of the old `llvm.lifetime.start` in the text LLVM's upgrade has dropped."""
    count = len(re.findall(_OLD_START, data))
    return count and count - canonical.count(b"call void @llvm.lifetime.start")
