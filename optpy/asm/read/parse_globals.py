"""The grammar of the lines that define globals. Functions are in `parse_functions.py`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from optpy.asm.lexer import END, STRING
from optpy.asm.read.parse_metadata import MetadataParser
from optpy.ir import Attributes, Function, GlobalValue, GlobalVariable, MDNode, Type, Value
from optpy.ir.function import OPERAND_ROLES
from optpy.ir.globals import LINKAGES, Header

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

_VISIBILITIES = frozenset({"hidden", "protected"})
_DLL_STORAGE = frozenset({"dllimport", "dllexport"})
UNNAMED_ADDR = frozenset({"unnamed_addr", "local_unnamed_addr"})
_STRING_PROPERTIES = frozenset({"section", "partition", "code_model", "gc"})
_SANITIZER_FLAGS = frozenset(
    "no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit".split()
)
# No constant holds any of these outside a string, so the first one ends an initializer.
_PROPERTY = (
    rf"{STRING}|(, (?:section|partition|code_model|no_sanitize|sanitize|comdat|align|!)| #\d)"
)
_VALUE_TYPE = rf'(?:{STRING}|[^"])*? (?:global|constant) '
_BRACKET_OR_GAP = STRING + r"|[\[{<(]|[\]}>)]| (?!addrspace\()"


def read_header(source: Source, value: GlobalValue, line: str) -> None:
    if isinstance(value, GlobalVariable):
        start, end = initializer_span(line)
        HeaderParser(source, line[:start] + line[end:]).variable(value)
    elif isinstance(value, Function):
        source.function_headers.read(value, line)
    else:
        HeaderParser(source, line).alias(value)


def initializer_span(line: str) -> tuple[int, int]:
    """Where a variable's initializer is, found without reading it. It may be empty."""
    head = re.match(_VALUE_TYPE, line)
    assert head is not None
    properties = re.compile(_PROPERTY).finditer(line, head.end())
    end = next((found.start() for found in properties if found[1]), len(line))
    depth = 0
    for found in re.compile(_BRACKET_OR_GAP).finditer(line, head.end(), end):
        if found[0] == " " and not depth:
            return found.start(), end
        depth += (found[0] in "[{<(") - (found[0] in "]}>)")
    return end, end


def give_operands(value: GlobalValue, operands: list[Value]) -> None:
    value._operands = tuple(operands)
    for operand in operands:
        operand._add_user(value)


class HeaderParser(MetadataParser):
    def __init__(self, source: Source, text: str) -> None:
        super().__init__(source, text)
        self.fields: dict[str, Any] = {}
        self.attachments: list[tuple[str, MDNode]] = []
        self.roles: dict[str, Value] = {}

    def variable(self, variable: GlobalVariable) -> None:
        self._named_prefix()
        self.address_space()
        self.fields["is_externally_initialized"] = self.accept("externally_initialized")
        self.fields["is_constant"] = self.take() == "constant"
        value_type = self.type()
        self.properties()
        self.fields["attributes"] = Attributes(self.attribute_group())
        self._finish(variable, value_type)

    def alias(self, alias: GlobalValue) -> None:
        self._named_prefix()
        self.take()
        value_type = self.type()
        self.expect(",")
        # LLVM leaves out the type of an aliasee that is an expression.
        target = self.typed_constant() if self.peek() == "ptr" else self.constant(alias.type)
        self.properties()
        self._finish(alias, value_type)
        if alias._operands is None:
            give_operands(alias, [target])

    def _named_prefix(self) -> None:
        self.position = 2
        self.visibility()
        if self.accept("thread_local"):
            has_model = self.peek() == "("
            self.fields["thread_local"] = self.parenthesized() if has_model else "generaldynamic"
        self.fields["unnamed_addr"] = self.one_of(UNNAMED_ADDR)

    def visibility(self) -> None:
        self.one_of(LINKAGES)
        self.fields["is_dso_local"] = self.accept("dso_local")
        self.fields["visibility"] = self.one_of(_VISIBILITIES)
        self.fields["dll_storage"] = self.one_of(_DLL_STORAGE)

    def properties(self) -> None:
        while True:
            self.accept(",")
            token = self.peek()
            if token[0] == "!":
                self.attachments.append(self.attachment())
            elif self.one_of(_STRING_PROPERTIES):
                self.fields[token] = self.string()
            elif self.one_of(_SANITIZER_FLAGS):
                self.fields["sanitizer_flags"] = (*self.fields.get("sanitizer_flags", ()), token)
            elif self.accept("align"):
                self.fields["align"] = self.integer()
            elif self.accept("comdat"):
                if self.peek() == "(":
                    self.parenthesized()
            elif token in OPERAND_ROLES:
                self.position += 1
                self.roles[token] = self.typed_constant()
            else:
                return

    def _finish(self, value: GlobalValue, value_type: Type) -> None:
        self.expect(END)
        value._header = Header(value_type, attachments=tuple(self.attachments), **self.fields)
