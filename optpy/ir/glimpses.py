"""Some users of a value, perhaps not all, found without reading an unopened body."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from optpy.ir.globals import GlobalValue
from optpy.ir.lazy import Glimpse
from optpy.ir.values import User

if TYPE_CHECKING:
    from optpy.ir.function import Argument, Function

_CALLS = ("call", "invoke", "callbr")


def glimpse_users(argument: Argument) -> Iterable[Glimpse]:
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


def _glimpse(user: User) -> Glimpse:
    callee = user.operands[-1] if user.opcode in _CALLS else None
    return Glimpse(user.opcode, callee if isinstance(callee, GlobalValue) else None)
