"""From a user's text or bitcode to canonical text, which is what LLVM 22 prints for it.

`canonicalize` lists the steps in order. Most inputs need only one round trip through LLVM.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from optpy.asm.prepare import (
    Input,
    Rewrite,
    apply_rewrites,
    check_nesting,
    count_dropped_starts,
    quote_live_on_call,
    target_rewrites,
)
from optpy.errors import InputError, OptpyError, VerifyError
from optpy.native import NativeError, Reply, convert

if TYPE_CHECKING:
    from optpy.ir import Module

_UNNAMED_SOURCE = "<string>"


class Canonical(NamedTuple):
    text: bytes
    # The input as the writer for its own syntax must see it.
    given: Input


def canonicalize(
    given: Input,
    verify: bool,
    triple: str | None = None,
    data_layout: str | None = None,
    warn: Callable[[str], object] = lambda message: None,
    meanwhile: Callable[[], object] | None = None,
) -> Canonical:
    """`meanwhile` is called while LLVM first reads the input."""

    def prepare(data: bytes) -> list[Rewrite]:
        return target_rewrites(given.name, data, triple, data_layout) + quote_live_on_call(data)

    # 1. Bitcode becomes text, which is canonical already unless it is refused or retargeted.
    text, refusal = given, None
    if given.is_bitcode:
        data, refusal = _disassemble(given, verify, warn, meanwhile)
        text, meanwhile = Input(given.name, data), None
        check_nesting(text)
        if refusal is None and not target_rewrites(given.name, data, triple, data_layout):
            return Canonical(data, given)

    # 2. The text gets its target and its data layout, and `liveoncall` gets quotes.
    rewrites = prepare(text.data)

    # 3. LLVM parses, verifies and prints it. If it refuses, old constructs may be the cause.
    try:
        reply = _round_trip(text, [rewrites], verify, meanwhile)
    except (InputError, VerifyError) as error:
        from optpy.dialect.upgrade import OldText, find_expansions, find_upgrades

        old = OldText(text.data, apply_rewrites(text.data, rewrites))
        expansions = find_expansions(old)
        expanded = apply_rewrites(text.data, expansions)
        if expansions:
            rewrites = prepare(expanded)
            old = OldText(expanded, apply_rewrites(expanded, rewrites))
        upgrades = find_upgrades(old)
        if not expansions and not upgrades:
            raise refusal or error from None
        rewrites += upgrades
        reply = _round_trip(text, [expansions, rewrites], verify)
        text = Input(given.name, expanded)

    # 4. If LLVM dropped a `lifetime.start`, the other markers of its `alloca` must go too.
    data = apply_rewrites(text.data, rewrites)
    if count_dropped_starts(data, reply.value) > 0:
        from optpy.dialect.upgrade import stranded_markers

        if stranded := stranded_markers(data, reply.value):
            reply = _round_trip(Input(given.name, data), [stranded], verify)

    # 5. LLVM may have warned, or stripped invalid debug info.
    return Canonical(_text_of(reply, text, verify, warn), given if given.is_bitcode else text)


def _disassemble(
    given: Input,
    verify: bool,
    warn: Callable[[str], object],
    meanwhile: Callable[[], object] | None,
) -> tuple[bytes, OptpyError | None]:
    """The text of bitcode, and the error if LLVM refuses it without an upgrade of ours."""
    try:
        return _text_of(_round_trip(given, [], verify, meanwhile), given, verify, warn), None
    except (InputError, VerifyError) as refusal:
        from optpy.dialect.upgrade import hide_coroutine_ends, reveal_coroutine_ends

        hidden = given._replace(data=hide_coroutine_ends(given.data))
        if hidden == given and not isinstance(refusal, VerifyError):
            raise
        text = _text_of(_round_trip(hidden, [], False), given, False, warn)
        return reveal_coroutine_ends(text), refusal


def module_from_canonical(text: str, given: Input, is_verified: bool) -> Module:
    from optpy.asm.read import read_canonical, source_of  # `canonicalize` need not wait for it.

    module = read_canonical(text, given.name)
    if module.source_filename == _UNNAMED_SOURCE and not _names_its_source(given):
        module.source_filename = given.name
    source = source_of(module)
    assert source is not None
    source.input, source.is_verified = given, is_verified
    return module


def _round_trip(
    given: Input,
    stages: list[list[Rewrite]],
    verify: bool,
    meanwhile: Callable[[], object] | None = None,
) -> Reply:
    def our_share() -> None:
        if meanwhile is not None:
            meanwhile()
        if not given.is_bitcode:
            check_nesting(given)

    data = reduce(apply_rewrites, stages, given.data)
    try:
        return convert(data, is_bitcode=given.is_bitcode, verify=verify, meanwhile=our_share)
    except NativeError as failure:
        from optpy.asm.diagnostics import input_error

        raise input_error(given, data, stages, failure) from None


def _text_of(reply: Reply, given: Input, verify: bool, warn: Callable[[str], object]) -> bytes:
    if reply.messages:
        *details, last = reply.messages.replace(_UNNAMED_SOURCE, given.name).strip().split("\n")
        warn("\n".join([last.removeprefix("warning: "), *details]))
        # The verifier ran before the debug info was stripped, so it must run again.
        if verify and "invalid debug info" in last:
            reply = _round_trip(Input(given.name, reply.value), [], verify)
            if reply.messages:
                cause = reply.messages.strip().rpartition("\n")[0]
                raise VerifyError(
                    f"the module fails verification, even without its debug info: {cause}"
                )
    text: bytes = reply.value
    return text


def _names_its_source(given: Input) -> bool:
    return given.is_bitcode or bool(re.search(rb'source_filename\s*=\s*"<string>"', given.data))
