"""Which globals are live, and the reason for each.

Liveness is the least fixed point: it spreads from the roots, so a cycle keeps nothing. It
spreads breadth first, so following the reasons back gives a shortest chain. Each condition
counts down the dependencies that it still waits for, which keeps the analysis linear.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from itertools import filterfalse, islice
from typing import NamedTuple

from optpy.analysis.globals.comdats import comdats_of
from optpy.analysis.globals.conditional_used import (
    ConditionalEntry,
    conditional_entries,
    is_defined_elsewhere,
    listed_globals,
    named_global,
)
from optpy.analysis.globals.named_symbols import Naming, named_symbols
from optpy.analysis.globals.virtual_calls import Slot, VirtualCalls
from optpy.ir import Comdat, GlobalObject, GlobalValue, MDTuple, Module

USED_LISTS = ("llvm.used", "llvm.compiler.used")
# LLVM's verifier insists that these attachments name a global, so they cannot be given `null`.
_BINDING_ATTACHMENTS = ("associated", "implicit.ref")


class Reason(NamedTuple):
    """Why a global is live. `holder` is the live global that keeps it so, or None for a root.

    | `kind`        | `detail`                                                  |
    |---------------|-----------------------------------------------------------|
    | `linkage`     | None                                                      |
    | `listed`      | `llvm.used` or `llvm.compiler.used`                       |
    | `reference`   | None                                                      |
    | `comdat`      | the `Comdat`                                              |
    | `attachment`  | its kind                                                  |
    | `named`       | the `Naming`, by assembly or by an attribute              |
    | `virtual`     | the vtable                                                |
    | `conditional` | the entry that holds; `holder` is its deciding dependency |
    | `dependency`  | the entry of `holder` that needs this one declared        |
    """

    kind: str
    holder: GlobalValue | None = None
    detail: object = None


def attached_globals(value: GlobalValue) -> Iterator[tuple[GlobalValue, str]]:
    """The globals that an attachment of `value` keeps alive, each with the attachment's kind."""
    if isinstance(value, GlobalObject):
        for kind in _BINDING_ATTACHMENTS:
            for node in value.all_metadata(kind):
                operands = node.operands if isinstance(node, MDTuple) else ()
                yield from ((held, kind) for held in map(named_global, operands) if held)


class _Condition:
    """The entries that share a mode and a list of dependencies."""

    __slots__ = ("entries", "has_kept_declarations", "missing")

    def __init__(self, missing: int) -> None:
        self.entries: list[ConditionalEntry] = []
        self.missing = missing
        self.has_kept_declarations = False


