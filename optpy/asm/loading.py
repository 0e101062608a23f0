"""From a user's bytes to a module, by way of LLVM's parser, verifier and printer."""

from __future__ import annotations

import re
from collections.abc import Callable

from optpy.asm.decoding import Input
from optpy.asm.nesting import check_nesting
from optpy.asm.reader import read_canonical, source_of
from optpy.asm.rewrites import Rewrite, apply_rewrites, count_lost_starts, quote_live_on_call
from optpy.asm.target import target_rewrites
from optpy.errors import VerifyError
from optpy.ir import Module
from optpy.ir.layout import is_known
from optpy.native import NativeError, convert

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
    if given.is_bitcode:
        printed = Input(given.name, text)
        check_nesting(printed)
        if target_rewrites(given.name, text, triple, data_layout):
            text = canonicalize(printed, verify, triple, data_layout, warn)
    module = module_from_canonical(text, given, verify)
    if not is_known(module.data_layout):
        warn(
            f"no data layout is known for '{module.triple}', so optpy's passes do without what "
            "depends on it; -data-layout states one"
        )
    return module


def module_from_canonical(text: bytes, given: Input, is_verified: bool) -> Module:
    module = read_canonical(text.decode("latin-1"), given.name)
    if module.source_filename == _UNNAMED_SOURCE and not _names_its_source(given):
        module.source_filename = given.name
    source = source_of(module)
    assert source is not None
    source.input, source.is_verified = given, is_verified
    return module


def canonicalize(
    given: Input,
    verify: bool,
    triple: str | None,
    data_layout: str | None,
    warn: Callable[[str], object],
    upgrades: list[Rewrite] | None = None,
) -> bytes:
    """The text that LLVM prints for the input. `upgrades` are the rewrites that old IR needs."""
    rewrites = list(upgrades or ())
    data = given.data
    try:
        if not given.is_bitcode:
            rewrites += target_rewrites(given.name, data, triple, data_layout)
            rewrites += quote_live_on_call(data)
            data = apply_rewrites(data, rewrites)
        reply = convert(
            data,
            is_bitcode=given.is_bitcode,
            verify=verify,
            meanwhile=None if given.is_bitcode else lambda: check_nesting(given),
        )
    except NativeError as failure:
        from optpy.asm.diagnostics import input_error

        if upgrades is None and not given.is_bitcode and failure.stage in ("parse", "verify"):
            from optpy.asm.dialect.upgrade import find_upgrades

            if upgrades := find_upgrades(given.data, data):
                return canonicalize(given, verify, triple, data_layout, warn, upgrades)
        raise input_error(given, data, rewrites, failure) from None
    if not given.is_bitcode and count_lost_starts(data, reply.value) > 0:
        from optpy.asm.dialect.lifetimes import stranded_markers

        if stranded := stranded_markers(data, reply.value):
            reply = convert(apply_rewrites(data, stranded), verify=verify)
    if reply.messages:
        *details, last = reply.messages.replace(_UNNAMED_SOURCE, given.name).strip().split("\n")
        warn("\n".join([last.removeprefix("warning: "), *details]))
        # The parser has stripped debug info, and its verdict was on the module before that.
        if verify and "invalid debug info" in last:
            return canonicalize(Input(given.name, reply.value), verify, None, None, _refuse)
    text: bytes = reply.value
    return text


def _refuse(message: str) -> None:
    details = message.partition("\n")[2]
    raise VerifyError(f"the module fails verification, even without its debug info: {details}")


def _names_its_source(given: Input) -> bool:
    return given.is_bitcode or bool(re.search(rb'source_filename\s*=\s*"<string>"', given.data))
