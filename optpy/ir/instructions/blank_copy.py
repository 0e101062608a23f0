"""Copy an instruction in two steps, so that its operands may be copies that are made later."""

from __future__ import annotations

from collections.abc import Iterable

from optpy.ir.instructions.instruction import Instruction
from optpy.ir.instructions.operations import Phi
from optpy.ir.values import Value


def blank_copy(original: Instruction, name: str) -> Instruction:
    """An instruction that lacks only the operands, attachments and place of `original`."""
    if isinstance(original, Phi):
        copy: Instruction = Phi(original.type, name=name)
        copy.flags = original.flags
    else:
        copy = object.__new__(type(original))
        Instruction.__init__(copy, original.type, original._form, (), name)
    return copy


def fill_operands(copy: Instruction, operands: Iterable[Value]) -> None:
    copy._set_operands(operands)
