"""Taking the user's text for canonical before LLVM has said so.

Text that opt, clang or rustc printed is very nearly what LLVM would print for it again. Work on it
can therefore begin at once, and stands if the canonical text then turns out to be equivalent.
"""

from __future__ import annotations

import re

from optpy.asm.lexer import STRING
from optpy.asm.write.direct import with_predecessors_sorted
from optpy.native import convert

_GROUPS = re.compile(r"(?:\nattributes #\d+ = .*)+")
_INTRINSIC = r"(\ndeclare [^@\n]*@llvm\..*)"
# A comment that has a line to itself. rustc writes one before each call.
_COMMENT_LINE = re.compile(r"\n;(?! Unknown intrinsic).*")


def looks_printed(data: bytes) -> bool:
    return data.startswith(b"; ModuleID = ")


def split_text(text: str) -> tuple[str, str, str]:
    """What stands before the attribute groups, the groups, and what stands after them."""
    start = text.find("\nattributes #0 = ")
    if start < 0:
        start = text.find("\n!") if "\n!" in text else len(text)
    end = groups.end() if (groups := _GROUPS.match(text, start)) else start
    return text[:start], text[start:end], text[end:]


def guess_canonical(code: str, groups: str) -> tuple[str, str]:
    """The first two parts of a text, with the changes that LLVM's parser makes to its own print."""
    return _with_intrinsics_reset(with_predecessors_sorted(_COMMENT_LINE.sub("", code)), groups)


def is_equivalent(assumed: tuple[str, str], canonical: tuple[str, str]) -> bool:
    """Whether they differ only in lines of comment and in the numbers of attribute groups."""
    ours, theirs = (dict(re.findall(r"(#\d+) = (.*)", each[1])) for each in (assumed, canonical))
    # New groups are numbered from the count of the old, so after a gap they would clash.
    if ours.keys() != {f"#{number}" for number in range(len(ours))}:
        return False
    codes = assumed[0], _COMMENT_LINE.sub("", canonical[0])
    parts, other_parts = (re.split(r"(#(?<= #)\d+)", code[code.find("\n") :]) for code in codes)
    return parts[::2] == other_parts[::2] and all(
        ours.get(number, number) == theirs.get(other, other)
        for number, other in set(zip(parts[1::2], other_parts[1::2], strict=True))
    )


def _with_intrinsics_reset(code: str, groups: str) -> tuple[str, str]:
    """LLVM's parser resets the attributes of intrinsics, so ask it about just their lines."""
    pieces = re.split(_INTRINSIC, code)
    declarations, count = "".join(pieces[1::2]), groups.count("\n")
    if not declarations:
        return code, groups
    target = re.compile(r"\ntarget .*").findall(code, 0, 4096)
    types = re.findall(r"\n%.*", code) if "%" in declarations else []
    excerpt = "".join([*target, *types, declarations, groups])
    printed = convert(excerpt.encode("latin-1"), verify=False).value.decode("latin-1")
    printed = re.sub(
        rf"({STRING})|#(\d+)", lambda found: found[1] or f"#{int(found[2]) + count}", printed
    )
    pieces[1::2] = re.findall(_INTRINSIC, printed)
    return "".join(pieces), "".join([groups, *_GROUPS.findall(printed)])
