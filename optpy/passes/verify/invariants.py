"""What the IR promises about itself: parents, use lists, types and dominance.

LLVM's verifier sees only the printed module, so it cannot notice that a use list has drifted.
"""

from __future__ import annotations

from collections.abc import Iterator

from optpy import ir
from optpy.analysis.cfg import DominatorTree
from optpy.errors import VerifyError
from optpy.ir import Function, Instruction, Value


def check_function(function: Function) -> None:
    if function.is_declaration:
        return
    for faults in (_structure, _uses, _types, _dominance):
        for complaint, culprit in faults(function):
            line = repr(culprit).partition("\n")[0]
            raise VerifyError(f"in {function.reference()}: {complaint}\n  {line}")


def _structure(function: Function) -> Iterator[tuple[str, Value]]:
    for block in function.blocks:
        if block.parent is not function:
            yield "a block has the wrong parent", block
        previous = None
        for instruction in block:
            if instruction.parent is not block or instruction.previous is not previous:
                yield "an instruction is not linked into its block", instruction
            if previous is not None and previous.is_terminator:
                yield "an instruction follows the block's terminator", instruction
            previous = instruction
        if previous is None or previous is not block.last or not previous.is_terminator:
            yield f"block {block.reference()} does not end in a terminator", previous or block


def _uses(function: Function) -> Iterator[tuple[str, Value]]:
    instructions = function.instructions()
    recounted: dict[Value, dict[Instruction, None]] = {
        value: {} for value in (*function.arguments, *function.blocks, *instructions)
    }
    for instruction in instructions:
        for operand in instruction.operands:
            if operand in recounted:
                recounted[operand][instruction] = None
            elif isinstance(operand, ir.Local):
                yield "an operand was erased, never inserted, or is another function's", instruction
            elif isinstance(operand, ir.GlobalValue) and operand.module is not function.module:
                yield "an operand is a global that is not in the module", instruction
    for value, users in recounted.items():
        # An instruction that was built and never inserted is still a user, and does no harm.
        listed = {u for u in value.users() if isinstance(u, Instruction) and u.parent is not None}
        if listed != users.keys():
            yield "a value's list of uses is out of step with the operands", value


def _types(function: Function) -> Iterator[tuple[str, Value]]:
    for instruction in function.instructions():
        for value, expected in _expected_types(instruction, function):
            if value.type is not expected:
                yield f"{value.reference()} is {value.type}, but must be {expected}", instruction
        if isinstance(instruction, ir.Return) and instruction.value is None:
            if function.return_type is not ir.VOID:
                yield f"the function must return {function.return_type}", instruction
        elif isinstance(instruction, ir.CallBase):
            type = instruction.function_type
            extra = len(instruction.arguments) - len(type.parameters)
            if extra < 0 or (extra and not type.is_vararg):
                yield f"the number of arguments does not fit {type}", instruction
        elif (
            isinstance(instruction, (ir.Load, ir.Store)) and not instruction.address.type.is_pointer
        ):
            yield "the address is not a pointer", instruction


def _expected_types(instruction: Instruction, function: Function) -> list[tuple[Value, ir.Type]]:
    operands = instruction.operands
    if isinstance(instruction, (ir.BinaryOp, ir.UnaryOp)):
        return [(operand, instruction.type) for operand in operands]
    if isinstance(instruction, ir.Compare):
        return [(operands[1], operands[0].type)]
    if isinstance(instruction, ir.Select):
        return [(operand, instruction.type) for operand in operands[1:]]
    if isinstance(instruction, ir.Phi):
        return [(value, instruction.type) for value in instruction.values]
    if isinstance(instruction, ir.Return):
        return [(operand, function.return_type) for operand in operands]
    if isinstance(instruction, ir.Branch):
        return list(zip(operands[::-1], (ir.LABEL, ir.LABEL, ir.I1), strict=False))
    if isinstance(instruction, ir.CallBase):
        return list(zip(instruction.arguments, instruction.function_type.parameters, strict=False))
    return []


def _dominance(function: Function) -> Iterator[tuple[str, Value]]:
    tree = DominatorTree(function)
    for block in filter(tree.is_reachable, function.blocks):
        for instruction in block:
            for index, operand in enumerate(instruction.operands):
                is_computed = isinstance(operand, Instruction)
                if is_computed and not tree.dominates_use(operand, ir.Use(instruction, index)):
                    yield f"{operand.reference()} does not dominate this use", instruction
