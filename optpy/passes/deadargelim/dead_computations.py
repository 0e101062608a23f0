"""Erase the computations that a dead argument or result feeds.

    %q = udiv i32 1, %dead

They cannot be left to `dce`: with `poison` for the removed value, this division would be undefined
behaviour. Dead computations that no removed value reaches are not this pass's business.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from optpy.ir import VOID, CallBase, ExtractValue, InsertValue, Instruction, Poison, Value
from optpy.passapi import Context
from optpy.passes.deadargelim.liveness import Liveness
from optpy.passes.deadargelim.slots import Result, Slot, whole_result
from optpy.transforms.direct_calls import Obstacle, direct_calls

_COUNTER = "deadargelim-dead-computation"


def erase_dead_computations(liveness: Liveness, context: Context) -> bool:
    """Call this before any signature is changed."""
    dead = _with_their_aggregates(liveness.dead_computations())
    for slot, users in _users_of_dead_values(liveness):
        is_gained = slot not in liveness.live and not dead.isdisjoint(users)
        if is_gained and not context.should_execute(_COUNTER):
            liveness.mark_live(slot, Obstacle("the debug counter keeps it"))
    found = _reached(liveness)
    # An instruction that was read from its line alone cannot be erased until its body is read.
    for function in dict.fromkeys(filter(None, (each.function for each in found))):
        _ = function.blocks
    context.count("Number of dead computations removed", len(found))
    for instruction in found:
        reason = ": only dead arguments and results need it"
        context.remark("ComputationRemoved", instruction, "removed ", instruction, reason)
    # A wide `phi` goes first, or it would be rebuilt once for each of its incoming values.
    for instruction in sorted(found, key=lambda each: -len(each.operands)):
        is_call = isinstance(instruction, CallBase)
        liveness.remember_addresses(instruction.operands[: -1 if is_call else None])
        if instruction.type is not VOID:
            instruction.replace_all_uses_with(Poison(instruction.type))
        instruction.erase()
    return bool(found)


def _with_their_aggregates(computations: set[Value]) -> set[Value]:
    """These, and the `insertvalue` instructions through which a value reaches one of them."""
    found = set(computations)
    pending = [each for each in computations if isinstance(each, Instruction)]
    while pending:
        for operand in pending.pop().operands:
            if isinstance(operand, InsertValue) and operand not in found:
                found.add(operand)
                pending.append(operand)
    return found


def _reached(liveness: Liveness) -> list[Instruction]:
    dead = liveness.dead_computations()
    pending = [user for _, users in _users_of_dead_values(liveness) for user in users]
    seen: dict[Instruction, None] = {}
    while pending:
        user = pending.pop()
        # An aggregate with a dead field may be returned for its other fields, so it is not erased.
        is_followed = user in dead or isinstance(user, InsertValue)
        if is_followed and isinstance(user, Instruction) and user not in seen:
            seen[user] = None
            pending += user.users()
    return [each for each in seen if each in dead]


def _users_of_dead_values(liveness: Liveness) -> Iterator[tuple[Slot, Sequence[Value]]]:
    for function in liveness.changeable:
        for argument in function.arguments:
            if argument not in liveness.live:
                yield argument, liveness.users(argument)
        whole = whole_result(function)
        if function.return_type is VOID or whole in liveness.live:
            continue
        for call in direct_calls(function, liveness.users):
            for user in call.users():
                if not isinstance(user, ExtractValue):
                    yield whole, [user]
                elif (field := Result(function, user.indices[0])) not in liveness.live:
                    yield field, user.users()
