"""Instructions that compute a value from their operands and do nothing else."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from optpy.ir.fields import Field
from optpy.ir.instruction import Form, Instruction
from optpy.ir.types import I1, FloatType, Type, VectorType, element_type
from optpy.ir.values import Value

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
    __slots__ = ()

    def __init__(
        self, opcode: str, left: Value, right: Value, *, flags: Iterable[str] = (), name: str = ""
    ) -> None:
        super().__init__(left.type, Form(opcode, tuple(flags)), [left, right], name)


class UnaryOp(Instruction):
    """`fneg` or `freeze`."""

    __slots__ = ()

    def __init__(self, opcode: str, value: Value, *, name: str = "") -> None:
        super().__init__(value.type, Form(opcode), [value], name)


class Cast(Instruction):
    __slots__ = ()

    def __init__(self, opcode: str, value: Value, type: Type, *, name: str = "") -> None:
        super().__init__(type, Form(opcode), [value], name)


class Compare(Instruction):
    """`icmp` or `fcmp`, as the operands' type requires."""

    __slots__ = ()
    predicate = Field[str]("operation")

    def __init__(self, predicate: str, left: Value, right: Value, *, name: str = "") -> None:
        opcode = "fcmp" if isinstance(left.type.scalar, FloatType) else "icmp"
        form = Form(opcode, operation=predicate)
        super().__init__(with_lanes_of(left.type, I1), form, [left, right], name)


class Select(Instruction):
    __slots__ = ()

    def __init__(
        self, condition: Value, if_true: Value, if_false: Value, *, name: str = ""
    ) -> None:
        super().__init__(if_true.type, Form("select"), [condition, if_true, if_false], name)


class Phi(Instruction):
    """Its operands are a value, the block that it comes from, the next value, and so on."""

    __slots__ = ()

    def __init__(
        self, type: Type, incoming: Iterable[tuple[Value, Block]] = (), *, name: str = ""
    ) -> None:
        super().__init__(type, Form("phi"), [part for pair in incoming for part in pair], name)

    @property
    def operands(self) -> tuple[Value, ...]:
        """A value, its block, the next value, and so on."""
        if type(self._operands) is list:
            self._operands = tuple(self._operands)
        return self._operands  # type: ignore[return-value]

    @property
    def values(self) -> tuple[Value, ...]:
        return self.operands[::2]

    @property
    def incoming(self) -> list[tuple[Value, Block]]:
        blocks = cast("tuple[Block, ...]", self.operands[1::2])
        return list(zip(self.operands[::2], blocks, strict=True))

    @incoming.setter
    def incoming(self, incoming: Iterable[tuple[Value, Block]]) -> None:
        self._set_operands([part for pair in incoming for part in pair])

    def add_incoming(self, value: Value, block: Block) -> None:
        """Add the value for one more edge, in amortized constant time."""
        self._check_operands((value, block))
        if not isinstance(self._operands, list):
            self._operands = list(self.operands)
        self._operands.extend((value, block))
        value._add_user(self)
        block._add_user(self)
        self._touch()

    def value_from(self, block: Block) -> Value:
        return self.operands[self.operands.index(block) - 1]


class ExtractValue(Instruction):
    __slots__ = ()
    indices = Field[tuple[int, ...]]("indices")

    def __init__(self, aggregate: Value, indices: Iterable[int], *, name: str = "") -> None:
        form = Form("extractvalue", indices=tuple(indices))
        super().__init__(field_type(aggregate.type, form.indices), form, [aggregate], name)


class InsertValue(Instruction):
    __slots__ = ()
    AGGREGATE, VALUE = 0, 1
    indices = Field[tuple[int, ...]]("indices")

    def __init__(
        self, aggregate: Value, value: Value, indices: Iterable[int], *, name: str = ""
    ) -> None:
        form = Form("insertvalue", indices=tuple(indices))
        super().__init__(aggregate.type, form, [aggregate, value], name)


class ExtractElement(Instruction):
    __slots__ = ()

    def __init__(self, vector: Value, index: Value, *, name: str = "") -> None:
        super().__init__(vector.type.scalar, Form("extractelement"), [vector, index], name)


class InsertElement(Instruction):
    __slots__ = ()

    def __init__(self, vector: Value, value: Value, index: Value, *, name: str = "") -> None:
        super().__init__(vector.type, Form("insertelement"), [vector, value, index], name)


class ShuffleVector(Instruction):
    __slots__ = ()

    def __init__(self, first: Value, second: Value, mask: Value, *, name: str = "") -> None:
        type = with_lanes_of(mask.type, first.type.scalar)
        super().__init__(type, Form("shufflevector"), [first, second, mask], name)


def with_lanes_of(model: Type, element: Type) -> Type:
    """`element`, in a vector as long as `model` if that is one."""
    if isinstance(model, VectorType):
        return VectorType(element, model.count, model.is_scalable)
    return element


def field_type(aggregate: Type, indices: Iterable[int]) -> Type:
    for index in indices:
        aggregate = element_type(aggregate, index)
    return aggregate
