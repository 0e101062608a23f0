"""Check that the edited text means the same as the module: LLVM must print both alike."""

from __future__ import annotations

import re
from itertools import zip_longest

from optpy.asm.lexer import STRING, keyword
from optpy.dialect import Unwritable
from optpy.dialect.text import without_comments
from optpy.dialect.upgrade import IN_RAMP

_INTRINSIC = re.compile(r'\ndeclare [^@\n]*(@"?llvm\.[^(]*).*')
_GROUP = re.compile(r"\nattributes (#\d+) = (.*)")
_TYPE = re.compile(r"\n%.*")
_HEADER = re.compile(r"\A\s*source_filename.*")
_GROUP_OR_STRING = re.compile(rf"(#\d+|{STRING})")


def check_same(expected: bytes, found: bytes, has_poison: bool) -> None:
    """Both are canonical. The numbers of groups and the declarations of intrinsics may differ."""
    if _after_header(expected) == _after_header(found):
        return
    module, reread = (_Normalized(text, has_poison) for text in (expected, found))
    if module.groups != reread.groups:
        module.spell_out_groups()
        reread.spell_out_groups()
    common = [name for name in module.intrinsics if name in reread.intrinsics]
    if module.text == reread.text and module.types == reread.types:
        for each in (module, reread):
            each.text = "".join(each.intrinsics[name] for name in common)
            each.spell_out_groups()
    for wanted, written in zip_longest(module.lines(), reread.lines(), fillvalue="nothing"):
        if wanted != written:
            raise Unwritable(f"`{wanted.strip()[:200]}` would be read as `{written.strip()[:200]}`")


def _after_header(text: bytes) -> memoryview:
    start = text.find(b"\n") + 1
    if text.startswith(b"source_filename", start):
        start = text.find(b"\n", start) + 1
    return memoryview(text)[start:]


class _Normalized:
    def __init__(self, canonical: bytes, has_poison: bool) -> None:
        text = _HEADER.sub("", without_comments(canonical.decode("latin-1")))
        text = re.sub(rf"{re.escape(IN_RAMP)}\d+", IN_RAMP, text)  # Each upgrade numbers anew.
        if not has_poison:
            text = re.sub(keyword("poison"), "undef", text)
        self.groups = dict(_GROUP.findall(text))
        self.intrinsics = {found[1]: found[0] for found in _INTRINSIC.finditer(text)}
        self.types = sorted(_TYPE.findall(text))
        text = _TYPE.sub("", _GROUP.sub("", _INTRINSIC.sub("", text)))
        self.text = re.sub(r"\n\n+", "\n", text).strip()

    def spell_out_groups(self) -> None:
        parts = _GROUP_OR_STRING.split(self.text)
        parts[1::2] = map(self.groups.get, parts[1::2], parts[1::2])
        self.text = "".join(parts)

    def lines(self) -> list[str]:
        return self.text.split("\n") + self.types
