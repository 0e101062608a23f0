"""Reading function bodies. The text is cut up as a whole, and each line then fills a template."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from optpy.asm.lexer import STRING
from optpy.asm.read.line_breaks import one_line_each
from optpy.asm.read.parse_instructions import InstructionParser
from optpy.asm.read.templates import (
    CONSTANT_HOLE,
    HOLE,
    HOLE_CONSTANT,
    RECORD_SKELETON,
    Template,
    cut,
)
from optpy.ir import Block, DebugRecord, Function, Instruction, Local, MetadataAsValue
from optpy.ir.instructions.instruction import UnfinishedInstruction

if TYPE_CHECKING:
    from optpy.asm.read.partial_bodies import PartialBody
    from optpy.asm.read.source import Source

_LABEL_LINE = re.compile(rf"\n\n({STRING}|[^:]++).*+")


def entry_number(function: Function) -> int:
    """An entry block without a name has no label either, and is numbered after the arguments."""
    return sum(not argument.name for argument in function.arguments)


def read_body(
    source: Source, function: Function, body: str, partial: PartialBody | None
) -> list[DebugRecord]:
    """Fill `function` from the text between its braces. Its debug records stay unread.

    The instructions of `partial` are put in their places, instead of new ones.
    """
    start = "\n\n"
    if body.startswith(" "):
        start += f"{partial.entry_number if partial else entry_number(function)}:\n"
    parts = _LABEL_LINE.split(start + body)  # "", and then each label and the lines under it.
    reader = _BodyReader(source, function)
    reader.add_blocks(parts[1::2])
    if partial is not None:
        reader.adopt(partial)
    reader.add_instructions(one_line_each("\n".join(parts[2::2]), "\r"))
    return reader.records


class _BodyReader:
    def __init__(self, source: Source, function: Function) -> None:
        self.records: list[DebugRecord] = []
        self._source, self._function = source, function
        self._already_read: dict[int | None, Instruction] = {}
        self._naming_locals_in_metadata: list[Instruction] = []

    def add_blocks(self, labels: list[str]) -> None:
        source, function = self._source, self._function
        is_addressed = function in source.addressed_blocks
        previous = None
        for origin, label in enumerate(labels):
            spelling = "%" + label
            block = source.addressed_block(function, spelling) if is_addressed else Block()
            block._spelling, block._origin = spelling, origin
            block._parent, block._previous = function, previous
            if previous is None:
                function._first = block
            else:
                previous._next = block
            function._symbols[spelling] = previous = block
        function._last = previous

    def adopt(self, partial: PartialBody) -> None:
        self._already_read = {each.origin: each for each, _ in partial.lines.values()}
        # Users are listed in the order of the text, whichever of them were read first.
        for local in (*self._function.arguments, *self._already_read.values()):
            local._users = {}

    def add_instructions(self, text: str) -> None:
        """An empty line starts each block. This is the reader's inner loop, hence its length.

        Assignments to an `UnfinishedInstruction` are cheaper than to a finished one. So each gets
        its real class last, when the loop has made its successor and can set `_next`.
        """
        source, already_read, all_records = self._source, self._already_read, self.records
        symbols: dict[str, Any] = self._function._symbols
        named: dict[str, Any] = source.globals
        templates, missing = source.templates.plain, self._missing
        skeletons, holes = cut(text)
        records: list[DebugRecord] | None = None
        blocks = iter(self._function.blocks)
        instruction: Any
        block: Any = None
        previous: Any = None
        previous_class = Instruction
        origin = 0
        for skeleton, line in zip(skeletons.split("\n"), text.split("\n"), strict=True):
            template = templates.get(skeleton)
            if template is None:
                if not skeleton:
                    if previous is not None:
                        block._last, previous._next = previous, None
                        previous.__class__ = previous_class
                    block, previous = next(blocks), None
                    continue
                if skeleton == RECORD_SKELETON:
                    holes.pop()
                    record = object.__new__(DebugRecord)
                    record._text, record._operands, record._origin = line, None, len(all_records)
                    all_records.append(record)
                    records = records or []
                    records.append(record)
                    continue
                template = source.templates.find(skeleton, line, holes)

            if already_read and origin in already_read:
                instruction = self._rejoin(already_read[origin])
                for _ in range(template.has_name + len(template.places) + template.has_attachments):
                    holes.pop()
            else:
                spelling = holes.pop() if template.has_name else ""
                if spelling in symbols:  # An earlier line used it, and `_missing` made it.
                    instruction = symbols[spelling]
                else:
                    instruction = UnfinishedInstruction()
                    instruction._users = {}
                    if spelling:
                        symbols[spelling] = instruction
                instruction._spelling = spelling
                instruction._type = template.type
                instruction._form = template.form
                instruction._text = line
                instruction._origin = origin
                instruction._metadata_users = None
                if layout := template.layout:
                    first = symbols.get(hole := holes.pop()) or missing(hole)
                    first._users[instruction] = None
                    if layout == HOLE:
                        instruction._operands = (first,)
                    elif layout == HOLE_CONSTANT:
                        instruction._operands = first, template.operands[1]
                    elif layout == CONSTANT_HOLE:
                        instruction._operands = template.operands[0], first
                    else:
                        second = symbols.get(hole := holes.pop()) or missing(hole)
                        second._users[instruction] = None
                        instruction._operands = first, second
                elif template.has_tracked_constant:
                    self._fill_with_tracked_constants(instruction, template, holes)
                else:
                    operands = template.operands.copy()
                    for index in template.places:
                        hole = holes.pop()
                        operand = symbols.get(hole) or named.get(hole) or missing(hole)
                        operand._users[instruction] = None
                        operands[index] = operand
                    instruction._operands = tuple(operands)
                instruction._attachments = holes.pop() if template.has_attachments else None

            instruction._records = records
            if records is not None:
                for record in records:
                    record._instruction = instruction
                records = None
            instruction._parent = block
            instruction._previous = previous
            if previous is None:
                block._first = instruction
            else:
                previous._next = instruction
                previous.__class__ = previous_class
            previous, previous_class = instruction, template.cls
            origin += 1
        block._last, previous._next = previous, None
        previous.__class__ = previous_class
        for instruction in self._naming_locals_in_metadata:
            self._parse_operands(instruction)

    def _missing(self, spelling: str) -> Any:
        """The value of a hole that is not yet among the function's symbols."""
        if spelling[0] == "@":
            return self._source.globals[spelling]
        if spelling[0] == "%":  # Its own line comes later, and fills in the rest.
            instruction = self._function._symbols[spelling] = UnfinishedInstruction()
            instruction._users = {}
            return instruction
        return MetadataAsValue(self._source.node(int(spelling[1:])))

    def _fill_with_tracked_constants(
        self, instruction: Instruction, template: Template, holes: list[str]
    ) -> None:
        """A constant over a global has users too, and is itself a user while it has any."""
        is_parsed_again = template.has_local_in_metadata
        operands = template.operands.copy() if is_parsed_again else template.unshared_operands()
        for index in template.places:
            hole = holes.pop()
            operands[index] = self._function._symbols.get(hole) or self._missing(hole)
        instruction._operands = tuple(operands)
        if is_parsed_again:
            self._naming_locals_in_metadata.append(instruction)
            operands = [each for each in operands if not isinstance(each, MetadataAsValue)]
        for operand in operands:
            operand._add_user(instruction)

    def _rejoin(self, instruction: Instruction) -> Instruction:
        """Replace the placeholders among the operands of an instruction that was read alone."""
        symbols = self._function._symbols
        instruction._operands = tuple(
            symbols.get(each._spelling) or self._missing(each._spelling)
            if isinstance(each, Local)
            else each
            for each in instruction.operands
        )
        for operand in instruction.operands:
            operand._add_user(instruction)
        return instruction

    def _parse_operands(self, instruction: Instruction) -> None:
        """A `metadata i32 %x` is made for each call, and only once `%x` is complete."""
        line, attachments = instruction._text or "", instruction._attachments
        line = line.removesuffix(f", {attachments}") if attachments else line
        parser = InstructionParser(self._source, line, self._function._symbols)
        instruction._operands = tuple(parser.instruction().operands)
        for operand in instruction.operands:
            operand._add_user(instruction)
