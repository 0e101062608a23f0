"""Pass `poison` for what a function ignores, where its signature must stay.

    define void @f(i32 %unused) { ret void }
    call void @f(i32 %x)        =>        call void @f(i32 poison)

This frees whatever computed `%x`. It is legal only if this body is the one that will run: the
linker may pick a copy of a `linkonce_odr` function that was optimized less, and still loads
through the argument.
"""

from __future__ import annotations

from itertools import filterfalse

from optpy.analysis.globals import tying_attribute
from optpy.ir import Argument, Attributes, BlockAddress, CallBase, Function, Poison
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.use_scan import has_debug_users, replace_by_line, scan_users, users_by_line
from optpy.passapi import Context
from optpy.passes.deadargelim.explain import describe
from optpy.passes.deadargelim.liveness import UNWRITABLE, Liveness
from optpy.transforms.direct_calls import direct_calls, is_coroutine_with_fixed_type

# With these, passing poison would be undefined behaviour.
_UB_IMPLYING = ("noundef", "dereferenceable", "dereferenceable_or_null")
# With these, the call itself reads through the pointer, or needs a particular one.
_USED_BY_THE_CALL = ("byval", "inalloca", "preallocated", "swifterror")
# With these, passes reason from the value at the call: freeing poison is undefined behaviour,
# and the size of an allocation of poison bytes is poison.
_DESCRIBING_ALLOCATIONS = ("allocptr", "allocalign")


def poison_unused_arguments(function: Function, liveness: Liveness, context: Context) -> bool:
    is_exact = function.has_exact_definition
    if not (is_exact or context.wants_missed) or "naked" in function.attributes.function:
        return False
    doubtful = filterfalse(liveness.scan.always_used.__contains__, function.arguments)
    unused = [each for each in doubtful if not (any(scan_users(each)) or liveness.users(each))]
    if not unused or all(isinstance(user, BlockAddress) for user in liveness.users(function)):
        return False
    if not function.function_type.is_vararg and liveness.obstacle(function) is None:
        return False
    ignored = []
    for argument in unused:
        reason = _why_not(argument) if is_exact else "another definition may run, and read it"
        if reason is None:
            ignored.append(argument)
        elif context.wants_missed:
            _report_missed(context, function, argument, reason)
    if not ignored:
        return False
    changed = False
    calls = direct_calls(function, liveness.users)
    if liveness.users is users_by_line:
        # Poison at one call can leave another unused, so the order must not be that of the reading.
        calls.sort(key=lambda call: (call.origin is None, call.origin))
    poisoned: set[Argument] = set() if calls else set(ignored)
    for call in calls:
        allowed = [argument for argument in ignored if _may_poison(argument, call, context)]
        liveness.remember_addresses(call.arguments)
        changed |= _pass_poison(call, allowed, context)
        poisoned.update(allowed)
    return _expect_poison(function, [each for each in ignored if each in poisoned]) or changed


def _why_not(argument: Argument) -> str | None:
    attributes = argument.attributes
    if LIVE_ON_CALL in attributes.strings:
        return f"it is marked {LIVE_ON_CALL}"
    if "returned" in attributes and argument.parent.may_contain("ret"):
        return "it is marked returned, so callers may use it in place of the result"
    if is_coroutine_with_fixed_type(argument.parent):
        return "splitting the coroutine may add uses of it"
    return next((f"it is {name}" for name in _USED_BY_THE_CALL if name in attributes), None)


def _describes_allocation(attributes: Attributes, index: int) -> bool:
    sizes = attributes.function.get("allocsize")
    is_size = isinstance(sizes, tuple) and index in sizes
    return is_size or any(name in attributes.parameter(index) for name in _DESCRIBING_ALLOCATIONS)


def _may_poison(argument: Argument, call: CallBase, context: Context) -> bool:
    at_call, at_callee = call.attributes, argument.parent.attributes
    passed = at_call.parameter(argument.index)
    if LIVE_ON_CALL in passed.strings:
        reason = f"this call marks it {LIVE_ON_CALL}"
    elif key := tying_attribute(at_call.function) or tying_attribute(at_callee.function):
        reason = f"the call may become one of its {key}, which may read it"
    elif any(_describes_allocation(each, argument.index) for each in (at_call, at_callee)):
        reason = "it describes an allocation, so other passes rely on its value"
    elif "returned" in passed and call.is_used:
        reason = "this call marks it returned, so it may be used in place of the result"
    elif not context.may_create("poison", call):
        reason = UNWRITABLE.words
    else:
        return True
    if context.wants_missed:
        _report_missed(context, call, argument, reason)
    return False


def _pass_poison(call: CallBase, arguments: list[Argument], context: Context) -> bool:
    values = list(call.arguments)
    for argument in arguments:
        if not isinstance(values[argument.index], Poison):
            if context.wants_remarks:
                words = ("passing poison for unused ", *describe(argument), " of ", call.callee)
                context.remark("ArgumentPoisoned", call, *words)
            context.count("Number of unread args replaced with poison")
            values[argument.index] = Poison(argument.type)
    attributes = _without_ub_implying(call.attributes, arguments)
    if tuple(values) == call.arguments and attributes == call.attributes:
        return False
    call.retarget(call.function_type, values, attributes)
    return True


def _expect_poison(function: Function, arguments: list[Argument]) -> bool:
    # A debugger would show whatever the register happens to hold.
    described = list(filter(has_debug_users, arguments))
    for argument in described:
        replace_by_line(argument, Poison(argument.type))
    attributes = _without_ub_implying(function.attributes, arguments)
    if attributes == function.attributes:
        return bool(described)
    function.attributes = attributes
    return True


def _without_ub_implying(attributes: Attributes, arguments: list[Argument]) -> Attributes:
    parameters = list(attributes.parameters)
    for argument in arguments:
        if argument.index < len(parameters):
            parameters[argument.index] = parameters[argument.index].without(*_UB_IMPLYING)
    return Attributes(attributes.function, attributes.result, tuple(parameters))


def _report_missed(
    context: Context, site: Function | CallBase, argument: Argument, why: str
) -> None:
    words = ("still passing unused ", *describe(argument), " of ", argument.parent, ": ", why)
    context.missed("ArgumentNotPoisoned", site, *words)
