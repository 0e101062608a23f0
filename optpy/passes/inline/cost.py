"""The cost of inlining a call, and the threshold that it must stay under, in opt's units."""

from __future__ import annotations

from optpy.ir import (
    Block,
    Branch,
    CallBase,
    Constant,
    ConstantFloat,
    ConstantInt,
    Function,
    GetElementPtr,
    InlineAsm,
    Instruction,
    Invoke,
    Switch,
    Unreachable,
    Value,
)
from optpy.passes.inline.summary import Summary
from optpy.registry import OPTIONS
from optpy.transforms.constant_folding import fold_with_operands

INSTRUCTION = 5
CALL_PENALTY = 25
LAST_CALL_BONUS = 15000
_HINT_THRESHOLD, _OPTSIZE_THRESHOLD, _COLD_THRESHOLD, _MINSIZE_THRESHOLD = 325, 50, 45, 5

_FREE_OPCODES = frozenset(
    "alloca bitcast extractvalue freeze inttoptr phi ptrtoint ret trunc unreachable".split()
)
_FREE_INTRINSICS = (
    "llvm.assume",
    "llvm.expect",
    "llvm.experimental.noalias.scope.decl",
    "llvm.invariant.",
    "llvm.is.constant",
    "llvm.lifetime.",
    "llvm.objectsize",
)


def threshold_for(call: CallBase, caller: Function, callee: Function, given: int) -> int:
    if leads_to_unreachable(call):
        return min(given, 0)
    threshold, attributes = given, caller.attributes.function
    # As in opt, a threshold of the user's also holds for `cold`, `optsize` and `minsize`.
    is_default = given == OPTIONS["inline-threshold"].default
    if "minsize" in attributes:
        return _MINSIZE_THRESHOLD if is_default else given
    if is_default and "optsize" in attributes:
        threshold = _OPTSIZE_THRESHOLD
    if "inlinehint" in callee.attributes.function:
        threshold = max(threshold, _HINT_THRESHOLD)
    if is_default and call.has_attribute("cold"):
        threshold = _COLD_THRESHOLD
    return threshold


def leads_to_unreachable(call: CallBase) -> bool:
    """Such a call mostly reports an error, so no growth is worth its speed."""
    block = call.normal_destination if isinstance(call, Invoke) else call.parent
    return block is not None and isinstance(block.terminator, Unreachable)


def call_cost(call: CallBase) -> int:
    return CALL_PENALTY + INSTRUCTION * (1 + len(call.arguments))


def numbers_passed(call: CallBase) -> tuple[Value | None, ...]:
    """All that `body_cost` needs to know of a call."""
    kinds = (ConstantInt, ConstantFloat)
    return tuple(each if isinstance(each, kinds) else None for each in call.arguments)


def body_cost(callee: Summary, numbers: tuple[Value | None, ...]) -> tuple[int, bool]:
    """The cost of what these arguments neither fold nor cut off, and whether any of it branches."""
    function = callee.function
    known: dict[Value, Value] = {
        argument: number
        for argument, number in zip(function.arguments, numbers, strict=False)
        if number is not None
    }
    cost, branches = 0, False
    # A block is reached only after those that dominate it, so its operands have been folded.
    blocks, seen = [function.entry], {function.entry}
    for block in blocks:
        *body, terminator = block.instructions()
        for instruction in body:
            if known and not known.keys().isdisjoint(instruction.operands):
                operands = [known.get(each, each) for each in instruction.operands]
                if (folded := fold_with_operands(instruction, operands)) is not None:
                    known[instruction] = folded
                    continue
            cost += _instruction_cost(instruction, callee, known)
        taken = _taken_successor(terminator, known)
        if taken is None:
            cost += _instruction_cost(terminator, callee, known)
        successors = terminator.successors if taken is None else (taken,)
        branches |= len(successors) > 1
        for successor in successors:
            if successor not in seen:
                seen.add(successor)
                blocks.append(successor)
    return cost, branches


def _taken_successor(terminator: Instruction, known: dict[Value, Value]) -> Block | None:
    if not isinstance(terminator, (Branch, Switch)):
        return None
    if terminator.condition is None:
        return terminator.successors[0]
    condition = known.get(terminator.condition, terminator.condition)
    if not isinstance(condition, ConstantInt):
        return None
    if isinstance(terminator, Switch):
        return dict(terminator.cases).get(condition, terminator.default)
    return terminator.successors[condition.is_zero]


def _instruction_cost(instruction: Instruction, callee: Summary, known: dict[Value, Value]) -> int:
    if instruction.opcode in _FREE_OPCODES:
        return 0
    if isinstance(instruction, CallBase):
        if instruction in callee.inlined:
            return callee.inlined[instruction]
        if instruction.intrinsic or isinstance(instruction.callee, InlineAsm):
            return 0 if instruction.intrinsic.startswith(_FREE_INTRINSICS) else INSTRUCTION
        return call_cost(instruction)
    if isinstance(instruction, GetElementPtr):
        is_fixed = all(isinstance(each, Constant) or each in known for each in instruction.indices)
        return 0 if is_fixed else INSTRUCTION
    if isinstance(instruction, Switch):
        return INSTRUCTION * len(instruction.successors)
    return INSTRUCTION
