"""Which LLVM version made an input."""

from __future__ import annotations

import re

from optpy.asm.lexer import BARE_NAME, STRING
from optpy.asm.prepare import Input
from optpy.dialect import LAST_TYPED
from optpy.dialect.loading import canonicalize
from optpy.dialect.text import SINCE, UserText, Vocabulary, stated_version, without_comments

_CHAR6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
# The magic number, and the header of the identification block that opens all bitcode since 3.8.
_IDENTIFICATION = b"BC\xc0\xde\x35\x14\x00\x00"
_UNABBREVIATED = 3


def named_version(given: Input) -> int:
    """The LLVM version of the compiler that the input names, or 0."""
    if not given.is_bitcode:
        return stated_version(given.data.decode("latin-1"))
    found = re.match(r"LLVM(\d+)\.(\d+\.0git)?", _identification(given.data))
    # A snapshot may lack anything that its release has.
    return int(found[1]) - bool(found[2]) if found else 0


def proved_version(given: Input, has_stars: bool) -> int:
    """The newest LLVM version for which the input has evidence, or 0."""
    if given.is_bitcode:
        # Apple's tools do not name an LLVM version there, but the metadata names their clang.
        return named_version(given) or stated_version(
            canonicalize(given, False).text.decode("latin-1")
        )
    text = without_comments(given.data.decode("latin-1"))
    is_typed = has_stars or 0 < stated_version(text) <= LAST_TYPED
    version = Vocabulary(UserText(text, is_typed)).version
    if is_typed or stated_version(text):
        return version
    # rustc, which distributions build with their own LLVM, shows its version only by its keywords.
    words = set(re.findall(rf"{STRING}|[%@$!]?{BARE_NAME}:?", text))
    has_aligned_i128 = re.search(r'target datalayout = "[^"]*-i128:128[^"]*-f80', text) is not None
    return max(version, LAST_TYPED + 1, 18 * has_aligned_i128, *(SINCE.get(w, 0) for w in words))


def _identification(bitcode: bytes) -> str:
    """The first characters of the producer's name, such as `LLVM16.0.6`."""
    start = bitcode.find(_IDENTIFICATION, 0, 64)
    if start < 0:
        return ""
    # Skip the block's length, and the 27 bits in which LLVM defines the string's abbreviation.
    bits = int.from_bytes(bitcode[start + 12 : start + 80], "little") >> 27

    def fixed(width: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << width)
        return value

    def vbr6() -> int:
        chunk = fixed(6)
        return chunk if chunk < 32 else chunk - 32 + (fixed(6) << 5)

    if fixed(5) != _UNABBREVIATED:
        return "".join(_CHAR6[fixed(6)] for _ in range(vbr6()))
    vbr6()  # This is the record's code.
    return "".join(chr(vbr6()) for _ in range(vbr6()))
