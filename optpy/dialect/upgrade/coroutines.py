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
from itertools import pairwise

from optpy.asm.lexer import NAME
from optpy.dialect.text import Edit, Statement, in_code
from optpy.dialect.upgrade.old_text import PARSE_FAILURES, OldText, past_brackets

IN_RAMP = "%coro.in.ramp."
_OLD_END = r"i1(?=(?:\s*\([^@]*\))?\s*@llvm\.coro\.end(\.async)?\s*(\())"
_RESUME = re.compile(r"call void (@llvm\.coro\.resume\(([^()]*)\))")
# `llvm.coro.await.suspend.handle` resumes what this returns, given the intrinsic's first argument.
TRANSFER_TARGET = "@coro.transfer.target"
_WRAPPER = f"\ndefine private ptr {TRANSFER_TARGET}(ptr %next, ptr) nounwind {{ ret ptr %next }}\n"
_NAME, _DISGUISE = b"llvm.coro.end", b"llvm.coro.3ND"


def upgrade_coroutines(old: OldText) -> Iterator[Edit]:
    if "@llvm.coro.end" not in old.text:
        return
    ends = list(in_code(_OLD_END, old.text))
    for found in ends:
        with suppress(*PARSE_FAILURES):
            yield from list(_signature(old, found))
    transfers: list[Edit] = []
    for _, body in old.functions_at(found.start() for found in ends):
        transfers += _symmetric_transfers(body)
        for index, (start, (_, text, _, name, opcode)) in enumerate(body.items()):
            if opcode == "call" and re.search(_OLD_END, text):
                if name:
                    yield start, start + text.index("=", len(name)) + 1, ""
                test, end = f"{IN_RAMP}{index}", start + len(text)
                result = f"{name} = " * bool(name) + f"xor i1 {test}, true"
                yield end, end, f" {test} = call i1 @llvm.coro.is_in_ramp() {result}"
    if transfers:
        yield from transfers
        yield len(old.text), len(old.text), _WRAPPER
    # Up to LLVM 14, a string attribute marked a coroutine that is not split yet.
    for found in in_code(r'"coroutine\.presplit"\s*=\s*"\d"', old.text):
        yield *found.span(), "presplitcoroutine"


def _symmetric_transfers(body: dict[int, Statement]) -> Iterator[Edit]:
    """Up to LLVM 18, resuming another coroutine just before suspending was a tail call.

    Only `llvm.coro.await.suspend.handle` still is one; otherwise a loop of `co_await` overflows the
    stack. It skips whatever follows the suspension, so that must be nothing but `llvm.coro.end`.
    """
    code = [(start, each) for start, each in body.items() if each[4] != "phi"]
    ends = {
        label[2]
        for (_, label), (_, first) in pairwise(code)
        if label[2] and re.search(r"@llvm\.coro\.end\([^,]*, i1 false", first[1])
    }
    for (start, call), (_, suspend), (_, switch) in zip(code, code[1:], code[2:], strict=False):
        resume = _RESUME.match(call[1])
        if resume and "@llvm.coro.suspend(token %" in suspend[1]:
            default = re.match(rf"switch i8 {re.escape(suspend[3])}, label %({NAME})", switch[1])
            if default and default[1] in ends:
                callee = (
                    f"@llvm.coro.await.suspend.handle({resume[2]}, ptr null, ptr {TRANSFER_TARGET})"
                )
                yield start + resume.start(1), start + resume.end(1), callee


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
