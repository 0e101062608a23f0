"""What the bodies in a module show about a call, where attributes say nothing or are wrong.

Each fact is about the callee, not about the call, so it holds for newly created calls too.
"""

from __future__ import annotations

from optpy.analysis.calls.library_calls import Library
from optpy.analysis.calls.live_on_call import LiveOnCallReach, may_call_back
from optpy.analysis.calls.returns_twice import ReturnsTwice
from optpy.asm.read import source_of
from optpy.ir import CallBase, Module
from optpy.ir.instructions.calls import function_behind
from optpy.ir.use_scan import revision_of


class BodyFacts:
    def __init__(self, module: Module) -> None:
        self._library = Library(module)
        self.returns_twice = ReturnsTwice(module).includes
        reach = LiveOnCallReach(module)
        self.has_marks = bool(reach.functions)
        self.revision = revision_of(module)
        self._callers_of_marks = {call.function for call in reach.calls}
        self._indirect_calls_reach_mark = reach.includes_indirect_calls
        self._callbacks_reach_mark = reach.includes_callbacks

    def leads_to_liveoncall(self, call: CallBase) -> bool:
        """Whether any operand may be forwarded to a `liveoncall` parameter."""
        target = function_behind(call.callee)
        if target is None:
            return self._indirect_calls_reach_mark
        return target in self._callers_of_marks or (
            self._callbacks_reach_mark and may_call_back(call, target, self._library)
        )


def remembered_body_facts(module: Module) -> BodyFacts:
    """Cached, for queries about one instruction that cannot each afford to search the module.

    In a module with `liveoncall`, any edit may make a call reach it, so an edit clears the cache.
    """
    source = source_of(module)
    if source is None:
        return BodyFacts(module)
    # The facts refer to the module, so a table of them here would keep every module alive.
    remembered: dict[str, BodyFacts] = vars(source)
    facts = remembered.get("body_facts")
    if facts is None or (facts.has_marks and facts.revision != revision_of(module)):
        facts = remembered["body_facts"] = BodyFacts(module)
    return facts
