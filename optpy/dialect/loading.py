"""From a user's text or bitcode to canonical text, which is what LLVM 22 prints for it.

`canonicalize` lists the steps in order. Most inputs need only one round trip through LLVM.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from optpy.asm.prepare import (
    Input,
    Rewrite,
    apply_rewrites,
    check_nesting,
    count_dropped_starts,
    quote_live_on_call,
    target_rewrites,
)
from optpy.asm.read import read_canonical, source_of
from optpy.errors import ParseError, VerifyError
from optpy.ir import Module
from optpy.ir.layout import is_known
from optpy.native import NativeError, Reply, convert

_UNNAMED_SOURCE = "<string>"


def load_module(
    given: Input,
    *,
    verify: bool = True,
    triple: str | None = None,
    data_layout: str | None = None,
    warn: Callable[[str], object] = lambda message: None,
) -> Module:
    text = canonicalize(given, verify, triple, data_layout, warn)
    module = module_from_canonical(text.decode("latin-1"), given, verify)
    if not is_known(module.data_layout):
        warn(
            f"no data layout is known for '{module.triple}', so optpy's passes do without what "
            "depends on it; -data-layout states one"
        )
    return module


def canonicalize(
    given: Input,
    verify: bool,
    triple: str | None = None,
    data_layout: str | None = None,
    warn: Callable[[str], object] = lambda message: None,
) -> bytes:
    # 1. Bitcode becomes text, which is canonical already unless its target is to change.
    is_bitcode = given.is_bitcode
    if is_bitcode:
        given = Input(given.name, _text_of(_round_trip(given, [], verify), given, verify, warn))
        check_nesting(given)

    # 2. The text gets its target and its data layout, and `liveoncall` gets quotes.
    rewrites = target_rewrites(given.name, given.data, triple, data_layout)
    if is_bitcode and not rewrites:
        return given.data
    rewrites += quote_live_on_call(given.data)

    # 3. LLVM parses, verifies and prints it. If it refuses, old constructs may be the cause.
    try:
        reply = _round_trip(given, rewrites, verify)
    except (ParseError, VerifyError):
        from optpy.dialect.upgrade import find_upgrades

        upgrades = find_upgrades(given.data, apply_rewrites(given.data, rewrites))
        if not upgrades:
            raise
        rewrites += upgrades
        reply = _round_trip(given, rewrites, verify)

    # 4. If LLVM dropped a `lifetime.start`, the other markers of its `alloca` must go too.
    data = apply_rewrites(given.data, rewrites)
    if count_dropped_starts(data, reply.value) > 0:
        from optpy.dialect.upgrade import stranded_markers

        if stranded := stranded_markers(data, reply.value):
            reply = _round_trip(Input(given.name, data), stranded, verify)

    # 5. LLVM may have warned, or stripped invalid debug info.
    return _text_of(reply, given, verify, warn)


def module_from_canonical(text: str, given: Input, is_verified: bool) -> Module:
    module = read_canonical(text, given.name)
    if module.source_filename == _UNNAMED_SOURCE and not _names_its_source(given):
        module.source_filename = given.name
    source = source_of(module)
    assert source is not None
    source.input, source.is_verified = given, is_verified
    return module


def _round_trip(given: Input, rewrites: list[Rewrite], verify: bool) -> Reply:
    data = apply_rewrites(given.data, rewrites)
    meanwhile = None if given.is_bitcode else lambda: check_nesting(given)
    try:
        return convert(data, is_bitcode=given.is_bitcode, verify=verify, meanwhile=meanwhile)
    except NativeError as failure:
        from optpy.asm.diagnostics import input_error

        raise input_error(given, data, rewrites, failure) from None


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
