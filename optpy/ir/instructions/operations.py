"""Instructions that compute a value from their operands and do nothing else."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from optpy.errors import IRError
from optpy.ir.checks import expect, expect_count, expect_word, words
from optpy.ir.fields import Field
from optpy.ir.instructions.instruction import Form, Instruction
from optpy.ir.types import I1, LABEL, FloatType, Type, VectorType, element_type
from optpy.ir.values import Value, expect_type, type_of

if TYPE_CHECKING:
    from optpy.ir.block import Block

BINARY_OPCODES = frozenset(
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem".split()
)
CAST_OPCODES = frozenset(
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp "
    "ptrtoint ptrtoaddr inttoptr bitcast addrspacecast".split()
)


class BinaryOp(Instruction):
    """Arithmetic or logic on two operands of one type: `add`, `and`, `fmul`, ..."""

    __slots__ = ()

    def __init__(
        self, opcode: str, left: Value, right: Value, *, flags: Iterable[str] = (), name: str = ""
    ) -> None:
        form = _form(opcode, BINARY_OPCODES, "a binary opcode", flags)
        _expect_number(form.opcode, left)
        super().__init__(left.type, form, [left, right], name)

    def _check_operand(self, operand: Value) -> None:
        super()._check_operand(operand)
        expect_type(operand, self.type, f"each operand of this `{self.opcode}`")


class UnaryOp(Instruction):
    """`fneg` or `freeze`."""

    __slots__ = ()

    def __init__(self, opcode: str, value: Value, *, name: str = "") -> None:
        if expect_word(opcode, ("fneg", "freeze"), "a unary opcode") == "fneg":
            _expect_number(opcode, value)
        super().__init__(type_of(value), Form(opcode), [value], name)


class Cast(Instruction):
    """A conversion of `value` to `type`: `zext`, `bitcast`, `ptrtoint`, ..."""

    __slots__ = ()

    def __init__(self, opcode: str, value: Value, type: Type, *, name: str = "") -> None:
        super().__init__(type, _form(opcode, CAST_OPCODES, "the opcode of a cast"), [value], name)


class Compare(Instruction):
    """`icmp` or `fcmp`, as the operands' type requires."""

    __slots__ = ()
    predicate = Field[str]("operation", "The comparison: `eq`, `slt`, `oge`, ...")

    def __init__(self, predicate: str, left: Value, right: Value, *, name: str = "") -> None:
        expect_type(right, type_of(left), "the second operand of a comparison")
        opcode = "fcmp" if isinstance(left.type.scalar, FloatType) else "icmp"
        form = Form(opcode, operation=predicate)
        super().__init__(with_lanes_of(left.type, I1), form, [left, right], name)


class Select(Instruction):
    """`select`: one of two values, chosen by a condition."""

    __slots__ = ()

    def __init__(
        self, condition: Value, if_true: Value, if_false: Value, *, name: str = ""
    ) -> None:
        expect_type(condition, with_lanes_of(type_of(condition), I1), "a condition")
        expect_type(if_false, type_of(if_true), "the second choice of a `select`")
        super().__init__(if_true.type, Form("select"), [condition, if_true, if_false], name)


class Phi(Instruction):
    """`phi`: the value that belongs to the edge along which control came.

    Its operands are a value, the block that it comes from, the next value, and so on.
    """

    __slots__ = ()

    def __init__(
        self, type: Type, incoming: Iterable[tuple[Value, Block]] = (), *, name: str = ""
    ) -> None:
        super().__init__(type, Form("phi"), (), name)
        self.incoming = incoming

    @property
    def operands(self) -> tuple[Value, ...]:
        """A value, its block, the next value, and so on."""
        if type(self._operands) is list:
            self._operands = tuple(self._operands)
        return self._operands  # type: ignore[return-value]

    @property
    def values(self) -> tuple[Value, ...]:
        """The incoming values, without their blocks."""
        return self.operands[::2]

    @property
    def incoming(self) -> list[tuple[Value, Block]]:
        """Pairs of a value and the block that it comes from."""
        blocks = cast("tuple[Block, ...]", self.operands[1::2])
        return list(zip(self.operands[::2], blocks, strict=True))

    @incoming.setter
    def incoming(self, incoming: Iterable[tuple[Value, Block]]) -> None:
        self._set_operands([part for pair in incoming for part in self._checked_pair(*pair)])

    def add_incoming(self, value: Value, block: Block) -> None:
        """Add the value for one more edge, in amortized constant time."""
        self._refuse_if_stale()
        for operand in self._checked_pair(value, block):
            self._check_operand(operand)
        if not isinstance(self._operands, list):
            self._operands = list(self.operands)
        self._operands.extend((value, block))
        value._add_user(self)
        block._add_user(self)
        self._touch()

    def value_from(self, block: Block) -> Value:
        """The value when control comes from `block`."""
        return self.operands[self.operands.index(block) - 1]

    def _checked_pair(self, value: Value, block: Block) -> tuple[Value, Block]:
        expect_type(value, self.type, "an incoming value")
        expect_type(block, LABEL, "an incoming block")
        return value, block

    def _check_operand(self, operand: Value) -> None:
        super()._check_operand(operand)
        if operand.type is not LABEL:
            expect_type(operand, self.type, "an incoming value")


