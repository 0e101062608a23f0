"""`call`, `invoke` and `callbr`, and the ways by which they reach a function."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from optpy.errors import IRError
from optpy.ir.attributes import LIVE_ON_CALL, NO_ATTRIBUTES, Attributes, AttributeSet
from optpy.ir.block import Block
from optpy.ir.checks import expect
from optpy.ir.constants import BlockAddress
from optpy.ir.fields import Field
from optpy.ir.function import Function
from optpy.ir.global_data import GlobalAlias
from optpy.ir.globals import GlobalValue
from optpy.ir.instructions.instruction import Form, Instruction
from optpy.ir.types import FunctionType
from optpy.ir.values import Value, expect_type


class OperandBundle(NamedTuple):
    """Values that a call carries besides its arguments: `[ "tag"(inputs) ]`."""

    tag: str
    inputs: tuple[Value, ...]


class CallBase(Instruction):
    """A `call`, an `invoke` or a `callbr`.

    Its operands are the arguments, the bundles' inputs, the destinations, and the callee.

    `function_type` may be left out when the callee is a function.
    """

    __slots__ = ()
    attributes = Field[Attributes](
        "attributes", "Its attributes. They are immutable, so assign a changed copy."
    )
    calling_convention = Field[str](
        "calling_convention", "As LLVM spells it, such as `fastcc`; empty for the C convention."
    )
    bundle_sizes = Field[tuple[tuple[str, int], ...]](
        "bundles", "Each operand bundle's tag and number of inputs."
    )

    def __init__(
        self,
        opcode: str,
        callee: Value,
        arguments: Iterable[Value],
        destinations: Iterable[Block],
        function_type: FunctionType | None,
        bundles: Sequence[OperandBundle],
        name: str,
    ) -> None:
        if function_type is None:
            if not isinstance(callee, Function):
                raise IRError("an indirect call needs a function_type")
            function_type = callee.function_type
        arguments = list(arguments)
        _check_arguments(expect(function_type, FunctionType, "`function_type`"), arguments)
        blocks = [expect(block, Block, "a destination") for block in destinations]
        form = Form(
            opcode,
            subject_type=function_type,
            calling_convention=callee.calling_convention if isinstance(callee, Function) else "",
            argument_count=len(arguments),
            bundles=tuple((bundle.tag, len(bundle.inputs)) for bundle in bundles),
        )
        inputs = [value for bundle in bundles for value in bundle.inputs]
        operands = [*arguments, *inputs, *blocks, callee]
        super().__init__(function_type.return_type, form, operands, name)

    @property
    def function_type(self) -> FunctionType:
        """The type that the callee is called through, which may not be its own."""
        return self._form.subject_type  # type: ignore[return-value]

    @property
    def callee(self) -> Value:
        """What is called: a function, any other pointer, or inline assembly."""
        return self.operands[-1]

    @callee.setter
    def callee(self, callee: Value) -> None:
        self.set_operand(-1, callee)

    @property
    def called_function(self) -> Function | None:
        """The callee, if it is a function and is called through its own type."""
        callee = self.operands[-1]
        if isinstance(callee, Function) and callee.function_type is self._form.subject_type:
            return callee
        return None

    @property
    def intrinsic(self) -> str:
        """The callee's full name if it starts with `llvm.`, else the empty string."""
        callee = self.operands[-1]
        return callee.name if isinstance(callee, Function) and callee.is_intrinsic else ""

    @property
    def arguments(self) -> tuple[Value, ...]:
        """The values that are passed."""
        return self.operands[: self._form.argument_count]

    @property
    def bundles(self) -> list[OperandBundle]:
        """Its operand bundles."""
        bundles, start = [], self._form.argument_count
        for tag, count in self._form.bundles:
            bundles.append(OperandBundle(tag, self.operands[start : start + count]))
            start += count
        return bundles

    def has_attribute(self, name: str) -> bool:
        """Whether the call, or the function that it calls, has this function attribute."""
        if name in self._form.attributes.function:
            return True
        callee = self.called_function
        return callee is not None and name in callee.attributes.function

    def argument_attributes(self, index: int) -> tuple[AttributeSet, AttributeSet]:
        """What the call says about an argument, and what the called function says."""
        callee = self.called_function
        declared = NO_ATTRIBUTES if callee is None else callee.attributes.parameter(index)
        return self._form.attributes.parameter(index), declared

    def is_live_on_call(self, index: int) -> bool:
        """Whether `liveoncall` marks this argument, here or on the function that will run."""
        if LIVE_ON_CALL in self._form.attributes.parameter(index).strings:
            return True
        # The mark holds for every call, so also through an alias or through another type.
        target = function_behind(self.operands[-1])
        return target is not None and LIVE_ON_CALL in target.attributes.parameter(index).strings

    def retarget(
        self, function_type: FunctionType, arguments: Iterable[Value], attributes: Attributes
    ) -> None:
        """Call the same callee through another type. A result that changes must have no uses."""
        arguments = list(arguments)
        self._refuse_if_stale()
        self._retype(function_type.return_type)
        self._set_operands([*arguments, *self.operands[self._form.argument_count :]])
        self._reform(
            subject_type=function_type, argument_count=len(arguments), attributes=attributes
        )