class GlobalLiveness:
    """`reasons` has every live global. `ignoring` lists edges `(holder, held)` to leave out.

    With `needs_live_vtable`, a virtual call keeps a function only through a vtable that is live: no
    object can have any other. `in_dead_vtables` has the functions that are dead only for that.
    """

    def __init__(
        self,
        module: Module,
        *,
        eliminates_virtual_functions: bool = True,
        sees_linkage_unit: bool = False,
        needs_live_vtable: bool = False,
        ignoring: Collection[tuple[GlobalValue, GlobalValue]] = (),
    ) -> None:
        self.module = module
        self.reasons: dict[GlobalValue, Reason] = {}
        self.entries = conditional_entries(module)
        self.used = dict.fromkeys(listed_globals(module, "llvm.used"))
        self._virtual = None
        if eliminates_virtual_functions:
            self._virtual = VirtualCalls(module, sees_linkage_unit, needs_live_vtable)
        self._needs_live_vtable = needs_live_vtable
        self._awaiting_vtable: dict[GlobalValue, list[tuple[GlobalValue, Reason]]] = {}
        self._ignored = ignoring
        self._lists = {module.get_variable(name) for name in USED_LISTS}
        self._named_by: dict[GlobalValue | None, list[tuple[GlobalValue, Naming]]] = {}
        for value, namings in named_symbols(module).items():
            for naming in namings:
                self._named_by.setdefault(naming.holder, []).append((value, naming))
        self._live_slots: set[Slot] = set()
        self._comdats = comdats_of(module)
        self._members: dict[Comdat, list[GlobalValue]] = {}
        self._conditions: dict[tuple[MDTuple, bool], _Condition] = {}
        self._waiting: dict[GlobalValue, list[_Condition]] = {}
        self.entries_of: dict[GlobalValue, list[ConditionalEntry]] = {}
        self._namers: dict[GlobalValue, list[GlobalValue]] | None = None
        self._queue: deque[GlobalValue] = deque()
        self._index_conditions()
        self._mark_roots()
        self._spread()

    def __contains__(self, value: GlobalValue) -> bool:
        return value in self.reasons

    @property
    def in_dead_vtables(self) -> dict[GlobalValue, Reason]:
        pairs = (pair for waiting in self._awaiting_vtable.values() for pair in waiting)
        return {function: reason for function, reason in pairs if function not in self.reasons}

    def keep(self, value: GlobalValue, reason: Reason) -> None:
        """Make a dead global live after all, with all that it needs."""
        self._mark(value, reason)
        self._spread()

    def holds(self, entry: ConditionalEntry) -> bool:
        return self._conditions[entry.dependency_list, entry.needs_all].missing <= 0

    def counts_as_live(self, dependency: GlobalValue) -> bool:
        return dependency in self.reasons or is_defined_elsewhere(dependency)

    def chain(self, value: GlobalValue) -> list[tuple[GlobalValue, Reason]]:
        """From a root to `value`, which must be live."""
        links = [(value, self.reasons[value])]
        while (holder := links[-1][1].holder) is not None:
            links.append((holder, self.reasons[holder]))
        return links[::-1]

    def namers(self, value: GlobalValue) -> list[GlobalValue]:
        """The other globals that refer to `value`, live or not, except the `llvm.used` lists."""
        if self._namers is None:
            self._namers = {}
            for holder in self.module.global_values:
                for named in () if holder in self._lists else holder.referenced_globals():
                    self._namers.setdefault(named, []).append(holder)
        return [holder for holder in self._namers.get(value, ()) if holder is not value]

    def edges(
        self, holder: GlobalValue, seen: set[Slot] | None = None
    ) -> Iterator[tuple[GlobalValue, Reason]]:
        """What `holder` keeps alive if it is live itself, not counting comdats and conditions.

        Virtual calls of the slots in `seen` are left out, and the others are added to it.
        """
        if holder in self._lists:
            return  # Their members are roots, or wait for a condition.
        virtual = self._virtual
        reference = Reason("reference", holder)
        for held in virtual.held_by(holder) if virtual else holder.referenced_globals():
            if (holder, held) not in self._ignored:
                yield held, reference
        if virtual:
            seen = set() if seen is None else seen
            for slot in virtual.calls.get(holder, ()):
                for callee, tables in () if slot in seen else virtual.targets[slot].items():
                    usable = (
                        filter(self.__contains__, tables) if self._needs_live_vtable else tables
                    )
                    for table in islice(usable, 1):
                        yield callee, Reason("virtual", holder, table)
                seen.add(slot)
        for held, naming in self._named_by.get(holder, ()):
            yield held, Reason("named", holder, naming)
        for held, kind in attached_globals(holder):
            yield held, Reason("attachment", holder, kind)

    def _index_conditions(self) -> None:
        for entry in self.entries:
            key = (entry.dependency_list, entry.needs_all)
            if key not in self._conditions:
                local = [each for each in entry.dependencies if not is_defined_elsewhere(each)]
                needed = len(entry.dependencies) if entry.needs_all else 1
                self._conditions[key] = _Condition(needed - (len(entry.dependencies) - len(local)))
                for dependency in local:
                    self._waiting.setdefault(dependency, []).append(self._conditions[key])
            self._conditions[key].entries.append(entry)
            if entry.target is not None:
                self.entries_of.setdefault(entry.target, []).append(entry)

    def _mark_roots(self) -> None:
        by_linkage = Reason("linkage")
        for value in self.module.global_values:
            comdat = self._comdats[value]
            if comdat is not None:
                self._members.setdefault(comdat, []).append(value)
            if not (value.is_discardable_if_unused or value.is_declaration):
                self._mark(value, by_linkage)
        for value, naming in self._named_by.get(None, ()):
            self._mark(value, Reason("named", None, naming))
        for name in USED_LISTS:
            variable, members = self.module.get_variable(name), listed_globals(self.module, name)
            conditional = self.entries_of.keys() & members if name == "llvm.used" else ()
            for member in variable.referenced_globals() if variable else ():
                if member not in conditional:
                    self._mark(member, Reason("listed", None, name))
        for condition in self._conditions.values():
            if condition.missing <= 0:
                self._satisfy(condition, None)

    def _mark(self, value: GlobalValue, reason: Reason) -> None:
        if value not in self.reasons:
            self.reasons[value] = reason
            self._queue.append(value)

    def _spread(self) -> None:
        while self._queue:
            self._propagate(self._queue.popleft())

    def _await_vtables(self, caller: GlobalValue, virtual: VirtualCalls) -> None:
        for slot in virtual.calls.get(caller, ()):
            for callee, tables in () if slot in self._live_slots else virtual.targets[slot].items():
                for table in filterfalse(self.__contains__, tables):
                    waiting = self._awaiting_vtable.setdefault(table, [])
                    waiting.append((callee, Reason("virtual", caller, table)))

    def _propagate(self, value: GlobalValue) -> None:
        if self._needs_live_vtable and self._virtual:
            self._await_vtables(value, self._virtual)
            for callee, reason in self._awaiting_vtable.pop(value, ()):
                self._mark(callee, reason)
        for held, reason in self.edges(value, self._live_slots):
            self._mark(held, reason)
        comdat = self._comdats[value]
        if comdat is not None:
            for member in self._members.pop(comdat, ()):
                self._mark(member, Reason("comdat", value, comdat))
        for condition in self._waiting.get(value, ()):
            condition.missing -= 1
            if not condition.missing:
                self._satisfy(condition, value)
        for entry in self.entries_of.get(value, ()):
            self._keep_declarations(entry)

    def _satisfy(self, condition: _Condition, dependency: GlobalValue | None) -> None:
        for entry in condition.entries:
            if entry.target in self.reasons:
                self._keep_declarations(entry)
            elif entry.target is not None and entry.target in self.used:
                self._mark(entry.target, Reason("conditional", dependency, entry))

    def _keep_declarations(self, entry: ConditionalEntry) -> None:
        """An entry that holds for a live target stays, and must go on naming its dependencies."""
        condition = self._conditions[entry.dependency_list, entry.needs_all]
        if condition.missing <= 0 and not condition.has_kept_declarations:
            condition.has_kept_declarations = True
            for dependency in filter(is_defined_elsewhere, entry.dependencies):
                self._mark(dependency, Reason("dependency", entry.target, entry))
