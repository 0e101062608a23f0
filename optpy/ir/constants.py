"""Constants. They are immutable and interned, so `is` compares them."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, TypeVar, cast

from optpy.errors import IRError
from optpy.ir.checks import describe, expect, words
from optpy.ir.interning import Immutable, intern, interned
from optpy.ir.types import (
    DOUBLE,
    FLOAT,
    I8,
    LABEL,
    PTR,
    TOKEN,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from optpy.ir.values import User, Value, expect_type

if TYPE_CHECKING:
    from optpy.ir.block import Block
    from optpy.ir.function import Function
    from optpy.ir.globals import GlobalValue

V = TypeVar("V", bound=Value)


def _untracked(cls: type[V], type: Type, key: object = None, **fields: object) -> V:
    return intern(cls, (id(type), key), _type=type, _users=None, _metadata_users=None, **fields)


class Constant(Value):
    """A value that is fixed before the program runs. The address of a global is one."""

    __slots__ = ()

    @property
    def is_zero(self) -> bool:
        """Whether every bit is known to be clear."""
        return False


class ConstantInt(Immutable, Constant):
    """An integer, wrapped to the width of its type.

    `value` is signed, as LLVM prints it (`i1 true` is -1); `unsigned` has the same bits.
    """

    __slots__ = ("__weakref__", "unsigned", "value")
    type: IntType
    value: int
    unsigned: int

    def __new__(cls, type: IntType, value: int) -> ConstantInt:
        if not (isinstance(type, IntType) and hasattr(value, "__index__")):
            given = f"{describe(type)} and {describe(value)}"
            raise IRError(f"a ConstantInt takes an IntType and an int, not {given}")
        unsigned = int(value) & ((1 << type.bits) - 1)
        if (found := interned(cls, (id(type), unsigned))) is not None:
            return found
        signed = unsigned - (unsigned >> (type.bits - 1) << type.bits)
        return _untracked(cls, type, unsigned, value=signed, unsigned=unsigned)

    @property
    def is_zero(self) -> bool:
        """Whether it is 0."""
        return not self.value


class ConstantFloat(Immutable, Constant):
    """Made from a Python float (for `float` and `double`), or from LLVM's literal for any type."""

    __slots__ = ("__weakref__", "_literal")
    type: FloatType
    _literal: str

    def __new__(cls, type: FloatType, value: float | str) -> ConstantFloat:
        expect(type, FloatType, "the type of a ConstantFloat")
        if not isinstance(value, str):
            if not hasattr(value, "__float__"):
                raise IRError(f"a ConstantFloat takes a float or a literal, not {describe(value)}")
            if type is not FLOAT and type is not DOUBLE:
                raise IRError(f"give a {type} constant as a literal, such as '0xH3C00'")
            if type is FLOAT:
                (value,) = struct.unpack("f", struct.pack("f", value))
            value = _float_literal(float(value))
        return _untracked(cls, type, value, _literal=value)

    @property
    def bits(self) -> int:
        """The value's representation in memory, as an unsigned integer."""
        literal = self._literal
        if literal[:3] in ("0xH", "0xR", "0xK"):
            return int(literal[3:], 16)
        if literal[:3] in ("0xL", "0xM"):
            return int(literal[19:], 16) << 64 | int(literal[3:19], 16)
        # A `float` is spelled as the `double` of the same value.
        if literal.startswith("0x"):
            wide = int(literal, 16)
        else:
            wide = int.from_bytes(struct.pack(">d", float(literal)))
        if self.type is DOUBLE:
            return wide
        if wide >> 52 & 0x7FF == 0x7FF:  # Converting would quiet a signalling NaN.
            return wide >> 63 << 31 | 0xFF << 23 | wide >> 29 & 0x7FFFFF
        return int.from_bytes(struct.pack(">f", *struct.unpack(">d", wide.to_bytes(8))))

    @property
    def is_zero(self) -> bool:
        """Whether it is positive zero."""
        return not self.bits


def _float_literal(value: float) -> str:
    decimal = f"{value:e}"
    if decimal[-1].isdigit() and float(decimal) == value:
        return decimal
    return f"0x{int.from_bytes(struct.pack('>d', value)):X}"


class _Marker(Immutable, Constant):
    __slots__ = ("__weakref__",)

    def __new__(cls: type[V], type: Type) -> V:
        return _untracked(cls, expect(type, Type, "the type of a constant"))


