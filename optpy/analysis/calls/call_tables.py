"""The `CallEffects` of a module's calls. Calls with the same callee and attributes share one."""

from __future__ import annotations

from collections.abc import Callable

from optpy.analysis.calls.body_facts import BodyFacts
from optpy.analysis.calls.call_attributes import AttributeDecoder
from optpy.analysis.calls.call_effects import CallEffects
from optpy.analysis.calls.library_calls import Library, disabled_builtins
from optpy.analysis.calls.summary import Summary
from optpy.ir import AttributeSet, CallBase, Function, GlobalValue, Module
from optpy.ir.instructions.instruction import form_of

SummaryOf = Callable[[Function], Summary | None]


# A summary accounts for these on the callee's parameters, but not on a call alone.
_IMPLY_ACCESS = frozenset(
    "byval inalloca preallocated initializes writable dead_on_return dead_on_unwind".split()
)


class CallTable:
    """The effects of the calls in those functions of a module that see the same library."""

    def __init__(self, library: Library, bodies: BodyFacts) -> None:
        self.library = library
        self.bodies = bodies
        self.decoder = AttributeDecoder()
        self._effects: dict[object, CallEffects] = {}

    def effects(self, call: CallBase) -> CallEffects:
        callee, site = call.operands[-1], id(form_of(call))
        key = (site, callee, callee.revision) if isinstance(callee, GlobalValue) else site
        effects = self._effects.get(key)
        if effects is None:
            effects = self._effects[key] = CallEffects(call, self)
        return effects


class _SummarizedCallTable(CallTable):
    def __init__(self, library: Library, bodies: BodyFacts, summary_of: SummaryOf) -> None:
        super().__init__(library, bodies)
        self._summary_of = summary_of
        self._narrowed: dict[CallEffects, CallEffects] = {}

    def effects(self, call: CallBase) -> CallEffects:
        declared = CallTable.effects(self, call)
        effects = self._narrowed.get(declared)
        if effects is None:
            callee = call.called_function
            if callee is None or not _runs_only_the_body(call, callee, declared):
                effects = declared
            elif summary := self._summary_of(callee):
                effects = declared.narrowed(call, summary)
            else:
                # A function in a cycle may have a summary later.
                return declared
            self._narrowed[declared] = effects
        return effects


class CallTables:
    """A `CallTable` for each function of a module. `summary_of` narrows their effects."""

    def __init__(
        self, module: Module, bodies: BodyFacts | None = None, summary_of: SummaryOf | None = None
    ) -> None:
        self._module = module
        self._summary_of = summary_of
        self._bodies = bodies or BodyFacts(module)
        self._by_attributes: dict[AttributeSet, CallTable] = {}
        self._by_disabled: dict[tuple[str, ...], CallTable] = {}

    def of(self, caller: Function) -> CallTable:
        attributes = caller.attributes.function
        table = self._by_attributes.get(attributes)
        if table is None:
            disabled = disabled_builtins(caller)
            table = self._by_disabled.get(disabled) or self._new(Library(self._module, disabled))
            self._by_attributes[attributes] = self._by_disabled[disabled] = table
        return table

    def _new(self, library: Library) -> CallTable:
        if self._summary_of is None:
            return CallTable(library, self._bodies)
        return _SummarizedCallTable(library, self._bodies, self._summary_of)


def _runs_only_the_body(call: CallBase, callee: Function, effects: CallEffects) -> bool:
    """A runtime, a bundle or the library's meaning of a name may add to what the body does."""
    if callee.is_declaration or effects.has_liveoncall or effects.returns_twice:
        return False
    if call.bundle_sizes or effects.name or effects.allocation:
        return False
    pairs = map(call.argument_attributes, range(len(call.arguments)))
    return all(
        name in there and here.get(name) == there.get(name)
        for here, there in pairs
        for name in here
        if name in _IMPLY_ACCESS
    )
