"""The grammar of types. Each parser in this package adds one layer to the one before."""

from __future__ import annotations

from typing import TYPE_CHECKING

from optpy.asm.read.cursor import Cursor
from optpy.ir.types import (
    FLOAT_BITS,
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    PrimitiveType,
    StructType,
    TargetType,
    Type,
    VectorType,
)

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

_ONE_WORD_TYPES: dict[str, Type] = {
    "ptr": PointerType(),
    **{name: PrimitiveType(name) for name in ("void", "label", "metadata", "token", "x86_amx")},
    **{name: FloatType(name) for name in FLOAT_BITS},
    **{f"i{bits}": IntType(bits) for bits in (1, 8, 16, 32, 64, 128)},
}


def starts_type(token: str) -> bool:
    if token in _ONE_WORD_TYPES or token[0] in "%[{<" or token == "target":
        return True
    return token[0] == "i" and token[1:].isdigit()


class TypeParser(Cursor):
    def __init__(self, source: Source, text: str) -> None:
        super().__init__(text)
        self.source = source

    def type(self) -> Type:
        token = self.tokens[self.position]
        self.position += 1
        type = _ONE_WORD_TYPES.get(token) or self._longer_type(token)
        following = self.tokens[self.position]
        if following == "addrspace" and token == "ptr":
            type = PointerType(self.address_space())
            following = self.peek()
        return self._function_type(type) if following == "(" else type

    def struct_body(self) -> tuple[list[Type], bool]:
        is_packed = self.accept("<")
        self.expect("{")
        elements = []
        while self.continues_until("}"):
            elements.append(self.type())
        if is_packed:
            self.expect(">")
        return elements, is_packed

    def _longer_type(self, token: str) -> Type:
        if token[0] == "%":
            return self.source.struct(token)
        if token == "{" or (token == "<" and self.peek() == "{"):
            self.position -= 1
            return StructType(*self.struct_body())
        if token in ("[", "<"):
            is_scalable = self.accept("vscale") and self.accept("x")
            count = self.integer()
            self.expect("x")
            element = self.type()
            if self.take() == "]":
                return ArrayType(element, count)
            return VectorType(element, count, is_scalable)
        if token == "target":
            return self._target_type()
        if not starts_type(token):
            self.position -= 1
            raise self.confused()
        return IntType(int(token[1:]))

    def _target_type(self) -> TargetType:
        self.expect("(")
        name, types, integers = self.string(), [], []
        while self.continues_until(")"):
            if self.peek().isdigit():
                integers.append(self.integer())
            else:
                types.append(self.type())
        return TargetType(name, types, integers)

    def _function_type(self, return_type: Type) -> FunctionType:
        self.expect("(")
        parameters, is_vararg = [], False
        while self.continues_until(")"):
            if self.accept("..."):
                is_vararg = True
            else:
                parameters.append(self.type())
        return FunctionType(return_type, parameters, is_vararg)
