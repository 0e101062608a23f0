"""Copying bodies into their callers, which the pipeline does for the pass that chose the calls."""

from __future__ import annotations

from collections.abc import Sequence

from optpy.errors import PassError
from optpy.ir import CallBase, Function
from optpy.passapi.context import Context


def splice_calls(
    context: Context, calls: Sequence[CallBase], order: Sequence[Function]
) -> list[CallBase]:
    """Inline these direct calls and no others, and return those that could not be inlined.

    `order` lists all definitions, with the callee of each call before its caller. Afterwards every
    object in the module is new, but each function has its old position.
    """
    session = context._session
    if session.splice_calls is None:
        raise PassError(f"'{context.pass_name}' runs only in a pipeline; use optpy.run")
    return session.splice_calls(context.module, calls, order)
