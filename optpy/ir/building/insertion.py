"""The part of `Builder` that knows where it is: the insertion point, debug location and funclet."""

from __future__ import annotations

from typing import Self, TypeVar

from optpy.errors import IRError
from optpy.ir.block import Block
from optpy.ir.building.declarations import _Declarer
from optpy.ir.constants import strip_pointer_casts
from optpy.ir.function import Function
from optpy.ir.globals import GlobalValue
from optpy.ir.instructions.calls import Call, CallBase
from optpy.ir.instructions.control import CatchReturn, CatchSwitch, FuncletPad, LandingPad
from optpy.ir.instructions.instruction import Instruction, _block_of
from optpy.ir.instructions.operations import Phi
from optpy.ir.metadata import DINode, MDNode
from optpy.ir.module import Module
from optpy.ir.values import User

AnyInstruction = TypeVar("AnyInstruction", bound=Instruction)

PADS = (LandingPad, FuncletPad, CatchSwitch)
_FUNCLET_PERSONALITIES = frozenset(
    "__CxxFrameHandler3 __CxxFrameHandler4 __C_specific_handler _except_handler3 "
    "_except_handler4 ProcessCLRException __gxx_wasm_personality_v0".split()
)


class _Inserter(_Declarer):
    def __init__(self, point: Instruction | Block | Module) -> None:
        """Insert before an instruction, with its debug location, or at the end of a block.

        A builder made from a module can only add globals, until `set_insert_point`.
        """
        self.debug_location: MDNode | None = None
        self._point = point
        self._precedes_records = False
        if not isinstance(point, Module):
            self.set_insert_point(point)

    @classmethod
    def at_start(cls, block: Block) -> Self:
        """A builder at the top of `block`, after its phis and its exception pad."""
        first = first_non_phi(block)
        if isinstance(first, CatchSwitch):
            raise IRError(f"only phis can be inserted in {block.reference()}, a `catchswitch`")
        builder = cls((first.next if isinstance(first, PADS) else first) or block)
        builder._precedes_records = True
        return builder

    @classmethod
    def after(cls, instruction: Instruction) -> Self:
        """A builder after `instruction`, with its debug location. After a phi means after all."""
        block = _block_of(instruction)
        if instruction.is_terminator:
            raise IRError(f"nothing can follow `{instruction.summary()}`: split one of its edges")
        if isinstance(instruction, Phi):
            return cls.at_start(block)
        builder = cls(instruction.next or block)
        builder._precedes_records = True
        builder.debug_location = instruction.get_metadata("dbg")
        return builder

    def set_insert_point(self, point: Instruction | Block) -> None:
        """Move before an instruction and take its debug location, or to the end of a block.

        At the end of a block the location is kept, unless it belongs to another function.
        """
        if isinstance(point, Instruction):
            _block_of(point)
            self.debug_location = point.get_metadata("dbg")
        elif not isinstance(point, Block):
            raise IRError(f"an insertion point is an instruction or a block, not {point!r:.60}")
        elif isinstance(self._point, Module) or self._point.function is not point.function:
            self.debug_location = None
        self._point, self._precedes_records = point, False

    @property
    def block(self) -> Block:
        """The block that new instructions go into."""
        if isinstance(self._point, Module):
            raise IRError("this builder has no insertion point: call set_insert_point")
        return self._point if isinstance(self._point, Block) else _block_of(self._point)

    @property
    def function(self) -> Function:
        """The function that new instructions go into."""
        function = self.block.parent
        if function is None:
            raise IRError("the block of this builder has been erased")
        return function

    @property
    def module(self) -> Module:
        """The module that new globals go into."""
        module = self._point if isinstance(self._point, Module) else self.function.module
        if module is None:
            raise IRError(f"{self.function.reference()} is in no module")
        return module

    def insert(self, instruction: AnyInstruction) -> AnyInstruction:
        """Insert an instruction that was made elsewhere. It keeps a debug location that it has."""
        block = self.block
        following = self._point if isinstance(self._point, Instruction) else None
        _check_place(
            instruction, block.last if following is None else following.previous, following
        )
        block._insert(instruction, following, takes_records=not self._precedes_records)
        if instruction.get_metadata("dbg") is None:
            location = self.debug_location
            if location is None and isinstance(instruction, CallBase):
                # The verifier demands a location on each call that could be inlined.
                location = line_zero(self.function)
            instruction.set_metadata("dbg", location)
        return instruction


def first_non_phi(block: Block) -> Instruction | None:
    instruction = block.first
    while isinstance(instruction, Phi):
        instruction = instruction.next
    return instruction


def line_zero(function: Function) -> DINode | None:
    """The location of code that has no source line; None if the function has no debug info."""
    subprogram = function.get_metadata("dbg")
    return None if subprogram is None else DINode("DILocation", {"line": 0, "scope": subprogram})


def must_precede_return(instruction: Instruction | None) -> bool:
    """Whether nothing may come between this instruction and the `ret` of its block."""
    if instruction is not None and instruction.opcode == "bitcast":
        instruction = instruction.previous
    return isinstance(instruction, Call) and (
        instruction.tail == "musttail"
        or instruction.intrinsic.startswith("llvm.experimental.deoptimize")
    )


def enclosing_funclet(block: Block) -> FuncletPad | None:
    """The pad of the funclet that `block` is in, found by walking back to the nearest one."""
    personality = block.parent and block.parent.personality
    routine = personality and strip_pointer_casts(personality)
    if not isinstance(routine, GlobalValue) or routine.name not in _FUNCLET_PERSONALITIES:
        return None
    pending, seen = [block], {block}
    while pending:
        block = pending.pop()
        if isinstance(pad := first_non_phi(block), FuncletPad):
            return pad
        for predecessor in block.predecessors:
            if isinstance(predecessor.last, CatchReturn):
                # A `catchret` returns to the funclet around the `catchswitch` of its pad.
                outer = predecessor.last.operands[0]
                for _ in range(2):
                    outer = outer.operands[0] if isinstance(outer, User) else outer
                return outer if isinstance(outer, FuncletPad) else None
            if predecessor not in seen:
                seen.add(predecessor)
                pending.append(predecessor)
    return None


def _check_place(new: Instruction, previous: Instruction | None, next: Instruction | None) -> None:
    if previous is not None and previous.is_terminator:
        reason = f"after the terminator `{previous.summary()}`"
    elif isinstance(new, (Phi, *PADS)) and previous is not None and not isinstance(previous, Phi):
        reason = f"after `{previous.summary()}`, which is not a phi"
    elif isinstance(next, (Phi, *PADS)) and not isinstance(new, Phi):
        reason = f"before `{next.summary()}`: use Builder.at_start"
    elif next is not None and new.opcode != "ret" and must_precede_return(previous):
        reason = "between a call that must be last and its `ret`"
    else:
        return
    raise IRError(f"cannot insert `{new.opcode}` {reason}")