class Null(_Marker):
    """`null`, `zeroinitializer` or the token `none`. Numbers have zeros of their own: `zero`."""

    __slots__ = ()

    @property
    def is_zero(self) -> bool:
        """Always true."""
        return True


class Undef(_Marker):
    """`undef`: any bit pattern, which may differ at each use."""

    __slots__ = ()


class Poison(Undef):
    """`poison`: the result of an erroneous operation."""

    __slots__ = ()


class ConstantBytes(Immutable, Constant):
    """An array of `i8`, written `c"..."`."""

    __slots__ = ("__weakref__", "data")
    data: bytes

    def __new__(cls, data: bytes) -> ConstantBytes:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise IRError(f"a ConstantBytes takes bytes, not {describe(data)}")
        data = bytes(data)
        return _untracked(cls, ArrayType(I8, len(data)), data, data=data)

    @property
    def is_zero(self) -> bool:
        """Whether every byte is zero."""
        return not any(self.data)


def zero(type: Type) -> Constant:
    """The constant of `type` whose bits are all clear."""
    if isinstance(type, IntType):
        return ConstantInt(type, 0)
    if isinstance(type, FloatType):
        prefixes = {"half": "H", "bfloat": "R", "x86_fp80": "K", "fp128": "L", "ppc_fp128": "M"}
        prefix = prefixes.get(str(type))
        return ConstantFloat(type, f"0x{prefix}{'0' * (type.bits // 4)}" if prefix else 0.0)
    return Null(type)


class CompoundConstant(Immutable, Constant, User):
    """A constant made of others.

    It counts as a user of its operands only while it has users itself, so a global is never
    held by an expression that nothing needs.
    """

    __slots__ = ("__weakref__",)

    @classmethod
    def _make(
        cls: type[V], type: Type, operands: Iterable[Value], key: object = None, **fields: Any
    ) -> V:
        operands = tuple(operands)
        is_tracked = any(operand._users is not None for operand in operands)
        return intern(
            cls,
            (id(type), key, *map(id, operands)),
            _type=type,
            _operands=operands,
            _users={} if is_tracked else None,
            _metadata_users=None,
            **fields,
        )

    def with_operands(self, operands: Sequence[Value]) -> CompoundConstant:
        """The constant that differs from this one only in its operands."""
        raise NotImplementedError

    def referenced_globals(self) -> list[GlobalValue]:
        """The globals anywhere inside, each once. As in LLVM, a `blockaddress` has none."""
        return cast("list[GlobalValue]", list(dict.fromkeys(self._held())))

    def _set_operands(self, operands: Iterable[Value]) -> None:
        operands = list(operands)
        if not isinstance(self, BlockAddress) and not all(
            isinstance(operand, Constant) for operand in operands
        ):
            raise IRError(f"only a constant can be an operand of the constant {self!r}")
        self.replace_all_uses_with(self.with_operands(operands), in_metadata=False)

    def _add_user(self, user: User) -> None:
        if self._users is not None:
            if not self._users:
                for operand in self.operands:
                    operand._add_user(self)
            self._users[user] = None

    def _remove_user(self, user: User) -> None:
        if self._users and user in self._users:
            del self._users[user]
            if not self._users:
                for operand in self.operands:
                    operand._remove_user(self)

    def _open_users(self) -> None:
        # Whatever text spells this constant out names each of its globals, so one will do.
        for leaf in self._leaves():
            leaf._open_users()
            break

    def _leaves(self) -> Iterator[Value]:
        if self._users is not None:
            for operand in self.operands:
                yield from operand._leaves()

    def _refuse_if_stale(self) -> None:
        for leaf in self._leaves():
            leaf._refuse_if_stale()

    def _contains(self, part: Value) -> bool:
        return self is part or (
            self._users is not None and any(operand._contains(part) for operand in self.operands)
        )

    def _held(self) -> Iterator[Value]:
        if self._users is not None and not isinstance(self, BlockAddress):
            for operand in self.operands:
                yield from operand._held()

    def _substituted(self, old: Value, new: Value) -> Value:
        if self is old:
            return new
        if self._users is None:
            return self
        return self.with_operands([operand._substituted(old, new) for operand in self.operands])

    def _replace_metadata_uses(self, new: Value | None) -> None:
        for leaf in self._leaves():
            leaf._open_metadata_users()
            for holder in list(leaf._metadata_users or ()):
                holder._replace_metadata_use(self, new)
            break

    def _touch(self) -> None:
        for user in list(self._users or ()):
            user._touch()