class ExtractValue(Instruction):
    """`extractvalue`: one field of a struct or an array."""

    __slots__ = ()
    indices = Field[tuple[int, ...]]("indices", "The path to the field, outermost first.")

    def __init__(self, aggregate: Value, indices: Iterable[int], *, name: str = "") -> None:
        form = Form("extractvalue", indices=_indices(indices))
        super().__init__(field_type(type_of(aggregate), form.indices), form, [aggregate], name)


class InsertValue(Instruction):
    """`insertvalue`: a struct or an array with one field replaced."""

    __slots__ = ()
    AGGREGATE, VALUE = 0, 1
    indices = Field[tuple[int, ...]]("indices", "The path to the field, outermost first.")

    def __init__(
        self, aggregate: Value, value: Value, indices: Iterable[int], *, name: str = ""
    ) -> None:
        form = Form("insertvalue", indices=_indices(indices))
        expect_type(value, field_type(type_of(aggregate), form.indices), "the inserted value")
        super().__init__(aggregate.type, form, [aggregate, value], name)


class ExtractElement(Instruction):
    """`extractelement`: one element of a vector."""

    __slots__ = ()

    def __init__(self, vector: Value, index: Value, *, name: str = "") -> None:
        super().__init__(
            _vector_type(vector).element, Form("extractelement"), [vector, index], name
        )


class InsertElement(Instruction):
    """`insertelement`: a vector with one element replaced."""

    __slots__ = ()

    def __init__(self, vector: Value, value: Value, index: Value, *, name: str = "") -> None:
        expect_type(value, _vector_type(vector).element, "the inserted value")
        super().__init__(vector.type, Form("insertelement"), [vector, value, index], name)


class ShuffleVector(Instruction):
    """`shufflevector`: the elements of two vectors that a constant mask picks."""

    __slots__ = ()

    def __init__(self, first: Value, second: Value, mask: Value, *, name: str = "") -> None:
        expect_type(second, _vector_type(first), "the second vector")
        type = with_lanes_of(_vector_type(mask), first.type.scalar)
        super().__init__(type, Form("shufflevector"), [first, second, mask], name)


def _form(spelling: str, opcodes: frozenset[str], role: str, flags: Iterable[str] = ()) -> Form:
    """Flags may also follow the opcode, as they do in the text: `"add nsw"`."""
    opcode, _, rest = expect(spelling, str, role).partition(" ")
    return Form(expect_word(opcode, opcodes, role), (*rest.split(), *words(flags, "a flag")))


def _expect_number(opcode: str, operand: Value) -> None:
    scalar = type_of(operand).scalar
    if not (isinstance(scalar, FloatType) if opcode[0] == "f" else scalar.is_integer):
        raise IRError(f"`{opcode}` cannot take an operand of type {operand.type}")


def _indices(indices: Iterable[int]) -> tuple[int, ...]:
    return tuple([expect_count(index, "an index") for index in indices])


def _vector_type(operand: Value) -> VectorType:
    return expect(type_of(operand), VectorType, "the type of the operand")


def with_lanes_of(model: Type, element: Type) -> Type:
    """`element`, in a vector as long as `model` if that is one."""
    if isinstance(model, VectorType):
        return VectorType(element, model.count, model.is_scalable)
    return element


def field_type(aggregate: Type, indices: Iterable[int]) -> Type:
    for index in indices:
        aggregate = element_type(aggregate, index)
    return aggregate
