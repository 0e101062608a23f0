"""From canonical text to a module whose globals are known by name, and otherwise unread."""

from __future__ import annotations

import re
from typing import NamedTuple, cast

from optpy.asm.lexer import NAME, STRING
from optpy.asm.prepare import names_architecture
from optpy.asm.read.node_table import NodeTable
from optpy.asm.read.parse_metadata import MetadataParser
from optpy.asm.read.source import Source
from optpy.errors import ParseError
from optpy.ir import (
    DataLayout,
    Function,
    GlobalAlias,
    GlobalIFunc,
    GlobalValue,
    GlobalVariable,
    MDNode,
    Module,
    PointerType,
)
from optpy.ir.globals import LINKAGES
from optpy.ir.layout import set_alternatives
from optpy.ir.names import name_of, quote, unescape, unquote

_DATA = re.compile(
    rf"(@{NAME}) = (?=(\w+))(?:addrspace\((\d+)\) |[\w()]+ )*?(global|constant|alias|ifunc) ",
    re.ASCII,
)
_FUNCTION = re.compile(rf'\w+(?: ![^ ]+ ![^ ]+)* (\w*)(?:{STRING}|[^"@]+)*+(@{NAME})', re.ASCII)
_COMDAT = re.compile(rf"{STRING}|( comdat)\b(?:\((\${NAME})\))?", re.ASCII)


def read_canonical(text: str, name: str) -> Module:
    """Read text that LLVM printed. Anything else is not understood."""
    return _Reader(text, name).read()


class Outline(NamedTuple):
    """All that a module says outside its globals and nodes, to tell later whether it changed."""

    triple: str
    data_layout: str
    inline_asm: str
    named_metadata: list[tuple[str, list[MDNode]]]
    selections: list[str]


def outline(module: Module) -> Outline:
    return Outline(
        module.triple,
        module.data_layout.text,
        module.inline_asm,
        [(name, list(nodes)) for name, nodes in module.named_metadata.items()],
        [comdat.selection for comdat in module._comdats.values()],
    )


def text_has_string_attribute(module: Module, key: str) -> bool:
    """False only if no part of the module had this attribute when it was read."""
    source = source_of(module)
    return source is not None and source.text.find(quote(key), 0, source.node_table.start) >= 0


def source_of(module: Module) -> Source | None:
    return cast("Source | None", module._loader)


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.module = Module(name)
        self.module.source_filename = ""
        self.source = self.module._loader = Source(text)

    def read(self) -> Module:
        text, source = self.text, self.source
        named_metadata = []
        position = 0
        while position < len(text):
            end = text.index("\n", position)
            line = text[position:end]
            first = line[:1]
            if first == "d":
                end = self._function(line, end)
            elif first == "@":
                self._data(line)
            elif first == "%":
                source.struct_lines[line[: _name_end(line)]] = line
            elif first == "!":
                if line[1].isdigit():
                    break
                named_metadata.append(line)
            elif first not in ";":
                self._directive(line)
            position = end + 1
        source.node_table = NodeTable(text, position)
        for line in named_metadata:
            name, _, operands = line.partition(" = ")
            parser = MetadataParser(source, operands[2:])
            nodes = self.module.named_metadata[unescape(name[1:])] = []
            while parser.continues_until("}"):
                nodes.append(cast(MDNode, parser.metadata()))
        if not self.module.data_layout.text and names_architecture(self.module.triple):
            # One would have been inferred, if LLVM had a layout for this target.
            set_alternatives(self.module.data_layout, None)
        source.outline = outline(self.module)
        return self.module

    def _directive(self, line: str) -> None:
        module = self.module
        if line[0] == "$":
            end = _name_end(line)
            module.comdat(name_of(line[:end])).selection = line.rpartition(" ")[2]
            return
        if line.startswith("attributes "):
            self.source.group_lines[line.split(" ", 2)[1]] = line
            return
        keyword, opener, rest = line.partition('"')
        value = unquote(opener + rest)
        if keyword == "source_filename = ":
            module.source_filename = value
        elif keyword == "target datalayout = ":
            module.data_layout = DataLayout(value)
        elif keyword == "target triple = ":
            module.triple = value
        elif keyword == "module asm ":
            module.inline_asm += value + "\n"
        else:
            raise ParseError(f"optpy cannot read `{line[:200]}`")

    def _data(self, line: str) -> None:
        found = _DATA.match(line)
        if found is None:
            raise ParseError(f"optpy cannot read `{line[:200]}`")
        spelling, first_word, space, kind = found.groups()
        cls = GlobalAlias if kind == "alias" else GlobalIFunc if kind == "ifunc" else GlobalVariable
        value = self._declare(cls, spelling, first_word, line)
        if first_word in ("external", "extern_weak") and cls is GlobalVariable:
            value._operands = ()
        if space:
            value._type = PointerType(int(space))

    def _function(self, line: str, end: int) -> int:
        found = _FUNCTION.match(line)
        if found is None:
            raise ParseError(f"optpy cannot read `{line[:200]}`")
        function = cast(Function, self._declare(Function, found[2], found[1], line))
        function._start_empty()
        if line[2] == "c":
            return end
        # Few lines have a brace, and one character is found many times quicker than three.
        text = self.text
        close = text.index("}", end) - 1
        while text[close] != "\n":
            close = text.index("}", text.index("\n", close)) - 1
        self.source.body_spans[function] = (end + 1, close)
        function._is_body_text = True
        return close + 2

    def _declare(
        self, cls: type[GlobalValue], spelling: str, first_word: str, line: str
    ) -> GlobalValue:
        module, source = self.module, self.source
        value = object.__new__(cls)
        GlobalValue.__init__(value, "", None, first_word if first_word in LINKAGES else "external")
        value._module, value._loader, value._text, value._operands = module, source, line, None
        value._origin = value._spelling = spelling
        module._globals[value] = None
        module._symbols[spelling] = source.globals[spelling] = value
        source.lines[value] = line
        if cls is not GlobalVariable and "addrspace" in line:
            value._type = PointerType(_address_space(source, value, line))
        if module._comdats and (start := line.find(" comdat")) >= 0:
            # The pattern is slow, so it starts as late as it can without being in a string.
            start = line.rindex('"', 0, start) if line.count('"', 0, start) % 2 else start
            for is_comdat, comdat in _COMDAT.findall(line, start):
                if is_comdat:
                    value._comdat = module.comdat(name_of(comdat or spelling))
        return value


def _name_end(line: str) -> int:
    return line.index('"', 2) + 1 if line[1] == '"' else line.index(" ")


def _address_space(source: Source, value: GlobalValue, line: str) -> int:
    """Other lines need the type of a function or an alias before its own line can be read."""
    parser = MetadataParser(source, line)
    if isinstance(value, Function):
        parser.position = parser.tokens.index(value._spelling) + 1
        parser.skip_brackets()
        parser.words(frozenset({"unnamed_addr", "local_unnamed_addr"}))
        return parser.address_space()
    parser.position = (
        parser.tokens.index("alias" if isinstance(value, GlobalAlias) else "ifunc") + 1
    )
    parser.type()
    parser.expect(",")
    if parser.peek() != "ptr":
        opcode, opener = parser.peek(), parser.tokens.index("(", parser.position)
        if opcode == "getelementptr":
            # The base pointer follows the source type, which may follow `inrange(...)`.
            parser.position = opener + (6 if parser.tokens[opener - 1] == "inrange" else 1)
            parser.type()
            parser.expect(",")
        else:
            parser.position = len(parser.tokens) - parser.tokens[::-1].index("to")
    return cast(PointerType, parser.type()).address_space
