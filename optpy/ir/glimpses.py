"""Partial looks into a body that spare reading it, for passes that seldom find anything."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from optpy.ir.globals import GlobalValue
from optpy.ir.lazy import Glimpse
from optpy.ir.values import User

if TYPE_CHECKING:
    from optpy.ir.debug_records import DebugRecord
    from optpy.ir.function import Argument, Function

_CALLS = ("call", "invoke", "callbr")


def glimpse_users(argument: Argument) -> Iterable[Glimpse]:
    """Some users, perhaps not all."""
    function = argument.parent
    if function._is_body_text and function._loader is not None:
        return function._loader.glimpse_users(argument, function)
    return map(_glimpse, list(argument._users or ()))


def glimpse_result_users(function: Function) -> Iterator[Glimpse]:
    """Users of the calls that name the function as their callee."""
    for user in list(function._users or ()):
        if user.opcode in _CALLS and user.operands[-1] is function:
            yield from map(_glimpse, list(user._users or ()))
    if function._loader is not None:
        yield from function._loader.glimpse_result_users(function)


def debug_records_on_expressions(function: Function) -> list[DebugRecord]:
    """At least those that have a constant expression over a global. It reads little else."""
    if (
        function._is_body_text
        and function._loader
        and not function._loader.records_have_expressions(function)
    ):
        return []
    records = [record for each in function.instructions() for record in each._records or ()]
    return [record for record in records if record._text is None or "@" in record._text]


def _glimpse(user: User) -> Glimpse:
    callee = user.operands[-1] if user.opcode in _CALLS else None
    return Glimpse(user.opcode, callee if isinstance(callee, GlobalValue) else None)
