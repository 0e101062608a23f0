"""Which parts of the text name which globals: as operands, in metadata, or in strings.

All tables go by the spellings in the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from optpy.asm.read.scanning import (
    Names,
    globals_after,
    globals_in,
    globals_in_body,
    names_in_record,
)
from optpy.ir import DebugRecord, Function, GlobalValue
from optpy.ir.names import unescape
from optpy.support.caching import cached_property

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

# Without the start of the constraints, the closing quote of `%"an asm "` would open the code.
_ASSEMBLY = r' asm (?:[a-z]+ )*"([^"]*)", "'
# Indexing the debug records of a function takes as long as about this many searches of them.
_SEARCHES_BEFORE_INDEXING = 20


class References:
    """Each part is searched when it is first asked about, so a dead body never is."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._in_bodies: dict[Function, Names] = {}
        self._in_lines: dict[GlobalValue, tuple[str, ...]] = {}

    def unopened_operands(self, value: GlobalValue) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        if isinstance(value, Function) and value._is_body_text:
            found = self.in_body(value).operands
        if value._operands is None:
            in_line = self._in_lines.get(value)
            if in_line is None:
                line = self._source.lines[value]
                in_line = self._in_lines[value] = globals_after(line, value._origin or "")
            found += in_line
        return found

    def in_body(self, function: Function) -> Names:
        names = self._in_bodies.get(function)
        if names is None:
            text, (start, end) = self._source.text, self._source.body_spans[function]
            names = globals_in_body(text, start, end)
            if names is None:
                function._open_body()
                names = Names((), globals_in(text[start:end]))
            self._in_bodies[function] = names
        return names

    @cached_property
    def users(self) -> dict[str, list[GlobalValue]]:
        """For each global, those that have it as an operand in a part that was unopened."""
        index: dict[str, list[GlobalValue]] = {}
        for value in self._source.lines:
            for spelling in self.unopened_operands(value):
                index.setdefault(spelling, []).append(value)
        return index

    @cached_property
    def debug_users(self) -> dict[str, list[Function]]:
        """For each global, the functions with a debug record that names it."""
        index: dict[str, list[Function]] = {}
        for function in self._source.body_spans:
            if not function.is_declaration:
                for spelling in self.in_body(function).in_debug_records:
                    index.setdefault(spelling, []).append(function)
        return index

    @cached_property
    def nodes(self) -> dict[str, list[int]]:
        """For each global, the numbers of the metadata nodes that name it."""
        return self._source.node_table.naming_globals()

    @cached_property
    def inline_assembly(self) -> list[tuple[Function, str]]:
        text, found = self._source.text, []
        for function, (start, end) in self._source.body_spans.items():
            # Assembly is `asm "code", "constraints"`. Most bodies have no quote at all, and looking
            # for one character is many times quicker than looking for a word.
            quote = text.find('"', start, end)
            if quote >= 0 and text.find('", "', quote, text.rfind('"', quote, end) + 1) >= 0:
                codes = re.compile(_ASSEMBLY).findall(text, start, end)
                found += [(function, unescape(code)) for code in codes]
        return found

    def string_attribute_values(
        self, keys: Iterable[str], is_wanted: Callable[[str], object]
    ) -> Iterator[tuple[Function, str, str]]:
        source = self._source
        every_group = "".join(source.group_lines.values())
        present = "|".join(key for key in keys if f'"{key}"="' in every_group)
        wanted: dict[str, list[tuple[str, str]]] = {}
        for group, line in source.group_lines.items() if present else ():
            for key, text in re.findall(rf'"({present})"="([^"]*)"', line):
                if is_wanted(unescape(text)):
                    wanted.setdefault(group, []).append((key, unescape(text)))
        if not wanted:
            return
        groups = re.compile(rf" ({'|'.join(wanted)})\b")
        for value, line in source.lines.items():
            if isinstance(value, Function):
                in_body = groups.findall(source.text, *source.body_spans.get(value, (0, 0)))
                for group in dict.fromkeys([*groups.findall(line), *in_body]):
                    yield from ((value, key, text) for key, text in wanted[group])


class RecordIndex:
    """The debug records that an opened body was read with, by the names in their text."""

    def __init__(self, records: list[DebugRecord]) -> None:
        self._records = records
        self._asked: set[str] = set()

    def naming(self, spelling: str) -> list[DebugRecord]:
        """The caller opens them, so a name gets its answer only once."""
        if not spelling or spelling in self._asked:
            return []
        self._asked.add(spelling)
        if len(self._asked) > _SEARCHES_BEFORE_INDEXING:
            return self._by_name.get(spelling, [])
        found = [each for each in self._records if spelling in (each._text or "")]
        return [each for each in found if spelling in names_in_record(each._text or "")]

    @cached_property
    def _by_name(self) -> dict[str, list[DebugRecord]]:
        index: dict[str, list[DebugRecord]] = {}
        for record in self._records:
            for name in names_in_record(record._text or ""):
                index.setdefault(name, []).append(record)
        return index
