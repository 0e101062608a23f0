"""What can be seen in the text of a body without opening it.

A search for users may miss some, and never invents one: whatever is doubtful is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from optpy.asm.lexer import NAME, STRING
from optpy.ir import Function
from optpy.ir.lazy import ScannedUser
from optpy.ir.names import unescape

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

# Each search may cross the whole body. Beyond this many, opening it is the quicker way.
SEARCHES_PER_BODY = 200

_ASSEMBLY = r' asm (?:[a-z]+ )*"([^"]*)"'
_HEAD = re.compile(rf"  (?:(%{NAME}) = )?(?:\w*tail )?([a-z_]+) ", re.ASCII)
_NAME_OR_STRING = re.compile(rf"([%@]{NAME})(\()?|{STRING}", re.ASCII)


def users_of_local(
    source: Source, function: Function, spelling: str, start: int = 0
) -> Iterator[ScannedUser]:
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
        further = partial(users_of_local, source, function, head[1], place) if head[1] else tuple
        yield ScannedUser(head[2], callee, further)


def users_of_results(source: Source, caller: Function, callee: str) -> Iterator[ScannedUser]:
    for head, place in _occurrences(source, caller, callee, "(", 0):
        if head[1]:
            yield from users_of_local(source, caller, head[1], place)


def inline_assembly(source: Source) -> Iterator[tuple[Function, str]]:
    text = source.text
    for function, (start, end) in source.body_spans.items():
        # Assembly is `asm "code", "constraints"`. Most bodies have no quote at all, and looking
        # for one character is many times quicker than looking for a word.
        quote = text.find('"', start, end)
        if quote >= 0 and text.find('", "', quote, text.rfind('"', quote, end) + 1) >= 0:
            found = re.compile(_ASSEMBLY).findall(text, start, end)
            yield from ((function, unescape(each)) for each in found)


def string_attribute_values(
    source: Source, keys: Iterable[str], is_wanted: Callable[[str], object]
) -> Iterator[tuple[Function, str, str]]:
    pair = re.compile(rf'"({"|".join(keys)})"="([^"]*)"')
    wanted = {
        group: found
        for group, line in source.group_lines.items()
        if (found := [(k, unescape(v)) for k, v in pair.findall(line) if is_wanted(unescape(v))])
    }
    groups = re.compile(rf" ({'|'.join(wanted)})\b")
    for value, line in source.lines.items() if wanted else ():
        if isinstance(value, Function):
            in_body = groups.findall(source.text, *source.body_spans.get(value, (0, 0)))
            for group in dict.fromkeys([*groups.findall(line), *in_body]):
                yield from ((value, key, text) for key, text in wanted[group])


def _occurrences(
    source: Source, function: Function, name: str, followers: str, start: int
) -> Iterator[tuple[re.Match[str], int]]:
    """The start of the instruction, and the place, wherever `name` follows an opcode."""
    searches = source.searches[function] = source.searches.get(function, 0) + 1
    if searches > SEARCHES_PER_BODY:
        return
    text = source.text
    first, end = source.body_spans[function]
    parts = source.partial_bodies.get(function)
    place = text.find(name, start or first, end)
    while place >= 0:
        if text[place + len(name)] in followers:
            line = text.rfind("\n", 0, place) + 1
            head = _HEAD.match(text, line, place)
            is_edited = parts is not None and parts.has_edited(line)
            if head is not None and not is_edited and not text.count('"', line, place) % 2:
                yield head, place
        place = text.find(name, place + 1, end)
