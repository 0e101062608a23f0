"""Noticing a ThinLTO summary in an input. llvmlite skips it, so no output can have it."""

from __future__ import annotations

import re

from optpy.asm.read.reader import source_of
from optpy.ir import Module

# The word that opens block 20 of a bitcode module, the block's length, and its version record.
_IN_BITCODE = rb"(?s)\xa1\x20\0\0....\xa3\x04"
_IN_TEXT = rb"\n\^\d+ = module:"
# A module for full LTO has a summary too, which the linker can do without.
_FULL_LTO = '!"ThinLTO", i32 0}'


def has_thin_lto_summary(module: Module) -> bool:
    source = source_of(module)
    if source is None or _FULL_LTO in source.text:
        return False
    return any(
        re.search(_IN_BITCODE if each.is_bitcode else _IN_TEXT, each.data) for each in source.inputs
    )
