"""Finding out on another core which functions a pass will leave alone, so that it can skip them.

A second process runs the pass on its own copy of the module, and only says where nothing changed.
It starts with the smallest functions, since those are the likeliest to stay as they are.
"""

from __future__ import annotations

import mmap
import os
from contextlib import suppress

from optpy.asm.read import source_of
from optpy.ir import Function, Module
from optpy.passapi import Context
from optpy.passapi.options import is_aggressive
from optpy.passapi.session import Session
from optpy.pipeline.driver import Observer, Unit
from optpy.pipeline.plan import Stage, Step
from optpy.support.processes import Channel, Process
from optpy.support.tracing import trace

_UNKNOWN, _REACHED, _UNCHANGED = range(3)
_LOWEST_PRIORITY = 19


class LookAhead(Observer):
    watches_each_pass = False

    def __init__(self, session: Session) -> None:
        self._session = session
        self._process: Process | None = None

    def before_stage(self, stage: Stage, module: Module) -> None:
        source = source_of(module)
        if source is None or len(stage) > 1 or stage[0].row.looks_beyond_function:
            return
        # An aggressive pass draws on summaries of other functions.
        if is_aggressive(Context(module, stage[0].name, stage[0].parameters, self._session)):
            return
        spans = source.body_spans
        functions = [each for each in module.functions if each in spans and not each.is_declaration]
        functions.sort(key=lambda each: spans[each][1] - spans[each][0])
        self._places = {function: place for place, function in enumerate(functions)}
        self._skipped = 0
        with suppress(OSError):
            self._states = mmap.mmap(-1, len(functions) + 1)  # Both processes see these bytes.
            self._process = Process(self._try_functions, stage[0], module)

    def allows(self, step: Step, unit: Unit) -> bool:
        if self._process is None or not isinstance(unit, Function) or unit not in self._places:
            return True
        is_unchanged = self._states[self._places[unit]] == _UNCHANGED
        self._states[self._places[unit]] = _REACHED
        self._skipped += is_unchanged
        return not is_unchanged

    def after_stage(self, stage: Stage, module: Module) -> None:
        if self._process is not None:
            # On a busy machine it is slow to end, at its priority, so it is not waited for.
            self._process.kill()
            self._process.channel.close()
            self._process = None
            trace(f"looked ahead, and skipped {self._skipped} functions")

    def _try_functions(self, _parent: Channel, step: Step, module: Module) -> None:
        # This process may outlast optpy, and the reader of a pipe would wait for it to end.
        os.closerange(0, 3)
        os.nice(_LOWEST_PRIORITY)
        context = Context(module, step.name, step.parameters, self._session)
        count = len(module.global_values)
        for function, place in self._places.items():
            if self._states[place] == _UNKNOWN and "optnone" not in function.attributes.function:
                revision = function.revision
                if not step.definition(function, context) and function.revision == revision:
                    self._states[place] = _UNCHANGED
                elif len(module.global_values) != count:
                    return  # A new declaration could affect what is done to the next function.
