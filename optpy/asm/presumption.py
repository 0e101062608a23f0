"""Taking the user's text for canonical before LLVM has said so.

Text that opt or clang printed is very nearly what LLVM would print for it again. Work on it can
therefore begin at once, and stands if the canonical text then turns out to be equivalent.
"""

from __future__ import annotations

import re

from optpy.asm.rewrites import Rewrite
from optpy.native.conversion import convert

_GROUPS = "\nattributes #0 = "
_GROUP = r"\nattributes (#\d+) = (.*)"
_TARGET = rb"\ntarget .*"
_INTRINSIC = rb"\ndeclare [^@\n]*@llvm\..*"
# The even number of quotes up to the end of the line shows that this is not inside a string.
_COMMENT = r'; (?:preds = |Function Attrs: )(?:[^"\n@]++|"[^"\n]*+")*+\n'


def looks_printed(data: bytes) -> bool:
    # rustc adds comments of its own, so its text never is equivalent.
    head = data[: 1 << 20]
    return head.startswith(b"; ModuleID = ") and b"\n; call " not in head


def intrinsic_rewrites(data: bytes) -> list[Rewrite]:
    """LLVM's parser resets the attributes of intrinsics, so ask it about just their lines."""
    start = data.find(_GROUPS.encode())
    declarations = list(re.compile(_INTRINSIC).finditer(data, 0, max(start, 0)))
    if not declarations:
        return []
    end = _groups_end(data, start)
    header = re.compile(_TARGET).findall(data, 0, 4096)
    types = re.findall(rb"\n%.*", data[:start]) if any(b"%" in d[0] for d in declarations) else []
    excerpt = b"".join([*header, *types, *(each[0] for each in declarations), data[start:end]])
    printed: bytes = convert(excerpt, verify=False).value
    count = data.count(b"\n", start, end)

    def renumbered(text: bytes) -> bytes:
        return re.sub(rb"(?<= #)\d+", lambda number: b"%d" % (int(number[0]) + count), text)

    pairs = zip(declarations, re.findall(_INTRINSIC, printed), strict=True)
    groups = b"".join(re.findall(rb"\nattributes .*", printed))
    rewrites = [Rewrite(*old.span(), renumbered(new)) for old, new in pairs]
    return [*rewrites, Rewrite(end, end, renumbered(groups))]


def is_equivalent(presumed: str, canonical: str) -> bool:
    """Whether the two differ only in LLVM's comments and the numbers of attribute groups."""
    (code, groups, rest), (other_code, other_groups, other_rest) = map(
        _sections, (presumed, canonical)
    )
    # New groups are numbered from the count of the old, so after a gap they would clash.
    if groups.keys() != {f"#{number}" for number in range(len(groups))}:
        return False
    if len(presumed) - rest != len(canonical) - other_rest:
        return False
    if not canonical.endswith(presumed[rest:]):
        return False
    parts, other_parts = (
        re.split(r"(#(?<= #)\d+)", re.sub(_COMMENT, "\n", text)) for text in (code, other_code)
    )
    return parts[::2] == other_parts[::2] and all(
        groups.get(number, number) == other_groups.get(other, other)
        for number, other in set(zip(parts[1::2], other_parts[1::2], strict=True))
    )


def _sections(text: str) -> tuple[str, dict[str, str], int]:
    """All before the attribute groups but the first line; the groups; where they end."""
    start = text.find(_GROUPS)
    end = start = len(text) if start < 0 else start
    groups, group = {}, re.compile(_GROUP)
    while found := group.match(text, end):
        groups[found[1]], end = found[2], found.end()
    return text[text.index("\n") : start], groups, end


def _groups_end(data: bytes, start: int) -> int:
    found = re.compile(rb"(?:\nattributes .*)+").match(data, start)
    assert found is not None
    return found.end()
