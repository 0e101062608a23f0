"""Single instructions and debug records of a body that otherwise stays text.

To edit a call, only its own line has to be parsed. Such an instruction has its real arguments and
globals for operands, but a `Placeholder` for each local whose line is unread, and it is in no real
block. When the body is opened, it takes its place there with whatever edits were made to it.
Until then its `origin` only tells the order of the lines. Single debug records work the same way.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from optpy.asm.read.bodies import entry_number
from optpy.asm.read.line_breaks import CONTINUATION, one_line_each
from optpy.asm.read.scanning import globals_in, names_in_record
from optpy.asm.read.templates import cut
from optpy.asm.read.use_scan import SEARCHES_PER_BODY, find_name
from optpy.ir import (
    Block,
    DebugRecord,
    Function,
    GlobalValue,
    Instruction,
    Local,
    MetadataAsValue,
    Type,
    Unreachable,
    Value,
)
from optpy.ir.instructions.instruction import UnfinishedInstruction
from optpy.ir.metadata import values_in_metadata
from optpy.ir.values import update_metadata_uses

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

_RECORD_START = "    #dbg"
_INSTRUCTION_START = re.compile(r"\n  [^ \]]")
_CONTINUATION = re.compile(CONTINUATION)
_INSTRUCTION = re.compile(rf".*(?:{CONTINUATION}.*)*")


class Placeholder(Local):
    """Stands for an instruction or a block that is still text."""

    __slots__ = ("_function", "_spelling")

    def __init__(self, type: Type, spelling: str, function: Function) -> None:
        self._type, self._spelling, self._function = type, spelling, function
        self._users, self._metadata_users = {}, None

    @property
    def function(self) -> Function:
        return self._function


class Line(NamedTuple):
    instruction: Instruction
    end: int


class PartialBody:
    """`lines` and `records` have what was read, by its start in the source text."""

    def __init__(self, source: Source, function: Function) -> None:
        self.lines: dict[int, Line] = {}
        self.records: dict[int, DebugRecord] = {}
        # The names that are in no unread instruction.
        self.completed: set[str] = set()
        self._source, self._function = source, function
        self._lines_by_name: dict[str, list[int]] = {}
        self._placeholders: dict[str, Placeholder] = {}
        self._block = Block()
        self._block._parent = function
        # Arguments may be removed later, which does not change the number in the text.
        self.entry_number = entry_number(function)

    def has_edited(self, start: int) -> bool:
        return start in self.lines and self.lines[start].instruction._text is None

    def has_changed_globals(self) -> bool:
        """Whether an edited instruction has other globals for operands than its text names."""
        for start, (instruction, end) in self.lines.items():
            if instruction._text is None:
                leaves = (leaf for operand in instruction.operands for leaf in operand._leaves())
                named = {leaf.origin for leaf in leaves if isinstance(leaf, GlobalValue)}
                if named != set(globals_in(self._source.text[start:end])):
                    return True
        return False

    def read_lines_naming(self, spelling: str) -> bool:
        """Read each instruction that has this name in it. False if the body has to be opened."""
        if spelling in self.completed or not spelling:
            return True
        starts, text = self._lines_with(spelling), self._source.text
        if starts is None:
            return False
        for start in starts:
            is_instruction = text[start] == " " and not text.startswith(_RECORD_START, start)
            if is_instruction and start not in self.lines and not self._read(start):
                return False
        self.completed.add(spelling)
        return True

    def read_records_naming(self, spelling: str) -> bool:
        """Read each debug record that has this name in it. False if the body has to be opened."""
        starts, text = self._lines_with(spelling) if spelling else [], self._source.text
        return starts is not None and self.read_records(
            [start for start in starts if text.startswith(_RECORD_START, start)]
        )

    def read_records(self, starts: Iterable[int]) -> bool:
        """Read the debug records that start at these places. False if the body has to be opened."""
        text, symbols = self._source.text, self._function._symbols
        for start in starts:
            if start in self.records:
                continue
            if self._source.numbers_more_than_locals:
                return False
            line = text[start : text.index("\n", start)]
            # A placeholder would not hand on its metadata uses, so each local must be the real one.
            for name in names_in_record(line):
                is_unread = name[0] == "%" and name not in symbols
                if is_unread and not (self.read_lines_naming(name) and name in symbols):
                    return False
            record = self.records[start] = object.__new__(DebugRecord)
            record._text, record._operands, record._origin = line, None, None
            # It needs an instruction to stand before, through which its edits reach the function.
            record._instruction = Unreachable()
            record._instruction._parent = self._block
            record._open()
        return True

    def number_instructions(self) -> None:
        """Give each its true `origin`. Most bodies are never opened, and need no counting."""
        origin = 0
        for start, lines in self._stretches_before(self.lines):
            # Debug records and continuation lines are indented further, but for a `switch`'s last.
            origin += len(_INSTRUCTION_START.findall(lines))
            self.lines[start].instruction._origin = origin

    def place_records(self, opened: list[DebugRecord]) -> None:
        """Put those that were read in the places of their copies, once the body is opened."""
        origin = 0
        for start, lines in self._stretches_before(self.records):
            origin += lines.count(f"\n{_RECORD_START}")
            record, instruction = self.records[start], opened[origin]._instruction
            assert instruction is not None
            assert instruction._records is not None
            record._instruction, record._origin = instruction, origin
            first = instruction._records[0]._origin or 0
            opened[origin] = instruction._records[origin - first] = record

    def note_edited_blocks(self) -> None:
        """The edits made before the body was opened could not tell which block they were in."""
        edited = self._function._edited_blocks
        if edited and self._block in edited:
            edited.remove(self._block)
            places = [each._instruction for each in self.records.values() if each._text is None]
            places += [each for each, _ in self.lines.values() if each._text is None]
            edited.update(each.parent for each in places if each and each.parent)

    def drop_references(self) -> None:
        for instruction, _ in self.lines.values():
            instruction._drop_operands()
        for record in self.records.values():
            update_metadata_uses(record, values_in_metadata(record.operands), ())

    def _stretches_before(self, starts: Iterable[int]) -> Iterator[tuple[int, str]]:
        """Each start, in order, with the text since the last. Each line has its break in front."""
        last = self._source.body_spans[self._function][0]
        for start in sorted(starts):
            yield start, self._source.text[last - 1 : start - 1]
            last = start

    def _lines_with(self, spelling: str) -> list[int] | None:
        """The starts of instructions, records and labels. None if the body has to be opened."""
        starts = self._lines_by_name.get(spelling)
        if starts is not None:
            return starts
        if len(self._lines_by_name) >= SEARCHES_PER_BODY or self._source.numbers_more_than_locals:
            return None
        starts = self._lines_by_name[spelling] = []
        text = self._source.text
        place, end = self._source.body_spans[self._function]
        while (found := find_name(text, spelling, place, end)) >= 0:
            place = found + len(spelling)
            start = text.rfind("\n", 0, found) + 1
            while _CONTINUATION.match(text, start - 1):
                start = text.rfind("\n", 0, start - 1) + 1
            starts.append(start)
        return starts

    def _read(self, start: int) -> bool:
        found = _INSTRUCTION.match(self._source.text, start)
        assert found is not None
        line = one_line_each(found[0], "\r")
        skeleton, holes = cut(line)
        template = self._source.templates.find(skeleton, line, holes)
        if template.has_local_in_metadata:
            return False
        spelling = holes.pop() if template.has_name else ""
        operands = template.unshared_operands()
        for index in template.places:
            operands[index] = self._value(holes.pop(), operands[index].type)
        instruction: Instruction = UnfinishedInstruction()
        instruction._type, instruction._form = template.type, template.form
        instruction._operands, instruction._spelling = tuple(operands), ""
        instruction._users, instruction._metadata_users = {}, None
        instruction._previous = instruction._next = instruction._records = None
        instruction._parent, instruction._text = self._block, line
        instruction._origin = start
        instruction._attachments = holes.pop() if template.has_attachments else None
        instruction.__class__ = template.cls
        for operand in operands:
            operand._add_user(instruction)
        if spelling:
            self._define(spelling, instruction)
        self.lines[start] = Line(instruction, found.end())
        return True

    def _value(self, spelling: str, type: Type) -> Value:
        known = self._function._symbols.get(spelling) or self._source.globals.get(spelling)
        if known is not None:
            return known
        if spelling[0] == "!":
            return MetadataAsValue(self._source.node(int(spelling[1:])))
        if spelling not in self._placeholders:
            self._placeholders[spelling] = Placeholder(type, spelling, self._function)
        return self._placeholders[spelling]

    def _define(self, spelling: str, instruction: Instruction) -> None:
        instruction._spelling = spelling
        self._function._symbols[spelling] = instruction
        if (old := self._placeholders.pop(spelling, None)) is not None:
            # This is no edit, so it must not go through `replace_all_uses_with`.
            instruction._users = old._users
            for user in old._users or ():
                user._operands = tuple(instruction if o is old else o for o in user.operands)
