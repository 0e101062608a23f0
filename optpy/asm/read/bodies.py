"""Reading function bodies, quickly.

With every name cut out, a module's instructions fall into a few thousand *templates*:

    %x = load i32, ptr %p, align 4, !tbaa !3     becomes     _ = load i32, ptr _, align 4, _

Each template is parsed once. An instruction is then made by filling its template's holes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from optpy.asm.lexer import BARE_NAME, STRING
from optpy.asm.read.parse_instructions import Hole, InstructionParser
from optpy.ir import (
    Block,
    CompoundConstant,
    DebugRecord,
    Function,
    Instruction,
    Local,
    MetadataAsValue,
    Value,
)
from optpy.ir.instructions.instruction import UnfinishedInstruction

if TYPE_CHECKING:
    from optpy.asm.read.partial_bodies import PartialBody
    from optpy.asm.read.source import Source

# A name, a string, the attachments, a node as an argument, a comment, or a whole debug record.
# Each choice starts with a plain character, which lets the engine skip ahead to the next one.
_HOLE = re.compile(
    rf"(%{BARE_NAME}|!(?<=, !).*+|!(?<=metadata !)\d++|;.*+|@{BARE_NAME}|#d.*+"
    rf"|%{STRING}|@{STRING}|{STRING})"
)
CONTINUATION = re.compile(r"\n(?: {9}(?= )|   (?= i)| (?= \]))")
_INDENTS = {" i": "   ", " ]": " "}
_CUT = "\0"


class Template:
    """`pick` takes the values of an instruction's holes, then `constants`, and gives operands.

    Some holes are not operands but part of the template: a type's name, a string, a global inside
    a constant. `fixed` picks those, to choose among the `variants` with the same skeleton.
    """

    __slots__ = (
        "cls",
        "constants",
        "fixed",
        "form",
        "has_attachments",
        "has_local_in_metadata",
        "has_name",
        "has_nested_uses",
        "operands",
        "pick",
        "size",
        "type",
        "variants",
    )

    def __init__(self, source: Source, skeleton: str, line: str, holes: Sequence[str]) -> None:
        self.size = len(holes)
        self.has_name = skeleton.startswith(f"  {_CUT} = ")
        self.has_attachments = _ends_in_attachments(holes)
        parser = InstructionParser(source, without_attachments(line, holes))
        self.cls, self.type, self.form, self.operands = parser.instruction()
        is_hole = [token[0] in "%@" or token[-1] == '"' for token in parser.tokens]
        for operand in self.operands:
            if isinstance(operand, Hole):
                is_hole[operand.position] = True
        holes_before = list(accumulate(is_hole))
        places: list[int] = []
        constants: list[Value] = []
        for operand in self.operands:
            if isinstance(operand, Hole):
                places.append(holes_before[operand.position] - 1)
            else:
                places.append(self.size + len(constants))
                constants.append(operand)
        self.constants = tuple(constants)
        self.pick: Callable[[tuple[Any, ...]], tuple[Value, ...]] = _tuple_getter(places)
        taken = set(places)
        fixed = [
            i for i in range(self.has_name, self.size - self.has_attachments) if i not in taken
        ]
        self.fixed = itemgetter(*fixed) if fixed else None
        self.variants: dict[object, Template] = {}
        self.has_local_in_metadata = parser.has_local_in_metadata
        self.has_nested_uses = parser.has_local_in_metadata or any(
            isinstance(constant, CompoundConstant) for constant in self.constants
        )


def holes_and_template(source: Source, line: str) -> tuple[list[str], Template]:
    parts = _HOLE.split(line)
    return parts[1::2], _template(source, _CUT.join(parts[::2]), line, parts[1::2])


def _template(source: Source, skeleton: str, line: str, holes: Sequence[str]) -> Template:
    template = source.templates.get(skeleton)
    if template is None:
        template = source.templates[skeleton] = Template(source, skeleton, line, holes)
        if template.fixed is not None:
            template.variants[template.fixed(holes)] = template
    elif template.fixed is not None:
        key, variants = template.fixed(holes), template.variants
        template = variants.get(key)
        if template is None:
            template = variants[key] = Template(source, skeleton, line, holes)
    return template


def without_attachments(line: str, holes: Sequence[str]) -> str:
    return line[: -len(holes[-1]) - 2] if _ends_in_attachments(holes) else line


def _ends_in_attachments(holes: Sequence[str]) -> bool:
    return bool(holes) and holes[-1][0] == "!" and not holes[-1][1].isdigit()


def node_arguments(source: Source, holes: Sequence[str]) -> dict[str, Value]:
    """The value of each `metadata !7`. Code from rustc has thousands, all different."""
    numbered = [hole for hole in holes if hole[0] == "!" and hole[1].isdigit()]
    return {hole: MetadataAsValue(source.node(int(hole[1:]))) for hole in numbered}


def _tuple_getter(places: list[int]) -> Any:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def one_line_each(body: str, joint: str = "") -> str:
    """Join the lines of `invoke`, `landingpad` and `switch`, and drop the blank ones."""
    if "@llvm.experimental.gc.relocate" in body:  # LLVM adds a comment on its pointers.
        body = re.sub(rf"({STRING})| ; \(.*", r"\1", body)
    return CONTINUATION.sub(joint, body).replace("\n\n", "\n")


def restore_line_breaks(text: str) -> str:
    """The text of an instruction has a carriage return where LLVM broke its line."""
    first, *continued = text.split("\r")
    return "\n".join([first, *(_INDENTS.get(each[:2], " " * 9) + each for each in continued)])


def entry_number(function: Function) -> int:
    """An entry block without a name has no label either, and is numbered after the arguments."""
    return sum(not argument.name for argument in function.arguments)


def read_body(
    source: Source, function: Function, body: str, partial: PartialBody | None
) -> list[DebugRecord]:
    """Fill `function` from the text between its braces. Its debug records stay unread.

    The instructions of `partial` are put in their places, instead of new ones.
    """
    already_read = {each.origin: each for each, _ in partial.lines.values()} if partial else {}
    if body.startswith(" "):
        body = f"{partial.entry_number if partial else entry_number(function)}:\n{body}"
    body = one_line_each(body, "\r")
    parts = _HOLE.split(body)
    holes = parts[1::2]
    skeletons = _CUT.join(parts[::2]).split("\n")
    symbols, templates, new = function._symbols, source.templates, object.__new__
    made: list[tuple[Instruction, Template, int, int]] = []
    all_records: list[DebugRecord] = []
    records: list[DebugRecord] | None = None
    block: Any = None
    previous: Instruction | None = None
    instruction: Instruction
    end = 0
    for skeleton, line in zip(skeletons, body.split("\n"), strict=True):
        start = end
        template = templates.get(skeleton)
        if template is None:
            end += skeleton.count(_CUT)
            if line[0] != " ":
                if block is not None:
                    block._last = previous
                block, previous = _start_block(source, function, line), None
                continue
            if line[2] == " ":
                record = new(DebugRecord)
                record._text, record._operands, record._origin = line, None, len(all_records)
                all_records.append(record)
                records = records or []
                records.append(record)
                continue
            template = _template(source, skeleton, line, holes[start:end])
        else:
            end += template.size
            if template.fixed is not None:
                template = _template(source, skeleton, line, holes[start:end])

        origin = len(made)
        if origin in already_read:
            instruction = already_read[origin]
        else:
            instruction = new(UnfinishedInstruction)
            instruction._type = template.type
            instruction._form = template.form
            instruction._text = line
            instruction._origin = origin
            instruction._users = {}
            instruction._metadata_users = instruction._next = None
            instruction._attachments = holes[end - 1] if template.has_attachments else None
            if template.has_name:
                instruction._spelling = holes[start]
                symbols[holes[start]] = instruction
            else:
                instruction._spelling = ""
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
        previous = instruction
        made.append((instruction, template, start, end))
    block._last = previous
    nodes = node_arguments(source, holes) if "metadata !" in body else {}
    named = symbols | nodes if nodes else symbols
    values = tuple(map(named.get, holes, map(source.globals.get, holes)))
    _fill_holes(source, function, holes, values, made, already_read)
    return all_records


def _start_block(source: Source, function: Function, line: str) -> Block:
    spelling = "%" + line[: line.index('"', 1) + 1 if line[0] == '"' else line.index(":")]
    is_addressed = function in source.addressed_blocks
    block = source.addressed_block(function, spelling) if is_addressed else Block()
    block._spelling = spelling
    block._parent = function
    previous = block._previous = function._last
    if previous is None:
        function._first, block._origin = block, 0
    else:
        previous._next, block._origin = block, (previous._origin or 0) + 1
    function._last = function._symbols[spelling] = block
    return block


def _fill_holes(
    source: Source,
    function: Function,
    holes: list[str],
    values: tuple[Value | None, ...],
    made: list[tuple[Instruction, Template, int, int]],
    already_read: Mapping[int | None, Instruction],
) -> None:
    symbols = function._symbols
    if already_read:
        # Users are listed in the order of the text, whichever of them were read first.
        for local in (*function.arguments, *already_read.values()):
            local._users = {}
    for instruction, template, start, end in made:
        if instruction._origin in already_read:
            instruction._operands = tuple(
                symbols[each._spelling] if isinstance(each, Local) else each
                for each in instruction.operands
            )
            for operand in instruction.operands:
                operand._add_user(instruction)
            continue
        operands = template.pick(values[start:end] + template.constants)
        if template.has_nested_uses:
            if template.has_local_in_metadata:
                line = without_attachments(instruction._text or "", holes[start:end])
                parser = InstructionParser(source, line, symbols)
                operands = tuple(parser.instruction().operands)
            for operand in operands:
                operand._add_user(instruction)
        else:
            for operand in operands:
                users = operand._users
                if users is not None:
                    users[instruction] = None
        instruction._operands = operands
        instruction.__class__ = template.cls
