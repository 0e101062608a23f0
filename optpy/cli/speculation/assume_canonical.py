"""Guessing the canonical text before LLVM has printed it.

Text that opt, clang or rustc printed is very nearly what LLVM would print for it again. Work on the
guess can therefore begin at once, and stands if LLVM then prints exactly that.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.asm.lexer import STRING
from optpy.asm.prepare import Input, check_nesting
from optpy.asm.write.direct import GroupNumbers, with_predecessors_sorted
from optpy.native import convert

_GROUPS = re.compile(r"(?:\nattributes #\d+ = .*)+")
_HEADER = re.compile(r"\n[@d].*")
_INTRINSIC = re.compile(r"\n\n(?:; Function Attrs:.*\n)?declare [^@\n]*@llvm\..*")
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
    headers = _HEADER.findall(text, 0, start)
    intrinsics, new_groups = _intrinsics_as_parsed(text, headers, text[start:end])
    # LLVM resets the attributes of intrinsics, which may give every group another number.
    declarations = iter(each.rpartition("\n")[2] for each in intrinsics)
    numbers = GroupNumbers(
        dict(re.findall(r"\nattributes (#\d+) = (.*)", text[start:end] + new_groups)),
        "".join(next(declarations) if _INTRINSIC.match(f"\n{each}") else each for each in headers),
    )
    pieces, replacements = [], iter(intrinsics)
    for piece in _whole_functions(text, start):
        piece = with_predecessors_sorted(_COMMENT_LINE.sub("", piece))
        if "\ndeclare " in piece:
            piece = _INTRINSIC.sub(lambda _: next(replacements), piece)
        pieces.append(numbers.renumber(piece))
    return "".join([*pieces, *(f"\n{line}" for line in numbers.definitions()), text[end:]])


def is_same_text(guess: str, canonical: bytes) -> bool:
    """Whether they differ at most in their first line, which names the module."""
    start, their_start = guess.find("\n"), canonical.find(b"\n")
    shift = their_start - start
    return len(canonical) == len(guess) + shift and all(
        canonical.startswith(guess[place : place + _PIECE_BYTES].encode("latin-1"), place + shift)
        for place in range(start, len(guess), _PIECE_BYTES)
    )


def _whole_functions(text: str, end: int) -> Iterator[str]:
    """The text in pieces that are small enough to stay in the processor's cache."""
    start = 0
    while (close := text.find("\n}\n", start + _PIECE_BYTES, end)) >= 0:
        yield text[start : close + 2]
        start = close + 2
    yield text[start:end]


def _intrinsics_as_parsed(text: str, headers: list[str], groups: str) -> tuple[list[str], str]:
    """Ask LLVM about just their declarations. Their new groups are numbered after the old ones."""
    old = "".join(header for header in headers if _INTRINSIC.match(f"\n{header}"))
    if not old:
        return [], ""
    target = re.compile(r"\ntarget .*").findall(text, 0, 4096)
    types = re.findall(r"\n%.*", text) if "%" in old else []
    excerpt, count = "".join([*target, *types, old, groups]), groups.count("\n")
    data = excerpt.encode("latin-1")
    check_nesting(Input("", data))  # The input is not checked yet, and LLVM could take minutes.
    printed = convert(data, verify=False).value.decode("latin-1")
    printed = re.sub(
        rf"({STRING})|#(\d+)", lambda found: found[1] or f"#{int(found[2]) + count}", printed
    )
    return _INTRINSIC.findall(printed), "".join(_GROUPS.findall(printed))
