"""Summaries of functions, computed on demand and bottom-up over the call graph.

    define void @fill(ptr %p) {     ; writes bytes 0-4 of %p before it reads them, captures
      store i32 1, ptr %p           ; nothing, touches no other memory, returns, does not unwind
      ret void
    }

Each argument and each global is described as if nothing aliased it. Whoever applies a summary to a
call must compare the actual pointers. A call that closes a cycle is known by its attributes only.

A summary is kept when its function is edited, although the edit may remove a store that it lists.
That is safe: a caller is correct with the old body, and the new body refines the old one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from optpy.analysis.calls import Summary
from optpy.analysis.memory.mod_ref import ModuleFacts
from optpy.ir import Function, Module
from optpy.ir.instructions.calls import calls_in

_OPAQUE = ("naked", "optnone", "noipa", "presplitcoroutine")


class Summaries:
    """`facts` gives a `MemoryAnalysis` the calls of a module with their callees' summaries.

    `is_wanted` is asked once for each summary, and may refuse it.
    """

    def __init__(self, module: Module) -> None:
        self.facts = ModuleFacts(module, summary_of=self.of)
        self.is_wanted: Callable[[], bool] = lambda: True
        self._found: dict[Function, Summary | None] = {}

    def of(self, function: Function) -> Summary | None:
        """None if it has none, or has none yet because it is part of a cycle."""
        # Plain `dse` imports this file, and never builds a summary.
        from optpy.analysis.memory.summary_builder import SummaryBuilder

        stack: list[tuple[Function | None, Iterator[Function]]] = [(None, iter([function]))]
        while stack:
            for callee in stack[-1][1]:
                if callee not in self._found:
                    self._found[callee] = None
                    if _shows_all_it_does(callee):
                        stack.append((callee, _callees(callee)))
                        break
            else:
                finished = stack.pop()[0]
                if finished is not None:
                    summary = SummaryBuilder(finished, self.facts).build()
                    self._found[finished] = summary if summary and self.is_wanted() else None
        return self._found[function]


def _shows_all_it_does(function: Function) -> bool:
    """Another copy of an `_odr` function may have a read that was optimized out of this one."""
    return (
        function.has_exact_definition
        and not function.function_type.is_vararg
        and function.prologue_data is None
        and not any(name in function.attributes.function for name in _OPAQUE)
    )


def _callees(function: Function) -> Iterator[Function]:
    return filter(None, [call.called_function for call in calls_in(function)])
