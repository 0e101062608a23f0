"""Add and remove the function attributes that the command line names.

    -force-attribute=noinline -force-remove-attribute=main:nounwind

As in opt, all additions come before all removals. Intrinsics keep the attributes that LLVM gives
them. Where opt ignores a name that it does not know, or aborts on a combination, this is an error.
"""

from __future__ import annotations

from optpy.errors import PipelineError
from optpy.ir import AttributeSet, Function, Module
from optpy.passapi import Context, module_pass
from optpy.support.printable import printable
from optpy.support.suggestions import did_you_mean
from optpy.transforms.attribute_order import FUNCTION_ATTRIBUTES, FUNCTION_FLAGS, in_order

_ADD, _REMOVE = "force-attribute", "force-remove-attribute"
_INCOMPATIBLE = [
    ("alwaysinline", "noinline"),
    ("minsize", "optdebug"),
    ("minsize", "optnone"),
    ("optdebug", "optnone"),
    ("optdebug", "optsize"),
    ("optnone", "optsize"),
    ("sanitize_realtime", "sanitize_realtime_blocking"),
]


@module_pass("forceattrs", parameters=())
def run(module: Module, context: Context) -> bool:
    """Add the attributes of -force-attribute, and remove those of -force-remove-attribute."""
    added = _requests(module, context, _ADD, [*FUNCTION_FLAGS, "uwtable"])
    removed = _requests(module, context, _REMOVE, FUNCTION_ATTRIBUTES)
    changes: dict[Function, AttributeSet] = {}
    for function in module.functions:
        adds, removes = (
            each.get(None, []) + each.get(function.name, []) for each in (added, removed)
        )
        if function.is_intrinsic or not (adds or removes):
            continue
        new = old = function.attributes.function
        for name in adds:
            if name not in new:
                new = new.adding(name, ("sync",) if name == "uwtable" else None)
        new = new.without(*removes)
        if new != old:
            _check(function, new)
            changes[function] = in_order(new, FUNCTION_ATTRIBUTES)
    for function, new in changes.items():
        context.remark("Forced", function, "changed the attributes of ", function)
        context.count("Number of functions whose attributes were forced")
        function.attributes = function.attributes.with_function(new)
    return bool(changes)


def _requests(
    module: Module, context: Context, option: str, allowed: list[str]
) -> dict[str | None, list[str]]:
    """The attributes by the name of the function. Those under None are for all."""
    found: dict[str | None, list[str]] = {}
    for request in context.strings(option):
        # The name of an Objective-C method has colons.
        function, colon, name = request.rpartition(":")
        flag = printable(f"-{option}={request}")
        if name not in allowed:
            cause = (
                "needs an argument, which cannot be given here"
                if name in FUNCTION_ATTRIBUTES
                else f"is not one of LLVM's function attributes{did_you_mean(name, allowed)}"
            )
            raise PipelineError(f"{flag}: '{printable(name)}' {cause}")
        if colon and module.get_function(function) is None:
            context.warn(f"{flag}: the module has no function of that name")
        found.setdefault(function if colon else None, []).append(name)
    return found


def _check(function: Function, attributes: AttributeSet) -> None:
    causes = [
        f"both '{first}' and '{second}'; take one off with -{_REMOVE}"
        for first, second in _INCOMPATIBLE
        if first in attributes and second in attributes
    ]
    if "optnone" in attributes and "noinline" not in attributes:
        causes.append("'optnone' without 'noinline'; add or remove the two together")
    if "builtin" in attributes:
        causes.append("'builtin', which is only for calls")
    if "jumptable" in attributes and function.unnamed_addr != "unnamed_addr":
        causes.append("'jumptable' without being 'unnamed_addr'")
    if "naked" in attributes and any(argument.is_used for argument in function.arguments):
        causes.append("'naked', although it uses its arguments")
    if causes:
        raise PipelineError(f"forceattrs: {function.reference()} would have {causes[0]}")
