"""A small module with all that the passes changed, for LLVM to verify.

It has every global, but a function that was not edited has `unreachable` for its body. Of the debug
info, it has what changed lines and changed nodes refer to, without the long lists in there.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from optpy.asm.lexer import STRING
from optpy.asm.write.direct.functions import CHANGED
from optpy.asm.write.direct.nodes import Nodes
from optpy.asm.write.direct.numbers import number_pattern

# `!dbg` is the first attachment of an instruction, so this takes the others along.
_UNCHANGED_DEBUG_INFO = [
    re.compile(rf"{start}[^\n{CHANGED}]*+(?=\n)")
    for start in ("\n    #dbg", r", !dbg !(?=\d++(?:, !|\n))")
]
_LISTS = re.compile(
    r", (?:enums|retainedTypes|globals|imports|macros|retainedNodes|templateParams|declaration"
    r"|vtableHolder|(?<!DIFlagVector, )elements): !\d+"
)
_DEBUG_ATTACHMENT = re.compile(rf"({STRING})|,? !dbg !\d+")


def without_debug_info(line: str) -> str:
    return _DEBUG_ATTACHMENT.sub(r"\1", line) if "!dbg " in line else line


def stub(header: str) -> str:
    return without_debug_info(header) + "\nunreachable\n}" * header.endswith("{")


def excerpt_of_function(text: str) -> str:
    for pattern in _UNCHANGED_DEBUG_INFO:
        text = pattern.sub("", text)
    return text.replace(CHANGED, "")


def with_nodes(code: str, nodes: Nodes, changed: Iterable[str]) -> str:
    code += f"\n!optpy.changed = !{{{', '.join(changed)}}}"
    found: dict[str, str] = {}
    pending = list(dict.fromkeys(number_pattern("!", code).findall(code)))
    while pending:
        name = pending.pop()
        if name not in found and name[0] == "!":
            found[name] = _LISTS.sub("", nodes.lines[int(name[1:])])
            pending += nodes.pattern.findall(found[name])
    return "\n".join([code, *found.values(), ""])
