"""Sharing a pipeline's last function passes with a second process.

Both take functions from one queue, the largest first. The second hands back the text of each
function that it changed, which only the writer can use: afterwards the module is fit to be
written in LLVM 22's syntax, and for nothing else. The passes must look at no other function's
body, and say nothing.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from optpy.asm.read import Source, source_of
from optpy.asm.write import GlobalPrinter
from optpy.cli.speculation import trace
from optpy.errors import PassError
from optpy.ir import Module
from optpy.passapi import Context
from optpy.pipeline.driver import Driver
from optpy.pipeline.plan import Stage
from optpy.support.processes import Channel, Process

# A ticket is one byte, so that two readers of a pipe cannot tear one.
_TICKETS = 256


class SharingDriver(Driver):
    def run(self, module: Module, stages: Sequence[Stage]) -> None:
        """It raises `PassError` if the result might differ from that of one process."""
        *earlier, last = stages
        super().run(module, earlier)
        source = source_of(module)
        is_local = not any(step.row.looks_beyond_function for step in last)
        # A `blockaddress` in other text would have to follow a function's new numbers.
        if source is None or not is_local or source.addressed_blocks:
            super().run(module, [last])
            return
        count = len(module.global_values)
        _SharedStage(self, module, source, last).run()
        if len(module.global_values) > count + 1:
            raise PassError(
                "the order of the new declarations depends on which process was quicker"
            )
        trace("shared functions", self.session.listener.report)


class _SharedStage:
    def __init__(self, driver: Driver, module: Module, source: Source, stage: Stage) -> None:
        self._driver, self._module, self._source, self._stage = driver, module, source, stage
        self._contexts = [Context(module, s.name, s.parameters, driver.session) for s in stage]
        spans = source.body_spans
        defined = [function for function in module.functions if not function.is_declaration]
        self._functions = sorted(defined, key=lambda each: spans[each][0] - spans[each][1])
        self._queue, feed = os.pipe()
        os.write(feed, bytes(range(_TICKETS)))
        os.close(feed)

    def run(self) -> None:
        second = Process(self._run_second)
        left = dict.fromkeys(range(len(self._functions)))
        try:
            for index in self._take():
                self._run_on(index)
                del left[index]
            done, statistics, changed_by = second.channel.receive()
        finally:
            second.kill()
            os.close(self._queue)
        totals = self._driver.session.statistics
        totals.update({key: totals.get(key, 0) + amount for key, amount in statistics.items()})
        self._driver.changed_by.update(changed_by)
        for index, text in done.items():
            del left[index]
            if text is not None:
                self._source.printed_elsewhere[self._functions[index]] = text
        for index in left:
            self._run_on(index)
        second.stop()

    def _take(self) -> Iterator[int]:
        while ticket := os.read(self._queue, 1):
            yield from range(ticket[0], len(self._functions), _TICKETS)

    def _run_on(self, index: int) -> None:
        self._driver.run_on_functions(self._stage, self._contexts, [self._functions[index]])

    def _run_second(self, first: Channel) -> None:
        """What needs more than a function's own text is left for the other process to do again."""
        session, count = self._driver.session, len(self._module.global_values)
        edited_nodes = self._source.edited_nodes()
        done: dict[int, str | None] = {}
        session.statistics.clear()
        for index in self._take():
            function, counted = self._functions[index], dict(session.statistics)
            revision = function.revision
            self._run_on(index)
            if function.revision == revision:
                if function not in self._driver.skipped_optnone:
                    done[index] = None
                continue
            printer = GlobalPrinter(self._module, reuses_text=True)
            text = printer.definition(function)
            if len(self._module.global_values) != count:
                session.statistics = counted
                break
            if printer.new_nodes or printer.new_groups or printer.new_structs:
                session.statistics = counted
            else:
                done[index] = text
        if self._source.edited_nodes() != edited_nodes:
            done, session.statistics = {}, {}
        first.send((done, session.statistics, self._driver.changed_by))
