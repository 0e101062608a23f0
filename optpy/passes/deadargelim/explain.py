"""The remarks that opt lacks, above all the reasons that liveness recorded, put into words."""

from __future__ import annotations

from collections.abc import Callable

from optpy.ir import VOID, Argument, Function
from optpy.passapi import Context
from optpy.passapi.remarks import Phrase, phrase_for
from optpy.passes.deadargelim.liveness import Liveness, Reason, Result
from optpy.transforms.results import result_types


class Notes:
    """Remarks worded before the edits and given after them, so that opt's own come first."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._held: list[tuple[Callable[..., None], str, Function, list[Phrase]]] = []

    def passed(self, name: str, function: Function, *words: object) -> None:
        if self._context.wants_remarks:
            self._held.append((self._context.remark, name, function, [*map(phrase_for, words)]))

    def missed(self, name: str, function: Function, *words: object) -> None:
        if self._context.wants_missed:
            self._held.append((self._context.missed, name, function, [*map(phrase_for, words)]))

    def deliver(self) -> None:
        for say, name, function, phrases in self._held:
            say(name, function, *phrases)


def explain_survivors(functions: list[Function], liveness: Liveness, notes: Notes) -> None:
    for function in functions:
        if not function.arguments and function.return_type is VOID:
            continue
        obstacle = liveness.obstacle(function)
        if obstacle is not None:
            words = ("keeping the signature of ", function, ": ", *filter(None, obstacle))
            notes.missed("SignatureKept", function, *words)
            continue
        for argument in function.arguments:
            if argument in liveness.live:
                words = ("keeping ", *describe(argument), ": ", *_why(liveness.live[argument]))
                notes.missed("ArgumentKept", function, *words)
        obstacle = liveness.result_obstacle(function)
        for field in range(len(result_types(function.return_type))):
            reason = Reason(obstacle) if obstacle else liveness.live.get(Result(function, field))
            if reason is not None:
                words = ("keeping return value ", str(field), ": ", *_why(reason))
                notes.missed("ReturnValueKept", function, *words)


def describe(argument: Argument) -> tuple[object, ...]:
    """`argument x(0)`, in the pieces that opt's remarks have."""
    name, index = Phrase("ArgName", argument.name), Phrase("ArgIndex", str(argument.index))
    return ("argument ", name, "(", index, ")")


def _why(reason: Reason) -> tuple[object, ...]:
    cause = tuple(filter(None, reason.cause))
    if reason.step is None:
        return cause
    return ("it is handed on by ", reason.step, ", and in the end ", *cause)
