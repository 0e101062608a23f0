"""The remarks that opt lacks, chiefly those that say why an argument or a result is kept."""

from __future__ import annotations

from collections.abc import Callable

from optpy.ir import VOID, Argument, Function
from optpy.passapi import Context
from optpy.passapi.remarks import Phrase, phrase_for
from optpy.passes.deadargelim.liveness import Liveness
from optpy.passes.deadargelim.slots import Reason, Result
from optpy.transforms.results import result_types


class DeferredRemarks:
    """Remarks that are built before the edits and emitted after them, so that opt's come first."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._pending: list[tuple[Callable[..., None], str, Function, list[Phrase]]] = []

    def passed(self, name: str, function: Function, *words: object) -> None:
        if self._context.wants_remarks:
            self._pending.append((self._context.remark, name, function, [*map(phrase_for, words)]))

    def missed(self, name: str, function: Function, *words: object) -> None:
        if self._context.wants_missed:
            self._pending.append((self._context.missed, name, function, [*map(phrase_for, words)]))

    def emit(self) -> None:
        for report, name, function, phrases in self._pending:
            report(name, function, *phrases)


def explain_kept(functions: list[Function], liveness: Liveness, remarks: DeferredRemarks) -> None:
    for function in functions:
        if not function.arguments and function.return_type is VOID:
            continue
        obstacle = liveness.obstacle(function)
        if obstacle is not None:
            words = ("keeping the signature of ", function, ": ", *filter(None, obstacle))
            remarks.missed("SignatureKept", function, *words)
            continue
        for argument in function.arguments:
            if argument in liveness.live:
                words = ("keeping ", *describe(argument), ": ", *_why(liveness.live[argument]))
                remarks.missed("ArgumentKept", function, *words)
        obstacle = liveness.result_obstacle(function)
        for field in range(len(result_types(function.return_type))):
            reason = Reason(obstacle) if obstacle else liveness.live.get(Result(function, field))
            if reason is not None:
                words = ("keeping return value ", str(field), ": ", *_why(reason))
                remarks.missed("ReturnValueKept", function, *words)


def describe(argument: Argument) -> tuple[object, ...]:
    """`argument x(0)`, split into the same remark arguments as in opt."""
    name, index = Phrase("ArgName", argument.name), Phrase("ArgIndex", str(argument.index))
    return ("argument ", name, "(", index, ")")


def _why(reason: Reason) -> tuple[object, ...]:
    cause = tuple(filter(None, reason.cause))
    if reason.step is None:
        return cause
    return ("it is handed on by ", reason.step, ", and in the end ", *cause)
