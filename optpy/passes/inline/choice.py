"""Choose the calls to inline, callees first. Nothing is edited."""

from __future__ import annotations

from collections import Counter

from optpy.analysis.calls import BodyFacts, CallGraph
from optpy.ir import CallBase, Function, Module, Value
from optpy.passapi import Context
from optpy.passes.inline import cost
from optpy.passes.inline.legality import why_forbidden, why_impossible
from optpy.passes.inline.summary import Summary
from optpy.transforms.pin_globals import named_by_entries

# Functions that each call the next one twice would double at every level. These limits are in
# instructions; the module's is on top of a multiple of its own size.
FUNCTION_LIMIT = 100_000
MODULE_ALLOWANCE = 200_000
MODULE_FACTOR = 10
ALWAYS_INLINE_FACTOR = 10


class Choice:
    """`order` has every definition, and the callee of each of `calls` comes before its caller."""

    def __init__(self, module: Module, context: Context) -> None:
        self.calls: list[CallBase] = []
        self.order: list[Function] = []
        self._module, self._context = module, context
        facts = BodyFacts(module)
        self._summaries = {
            function: Summary(function, module.data_layout, facts)
            for function in module.functions
            if not function.is_declaration
        }
        self._dependencies = named_by_entries(module)[1]
        self._growth = 0
        size = sum(summary.size for summary in self._summaries.values())
        self._growth_limit = MODULE_ALLOWANCE + MODULE_FACTOR * size
        self._uses_left: Counter[Function] = Counter()
        self._body_costs: dict[object, tuple[int, bool]] = {}
        for component in CallGraph(module).bottom_up():
            if not component[0].is_declaration:
                self._choose_in_component(component)

    def _choose_in_component(self, component: list[Function]) -> None:
        """In a cycle, only a function that is finished is inlined, so the small ones go first."""
        component.sort(
            key=lambda each: (
                "alwaysinline" not in each.attributes.function,
                self._summaries[each].size,
            )
        )
        unfinished: set[Value] = set(component)
        members = frozenset(unfinished)
        # The members that each finished one will still call.
        calls_back: dict[Value, set[Value]] = {}
        for function in component:
            caller = self._summaries[function]
            called: set[Value] = set()
            is_recursive = len(members) > 1 or any(call.callee is function for call in caller.calls)
            for call in caller.calls:
                callee = call.callee
                if not isinstance(callee, Function) or callee.is_declaration:
                    continue
                if callee in unfinished:
                    self._refuse(call, "NeverInline", "the call is recursive")
                    called.add(callee)
                elif self._choose(call, caller, self._summaries[callee], is_recursive):
                    called |= calls_back.get(callee, set())
                elif callee in members:
                    called.add(callee)
            if function in called:
                caller.obstacle = "it is recursive"
            calls_back[function] = called
            unfinished.remove(function)
            self._uses_left[function] = len(function.uses) if function.has_local_linkage else 0
            self.order.append(function)

    def _choose(self, call: CallBase, caller: Summary, callee: Summary, is_recursive: bool) -> bool:
        context, function = self._context, callee.function
        is_forced = call.has_attribute("alwaysinline")
        is_last = self._uses_left[function] == 1
        if reason := why_impossible(call, caller, callee, self._module.data_layout) or (
            "" if is_forced else self._why_not(caller, callee, is_recursive)
        ):
            return self._refuse(call, "NeverInline", reason)
        if callee.has_noduplicate and not is_last:
            return self._refuse(call, "NeverInline", "it has a noduplicate call")
        if function in self._dependencies:
            return self._refuse(call, "NeverInline", "an entry of llvm.used.conditional needs it")
        body, branches = self._body_cost(call, callee)
        verdict = "(cost=always)"
        if not is_forced:
            total = body - cost.call_cost(call)
            if is_last and not cost.leads_to_unreachable(call):
                total -= cost.LAST_CALL_BONUS
            given = context.limit("inline-threshold")
            threshold = cost.threshold_for(call, caller.function, function, given)
            if (
                not branches
                and threshold > 0
                and "minsize" not in caller.function.attributes.function
            ):
                threshold += threshold // 2
            verdict = f"(cost={total}, threshold={threshold})"
            if total >= threshold:
                return self._refuse(call, "TooCostly", f"it is too costly to inline {verdict}")
        if grown := self._outgrown(caller, callee, ALWAYS_INLINE_FACTOR if is_forced else 1):
            return self._refuse(call, "TooLarge", f"the {grown} would grow too large {verdict}")
        if not context.should_execute("inline-call"):
            return False
        name = "AlwaysInline" if is_forced else "Inlined"
        context.remark(name, call, function, " inlined into ", caller.function, f" with {verdict}")
        caller.absorb(call, callee, body)
        self._growth += callee.size
        self._uses_left[function] -= 1
        self.calls.append(call)
        return True

    def _why_not(self, caller: Summary, callee: Summary, is_recursive: bool) -> str:
        context = self._context
        if "only-mandatory" in context.parameters:
            return "it is not alwaysinline"
        if "optnone" in caller.function.attributes.function and not context.flag("ignore-optnone"):
            return "the caller is optnone"
        return why_forbidden(caller, callee, self._module.triple, is_recursive)

    def _body_cost(self, call: CallBase, callee: Summary) -> tuple[int, bool]:
        numbers = cost.numbers_passed(call)
        if (callee, numbers) not in self._body_costs:
            self._body_costs[callee, numbers] = cost.body_cost(callee, numbers)
        return self._body_costs[callee, numbers]

    def _outgrown(self, caller: Summary, callee: Summary, factor: int) -> str:
        if caller.size + callee.size > factor * FUNCTION_LIMIT:
            return "caller"
        return "module" if self._growth + callee.size > factor * self._growth_limit else ""

    def _refuse(self, call: CallBase, name: str, reason: str) -> bool:
        message = call.callee, " not inlined into ", call.function, f" because {reason}"
        self._context.missed(name, call, *message)
        return False
