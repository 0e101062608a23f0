"""Some users of a local value, seen in the text of a body without opening it.

A search may miss users, and never invents one: whatever is doubtful is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from optpy.ir import Function
from optpy.ir.lazy import Glimpse

if TYPE_CHECKING:
    from optpy.asm.source import Source

# Each search may cross the whole body. Beyond this many, opening it is the quicker way.
_SEARCHES_PER_BODY = 200

_NAME = r'(?:[-\w$.]+|"[^"]*")'
_HEAD = re.compile(rf"  (?:(%{_NAME}) = )?(?:\w*tail )?([a-z_]+) ", re.ASCII)
_NAME_OR_STRING = re.compile(rf'([%@]{_NAME})(\()?|"[^"]*"', re.ASCII)


def users_of_local(
    source: Source, function: Function, spelling: str, start: int = 0
) -> Iterator[Glimpse]:
    if spelling in source.struct_lines:
        return
    text = source.text
    for head, place in _occurrences(source, function, spelling, " ,()\n", start):
        # The block in a `blockaddress` may be another function's, and share this name.
        if text.find("blockaddress(", head.end(), place) >= 0:
            continue
        callee = None
        if head[2] in ("call", "invoke", "callbr"):
            before = text[head.end() : place]
            if "metadata " in before or ";" in before:
                continue
            names = _NAME_OR_STRING.finditer(text, head.end(), text.index("\n", place))
            callee = source.globals.get(next((name[1] for name in names if name[2]), ""))
        yield Glimpse(head[2], callee)


def users_of_results(source: Source, caller: Function, callee: str) -> Iterator[Glimpse]:
    for head, place in _occurrences(source, caller, callee, "(", 0):
        if head[1]:
            yield from users_of_local(source, caller, head[1], place)


def _occurrences(
    source: Source, function: Function, name: str, followers: str, start: int
) -> Iterator[tuple[re.Match[str], int]]:
    """The start of the instruction, and the place, wherever `name` follows an opcode."""
    searches = source.searches[function] = source.searches.get(function, 0) + 1
    if searches > _SEARCHES_PER_BODY:
        return
    text = source.text
    first, end = source.body_spans[function]
    place = text.find(name, start or first, end)
    while place >= 0:
        if text[place + len(name)] in followers:
            line = text.rfind("\n", 0, place) + 1
            head = _HEAD.match(text, line, place)
            if head is not None and not text.count('"', line, place) % 2:
                yield head, place
        place = text.find(name, place + 1, end)
