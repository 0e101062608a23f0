"""Instructions that allocate, address or access memory.

An `ordering` is empty for an access that is not atomic. An `align` of 0 leaves the choice to
the data layout.
"""

from __future__ import annotations

from collections.abc import Iterable

from optpy.errors import IRError
from optpy.ir.checks import words
from optpy.ir.constants import ConstantInt
from optpy.ir.fields import Field
from optpy.ir.instructions.instruction import Form, Instruction
from optpy.ir.types import I1, I32, VOID, PointerType, StructType, Type, VectorType
from optpy.ir.values import Value, expect_type, type_of


class Alloca(Instruction):
    """`alloca`: a stack slot for `count` elements, one by default."""

    __slots__ = ()
    allocated_type = Field[Type]("subject_type", "The type of each element that it allocates.")
    align = Field[int]("align", "The alignment in bytes; 0 leaves it to the data layout.")

    def __init__(
        self,
        allocated_type: Type,
        count: Value | None = None,
        *,
        align: int = 0,
        address_space: int = 0,
        name: str = "",
    ) -> None:
        form = Form("alloca", subject_type=allocated_type, align=align)
        count = ConstantInt(I32, 1) if count is None else count
        super().__init__(PointerType(address_space), form, [count], name)

    @property
    def count(self) -> Value:
        """The number of elements."""
        return self.operands[0]


class _Access(Instruction):
    __slots__ = ()
    align = Field[int]("align", "The alignment in bytes; 0 leaves it to the data layout.")
    is_volatile = Field[bool]("is_volatile", "Whether the access is `volatile`.")
    ordering = Field[str](
        "ordering", "The atomic ordering, such as `acquire`; empty if it is not atomic."
    )
    sync_scope = Field[str](
        "sync_scope", "The name in `syncscope(...)`; empty for the whole system."
    )

    @property
    def address(self) -> Value:
        """The pointer to the memory that is accessed."""
        return self.operands[0]

    @property
    def is_plain(self) -> bool:
        """Neither volatile nor atomic."""
        form = self._form
        return not (form.is_volatile or form.ordering)

    @property
    def is_unordered(self) -> bool:
        """Not volatile, and no more atomic than `unordered`."""
        form = self._form
        return not form.is_volatile and form.ordering in ("", "unordered")


class Load(_Access):
    """`load`: reads a value of `type` from `address`."""

    __slots__ = ()
    ADDRESS = 0

    def __init__(self, type: Type, address: Value, *, align: int = 0, name: str = "") -> None:
        super().__init__(type, Form("load", align=align), [_pointer(address)], name)


class Store(_Access):
    """`store`: writes `value` to `address`."""

    __slots__ = ()
    VALUE, ADDRESS = 0, 1

    def __init__(self, value: Value, address: Value, *, align: int = 0) -> None:
        super().__init__(VOID, Form("store", align=align), [value, _pointer(address)])

    @property
    def value(self) -> Value:
        """What is written."""
        return self.operands[0]

    @property
    def address(self) -> Value:
        """The pointer to the memory that is written."""
        return self.operands[1]


class AtomicRMW(_Access):
    """`atomicrmw`: combines `value` with what is at `address`, and yields the old contents."""

    __slots__ = ()
    ADDRESS, VALUE = 0, 1
    operation = Field[str]("operation", "What it does to the memory: `xchg`, `add`, `umax`, ...")

    def __init__(
        self, operation: str, address: Value, value: Value, ordering: str, *, name: str = ""
    ) -> None:
        form = Form("atomicrmw", operation=operation, ordering=ordering)
        super().__init__(type_of(value), form, [_pointer(address), value], name)

    @property
    def value(self) -> Value:
        """The operand that is combined with the contents of the memory."""
        return self.operands[1]


class CmpXchg(_Access):
    """`cmpxchg`: stores `value` if `expected` is there. Yields the old contents and a flag."""

    __slots__ = ()
    ADDRESS, EXPECTED, VALUE = 0, 1, 2
    failure_ordering = Field[str](
        "failure_ordering", "The atomic ordering when the comparison fails."
    )

    def __init__(
        self,
        address: Value,
        expected: Value,
        value: Value,
        ordering: str,
        failure_ordering: str,
        *,
        name: str = "",
    ) -> None:
        form = Form("cmpxchg", ordering=ordering, failure_ordering=failure_ordering)
        expect_type(expected, type_of(value), "the expected value")
        operands = [_pointer(address), expected, value]
        super().__init__(StructType([value.type, I1]), form, operands, name)

    @property
    def value(self) -> Value:
        """What is stored if the comparison succeeds."""
        return self.operands[2]


class Fence(Instruction):
    """`fence`: orders the memory accesses around it."""

    __slots__ = ()
    ordering = Field[str](
        "ordering", "The atomic ordering, such as `acquire`; empty if it is not atomic."
    )
    sync_scope = Field[str](
        "sync_scope", "The name in `syncscope(...)`; empty for the whole system."
    )

    def __init__(self, ordering: str) -> None:
        super().__init__(VOID, Form("fence", ordering=ordering), ())


class VAArg(Instruction):
    """`va_arg`: takes the next variable argument from a `va_list`."""

    __slots__ = ()

    def __init__(self, type: Type, address: Value, *, name: str = "") -> None:
        super().__init__(type, Form("va_arg"), [_pointer(address)], name)

    @property
    def address(self) -> Value:
        """The pointer to the `va_list`."""
        return self.operands[0]


class GetElementPtr(Instruction):
    """`getelementptr`: an address at an offset from `base`.

    The `ConstantExpr` of this opcode has the same `operands`, `flags` and `source_type`.
    """

    __slots__ = ()
    source_type = Field[Type]("subject_type", "The type that the indices step through.")

    def __init__(
        self,
        source_type: Type,
        base: Value,
        indices: Iterable[Value],
        *,
        flags: Iterable[str] = (),
        name: str = "",
    ) -> None:
        operands = [_pointer(base), *indices]
        form = Form("getelementptr", words(flags, "a flag"), source_type)
        super().__init__(address_type(operands), form, operands, name)

    @property
    def base(self) -> Value:
        """The pointer that the offset is added to."""
        return self.operands[0]

    @property
    def indices(self) -> tuple[Value, ...]:
        """The operands after the base."""
        return self.operands[1:]


def _pointer(address: Value) -> Value:
    if not type_of(address).scalar.is_pointer:
        raise IRError(f"an address must be a pointer, not a value of type {address.type}")
    return address


def address_type(operands: list[Value]) -> Type:
    """What a `getelementptr` yields: a vector of pointers if any operand is a vector."""
    for operand in operands:
        if isinstance(vector := type_of(operand), VectorType):
            return VectorType(operands[0].type.scalar, vector.count, vector.is_scalable)
    return operands[0].type
