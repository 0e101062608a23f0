"""A small module with all that the passes changed, for LLVM to verify.

It has every global, but a function that was not edited has `unreachable` for its body. Of the
metadata, it has what changed lines and changed nodes refer to, without debug info's long lists.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from optpy.asm.lexer import STRING
from optpy.asm.write.direct.nodes import Nodes, split_at_nodes
from optpy.asm.write.print_globals import CHANGED

_UNCHANGED_RECORD = re.compile(rf"\n    #dbg[^\n{CHANGED}]*+(?=\n)")
# All of an instruction's, from the first on. If a quote follows, the match began in a string.
_UNCHANGED_ATTACHMENTS = re.compile(rf', ![a-z][\w.]*+ !(?=\d++(?:, !|\n))[^"\n{CHANGED}]*+(?=\n)')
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
    return _UNCHANGED_ATTACHMENTS.sub("", _UNCHANGED_RECORD.sub("", text)).replace(CHANGED, "")


def with_nodes(code: str, nodes: Nodes, changed: Iterable[str]) -> str:
    code += f"\n!optpy.changed = !{{{', '.join(changed)}}}"
    found: dict[int, str] = {}
    pending = list(map(int, dict.fromkeys(split_at_nodes(code)[1::2])))
    while pending:
        number = pending.pop()
        if number not in found:
            found[number] = _LISTS.sub("", nodes.lines[number])
            pending += nodes.operands(found[number])
    return "\n".join([code, *found.values(), ""])
