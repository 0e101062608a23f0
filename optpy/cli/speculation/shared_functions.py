"""Sharing the work of the last pass with a second process, if it is a function pass.

The driver goes through the functions from the first, and a fork of it from the last, until they
meet. The fork sends back the text of each function that it has changed, for the writer to use.
That would not do for a later pass, since text lacks the order of each value's uses.
"""

from __future__ import annotations

import mmap
import os
from collections.abc import Sequence
from typing import NamedTuple

from optpy.asm.write import PortableText
from optpy.ir import Function, Module
from optpy.ir.use_scan import revision_outside
from optpy.passapi import Context
from optpy.passapi.options import is_aggressive
from optpy.pipeline.driver import Driver
from optpy.pipeline.plan import Stage
from optpy.support.processes import Channel, Process
from optpy.support.tracing import trace


class _Result(NamedTuple):
    """What the fork has made of a function. The text is empty if that has not changed."""

    text: str
    statistics: dict[tuple[str, str], int]


class SharingDriver(Driver):
    """After its run, the module is fit only to be verified, and written in LLVM 22's syntax."""

    def run(self, module: Module, stages: Sequence[Stage]) -> None:
        # A copy, since `repeat<2>(...)` lists one stage twice, and only its last run may be shared.
        self._last_stage = list(stages[-1])
        super().run(module, [*stages[:-1], self._last_stage])

    def run_on_functions(
        self, stage: Stage, contexts: Sequence[Context], functions: Sequence[Function]
    ) -> None:
        # An aggressive pass draws on summaries of other functions.
        if stage is not self._last_stage or is_aggressive(contexts[0]):
            super().run_on_functions(stage, contexts, functions)
            return
        self._context, self._texts = contexts[0], PortableText(contexts[0].module)
        functions = [each for each in functions if not each.is_declaration]
        # Set by `_run_on` once the pass does something that depends on the order of functions.
        self._must_work_alone = False
        shared = 0
        done, results = self._run_from_first(functions)
        for index, function in enumerate(functions[done:], done):
            if index in results and not self._must_work_alone:
                self._adopt(function, results[index])
                shared += 1
            else:
                self._run_on(function)
        trace(f"shared {shared} of {len(functions)} functions")

    def _run_from_first(self, functions: Sequence[Function]) -> tuple[int, dict[int, _Result]]:
        """How many functions were done here, and the fork's results by the function's index."""
        self._parent_pid = os.getpid()
        try:
            # Both processes see these bytes. If both take one function, that only wastes time.
            is_taken = mmap.mmap(-1, len(functions) + 1)
            fork = Process(self._run_from_last, functions, is_taken)
        except OSError:
            return 0, {}
        done = 0
        try:
            while done < len(functions) and not is_taken[done]:
                is_taken[done] = True
                self._run_on(functions[done])
                done += 1
                if self._must_work_alone:
                    return done, {}
            return done, fork.channel.receive() if done < len(functions) else {}
        except EOFError:
            return done, {}
        finally:
            fork.stop()

    def _run_from_last(
        self, parent: Channel, functions: Sequence[Function], is_taken: mmap.mmap
    ) -> None:
        # If the parent is killed, whoever reads its output must not wait for this process.
        os.closerange(0, 3)
        self.observers, results = (), {}
        for index in reversed(range(len(functions))):
            # Only Linux ends this process when its parent is killed, as a discarded early run is.
            if is_taken[index] or os.getppid() != self._parent_pid:
                break
            is_taken[index], function = True, functions[index]
            self.session.statistics, self.changed_by = {}, {}
            self._run_on(function)
            if self._must_work_alone:
                break
            text = self._texts.of(function) if self.changed_by else ""
            # A function that has no result is left to the parent.
            if text is not None and function not in self.skipped_optnone:
                results[index] = _Result(text, self.session.statistics)
        parent.send(results)

    def _run_on(self, function: Function) -> None:
        before = revision_outside(self._context.module, function)
        super().run_on_functions(self._last_stage, [self._context], [function])
        # The other process would lack a new declaration, such as `calloc`, and the pass's notes.
        if revision_outside(self._context.module, function) != before or self._context.notes:
            self._must_work_alone = True

    def _adopt(self, function: Function, result: _Result) -> None:
        for (_, description), amount in result.statistics.items():
            self._context.count(description, amount)
        if result.text:
            self._texts.adopt(function, result.text)
            self.changed_by[self._context.pass_name] = None
