"""The grammar of constants."""

from __future__ import annotations

from optpy.asm.read.cursor import to_integer
from optpy.asm.read.parse_types import TypeParser
from optpy.ir import (
    BlockAddress,
    ConstantAggregate,
    ConstantBytes,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    FloatType,
    Function,
    IntType,
    Null,
    Poison,
    Type,
    Undef,
    Value,
)
from optpy.ir.instructions.operations import BINARY_OPCODES, CAST_OPCODES
from optpy.ir.names import unescape_bytes

OPERATION_FLAGS = frozenset(
    "nuw nsw exact disjoint nneg samesign inbounds nusw "
    "fast reassoc nnan ninf nsz arcp contract afn".split()
)
PREFIX_OPCODES = frozenset({"dso_local_equivalent", "no_cfi"})
_EXPRESSION_OPCODES = (BINARY_OPCODES | CAST_OPCODES).union(
    "getelementptr extractelement insertelement shufflevector splat ptrauth".split()
)
_MARKERS = {"null": Null, "zeroinitializer": Null, "none": Null, "undef": Undef, "poison": Poison}
CONSTANT_KEYWORDS = frozenset([*_MARKERS, "true", "false"])
VALUE_WORDS = _EXPRESSION_OPCODES.union(CONSTANT_KEYWORDS, PREFIX_OPCODES, ("blockaddress", "asm"))
_CLOSERS = {"[": "]", "{": "}", "<": ">"}


class OneWordConstants(dict[tuple[Type, str], Value]):
    """Numbers and the likes of `null`, by their type and spelling. A module has a few hundred."""

    def __missing__(self, key: tuple[Type, str]) -> Value:
        type, word = key
        if word in _MARKERS:
            found: Value = _MARKERS[word](type)
        elif isinstance(type, FloatType):
            found = ConstantFloat(type, word)
        else:
            assert isinstance(type, IntType)
            found = ConstantInt(type, word == "true" if word.isalpha() else to_integer(word))
        self[key] = found
        return found


class ConstantParser(TypeParser):
    def typed_constant(self) -> Value:
        return self.constant(self.type())

    def constant(self, type: Type) -> Value:
        token = self.take()
        first = token[0]
        if first == "@":
            return self.source.globals[token]
        if first in "-0123456789" or token in CONSTANT_KEYWORDS:
            return self.source.one_word_constants[type, token]
        if first in _CLOSERS:
            return self._aggregate(type, first)
        if token.startswith('c"'):
            return ConstantBytes(unescape_bytes(token[2:-1]))
        if token in _EXPRESSION_OPCODES:
            return self._expression(token, type)
        if token in PREFIX_OPCODES:
            return ConstantExpr(token, type, [self.constant(type)])
        if token == "blockaddress":
            return self._block_address()
        self.position -= 1
        raise self.confused()

    def _aggregate(self, type: Type, opener: str) -> ConstantAggregate:
        is_packed = opener == "<" and self.accept("{")
        closer = "}" if is_packed else _CLOSERS[opener]
        elements = []
        while self.continues_until(closer):
            elements.append(self.constant(self.type()))
        if is_packed:
            self.expect(">")
        return ConstantAggregate._make(type, elements)

    def _expression(self, opcode: str, type: Type) -> ConstantExpr:
        flags = self.words(OPERATION_FLAGS)
        inrange = self.integer_pair() if self.accept("inrange") else None
        self.expect("(")
        source_type = self.type() if opcode == "getelementptr" else None
        operands = []
        while self.continues_until(")"):
            if self.accept("to"):
                self.type()
            else:
                operands.append(self.constant(self.type()))
        return ConstantExpr(
            opcode, type, operands, flags=flags, source_type=source_type, inrange=inrange
        )

    def integer_pair(self) -> tuple[int, int]:
        self.expect("(")
        low = self.integer()
        self.expect(",")
        high = self.integer()
        self.expect(")")
        return low, high

    def _block_address(self) -> BlockAddress:
        self.expect("(")
        function = self.source.globals[self.take()]
        assert isinstance(function, Function)
        self.expect(",")
        block = self.source.addressed_block(function, self.take())
        self.expect(")")
        return BlockAddress(function, block)
