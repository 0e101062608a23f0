"""Guessing the canonical text before LLVM has printed it.

Text that opt, clang or rustc printed is very nearly what LLVM would print for it again. Work on the
guess can therefore begin at once, and stands if LLVM then prints exactly that.
"""

from __future__ import annotations

import re
from hashlib import sha256

from optpy.asm.lexer import STRING
from optpy.asm.write.direct import GroupNumbers, with_predecessors_sorted
from optpy.native import convert

_GROUPS = re.compile(r"(?:\nattributes #\d+ = .*)+")
_INTRINSIC = r"(\n\n(?:; Function Attrs:.*\n)?declare [^@\n]*@llvm\..*)"
# A comment that LLVM would not print. rustc writes one before each call.
_COMMENT_LINE = re.compile(r"\n;(?! Unknown intrinsic| Function Attrs:).*")
_PIECE_BYTES = 1 << 16


def looks_printed(data: bytes) -> bool:
    return data.startswith(b"; ModuleID = ")


def guess_canonical(text: str) -> str:
    """The text with the changes that LLVM's parser makes to LLVM's own print."""
    start = text.find("\nattributes #0 = ")
    if start < 0:
        start = text.find("\n!") if "\n!" in text else len(text)
    end = groups.end() if (groups := _GROUPS.match(text, start)) else start
    code = with_predecessors_sorted(_COMMENT_LINE.sub("", text[:start]))
    return _with_intrinsics_reset(code, text[start:end]) + text[end:]


def digest(text: str) -> bytes:
    """Equal for two texts that differ at most in their first line, which names the module."""
    state = sha256()
    for start in range(text.find("\n"), len(text), _PIECE_BYTES):
        state.update(text[start : start + _PIECE_BYTES].encode("latin-1"))
    return state.digest()


def _with_intrinsics_reset(code: str, groups: str) -> str:
    """LLVM's parser resets the attributes of intrinsics, so ask it about just their lines."""
    pieces = re.split(_INTRINSIC, code)
    old, count = pieces[1::2], groups.count("\n")
    if not old:
        return code + groups
    target = re.compile(r"\ntarget .*").findall(code, 0, 4096)
    types = re.findall(r"\n%.*", code) if "%" in "".join(old) else []
    excerpt = "".join([*target, *types, *old, groups])
    printed = convert(excerpt.encode("latin-1"), verify=False).value.decode("latin-1")
    printed = re.sub(
        rf"({STRING})|#(\d+)", lambda found: found[1] or f"#{int(found[2]) + count}", printed
    )
    pieces[1::2] = re.findall(_INTRINSIC, printed)
    code = "".join(pieces)
    numbers = GroupNumbers(
        dict(re.findall(r"\nattributes (#\d+) = (.*)", f"{groups}\n{printed}")),
        "".join(re.findall(r"\n[@d].*", code)),
    )
    return "\n".join([numbers.renumber(code), *numbers.definitions()])
