"""The limit on nested brackets. Types and constants are the only things that we recurse into."""

from __future__ import annotations

import re
import sys
from itertools import accumulate
from operator import sub

from optpy.asm.lexer import STRING_OR_COMMENT
from optpy.asm.prepare.decoding import Input
from optpy.errors import ParseError

MAX_NESTING = 1000
_FRAMES_PER_LEVEL = 8
_ORDINARY_NESTING = 50
_STEPS = bytes.maketrans(b"([{<)]}>", b"\x01\x01\x01\x01\xff\xff\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)).difference(b"([{<)]}>"))
_NOT_PUNCTUATION = bytes(set(_NOT_BRACKETS).difference(b'";\n'))
_LEVELS_STRIPPED = 4


def check_nesting(text: Input) -> None:
    """Refuse text that nests too deeply, and make room on Python's stack for any other."""
    # Each check is slower and more exact than the one before. Most text needs only the first.
    if _estimate(text.data) <= _ORDINARY_NESTING:
        return
    punctuation = text.data.translate(None, _NOT_PUNCTUATION).replace(b'""', b"")
    if _estimate(re.sub(STRING_OR_COMMENT.encode(), b"", punctuation)) <= _ORDINARY_NESTING:
        return
    depth = deepest = 0
    for found in re.finditer(STRING_OR_COMMENT.encode() + rb"|([(\[{<])|([)\]}>])", text.data):
        if found.lastindex == 1:
            depth += 1
            deepest = max(deepest, depth)
            if depth > MAX_NESTING:
                message = f"brackets nest more than {MAX_NESTING} deep, which is optpy's limit"
                raise text.error_at(found.start(), message, ParseError)
        elif found.lastindex == 2:
            depth = max(0, depth - 1)
    if deepest > _ORDINARY_NESTING:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * deepest))


def _estimate(data: bytes) -> int:
    """A quick upper bound on the depth. It also counts brackets in strings and comments."""
    steps = data.translate(_STEPS, _NOT_BRACKETS)
    for _ in range(_LEVELS_STRIPPED):
        steps = steps.replace(b"\x01\xff", b"")
    depths = list(accumulate(memoryview(steps).cast("b"), initial=0))
    rise: int = max(map(sub, depths, accumulate(depths, min)))
    return rise + _LEVELS_STRIPPED