class ConstantAggregate(CompoundConstant):
    """A struct, an array or a vector, with one operand for each element."""

    __slots__ = ()

    def __new__(cls, type: Type, elements: Iterable[Value]) -> ConstantAggregate:
        elements = [expect(each, Constant, "an element of a constant") for each in elements]
        if not isinstance(type, StructType | ArrayType | VectorType):
            raise IRError(f"expected a struct, array or vector type, not {describe(type)}")
        count = len(type.elements) if isinstance(type, StructType) else type.count
        if len(elements) != count:
            raise IRError(f"a constant of type {type} has {count} elements, not {len(elements)}")
        for element, wanted in zip(elements, cycle(type.contained)):
            expect_type(element, wanted, "an element of the constant")
        return cls._make(type, elements)

    def with_operands(self, operands: Sequence[Value]) -> ConstantAggregate:
        """The aggregate of the same type with these elements."""
        return ConstantAggregate(self.type, operands)

    @property
    def is_zero(self) -> bool:
        """Whether every element is zero."""
        return all(cast(Constant, element).is_zero for element in self.operands)


class ConstantExpr(CompoundConstant):
    """An operation on constants, under an instruction's opcode.

    `splat`, `ptrauth`, `dso_local_equivalent` and `no_cfi` count as opcodes too. Only a
    `getelementptr` has a `source_type` and an `inrange`.
    """

    __slots__ = ("flags", "inrange", "opcode", "source_type")
    opcode: str
    flags: tuple[str, ...]
    source_type: Type | None
    inrange: tuple[int, int] | None

    def __new__(
        cls,
        opcode: str,
        type: Type,
        operands: Iterable[Value],
        *,
        flags: Iterable[str] = (),
        source_type: Type | None = None,
        inrange: tuple[int, int] | None = None,
    ) -> ConstantExpr:
        flags = words(flags, "a flag")
        return cls._make(
            expect(type, Type, "the type of a constant"),
            [expect(each, Constant, "an operand of a constant") for each in operands],
            (expect(opcode, str, "an opcode"), flags, id(source_type), inrange),
            opcode=opcode,
            flags=flags,
            source_type=source_type,
            inrange=inrange,
        )

    def with_operands(self, operands: Sequence[Value]) -> ConstantExpr:
        """The same operation on these operands."""
        return ConstantExpr(
            self.opcode,
            self.type,
            operands,
            flags=self.flags,
            source_type=self.source_type,
            inrange=self.inrange,
        )


class BlockAddress(CompoundConstant):
    """`blockaddress(@function, %block)`, which an `indirectbr` can jump to."""

    __slots__ = ()

    def __new__(cls, function: Function, block: Block) -> BlockAddress:
        expect_type(block, LABEL, "the block of a BlockAddress")
        return cls._make(expect(function, Constant, "a function").type, (function, block))

    @property
    def function(self) -> Function:
        """The function that has the block."""
        return cast("Function", self.operands[0])

    @property
    def block(self) -> Block:
        """The block whose address this is."""
        return cast("Block", self.operands[1])

    def with_operands(self, operands: Sequence[Value]) -> BlockAddress:
        """The address of another function and block."""
        return self._make(self.type, operands)


class InlineAsm(Immutable, Value):
    """The callee of a call to inline assembly. `flags` are `sideeffect` and its kin."""

    __slots__ = ("__weakref__", "code", "constraints", "flags")
    code: str
    constraints: str
    flags: tuple[str, ...]

    def __new__(cls, code: str, constraints: str, flags: Iterable[str] = ()) -> InlineAsm:
        flags = words(flags, "a flag")
        key = (expect(code, str, "the code"), expect(constraints, str, "the constraints"), flags)
        return _untracked(cls, PTR, key, code=code, constraints=constraints, flags=flags)


def strip_pointer_casts(value: Value) -> Value:
    """Look through `bitcast`, `addrspacecast` and `getelementptr` with indices that are all 0."""
    seen = set()  # Unreachable code may say `%p = bitcast ptr %p to ptr`.
    while isinstance(value, User) and isinstance(value.type, PointerType) and value not in seen:
        if value.opcode == "getelementptr":
            if not all(isinstance(i, Constant) and i.is_zero for i in value.operands[1:]):
                break
        elif value.opcode not in ("bitcast", "addrspacecast"):
            break
        if not value.operands[0].type.is_pointer:
            break
        seen.add(value)
        value = value.operands[0]
    return value


NONE = Null(TOKEN)
