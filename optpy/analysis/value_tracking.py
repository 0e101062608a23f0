"""Whether a value can be poison, and whether a pointer can be null: parts of LLVM's ValueTracking.

Each answer is False unless a short search proves otherwise.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import cast

from optpy import ir
from optpy.analysis.cfg import DominatorTree
from optpy.ir import Block, CallBase, Instruction, Phi, Value

# These are LLVM's limits, so that the answers are the same.
_MAX_DEPTH, _MAX_FOLLOWERS, _MAX_USERS, _MAX_ASSUME_DISTANCE = 6, 32, 20, 15

_IMPLY_NOUNDEF = ("noundef", "dereferenceable", "dereferenceable_or_null")
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_SHIFTS = ("shl", "lshr", "ashr")
_NEVER_CREATE_POISON = frozenset(
    """add sub mul and or xor udiv sdiv urem srem fneg fadd fsub fmul fdiv frem icmp fcmp select phi
    trunc zext sext fptrunc fpext uitofp sitofp ptrtoint inttoptr bitcast getelementptr extractvalue
    """.split()
)
_PROPAGATE_POISON = (ir.BinaryOp, ir.Cast, ir.Compare, ir.GetElementPtr)


def is_never_poison(
    value: Value, place: Instruction | None, dominators: DominatorTree | None, depth: int = 0
) -> bool:
    """Whether a run without undefined behaviour never sees poison in `value` at `place`."""
    if depth >= _MAX_DEPTH:
        return False
    if isinstance(value, ir.Constant):
        if isinstance(value, ir.ConstantAggregate) and isinstance(value.type, ir.VectorType):
            return all(is_never_poison(each, None, None) for each in value.operands)
        if isinstance(value, ir.Null):
            return not isinstance(value.type, (ir.StructType, ir.ArrayType))
        kinds = (ir.ConstantInt, ir.ConstantFloat, ir.Undef, ir.GlobalVariable, ir.Function)
        return isinstance(value, kinds) and not isinstance(value, ir.Poison)
    if any(_says(value, fact) for fact in _IMPLY_NOUNDEF) or value.opcode in ("alloca", "freeze"):
        return True
    if isinstance(value, Instruction) and _cannot_create_poison(value):
        inputs = _inputs(value, place)
        if all(is_never_poison(each, at, dominators, depth + 1) for each, at in inputs):
            return True
    if _poison_is_undefined_behaviour(value):
        return True
    if place is None or dominators is None:
        return False
    # A branch on poison is undefined behaviour.
    conditions = [value, *(each for each in _users(value) if isinstance(each, _PROPAGATE_POISON))]
    return any(
        isinstance(user, (ir.Branch, ir.Switch))
        and dominators.strictly_dominates(_block(user), _block(place))
        for condition in conditions
        for user in _users(condition)
    )


def is_never_null(
    pointer: Value, place: Instruction, dominators: DominatorTree, depth: int = 0
) -> bool:
    """Whether `pointer` is poison or not null at `place`."""
    function, type = place.function, pointer.type
    if function is None or not isinstance(type, ir.PointerType):
        return False
    is_null_valid = type.address_space or "null_pointer_is_valid" in function.attributes.function
    if isinstance(pointer, ir.GlobalValue):
        return not type.address_space and pointer.linkage != "extern_weak"
    if isinstance(pointer, ir.ConstantExpr) and pointer.opcode == "inttoptr":
        address = pointer.operands[0]
        return isinstance(address, ir.ConstantInt) and 0 < abs(address.value) < 1 << 16
    if _says(pointer, "nonnull"):
        return True
    if not is_null_valid and (pointer.opcode == "alloca" or _says(pointer, "dereferenceable")):
        return True
    if depth >= _MAX_DEPTH:
        return False
    if isinstance(pointer, (ir.GetElementPtr, ir.ConstantExpr)) and (
        "nuw" in pointer.flags or ("inbounds" in pointer.flags and not is_null_valid)
    ):
        if is_never_null(pointer.operands[0], place, dominators, depth + 1):
            return True
    elif isinstance(pointer, Phi) and pointer.operands:
        # As in LLVM, the search goes one step beyond a phi.
        beyond, inputs = max(depth + 1, _MAX_DEPTH - 1), _inputs(pointer, place)
        if all(is_never_null(each, at or place, dominators, beyond) for each, at in inputs):
            return True
    if isinstance(pointer, ir.Constant):
        return False
    for user in _users(pointer):
        if isinstance(user, ir.Compare):
            if _comparison_excludes_null(user, place, dominators):
                return True
        elif dominators.instruction_dominates(user, place) and _needs_non_null(
            user, pointer, bool(is_null_valid)
        ):
            return True
    return False


def _comparison_excludes_null(
    comparison: ir.Compare, place: Instruction, dominators: DominatorTree
) -> bool:
    is_with_null = any(isinstance(each, ir.Null) for each in comparison.operands)
    if not is_with_null or comparison.predicate not in ("eq", "ne"):
        return False
    for user in _users(comparison):
        if isinstance(user, ir.Branch):
            target = user.successors[comparison.predicate == "eq"]
            if dominators.edge_dominates(_block(user), target, _block(place)):
                return True
        elif comparison.predicate == "ne" and _is_assumption_of(user, comparison):
            if dominators.instruction_dominates(user, place):
                return True
            followers = islice(_certain_run(place), _MAX_ASSUME_DISTANCE + 1)
            if user.parent is place.parent and user in followers:
                return True
    return False


def _is_assumption_of(user: Instruction, condition: Value) -> bool:
    is_assume = isinstance(user, ir.Call) and user.intrinsic == "llvm.assume"
    return is_assume and user.operands[0] is condition


def _needs_non_null(user: Instruction, pointer: Value, is_null_valid: bool) -> bool:
    if isinstance(user, (ir.Load, ir.Store)):
        return user.address is pointer and not user.is_volatile and not is_null_valid
    if not isinstance(user, CallBase):
        return False
    for index, argument in enumerate(user.arguments):
        if argument is pointer:
            stated = {name for each in user.argument_attributes(index) for name in each}
            if {"nonnull", "noundef"} <= stated or (
                "dereferenceable" in stated and not is_null_valid
            ):
                return True
    return False


def _says(value: Value, fact: str) -> bool:
    """Whether an attribute or an attachment of this name describes the value."""
    if isinstance(value, ir.Argument):
        return fact in value.attributes
    if isinstance(value, CallBase):
        callee = value.called_function
        return fact in value.attributes.result or bool(callee and fact in callee.attributes.result)
    return isinstance(value, ir.Load) and value.get_metadata(fact) is not None


def _cannot_create_poison(instruction: Instruction) -> bool:
    if instruction.flags:
        return False
    if instruction.opcode in _SHIFTS:
        amount = instruction.operands[1]
        return isinstance(amount, ir.ConstantInt) and 0 <= amount.value < amount.type.bits
    return instruction.opcode in _NEVER_CREATE_POISON


def _inputs(
    instruction: Instruction, place: Instruction | None
) -> list[tuple[Value, Instruction | None]]:
    """The operands, each with the place whose facts hold for it."""
    if isinstance(instruction, Phi):
        return [(each, at.last) for each, at in instruction.incoming if each is not instruction]
    return [(each, place) for each in instruction.operands]


def _poison_is_undefined_behaviour(value: Value) -> bool:
    start = value.next if isinstance(value, Instruction) else None
    if isinstance(value, ir.Argument):
        start = value.parent.entry.first
    poisoned = {value}
    for each in islice(_certain_run(start), _MAX_FOLLOWERS - 1):
        if not poisoned.isdisjoint(each.operands):
            if not poisoned.isdisjoint(_must_not_be_poison(each)):
                return True
            is_condition = each.opcode == "select" and each.operands[0] in poisoned
            if is_condition or isinstance(each, _PROPAGATE_POISON):
                poisoned.add(each)
    return False


def _must_not_be_poison(instruction: Instruction) -> list[Value]:
    if isinstance(instruction, (ir.Load, ir.Store, ir.AtomicRMW, ir.CmpXchg)):
        return [instruction.address]
    if isinstance(instruction, (ir.Branch, ir.Switch)):
        return [instruction.operands[0]]
    if isinstance(instruction, ir.Return):
        is_defined = "noundef" in cast(ir.Function, instruction.function).attributes.result
        return list(instruction.operands) if is_defined else []
    if isinstance(instruction, CallBase):
        return [instruction.callee] + [
            argument
            for index, argument in enumerate(instruction.arguments)
            for stated in instruction.argument_attributes(index)
            if any(fact in stated for fact in _IMPLY_NOUNDEF)
        ]
    return [instruction.operands[1]] if instruction.opcode in _DIVISIONS else []


def _certain_run(instruction: Instruction | None) -> Iterator[Instruction]:
    """The instructions that are sure to run once this one has begun, in no block twice."""
    seen = set()
    while instruction is not None:
        seen.add(instruction.parent)
        if not isinstance(instruction, Phi):
            yield instruction
        if isinstance(instruction, ir.Branch) and instruction.condition is None:
            (target,) = instruction.successors
            instruction = None if target in seen else target.first
        elif isinstance(instruction, CallBase):
            returns = all(map(instruction.has_attribute, ("nounwind", "willreturn")))
            instruction = instruction.next if returns else None
        else:
            instruction = None if getattr(instruction, "is_volatile", False) else instruction.next


def _users(value: Value) -> list[Instruction]:
    """The latest users, which LLVM's use lists have first."""
    latest = value.users()[-_MAX_USERS:]
    return [each for each in latest if isinstance(each, Instruction) and each.parent]


def _block(instruction: Instruction) -> Block:
    return cast(Block, instruction.parent)
