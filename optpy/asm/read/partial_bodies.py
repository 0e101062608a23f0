"""Single instructions of a body that otherwise stays text.

To edit a call, only its own line has to be parsed. Such an instruction has its real arguments and
globals for operands, but a `Placeholder` for each local whose line is unread, and it is in no real
block. When the body is opened, it takes its place there with whatever edits were made to it.
"""

from __future__ import annotations

import re
from bisect import bisect
from typing import TYPE_CHECKING, NamedTuple

from optpy.asm.lexer import WORD_END
from optpy.asm.read.bodies import (
    CONTINUATION,
    entry_number,
    holes_and_template,
    node_arguments,
    one_line_each,
)
from optpy.asm.read.scanning import globals_in
from optpy.asm.read.use_scan import SEARCHES_PER_BODY
from optpy.ir import Block, Function, GlobalValue, Instruction, Local, Type, Value
from optpy.ir.instructions.instruction import UnfinishedInstruction

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

_WORD_END = re.compile(WORD_END)
_INSTRUCTION_START = re.compile(r"\n  [^ \]]")
_INSTRUCTION = re.compile(rf".*(?:{CONTINUATION.pattern}.*)*")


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
    """`lines` has what was read, by its start in the source text.

    `described` has those of the names that were searched for which a debug record may have.
    """

    def __init__(self, source: Source, function: Function) -> None:
        self.lines: dict[int, Line] = {}
        self.described: set[str] = set()
        self._source, self._function = source, function
        self._searched: set[str] = set()
        self._counted = [(source.body_spans[function][0], 0)]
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
        if spelling in self._searched or not spelling:
            return True
        if len(self._searched) >= SEARCHES_PER_BODY or self._source.numbers_more_than_locals:
            return False
        self._searched.add(spelling)
        text = self._source.text
        place, end = self._source.body_spans[self._function]
        while (found := text.find(spelling, place, end)) >= 0:
            place = found + len(spelling)
            if not _WORD_END.match(text, place):
                continue
            start = text.rfind("\n", 0, found) + 1
            if text.startswith("    #dbg", start):
                self.described.add(spelling)
                continue
            while CONTINUATION.match(text, start - 1):
                start = text.rfind("\n", 0, start - 1) + 1
            if text[start] == " " and start not in self.lines and not self._read(start):
                return False
        return True

    def _origin_at(self, start: int) -> int:
        """How many instructions stand before this line, counted from the nearest known place."""
        index = bisect(self._counted, (start,))
        known, before = self._counted[index - 1 if index else 0]
        origin = before + _count_instructions(self._source.text, known - 1, start)
        self._counted.insert(index, (start, origin))
        return origin

    def _read(self, start: int) -> bool:
        found = _INSTRUCTION.match(self._source.text, start)
        assert found is not None
        line = one_line_each(found[0], "\r")
        holes, template = holes_and_template(self._source, line)
        if template.has_local_in_metadata:
            return False
        nodes = node_arguments(self._source, holes)
        picked = template.pick((*map(nodes.get, holes, holes), *template.constants))
        operands = [
            self._value(each, parsed.type) if isinstance(each, str) else each
            for each, parsed in zip(picked, template.operands, strict=True)
        ]
        instruction: Instruction = object.__new__(UnfinishedInstruction)
        instruction._type, instruction._form = template.type, template.form
        instruction._operands, instruction._spelling = tuple(operands), ""
        instruction._users, instruction._metadata_users = {}, None
        instruction._previous = instruction._next = instruction._records = None
        instruction._parent, instruction._text = self._block, line
        instruction._origin = self._origin_at(start)
        instruction._attachments = holes[-1] if template.has_attachments else None
        instruction.__class__ = template.cls
        for operand in operands:
            operand._add_user(instruction)
        if template.has_name:
            self._define(holes[0], instruction)
        self.lines[start] = Line(instruction, found.end())
        return True

    def _value(self, spelling: str, type: Type) -> Value:
        known = self._function._symbols.get(spelling) or self._source.globals.get(spelling)
        if known is not None:
            return known
        return self._placeholders.setdefault(spelling, Placeholder(type, spelling, self._function))

    def _define(self, spelling: str, instruction: Instruction) -> None:
        instruction._spelling = spelling
        self._function._symbols[spelling] = instruction
        if (old := self._placeholders.pop(spelling, None)) is not None:
            # This is no edit, so it must not go through `replace_all_uses_with`.
            instruction._users = old._users
            for user in old._users or ():
                user._operands = tuple(instruction if o is old else o for o in user.operands)


def _count_instructions(text: str, start: int, end: int) -> int:
    """Debug records and continuation lines are indented further, but for a `switch`'s last."""
    return len(_INSTRUCTION_START.findall(text, start, end))
