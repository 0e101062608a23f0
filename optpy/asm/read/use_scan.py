"""What can be seen in the text of a body without opening it.

A search for users may miss some, and never invents one: whatever is doubtful is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from optpy.asm.lexer import NAME, STRING, WORD_END
from optpy.asm.read.scanning import split_list
from optpy.ir import Function
from optpy.ir.lazy import ScannedUser
from optpy.ir.names import unescape

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

# Each search may cross the whole body. Beyond this many, opening it is the quicker way.
SEARCHES_PER_BODY = 200

_ASSEMBLY = r' asm (?:[a-z]+ )*"([^"]*)"'
_WORD_END = re.compile(WORD_END)
_HEAD = re.compile(rf"  (?:(%{NAME}) = )?(?:\w*tail )?([a-z_]+) ", re.ASCII)
# The first name that a parenthesis follows. The type of the result may be a name too.
_CALLEE = re.compile(rf'(?:[^%@"\n]++|{STRING}|[%@]{NAME}(?!\())*+(@{NAME})\(', re.ASCII)


def find_name(text: str, name: str, start: int, end: int) -> int:
    """As `str.find`, but for a place where the name does not go on."""
    if len(name) == 2 and name[1].isdigit():
        # `%1` starts hundreds of other names, which a pattern passes over more quickly.
        found = _short_name(name).search(text, start, end)
        return found.start() if found else -1
    place = text.find(name, start, end)
    while place >= 0 and not _WORD_END.match(text, place + len(name)):
        place = text.find(name, place + 1, end)
    return place


@cache
def _short_name(name: str) -> re.Pattern[str]:
    return re.compile(name + WORD_END)


def users_of_local(
    source: Source, function: Function, spelling: str, start: int = 0
) -> Iterator[ScannedUser]:
    if spelling in source.struct_lines:
        return
    text = source.text
    for head, place in _occurrences(source, function, spelling, start):
        result, opcode = head.groups()
        before = text[head.end() : place]
        # The block in a `blockaddress` may be another function's, and share this name.
        if "blockaddress(" in before:
            continue
        callee = position = None
        if opcode in ("call", "invoke", "callbr"):
            if "metadata " in before or ";" in before:
                continue
            if found := _CALLEE.match(text, head.end()):
                callee = source.globals[found[1]]
                if callee.has_local_linkage:
                    position = _position_after(text[found.end() : place])
        further = partial(users_of_local, source, function, result, place) if result else tuple
        yield ScannedUser(opcode, callee, function, position, further)


def _position_after(arguments: str) -> int | None:
    """The index of the argument in which this text ends. None if it goes on into a bundle."""
    items, end = split_list(f"{arguments})", 0)
    return len(items) - 1 if items and end > len(arguments) else None


def users_of_results(source: Source, caller: Function, callee: str) -> Iterator[ScannedUser]:
    for head, place in _occurrences(source, caller, callee, 0):
        if head[1] and source.text[place + len(callee)] == "(":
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
    source: Source, function: Function, name: str, start: int
) -> Iterator[tuple[re.Match[str], int]]:
    """The start of the instruction, and the place, wherever `name` follows an opcode."""
    searches = source.searches[function] = source.searches.get(function, 0) + 1
    if searches > SEARCHES_PER_BODY:
        return
    parts = source.partial_bodies.get(function)
    if parts is not None and name[0] == "%" and name in parts.completed:
        return
    text = source.text
    first, end = source.body_spans[function]
    place = find_name(text, name, start or first, end)
    while place >= 0:
        line = text.rfind("\n", 0, place) + 1
        head = _HEAD.match(text, line, place)
        is_edited = parts is not None and parts.has_edited(line)
        if head is not None and not is_edited and not text.count('"', line, place) % 2:
            yield head, place
        place = find_name(text, name, place + 1, end)
