"""Pass `poison` for what a function ignores, where its signature must stay.

    define void @f(i32 %unused) { ret void }
    call void @f(i32 %x)        =>        call void @f(i32 poison)

This frees whatever computed `%x`. It is legal only if this body is the one that will run: the
linker may pick a copy of a `linkonce_odr` function that was optimized less, and still loads
through the argument.
"""

from __future__ import annotations

from optpy.ir import Argument, BlockAddress, CallBase, Function, Poison
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.passapi import Context
from optpy.passes.deadargelim.explain import describe
from optpy.passes.deadargelim.liveness import UNWRITABLE, Liveness
from optpy.transforms.direct_calls import direct_calls

# With these, passing poison would be undefined behaviour.
_PROMISES = ("noundef", "dereferenceable", "dereferenceable_or_null")
# With these, the call itself reads through the pointer, or needs a particular one.
_USED_BY_THE_CALL = ("byval", "inalloca", "preallocated", "swifterror")


def poison_unused_arguments(function: Function, liveness: Liveness, context: Context) -> bool:
    is_exact = function.has_exact_definition
    if not (is_exact or context.wants_missed) or "naked" in function.attributes.function:
        return False
    unused = [argument for argument in function.arguments if not argument.is_used]
    if not unused or all(isinstance(user, BlockAddress) for user in function.users()):
        return False
    if not function.function_type.is_vararg and liveness.obstacle(function) is None:
        return False
    changed = False
    calls = direct_calls(function)
    for argument in unused:
        reason = _why_not(argument) if is_exact else "another definition may run, and read it"
        if reason is None:
            changed |= _poison(argument, calls, context)
        elif context.wants_missed:
            _say_missed(context, function, argument, reason)
    return changed


def _why_not(argument: Argument) -> str | None:
    attributes = argument.attributes
    if LIVE_ON_CALL in attributes.strings:
        return f"it is marked {LIVE_ON_CALL}"
    if "returned" in attributes and argument.parent.may_contain("ret"):
        return "it is marked returned, so callers may use it in place of the result"
    return next((f"it is {name}" for name in _USED_BY_THE_CALL if name in attributes), None)


def _why_not_at(call: CallBase, index: int, context: Context) -> str | None:
    passed = call.attributes.parameter(index)
    if LIVE_ON_CALL in passed.strings:
        return f"this call marks it {LIVE_ON_CALL}"
    if "returned" in passed and call.is_used:
        return "this call marks it returned, so it may be used in place of the result"
    return None if context.may_create("poison", call) else UNWRITABLE.words


def _poison(argument: Argument, calls: list[CallBase], context: Context) -> bool:
    function, index, poison = argument.parent, argument.index, Poison(argument.type)
    changed = False
    kept = 0
    for call in calls:
        reason = _why_not_at(call, index, context)
        if reason is not None:
            kept += 1
            if context.wants_missed:
                _say_missed(context, call, argument, reason)
            continue
        if call.operands[index] is not poison:
            if context.wants_remarks:
                words = ("passing poison for unused ", *describe(argument), " of ", function)
                context.remark("ArgumentPoisoned", call, *words)
            context.count("Number of unread args replaced with poison")
            call.set_operand(index, poison)
            changed = True
        changed |= _drop_promises(call, index)
    if calls and kept == len(calls):
        return changed
    if argument.debug_users():  # A debugger would show whatever the register happens to hold.
        argument.replace_all_uses_with(poison)
        changed = True
    return _drop_promises(function, index) or changed


def _drop_promises(site: Function | CallBase, index: int) -> bool:
    old = site.attributes.parameter(index)
    new = old.without(*_PROMISES)
    if new is not old:
        site.attributes = site.attributes.with_parameter(index, new)
    return new is not old


def _say_missed(context: Context, site: Function | CallBase, argument: Argument, why: str) -> None:
    words = ("still passing unused ", *describe(argument), " of ", argument.parent, ": ", why)
    context.missed("ArgumentNotPoisoned", site, *words)
