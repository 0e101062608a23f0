"""The canonical text behind a module, from which its parts are opened on demand."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from optpy.asm.lexer import END
from optpy.asm.read.node_table import NodeTable
from optpy.asm.read.parse_attributes import AttributeTrie
from optpy.asm.read.parse_constants import OneWordConstants
from optpy.asm.read.parse_globals import give_operands, initializer_span, read_header
from optpy.asm.read.parse_metadata import MetadataParser
from optpy.asm.read.references import RecordIndex, References
from optpy.asm.read.scanning import addressed_functions
from optpy.ir import (
    AttributeSet,
    Block,
    DebugRecord,
    DINode,
    Function,
    GlobalValue,
    GlobalVariable,
    Instruction,
    Local,
    MDNode,
    MDTuple,
    NamedStructType,
)
from optpy.ir.lazy import ScannedUser
from optpy.ir.metadata import values_in_metadata
from optpy.ir.names import spell_metadata_name
from optpy.ir.values import update_metadata_uses
from optpy.support.caching import cached_property

if TYPE_CHECKING:
    from optpy.asm.prepare import Input
    from optpy.asm.read.parse_functions import FunctionHeaders
    from optpy.asm.read.partial_bodies import PartialBody
    from optpy.asm.read.reader import Outline
    from optpy.asm.read.templates import Templates
    from optpy.asm.read.use_scan import UseScanner

_GROUP = re.compile(r"#\d+")


class Source:
    """Implements `optpy.ir.lazy.Loader`. Its tables go by the spellings in the text.

    That stays right however the module is edited, because whatever names a value is opened
    before the value is renamed, replaced or erased.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        # What the user gave us, if this text is LLVM's print of it.
        self.input: Input | None = None
        # What the user gave us, if LLVM's passes or its linker have made this text of it.
        self.earlier_inputs: tuple[Input, ...] = ()
        self.is_verified = False
        self.is_stale = False
        self.globals: dict[str, GlobalValue] = {}
        self.lines: dict[GlobalValue, str] = {}
        self.body_spans: dict[Function, tuple[int, int]] = {}
        self.struct_lines: dict[str, str] = {}
        self.group_lines: dict[str, str] = {}
        self.node_table = NodeTable(text, len(text))
        # How the module stood when it was read, apart from its globals and nodes.
        self.outline: Outline
        self.structs: dict[str, NamedStructType] = {}
        self.groups: dict[str, AttributeSet] = {}
        self.nodes: dict[int, MDNode] = {}
        self.node_spans: dict[int, tuple[int, int]] = {}
        self.attribute_sets = AttributeTrie()
        self.one_word_constants = OneWordConstants()
        self.partial_bodies: dict[Function, PartialBody] = {}
        # What the writers are to print for a function that another process has edited.
        self.adopted_texts: dict[Function, str] = {}
        self.references = References(self)
        self._attachments: dict[str, dict[str, MDNode]] = {}
        self._records: dict[Function, RecordIndex] = {}
        self._due: list[GlobalValue] = []
        self._is_settling = False

    @property
    def inputs(self) -> tuple[Input, ...]:
        return (self.input,) if self.input else self.earlier_inputs

    @cached_property
    def function_headers(self) -> FunctionHeaders:
        from optpy.asm.read.parse_functions import FunctionHeaders

        return FunctionHeaders(self)

    @cached_property
    def templates(self) -> Templates:
        from optpy.asm.read.templates import Templates

        return Templates(self)

    def struct(self, spelling: str) -> NamedStructType:
        struct = self.structs.get(spelling)
        if struct is None:
            struct = self.structs[spelling] = NamedStructType("unread")
            struct._text, struct._loader = spelling, self
        return struct

    def struct_types(self) -> list[NamedStructType]:
        return list(map(self.struct, self.struct_lines))

    def attribute_group(self, spelling: str) -> AttributeSet:
        if spelling not in self.groups:
            body = self.group_lines[spelling].partition("{")[2]
            self.groups[spelling] = MetadataParser(self, body).attribute_set()
        return self.groups[spelling]

    def node(self, number: int) -> MDNode:
        node = self.nodes.get(number)
        if node is None:
            start, end = self.node_spans[number] = self.node_table.span(number)
            start = self.text.index("!", start + 1) + 1
            if self.text[start] == "{":
                node = object.__new__(MDTuple)
            else:
                node = object.__new__(DINode)
                node._kind = self.text[start : self.text.index("(", start, end)]
            node._origin, node._loader, node._operands, node._is_edited = number, self, None, False
            node._lost = None
            self.nodes[number] = node
        return node

    @cached_property
    def addressed_blocks(self) -> dict[Function, dict[str, Block]]:
        """For each function that a `blockaddress` names, those of its blocks met so far."""
        spellings = addressed_functions(self.text, 0, self.node_table.start)
        for numbers in self.references.nodes.values():
            for start, end in map(self.node_table.span, numbers):
                spellings += addressed_functions(self.text, start, end)
        named = map(self.globals.get, spellings)
        return {function: {} for function in named if isinstance(function, Function)}

    @cached_property
    def numbers_more_than_locals(self) -> bool:
        """Whether a `%7` in a body might be a type, or a block of another function."""
        return bool(self.addressed_blocks) or any(name[1].isdigit() for name in self.struct_lines)

    def addressed_block(self, function: Function, spelling: str) -> Block:
        blocks = self.addressed_blocks[function]
        if spelling not in blocks:
            blocks[spelling] = Block()
            self._due.append(function)
        return blocks[spelling]

    def drop_body(self, function: Function) -> None:
        if function in self.addressed_blocks:
            function._open_body()
        elif function in self.partial_bodies:
            self.partial_bodies.pop(function).drop_references()

    def open_header(self, value: GlobalValue) -> None:
        read_header(self, value, self.lines[value])
        self._settle()

    def open_initializer(self, variable: GlobalVariable) -> None:
        line = self.lines[variable]
        start, end = initializer_span(line)
        initializer = MetadataParser(self, line[start:end]).constant(variable.value_type)
        give_operands(variable, [initializer])
        self._settle()

    def open_body(self, function: Function) -> None:
        from optpy.asm.read.bodies import read_body

        was_settling, self._is_settling = self._is_settling, True
        try:
            _ = function.arguments
            function._is_body_text = False
            start, end = self.body_spans[function]
            partial = self.partial_bodies.pop(function, None)
            if partial is not None:
                partial.number_instructions()
            records = read_body(self, function, self.text[start:end], partial)
            if partial is not None:
                partial.place_records(records)
                partial.note_edited_blocks()
            if records:
                self._records[function] = RecordIndex(records)
        finally:
            self._is_settling = was_settling
        self._settle()

    def _settle(self) -> None:
        """A block and each `blockaddress` of it are opened together, so its uses are complete."""
        if self._due and not self._is_settling:
            self._is_settling = True
            try:
                while self._due:
                    function = self._due.pop()
                    self._open_whole(function)
                    self.open_users(function)
                    self.open_metadata_users(function)
            finally:
                self._is_settling = False

    def open_struct(self, struct: NamedStructType) -> None:
        parser = MetadataParser(self, self.struct_lines[struct._text])
        parser.position = 3
        if not parser.accept("opaque"):
            elements, struct._is_packed = parser.struct_body()
            struct._elements = tuple(elements)
        struct._loader = None

    def open_node(self, node: MDNode) -> None:
        assert node.origin is not None
        start, end = self.node_spans[node.origin]
        MetadataParser(self, self.text[self.text.index("=", start) + 2 : end]).fill_node(node)
        self._settle()

    def open_record(self, record: DebugRecord, function: Function) -> None:
        from optpy.asm.read.parse_instructions import InstructionParser

        parser = InstructionParser(self, record._text or "", function._symbols)
        record._kind, operands = parser.debug_record()
        record._operands = tuple(operands)
        update_metadata_uses(record, (), values_in_metadata(operands))
        self._settle()

    def open_users(self, value: GlobalValue) -> None:
        for user in self.references.users.pop(value.origin or "", ()):
            self._open_whole(user)

    def open_user_lines(self, value: GlobalValue) -> None:
        spelling = value.origin or ""
        for user in self.references.users.get(spelling, ()):
            if user._operands is None:
                user._open_operands()
            if isinstance(user, Function):
                self.open_lines(user, spelling)

    def open_lines(self, function: Function, spelling: str) -> None:
        if function._is_body_text and not self._partial(function).read_lines_naming(spelling):
            function._open_body()

    def opened_instructions(self, function: Function) -> Iterable[Instruction]:
        partial = self.partial_bodies.get(function)
        return [each for each, _ in partial.lines.values()] if partial else function.instructions()

    def open_metadata_users(self, value: GlobalValue) -> None:
        spelling = value.origin or ""
        for node in map(self.node, self.references.nodes.get(spelling, ())):
            if node._operands is None:
                node._open()
        for function in self.references.debug_users.pop(spelling, ()):
            self._open_records_naming(spelling, function)

    def open_debug_users(self, value: Local, function: Function) -> None:
        self.open_lines(function, value._spelling)
        self._open_records_naming(value._spelling, function)

    def unopened_references(self, value: GlobalValue) -> Iterable[GlobalValue]:
        if isinstance(value, Function):
            partial = self.partial_bodies.get(value)
            if partial is not None and partial.has_changed_globals():
                value._open_body()
        named = list(map(self.globals.__getitem__, self.references.unopened_operands(value)))
        addressed = self.addressed_blocks
        if addressed and any(each in addressed and each is not value for each in named):
            # Only the parser can tell a function in a `blockaddress` from one that is used.
            span = self.body_spans.get(value, (0, 0)) if isinstance(value, Function) else (0, 0)
            if "blockaddress(" in self.lines[value] or self.text.find("blockaddress(", *span) >= 0:
                self._open_whole(value)
                return ()
        return named

    def edited_globals_in(self, function: Function) -> list[str]:
        """The spellings of those that the text of the body names."""
        named = self.references.in_body(function).operands
        return [spelling for spelling in named if self.globals[spelling].revision]

    def open_records_on_expressions(self, function: Function) -> list[DebugRecord]:
        starts = self.references.in_body(function).records_on_expressions
        if starts and function._is_body_text and not self._partial(function).read_records(starts):
            function._open_body()
        # An edit may have put an expression into any record that was read before.
        partial = self.partial_bodies.get(function)
        return list(partial.records.values()) if partial else []

    def scan_users(self, value: Local, function: Function) -> Iterable[ScannedUser]:
        return self._use_scanner.users_of_local(function, value._spelling)

    def scan_result_users(self, function: Function) -> Iterable[ScannedUser]:
        return self._use_scanner.users_of_results(function.origin or "")

    def inline_assembly(self) -> Iterable[tuple[Function, str]]:
        return self.references.inline_assembly

    def string_attribute_values(
        self, keys: Iterable[str], is_wanted: Callable[[str], object]
    ) -> Iterable[tuple[Function, str, str]]:
        return self.references.string_attribute_values(keys, is_wanted)

    def body_contains(self, function: Function, text: str) -> bool:
        return self.text.find(text, *self.body_spans[function]) >= 0

    def body_attaches(self, function: Function, kind: str) -> bool:
        return self.body_contains(function, f",{_attachment_start(kind)}")

    def body_may_have(self, function: Function, attribute: str) -> bool:
        return self._any_has(_GROUP.findall(self.text, *self.body_spans[function]), attribute)

    def header_may_have(self, function: Function, attribute: str) -> bool:
        return self._any_has(_GROUP.findall(self.lines[function]), attribute)

    def header_attaches(self, value: GlobalValue, kind: str) -> bool:
        return _attachment_start(kind) in self.lines[value]

    def attachments(self, text: str) -> dict[str, MDNode]:
        found = self._attachments.get(text)
        if found is None:
            parser, found = MetadataParser(self, text), {}
            while parser.continues_until(END):
                kind, found[kind] = parser.attachment()
            self._attachments[text] = found
        return found

    def attachment(self, text: str, kind: str) -> MDNode | None:
        _, is_present, rest = text.partition(f"!{kind} !")
        if not is_present:
            return self.attachments(text).get(kind) if "\\" in text else None
        number = rest.partition(",")[0]
        return self.node(int(number)) if number.isdigit() else self.attachments(text)[kind]

    def _any_has(self, groups: list[str], attribute: str) -> bool:
        return any(attribute in self.group_lines.get(group, "") for group in groups)

    def _open_whole(self, value: GlobalValue) -> None:
        if value._operands is None:
            value._open_operands()
        if isinstance(value, Function):
            value._open_body()

    def _partial(self, function: Function) -> PartialBody:
        if function not in self.partial_bodies:
            from optpy.asm.read.partial_bodies import PartialBody

            self.partial_bodies[function] = PartialBody(self, function)
        return self.partial_bodies[function]

    def _open_records_naming(self, spelling: str, function: Function) -> None:
        if function._is_body_text and not self._partial(function).read_records_naming(spelling):
            function._open_body()
        if function in self._records:
            for record in self._records[function].naming(spelling):
                record._open()

    @cached_property
    def _use_scanner(self) -> UseScanner:
        from optpy.asm.read.use_scan import UseScanner

        return UseScanner(self)


@lru_cache
def _attachment_start(kind: str) -> str:
    return f" {spell_metadata_name(kind)} "
