"""Terminators, and the pads at which exceptions arrive. Blocks are ordinary operands."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from optpy.errors import IRError
from optpy.ir.block import Block
from optpy.ir.checks import expect, expect_word
from optpy.ir.constants import ConstantInt
from optpy.ir.instructions.instruction import Form, Instruction
from optpy.ir.types import I1, LABEL, TOKEN, VOID, Type
from optpy.ir.values import Value, expect_type, type_of


def destinations(blocks: Iterable[Value]) -> list[Block]:
    return [expect(block, Block, "a destination") for block in blocks]


class _Terminator(Instruction):
    __slots__ = ()
    is_terminator = True

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks that it may go to, in LLVM's order and with repeats."""
        return tuple([operand for operand in self.operands if isinstance(operand, Block)])


class Return(_Terminator):
    """`ret`, with a value unless the function returns `void`."""

    __slots__ = ()

    def __init__(self, value: Value | None = None) -> None:
        super().__init__(VOID, Form("ret"), [] if value is None else [value])

    @property
    def value(self) -> Value | None:
        """What is returned, or None."""
        return self.operands[0] if self.operands else None

    @value.setter
    def value(self, value: Value | None) -> None:
        self._set_operands([] if value is None else [value])


class Branch(_Terminator):
    """`br`, with one target or two.

    `Branch(target)`, or `Branch(condition, if_true, if_false)`.
    """

    __slots__ = ()

    def __init__(self, *operands: Value) -> None:
        if len(operands) not in (1, 3):
            raise IRError("a Branch takes a target, or a condition and two targets")
        if len(operands) == 3:
            expect_type(operands[0], I1, "a condition")
        destinations(operands[-2:])
        super().__init__(VOID, Form("br"), operands)

    @property
    def condition(self) -> Value | None:
        """The `i1` that chooses the target; None for an unconditional branch."""
        return self.operands[0] if len(self.operands) == 3 else None

    @property
    def successors(self) -> tuple[Block, ...]:
        """The target, or the targets for true and for false."""
        return self.operands[-2:]  # type: ignore[return-value]


class Switch(_Terminator):
    """`switch`: goes to the block of the case that equals `condition`, or to `default`."""

    __slots__ = ()

    def __init__(
        self, condition: Value, default: Block, cases: Iterable[tuple[Value, Block]] = ()
    ) -> None:
        operands = [condition, default, *(part for case in cases for part in case)]
        destinations(operands[1::2])
        for value in operands[2::2]:
            expect_type(expect(value, ConstantInt, "a case"), type_of(condition), "a case")
        super().__init__(VOID, Form("switch"), operands)

    @property
    def condition(self) -> Value:
        """The integer that is compared with each case."""
        return self.operands[0]

    @property
    def default(self) -> Block:
        """Where control goes if no case matches."""
        return cast(Block, self.operands[1])

    @property
    def cases(self) -> list[tuple[Value, Block]]:
        """Pairs of a constant and the block for it."""
        return list(zip(self.operands[2::2], self.successors[1:], strict=True))


class IndirectBranch(_Terminator):
    """`indirectbr`: jumps to an address, which must be that of one of `targets`."""

    __slots__ = ()

    def __init__(self, address: Value, targets: Iterable[Block]) -> None:
        super().__init__(VOID, Form("indirectbr"), [address, *destinations(targets)])


class Unreachable(_Terminator):
    """`unreachable`: control never gets here."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(VOID, Form("unreachable"), ())


class Resume(_Terminator):
    """`resume`: goes on unwinding with the exception that a `landingpad` caught."""

    __slots__ = ()

    def __init__(self, exception: Value) -> None:
        super().__init__(VOID, Form("resume"), [exception])


class LandingPad(Instruction):
    """`landingpad`: where an exception from an `invoke` arrives.

    Its operands are its clauses: one of array type is a `filter`, any other a `catch`.
    """

    __slots__ = ()

    def __init__(
        self, type: Type, clauses: Iterable[Value] = (), *, is_cleanup: bool = False, name: str = ""
    ) -> None:
        super().__init__(type, Form("landingpad", ("cleanup",) * is_cleanup), clauses, name)

    @property
    def is_cleanup(self) -> bool:
        """Whether it is entered for every exception, even one that no clause matches."""
        return "cleanup" in self.flags


class FuncletPad(Instruction):
    """`catchpad` or `cleanuppad`. Its first operand is the enclosing pad, or `none`."""

    __slots__ = ()

    def __init__(
        self, opcode: str, within: Value, arguments: Iterable[Value] = (), *, name: str = ""
    ) -> None:
        expect_word(opcode, ("catchpad", "cleanuppad"), "the opcode of a pad")
        super().__init__(TOKEN, Form(opcode), [within, *arguments], name)


class CatchSwitch(_Terminator):
    """`catchswitch`: offers an exception to its handlers.

    Its operands are the enclosing pad, where it unwinds to (if anywhere), and the handlers.
    """

    __slots__ = ()

    def __init__(
        self,
        within: Value,
        handlers: Iterable[Block],
        unwind: Block | None = None,
        *,
        name: str = "",
    ) -> None:
        form = Form("catchswitch", ("unwind",) if unwind else ())
        blocks = destinations([*([unwind] if unwind else []), *handlers])
        super().__init__(TOKEN, form, [within, *blocks], name)

    @property
    def unwind_destination(self) -> Block | None:
        """Where an exception that no handler takes goes; None for the caller."""
        return self.successors[0] if "unwind" in self.flags else None

    @property
    def handlers(self) -> tuple[Block, ...]:
        """The blocks whose `catchpad`s may take the exception."""
        return self.successors["unwind" in self.flags :]


class CatchReturn(_Terminator):
    """`catchret`: leaves a `catchpad` and goes on at `target`."""

    __slots__ = ()

    def __init__(self, pad: Value, target: Block) -> None:
        super().__init__(VOID, Form("catchret"), [pad, *destinations([target])])


class CleanupReturn(_Terminator):
    """`cleanupret`: leaves a `cleanuppad` and goes on unwinding."""

    __slots__ = ()

    def __init__(self, pad: Value, unwind: Block | None = None) -> None:
        super().__init__(VOID, Form("cleanupret"), [pad, *destinations([unwind] if unwind else [])])

    @property
    def unwind_destination(self) -> Block | None:
        """Where the exception goes next; None for the caller."""
        last = self.operands[-1]
        return cast(Block, last) if last.type is LABEL else None
