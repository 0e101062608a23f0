"""Taking the user's text for canonical before LLVM has said so.

Text that opt or clang printed is very nearly what LLVM would print for it again. Work on it can
therefore begin at once, and stands if the canonical text then turns out to be equivalent.
"""

from __future__ import annotations

import re

from optpy.asm.lexer import NAME
from optpy.asm.prepare import Rewrite
from optpy.native import convert

_GROUPS = "\nattributes #0 = "
_GROUP = r"\nattributes (#\d+) = (.*)"
_TARGET = rb"\ntarget .*"
_INTRINSIC = rb"\ndeclare [^@\n]*@llvm\..*"
# LLVM's own comments: after a label, and on the line before a function. Anywhere else our reader
# would take a comment for code, as it would the `%u` in `store i8 0, ptr %p; preds = %u`.
_PREDECESSORS = rf'(\n{NAME}:) ++; preds = (?:[^"\n@]++|"[^"\n@]*+")*+(?=\n)'
_FUNCTION_ATTRIBUTES = r'\n; Function Attrs: [^"\n]*+(?=\nde)'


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


def is_equivalent(assumed: str, canonical: str) -> bool:
    """Whether the two differ only in LLVM's comments and the numbers of attribute groups."""
    (code, groups, rest), (other_code, other_groups, other_rest) = map(
        _sections, (assumed, canonical)
    )
    # New groups are numbered from the count of the old, so after a gap they would clash.
    if groups.keys() != {f"#{number}" for number in range(len(groups))}:
        return False
    if len(assumed) - rest != len(canonical) - other_rest:
        return False
    if not canonical.endswith(assumed[rest:]):
        return False
    parts, other_parts = (
        re.split(r"(#(?<= #)\d+)", _without_comments(text)) for text in (code, other_code)
    )
    return parts[::2] == other_parts[::2] and all(
        groups.get(number, number) == other_groups.get(other, other)
        for number, other in set(zip(parts[1::2], other_parts[1::2], strict=True))
    )


def _without_comments(text: str) -> str:
    return "".join(re.split(_PREDECESSORS, re.sub(_FUNCTION_ATTRIBUTES, "", text)))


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
