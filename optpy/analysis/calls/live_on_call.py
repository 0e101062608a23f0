"""Which calls may lead to a call with a `liveoncall` argument.

    define i32 @wrapper(ptr readnone %this) memory(none) {
      %r = call i32 @corners(ptr "liveoncall" %this)

A runtime may follow `%this` at the inner call, so the memory attributes of `@wrapper` are false,
and so are its callers'. Each of them may read all that it is passed and all that has escaped.

An indirect call, or assembly, may run any function that is visible outside the module or has its
address taken. A declaration may call back those that have their address taken. Otherwise its
attributes are trusted, as they must be in a module without `liveoncall`.
"""

from __future__ import annotations

from optpy.analysis.calls.library_calls import Library
from optpy.asm.read import text_has_string_attribute
from optpy.ir import Attributes, CallBase, Function, GlobalValue, Module
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.instructions.calls import (
    calls_in,
    edited_calls,
    function_behind,
    is_address_taken,
    names_of,
)


def has_mark(attributes: Attributes) -> bool:
    return any(LIVE_ON_CALL in each.strings for each in attributes.parameters)


def module_has_marks(module: Module) -> bool:
    """False only if nothing in the module is marked. It parses no function body."""
    return text_has_string_attribute(module, LIVE_ON_CALL) or any(
        has_mark(function.attributes)
        or any(has_mark(call.attributes) for call in edited_calls(function))
        for function in module.functions
        if function.revision or function.origin is None
    )


class LiveOnCallReach:
    """Both collections are ordered sets, and describe the module as it was when this was built.

    - `functions`: those that have a marked parameter, or contain one of `calls`.
    - `calls`: those that have a marked argument, or may run one of `functions`.
    """

    def __init__(self, module: Module) -> None:
        self.functions: dict[Function, None] = {}
        self.calls: dict[CallBase, None] = {}
        self.includes_indirect_calls = self.includes_callbacks = False
        if module_has_marks(module):
            self._propagate(module)

    def _propagate(self, module: Module) -> None:
        library = Library(module)
        pending = [function for function in module.functions if has_mark(function.attributes)]
        direct: dict[Function | None, list[CallBase]] = {}
        calling_back: list[CallBase] = []
        indirect: list[CallBase] = []

        def reach(calls: list[CallBase]) -> None:
            self.calls.update(dict.fromkeys(calls))
            pending.extend(filter(None, (call.function for call in calls)))
            calls.clear()

        for function in module.functions:
            for call in calls_in(function):
                target = function_behind(call.callee)
                direct.setdefault(target, []).append(call)
                if has_mark(call.attributes):
                    reach([call])
                elif target is None:
                    indirect.append(call)
                elif may_call_back(call, target, library):
                    calling_back.append(call)
        while pending:
            function = pending.pop()
            if function not in self.functions:
                self.functions[function] = None
                reach(direct.get(function, []))
                if not self.includes_callbacks and is_address_taken(function):
                    self.includes_callbacks = True
                    reach(calling_back)
                if self.includes_callbacks or not all(
                    name.has_local_linkage for name in names_of(function)
                ):
                    self.includes_indirect_calls = True
                    reach(indirect)


def may_call_back(call: CallBase, target: Function, library: Library) -> bool:
    """Whether a direct call runs code that the module does not show, and that may call into it."""
    callee = call.callee
    if isinstance(callee, GlobalValue) and callee is not target and callee.is_interposable:
        return True
    if not (target.is_declaration or target.is_interposable) or call.has_attribute("nocallback"):
        return False
    if target.is_intrinsic:
        # These attributes come from LLVM's own table, which gives none to `gc.statepoint`.
        return "memory" not in target.attributes.function
    return not library.called_by(call)
