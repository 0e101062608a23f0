"""The grammar of metadata."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from optpy.asm.read.parse_attributes import AttributeParser
from optpy.asm.read.parse_types import starts_type
from optpy.ir import DIArgList, DIExpression, DINode, MDNode, MDTuple, Metadata, Symbol, Type, Value
from optpy.ir.metadata import DIField
from optpy.ir.names import unescape, unquote
from optpy.ir.values import update_metadata_uses

if TYPE_CHECKING:
    from optpy.asm.read.source import Source


class MetadataString(str):
    """A field of debug info that is written `!"text"`, because it could also hold a node."""

    __slots__ = ()


class MetadataParser(AttributeParser):
    def metadata(self) -> Metadata:
        token = self.peek()
        if token[0] != "!":
            return None if self.accept("null") else self.value_in_metadata()
        self.position += 1
        if token[1:2].isdigit():
            return self.source.node(int(token[1:]))
        if token[-1] == '"':
            return unquote(token[1:])
        if token == "!":
            return MDTuple(self._braced_list())
        if token == "!DIExpression":
            return self._expression_node()
        if token == "!DIArgList":
            return self._argument_list()
        return DINode(token[1:], self._fields())

    def value_in_metadata(self) -> Value:
        return self.typed_constant()

    def attachment(self) -> tuple[str, MDNode]:
        return unescape(self.take()[1:]), cast(MDNode, self.metadata())

    def fill_node(self, node: MDNode) -> None:
        """Read what follows `!7 = `."""
        node._is_distinct = self.accept("distinct")
        self.take()
        if isinstance(node, DINode):
            fields = self._fields()
            node._names, node._operands = tuple(fields), tuple(fields.values())
        else:
            node._operands = tuple(self._braced_list())
        update_metadata_uses(node, (), node._operands)

    def _braced_list(self) -> list[Metadata]:
        self.expect("{")
        operands = []
        while self.continues_until("}"):
            operands.append(self.metadata())
        return operands

    def _expression_node(self) -> DIExpression:
        end = self.tokens.index(")", self.position)
        words = self.tokens[self.position + 1 : end : 2]
        self.position = end + 1
        return DIExpression([int(word) if word.isdigit() else word for word in words])

    def _argument_list(self) -> DIArgList:
        self.expect("(")
        values = []
        while self.continues_until(")"):
            values.append(self.value_in_metadata())
        return DIArgList(values)

    def _fields(self) -> dict[str, DIField]:
        self.expect("(")
        fields = {}
        while self.continues_until(")"):
            name = self.take()
            self.expect(":")
            fields[name] = self._field(name)
        return fields

    def _field(self, name: str) -> DIField:
        token = self.peek()
        if token[0] == '"':
            return self.string()
        if name == "operands":
            return tuple(self._braced_list())
        if token[0] == "!" or token == "null" or starts_type(token):
            value = self.metadata()
            return MetadataString(value) if isinstance(value, str) else value
        if token[0] in "-0123456789" and self.tokens[self.position + 1] != "|":
            return self.integer()
        words = [self.take()]
        while self.accept("|"):
            words.append(self.take())
        return Symbol(" | ".join(words))


def parse_type(source: Source, text: str) -> Type:
    return MetadataParser(source, text).type()
