"""The rules of `liveoncall` and `!llvm.used.conditional`, which LLVM's verifier does not know."""

from __future__ import annotations

from optpy.analysis.globals import conditional_entries
from optpy.asm.read import text_has_string_attribute
from optpy.errors import VerifyError
from optpy.ir import CallBase, Function, Module
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.instructions.calls import calls_in


def check_proposals(module: Module) -> None:
    conditional_entries(module)
    was_read_with_marks = text_has_string_attribute(module, LIVE_ON_CALL)
    for function in module.functions:
        if was_read_with_marks or function.revision or function.origin is None:
            _check_placement(function)
            for call in calls_in(function):
                _check_placement(call)


def _check_placement(owner: Function | CallBase) -> None:
    attributes = owner.attributes
    for place, found in (("function", attributes.function), ("return value", attributes.result)):
        if LIVE_ON_CALL in found.strings:
            culprit = f"  {owner!r}" if isinstance(owner, CallBase) else f"ptr {owner.reference()}"
            raise VerifyError(f"'{LIVE_ON_CALL}' marks an argument, not a {place}\n{culprit}")