class Call(CallBase):
    """`call`: runs the callee, and goes on with the next instruction."""

    __slots__ = ()
    tail = Field[str]("operation", "Empty, `tail`, `musttail` or `notail`.")

    def __init__(
        self,
        callee: Value,
        arguments: Iterable[Value] = (),
        *,
        function_type: FunctionType | None = None,
        bundles: Sequence[OperandBundle] = (),
        name: str = "",
    ) -> None:
        super().__init__("call", callee, arguments, (), function_type, bundles, name)


class Invoke(CallBase):
    """`invoke`: a call that goes on at `normal`, or at `unwind` if the callee throws."""

    __slots__ = ()
    is_terminator = True

    def __init__(
        self,
        callee: Value,
        arguments: Iterable[Value],
        normal: Block,
        unwind: Block,
        *,
        function_type: FunctionType | None = None,
        bundles: Sequence[OperandBundle] = (),
        name: str = "",
    ) -> None:
        destinations = (normal, unwind)
        super().__init__("invoke", callee, arguments, destinations, function_type, bundles, name)

    @property
    def successors(self) -> tuple[Block, ...]:
        """The normal destination, then the unwind destination."""
        return self.operands[-3:-1]  # type: ignore[return-value]

    @property
    def normal_destination(self) -> Block:
        """Where control goes when the callee returns."""
        return self.successors[0]

    @property
    def unwind_destination(self) -> Block:
        """Where control goes when the callee throws."""
        return self.successors[1]


class CallBr(CallBase):
    """`callbr`: a call of inline assembly that may jump.

    The first of its destinations is where it falls through to.
    """

    __slots__ = ()
    is_terminator = True

    def __init__(
        self,
        callee: Value,
        arguments: Iterable[Value],
        destinations: Iterable[Block],
        *,
        function_type: FunctionType | None = None,
        bundles: Sequence[OperandBundle] = (),
        name: str = "",
    ) -> None:
        super().__init__("callbr", callee, arguments, destinations, function_type, bundles, name)

    @property
    def successors(self) -> tuple[Block, ...]:
        """The fallthrough block, then the indirect destinations."""
        start = self._form.argument_count + sum(count for _, count in self._form.bundles)
        return self.operands[start:-1]  # type: ignore[return-value]


def _check_arguments(function_type: FunctionType, arguments: list[Value]) -> None:
    wanted = function_type.parameters
    if len(arguments) < len(wanted) or (
        len(arguments) > len(wanted) and not function_type.is_vararg
    ):
        raise IRError(f"a call of type {function_type} cannot have {len(arguments)} arguments")
    for index, type in enumerate(wanted):
        expect_type(arguments[index], type, f"argument {index} of the call")


def calls_in(function: Function) -> list[CallBase]:
    return [each for each in function.instructions() if isinstance(each, CallBase)]


def edited_calls(function: Function) -> list[CallBase]:
    """At least the calls that differ from the text that was read. It opens no body."""
    if not function._is_body_edited:
        return []
    if function._is_body_text and function._loader is not None:
        opened = function._loader.opened_instructions(function)
        return [each for each in opened if isinstance(each, CallBase)]
    return calls_in(function)


def function_behind(callee: Value) -> Function | None:
    """The function that `callee` names, itself or through aliases, whatever type a call uses."""
    target = callee.aliased_object if isinstance(callee, GlobalAlias) else callee
    return target if isinstance(target, Function) else None


def names_of(function: Function) -> list[GlobalValue]:
    """The function, and the aliases that point straight at it or at one another."""
    names: list[GlobalValue] = [function]
    for name in names:
        names += [user for user in name.users() if isinstance(user, GlobalAlias)]
    return names


def is_address_taken(function: Function) -> bool:
    """Whether the function, or an alias of it, is used otherwise than as a callee."""
    return any(
        not isinstance(user, CallBase) or name in user.operands[:-1]
        for name in names_of(function)
        for user in name.users()
        if not isinstance(user, (GlobalAlias, BlockAddress))
    )
