"""Have LLVM's always-inliner inline the calls that were chosen, and no others.

For the round trip, the chosen calls are `alwaysinline` and nothing else is. The always-inliner
takes callees in the order of the module, so that order is bottom-up meanwhile: each body is
complete before it is copied, and no chosen call is ever copied with it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from optpy.asm.exchange import reorder_functions
from optpy.asm.read import text_has_string_attribute
from optpy.ir import AttributeSet, CallBase, Function, Module
from optpy.ir.instructions.calls import calls_in
from optpy.passapi import Context
from optpy.passapi.session import Session
from optpy.pipeline.llvm.catalog import LLVMPass
from optpy.pipeline.llvm.round_trip import run_together

_ALWAYS = "alwaysinline"
_CHOSEN = "optpy.chosen"
# These stand in for the user's own `alwaysinline`. Only the second makes us parse the new bodies.
_ON_FUNCTION, _ON_CALL = "optpy.alwaysinline-function", "optpy.alwaysinline-call"


def splice_calls(
    session: Session, module: Module, calls: Sequence[CallBase], order: Sequence[Function]
) -> list[CallBase]:
    """See `optpy.passapi.splicing`."""
    functions = module.functions
    for function in functions:
        _hide(function, _ON_FUNCTION)
        for call in calls_in(function):
            _hide(call, _ON_CALL)
    for call in calls:
        _edit(call, lambda found: found.adding(_ALWAYS).adding_string(_CHOSEN))
    sent = [*order, *(each for each in functions if each.is_declaration)]
    position = {function: index for index, function in enumerate(sent)}
    reorder_functions(module, sent)
    context = Context(module, "inline", (), session)
    try:
        run_together([LLVMPass("always-inline")], context, compares=False)
    finally:
        # LLVM removes no function, since none is `alwaysinline`, and appends its new declarations.
        received = module.functions
        restored = [received[position[function]] for function in functions]
        reorder_functions(module, restored + received[len(sent) :])
        declined = _unmark(module, is_replaced=received[0] is not sent[0])
    return declined


def _unmark(module: Module, is_replaced: bool) -> list[CallBase]:
    declined = []
    for function in module.functions:
        _reveal(function, _ON_FUNCTION)
    if not is_replaced or any(
        text_has_string_attribute(module, key) for key in (_CHOSEN, _ON_CALL)
    ):
        for call in (call for function in module.functions for call in calls_in(function)):
            if _CHOSEN in call.attributes.function.strings:
                _edit(call, lambda found: found.without(_ALWAYS).without_string(_CHOSEN))
                declined.append(call)
            _reveal(call, _ON_CALL)
    return declined


def _hide(holder: Function | CallBase, tag: str) -> None:
    if _ALWAYS in holder.attributes.function:
        _edit(holder, lambda found: found.without(_ALWAYS).adding_string(tag))


def _reveal(holder: Function | CallBase, tag: str) -> None:
    if tag in holder.attributes.function.strings:
        _edit(holder, lambda found: found.without_string(tag).adding(_ALWAYS))


def _edit(holder: Function | CallBase, change: Callable[[AttributeSet], AttributeSet]) -> None:
    holder.attributes = holder.attributes.with_function(change(holder.attributes.function))
