"""Missed remarks: put the reasons that liveness recorded into words."""

from __future__ import annotations

from optpy.ir import VOID, Argument, Function
from optpy.passapi import Context
from optpy.passapi.remarks import Phrase
from optpy.passes.deadargelim.liveness import Liveness, Reason, Result
from optpy.transforms.results import result_types


def explain_survivors(functions: list[Function], liveness: Liveness, context: Context) -> None:
    for function in functions:
        if not function.arguments and function.return_type is VOID:
            continue
        obstacle = liveness.obstacle(function)
        if obstacle is not None:
            words = ("keeping the signature of ", function, ": ", *filter(None, obstacle))
            context.missed("SignatureKept", function, *words)
            continue
        for argument in function.arguments:
            if argument in liveness.live:
                words = ("keeping ", *describe(argument), ": ", *_why(liveness.live[argument]))
                context.missed("ArgumentKept", function, *words)
        obstacle = liveness.result_obstacle(function)
        for field in range(len(result_types(function.return_type))):
            reason = Reason(obstacle) if obstacle else liveness.live.get(Result(function, field))
            if reason is not None:
                words = ("keeping return value ", str(field), ": ", *_why(reason))
                context.missed("ReturnValueKept", function, *words)


def describe(argument: Argument) -> tuple[object, ...]:
    """`argument x(0)`, in the pieces that opt's remarks have."""
    name, index = Phrase("ArgName", argument.name), Phrase("ArgIndex", str(argument.index))
    return ("argument ", name, "(", index, ")")


def _why(reason: Reason) -> tuple[object, ...]:
    cause = tuple(filter(None, reason.cause))
    if reason.step is None:
        return cause
    return ("it is handed on by ", reason.step, ", and in the end ", *cause)
