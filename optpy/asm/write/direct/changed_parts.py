"""A small module with all that the passes changed, for LLVM to verify.

It has every global, but a function that was not edited has `unreachable` for its body. Of the
metadata, it has what changed lines and changed nodes refer to, without debug info's long lists.
"""

from __future__ import annotations

import re
from itertools import chain

from optpy.asm.write.direct.nodes import NODE_NUMBER, Nodes
from optpy.asm.write.direct.numbers import split_outside_strings
from optpy.asm.write.print_globals import CHANGED

_UNCHANGED_RECORD = re.compile(rf"\n    #dbg.*+(?<!{CHANGED})")
# All of an instruction's, from the first on. If a quote follows, the match began in a string.
_UNCHANGED_ATTACHMENTS = re.compile(
    rf', ![a-z][\w.]*+ !(?=\d++(?:, !|\n))[^"\n{CHANGED}]*+(?=\n)', re.ASCII
)
_LISTS = re.compile(
    r", (?:enums|retainedTypes|globals|imports|macros|retainedNodes|templateParams|declaration"
    r"|vtableHolder|(?<!DIFlagVector, )elements): !\d+"
)
_DEBUG_ATTACHMENT = re.compile("( !dbg ![0-9]++)")


def without_debug_info(line: str) -> str:
    if "!dbg " not in line:
        return line
    kept = split_outside_strings(_DEBUG_ATTACHMENT, line)[::2]
    return "".join([each.removesuffix(",") for each in kept])


def stub(header: str) -> str:
    return without_debug_info(header) + "\nunreachable\n}" * header.endswith("{")


def excerpt_of_function(text: str) -> str:
    return _UNCHANGED_ATTACHMENTS.sub("", _UNCHANGED_RECORD.sub("", text)).replace(CHANGED, "")


def with_nodes(code: list[str], nodes: Nodes) -> str:
    """The parts of `code`, and then the nodes that changed or that they refer to."""
    texts = [*code, f"!optpy.changed = !{{{', '.join(nodes.changed)}}}"]
    named, included = _nodes_in(texts), set[str]()
    while named := [each for each in named if each not in included]:
        included.update(named)
        texts.append(_LISTS.sub("", "\n".join([nodes.lines[int(each)] for each in named])))
        named = _nodes_in(texts[-1:])
    return "\n".join([*texts, ""])


def _nodes_in(texts: list[str]) -> list[str]:
    outside_strings = ("".join(text.split('"')[::2]) for text in texts if "!" in text)
    return list(dict.fromkeys(chain.from_iterable(map(NODE_NUMBER.findall, outside_strings))))
