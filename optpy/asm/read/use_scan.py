"""The users of a value, as far as the text of a body shows them without being opened.

A search for users may miss some, and never invents one: whatever is doubtful is passed over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from optpy.asm.lexer import NAME, STRING, WORD_END
from optpy.asm.read.scanning import split_list
from optpy.ir import Function
from optpy.ir.lazy import ScannedUser

if TYPE_CHECKING:
    from optpy.asm.read.partial_bodies import PartialBody
    from optpy.asm.read.source import Source

# Each search may cross the whole body. Beyond this many, opening it is the quicker way.
SEARCHES_PER_BODY = 200
# Most results are used soon or never, and one that seems dead gets a full search later.
_NEARBY = 8192

_WORD_END = re.compile(WORD_END)
_HEAD = re.compile(rf"  (?:(%{NAME}) = )?(?:\w*tail )?([a-z_]+) ", re.ASCII)
# The first name that a parenthesis follows. The type of the result may be a name too.
_CALLEE = re.compile(rf'(?:[^%@"\n]++|{STRING}|[%@]{NAME}(?!\())*+(@{NAME})\(', re.ASCII)


def find_name(text: str, name: str, start: int, end: int) -> int:
    """As `str.find`, but for a place where the name does not go on."""
    if len(name) == 2 and name[1].isdigit():
        # `%1` starts hundreds of other names, which a pattern passes over more quickly.
        # It must see one character more, or `%12` would pass for `%1` where `end` cuts it.
        found = _short_name(name).search(text, start, end + 1)
        return found.start() if found and found.end() <= end else -1
    place = text.find(name, start, end)
    while place >= 0 and not _WORD_END.match(text, place + len(name)):
        place = text.find(name, place + 1, end)
    return place


@cache
def _short_name(name: str) -> re.Pattern[str]:
    return re.compile(name + "(?![0-9])")


class UseScanner:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._searches: dict[Function, int] = {}

    def users_of_local(
        self, function: Function, spelling: str, definition: int = 0
    ) -> Iterator[ScannedUser]:
        """`definition` is a place in the line that defines the value, and 0 for an argument."""
        source, text = self._source, self._source.text
        partial_body = source.partial_bodies.get(function)
        if spelling in source.struct_lines or (partial_body and spelling in partial_body.completed):
            return
        place, end = self._span_to_search(function)
        if definition:
            place, end = definition, min(end, definition + _NEARBY)
        while (place := find_name(text, spelling, place + 1, end)) >= 0:
            head = _head_before(text, place, partial_body)
            if head is None:
                continue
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
                    # Counting far into a list for each of its items would take quadratic time.
                    if callee.has_local_linkage and len(before) < _NEARBY:
                        position = _position_after(text[found.end() : place])
            elif opcode == "extractvalue":
                indices = text[place + len(spelling) + 1 : text.index("\n", place)]
                position = int(indices.partition(",")[0])
            further = partial(self.users_of_local, function, result, place) if result else tuple
            yield ScannedUser(opcode, callee, function, position, further)

    def users_of_results(self, callee: str) -> Iterator[ScannedUser]:
        source, text = self._source, self._source.text
        for caller in source.references.users.get(callee, ()):
            if isinstance(caller, Function) and caller._is_body_text:
                place, end = self._span_to_search(caller)
                while (place := text.find(f"{callee}(", place + 1, end)) >= 0:
                    head = _head_before(text, place, source.partial_bodies.get(caller))
                    if head is not None and head[1]:
                        yield from self.users_of_local(caller, head[1], place)

    def _span_to_search(self, function: Function) -> tuple[int, int]:
        searches = self._searches[function] = self._searches.get(function, 0) + 1
        return self._source.body_spans[function] if searches <= SEARCHES_PER_BODY else (0, 0)


def _head_before(text: str, place: int, partial_body: PartialBody | None) -> re.Match[str] | None:
    """The result and the opcode, if this place is in an unedited instruction, and in no string."""
    line = text.rfind("\n", 0, place) + 1
    if text.count('"', line, place) % 2 or (partial_body and partial_body.has_edited(line)):
        return None
    return _HEAD.match(text, line, place)


def _position_after(arguments: str) -> int | None:
    """The index of the argument in which this text ends. None if it goes on into a bundle."""
    items, end = split_list(f"{arguments})", 0)
    return len(items) - 1 if items and end > len(arguments) else None
