"""Coroutines as LLVM 21 and earlier mark and end them.

    %resumed = call i1 @llvm.coro.end(ptr null, i1 true)

    call void @llvm.coro.end(ptr null, i1 true, token none)
    %coro.in.ramp.0 = call i1 @llvm.coro.is_in_ramp()
    %resumed = xor i1 %coro.in.ramp.0, true

The result is false in the ramp function, and true in those that resume or destroy the coroutine.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from optpy.dialect.text import Edit, in_code
from optpy.dialect.upgrade.old_text import PARSE_FAILURES, OldText, past_brackets

IN_RAMP = "%coro.in.ramp."
_OLD_END = r"i1(?=(?:\s*\([^@]*\))?\s*@llvm\.coro\.end(\.async)?\s*(\())"
_NAME, _DISGUISE = b"llvm.coro.end", b"llvm.coro.3ND"


def upgrade_coroutines(old: OldText) -> Iterator[Edit]:
    if "@llvm.coro.end" not in old.text:
        return
    ends = list(in_code(_OLD_END, old.text))
    for found in ends:
        with suppress(*PARSE_FAILURES):
            yield from list(_signature(old, found))
    for _, body in old.functions_at(found.start() for found in ends):
        for index, (start, (_, text, _, name, opcode)) in enumerate(body.items()):
            if opcode == "call" and re.search(_OLD_END, text):
                if name:
                    yield start, start + text.index("=", len(name)) + 1, ""
                test, end = f"{IN_RAMP}{index}", start + len(text)
                result = f"{name} = " * bool(name) + f"xor i1 {test}, true"
                yield end, end, f" {test} = call i1 @llvm.coro.is_in_ramp() {result}"
    # Up to LLVM 14, a string attribute marked a coroutine that is not split yet.
    for found in in_code(r'"coroutine\.presplit"\s*=\s*"\d"', old.text):
        yield *found.span(), "presplitcoroutine"


def _signature(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    """For a declaration or a call. The third parameter came with LLVM 18."""
    yield *found.span(), "void"
    parameters = [] if found[1] else old.list_at(found.start(2))[0]
    if len(parameters) == 2:
        is_call = parameters[1].value[:1] not in ("", "%")
        closer = past_brackets(old.text, found.start(2)) - 1
        yield closer, closer, ", token none" if is_call else ", token"


def hide_coroutine_ends(bitcode: bytes) -> bytes:
    """LLVM's own upgrade of `llvm.coro.end` aborts, so make it an intrinsic that it does not know.

    Names stand in the string table as plain bytes, so one of the same length keeps the file valid.
    """
    return bitcode.replace(_NAME, _DISGUISE)


def reveal_coroutine_ends(text: bytes) -> bytes:
    return text.replace(_DISGUISE, _NAME)
