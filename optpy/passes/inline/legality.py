"""Why a call must not be inlined. Each function returns the reason, or the empty string.

LLVM's always-inliner copies whatever it is told to, so these checks are all that protect a program.
"""

from __future__ import annotations

from optpy.ir import CallBase, DataLayout, PointerType
from optpy.passes.inline.compatibility import conflict_between, grave_conflict_between
from optpy.passes.inline.summary import Summary

_KNOWN_BUNDLES = ("deopt", "funclet", "clang.arc.attachedcall", "kcfi", "convergencectrl")
# A recursive caller needs the callee's slots once for each level.
_STACK_LIMIT_IF_RECURSIVE = 1024


def why_impossible(call: CallBase, caller: Summary, callee: Summary, layout: DataLayout) -> str:
    """The reasons that hold even for `alwaysinline`."""
    function = callee.function
    attributes = function.attributes.function
    if "noinline" in call.attributes.function:
        return "the call is noinline"
    for name in ("optnone", "noinline"):
        if name in attributes:
            return f"it is {name}"
    if function.is_interposable or "loader-replaceable" in attributes.strings:
        return "another definition may replace it"
    if function.prologue_data is not None:
        return "it has prologue data, which runs on entry and is not copied"
    if call.function_type is not function.function_type:
        return "the call has another function type"
    if call.calling_convention != function.calling_convention:
        return "the call has another calling convention"
    if call.opcode == "callbr":
        return "the call is a callbr"
    for name in ("presplitcoroutine", "naked", "returns_twice"):
        if call.has_attribute(name):
            return f"it is {name}"
    if callee.obstacle:
        return callee.obstacle
    if caller.gc and callee.gc and caller.gc != callee.gc:
        return "the two have different garbage collectors"
    if caller.personality and callee.personality and caller.personality is not callee.personality:
        return "the two have different personalities"
    for tag, _ in call.bundle_sizes:
        if tag not in _KNOWN_BUNDLES:
            return f'the call has a "{tag}" operand bundle'
        if tag == "funclet" and callee.has_funclets:
            return "it has funclets, and the call is in one"
    for index, argument in enumerate(call.arguments):
        type = argument.type
        if (
            isinstance(type, PointerType)
            and type.address_space != layout.alloca_address_space
            and any("byval" in each for each in call.argument_attributes(index))
        ):
            return "a byval argument is not in the address space of the stack"
    own = caller.function.attributes.function
    return grave_conflict_between(own, attributes, callee.vector_calls > 0, callee.has_target_code)


def why_forbidden(caller: Summary, callee: Summary, triple: str, is_recursive: bool) -> str:
    """The reasons that `alwaysinline` overrides, as it does in opt."""
    function = callee.function
    attributes = function.attributes.function
    if "nobuiltin" in attributes:
        # A `builtin` call of `operator new` may be removed, but only together with its `delete`.
        return "it is a nobuiltin definition"
    if callee.has_dynamic_alloca:
        # In a loop of the caller, the stack could grow with each iteration.
        return "it has a dynamic alloca"
    if is_recursive and callee.stack_bytes > _STACK_LIMIT_IF_RECURSIVE:
        return "the caller is recursive, and the callee needs much stack"
    limit = caller.function.attributes.function.strings.get("inline-max-stacksize", "")
    if limit.isdecimal() and callee.stack_bytes > int(limit):
        return 'it needs more stack than "inline-max-stacksize" allows'
    own = caller.function.attributes.function
    return conflict_between(own, attributes, triple)
