"""Which functions call which."""

from __future__ import annotations

from optpy.analysis.cfg import strong_components
from optpy.ir import CallBase, Function, InlineAsm, Module
from optpy.ir.instructions.calls import calls_in, function_behind, is_address_taken, names_of


class CallGraph:
    """The direct calls of a module, as it was when this was built. Aliases are looked through.

    Lists are in the order of the module, and name each function once.
    """

    def __init__(self, module: Module) -> None:
        self._callees: dict[Function, dict[Function, None]] = {f: {} for f in module.functions}
        self._call_sites: dict[Function, list[CallBase]] = {f: [] for f in self._callees}
        self._calling_indirectly: set[Function] = set()
        for caller, callees in self._callees.items():
            for call in calls_in(caller):
                callee = function_behind(call.callee)
                if callee is not None:
                    callees[callee] = None
                    self._call_sites[callee].append(call)
                elif not isinstance(call.callee, InlineAsm):
                    self._calling_indirectly.add(caller)

    def __repr__(self) -> str:
        return "\n".join(
            f"{caller.reference()} -> {', '.join(each.reference() for each in callees)}".rstrip()
            for caller, callees in self._callees.items()
            if not caller.is_declaration
        )

    def callees(self, function: Function) -> list[Function]:
        """The functions that it calls directly, in the order of their first calls."""
        return list(self._callees[function])

    def callers(self, function: Function) -> list[Function]:
        """The functions that call it directly."""
        callers = (call.function for call in self._call_sites[function])
        return list(dict.fromkeys(filter(None, callers)))

    def call_sites(self, function: Function) -> list[CallBase]:
        """Its direct calls. One of them may call it through another type."""
        return list(self._call_sites[function])

    def calls_indirectly(self, function: Function) -> bool:
        """Whether it has a call through a pointer, which is no edge of this graph."""
        return function in self._calling_indirectly

    def has_unknown_callers(self, function: Function) -> bool:
        """Whether another module, or a call through a pointer, may reach it."""
        is_local = all(name.has_local_linkage for name in names_of(function))
        return not is_local or is_address_taken(function)

    def bottom_up(self) -> list[list[Function]]:
        """The strongly connected components, each after all those that it calls."""
        return strong_components(self._callees, self._callees)

    def is_recursive(self, function: Function) -> bool:
        """Whether a chain of direct calls leads from it back to itself."""
        seen, pending = set(), self.callees(function)
        while pending and function not in seen:
            callee = pending.pop()
            if callee not in seen:
                seen.add(callee)
                pending += self._callees[callee]
        return function in seen
