"""The line that declares or defines a function.

    define internal noundef i32 @f(ptr noundef %p, i32 %n) unnamed_addr #3 !dbg !7 {
    |--------- prefix --------|    |-----------|   |-|    |---- suffix ---|

Without the names and the `!dbg`, a module's functions are made of a few hundred such pieces.
Each is parsed once.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from optpy.asm.lexer import END
from optpy.asm.read.parse_globals import UNNAMED_ADDR, HeaderParser, give_operands
from optpy.asm.read.scanning import place_of_name, split_list
from optpy.ir import Argument, Attributes, AttributeSet, Function, FunctionType, MDNode, Type, Value
from optpy.ir.globals import Header

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

# With no quote after it, it is in no string. LLVM prints it before the other attachments.
_SUBPROGRAM = re.compile(r' !dbg !(\d++)(?![^"]*")')


class _Prefix(NamedTuple):
    fields: dict[str, Any]
    attachments: tuple[tuple[str, MDNode], ...]
    attributes: AttributeSet
    return_type: Type


class _Suffix(NamedTuple):
    fields: dict[str, Any]
    attachments: tuple[tuple[str, MDNode], ...]
    attributes: AttributeSet
    operands: dict[str, Value]


class FunctionHeaders:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._prefixes: dict[str, _Prefix] = {}
        self._parameters: dict[str, tuple[Type, AttributeSet]] = {}
        self._suffixes: dict[str, _Suffix] = {}

    def read(self, function: Function, line: str) -> None:
        spelling = function._origin or ""
        start = place_of_name(line, spelling)
        parameters, end = split_list(line, start + len(spelling) + 1)
        if is_vararg := parameters[-1:] == ["..."]:
            parameters.pop()
        is_definition = line.startswith("define")
        before, after = line[:start], line[end:]
        subprogram: tuple[tuple[str, MDNode], ...] = ()
        if is_definition:
            after, subprogram = self._without_subprogram(after)
        else:
            before, subprogram = self._without_subprogram(before)
        prefix = self._prefixes.get(before) or self._parse_prefix(before)
        suffix = self._suffixes.get(after) or self._parse_suffix(after)
        arguments, types, attribute_sets = [], [], []
        for index, text in enumerate(parameters):
            unnamed, name = _without_name(text) if is_definition else (text, "")
            type, attributes = self._parameters.get(unnamed) or self._parse_parameter(unnamed)
            argument = Argument(type, function, index)
            argument._origin = index
            if name:
                argument._spelling = name
                function._symbols[name] = argument
            arguments.append(argument)
            types.append(type)
            attribute_sets.append(attributes)
        function._arguments = tuple(arguments)
        roles: tuple[str, ...] = ()
        if function._operands is None:
            roles = tuple(suffix.operands)
            give_operands(function, list(suffix.operands.values()))
        function._header = Header(
            FunctionType(prefix.return_type, types, is_vararg),
            attachments=subprogram + prefix.attachments + suffix.attachments,
            attributes=Attributes(suffix.attributes, prefix.attributes, tuple(attribute_sets)),
            operand_roles=roles,
            **prefix.fields,
            **suffix.fields,
        )

    def _without_subprogram(self, text: str) -> tuple[str, tuple[tuple[str, MDNode], ...]]:
        found = _SUBPROGRAM.search(text)
        if found is None:
            return text, ()
        node = self._source.node(int(found[1]))
        return text[: found.start()] + text[found.end() :], (("dbg", node),)

    def _parse_prefix(self, text: str) -> _Prefix:
        parser = HeaderParser(self._source, text)
        parser.take()
        while parser.peek()[0] == "!":
            parser.attachments.append(parser.attachment())
        parser.visibility()
        parser.fields["calling_convention"] = parser.calling_convention()
        attachments = tuple(parser.attachments)
        prefix = _Prefix(parser.fields, attachments, parser.attribute_set(), parser.type())
        parser.expect(END)
        return self._prefixes.setdefault(text, prefix)

    def _parse_parameter(self, text: str) -> tuple[Type, AttributeSet]:
        parser = HeaderParser(self._source, text)
        parameter = parser.type(), parser.attribute_set()
        parser.expect(END)
        return self._parameters.setdefault(text, parameter)

    def _parse_suffix(self, text: str) -> _Suffix:
        parser = HeaderParser(self._source, text)
        parser.fields["unnamed_addr"] = parser.one_of(UNNAMED_ADDR)
        parser.address_space()
        attributes = parser.attribute_group()
        parser.properties()
        parser.accept("{")
        parser.expect(END)
        suffix = _Suffix(parser.fields, tuple(parser.attachments), attributes, parser.roles)
        return self._suffixes.setdefault(text, suffix)


def _without_name(parameter: str) -> tuple[str, str]:
    """In a definition, each parameter ends in its name or its number. A name holds no quote."""
    gap = parameter.rindex('"', 0, -1) - 2 if parameter[-1] == '"' else parameter.rindex(" ")
    return parameter[:gap], parameter[gap + 1 :]
