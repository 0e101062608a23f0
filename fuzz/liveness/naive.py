"""The rules of liveness, applied over and over until nothing changes.

This reads the text that LLVM prints for the generator's modules, and uses nothing of optpy.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_NAME = re.compile(r"@(?!llvm\.)\w+")
_ENTITY = re.compile(r"^(?:@.*|declare .*|define .*\n(?:[^}].*\n)*\})", re.M)
_NODE = re.compile(r"^(!\d+) = !\{(.*)\}$", re.M)
_VIRTUAL_CALL = re.compile(r'checked\.load\(ptr %p, i32 (\S+), metadata !"(\w+)"\)')
_DISCARDABLE = re.compile(r"\b(internal|private|linkonce_odr|available_externally)\b")
_DECLARATION = re.compile(r"^declare |= extern")


class Entry(NamedTuple):
    """A null `target` is None, and null dependencies are left out."""

    target: str | None
    needs_all: bool
    dependencies: tuple[str, ...]


class NaiveModule:
    def __init__(self, text: str) -> None:
        self.text = text
        self.nodes = dict(_NODE.findall(text))
        self.globals: dict[str, str] = {}
        for entity in _ENTITY.findall(text):
            name = re.findall(r"@[\w.]+", entity)[0]
            if not name.startswith("@llvm."):
                self.globals[name] = entity
        self.used = _NAME.findall(self._line("@llvm.used"))
        self.entries: list[Entry] = []
        self.has_null = False
        for number in re.findall(r"!\d+", self._line("!llvm.used.conditional")):
            target, mode, listed = self.nodes[number].rsplit(", ", 2)
            names = _NAME.findall(self.nodes[listed])
            first = next(iter(_NAME.findall(target)), None)
            self.entries.append(Entry(first, mode == "i32 1", tuple(names)))
            self.has_null |= "null" in target + self.nodes[listed]

    def live(self, sees_linkage_unit: bool, is_aggressive: bool = False) -> set[str]:
        holds, virtual_calls = self._references(sees_linkage_unit, is_aggressive)
        targets = {entry.target for entry in self.entries}
        live = {name for name in self.used if name not in targets}
        live.update(_NAME.findall(self._line("@llvm.compiler.used")))
        for name, entity in self.globals.items():
            if not _DISCARDABLE.search(entity) and not _DECLARATION.search(entity):
                live.add(name)
        while True:
            before = set(live)
            for name in before:
                live.update(holds[name])
                if comdat := self._comdat(name):
                    live.update(each for each in self.globals if self._comdat(each) == comdat)
            for caller, table, callee in virtual_calls:
                if caller in live and (table in live or not is_aggressive):
                    live.add(callee)
            for entry in self.entries:
                if entry.target is not None and self.holds(entry, live):
                    if entry.target in self.used:
                        live.add(entry.target)
                    if entry.target in live:
                        live.update(filter(self._is_elsewhere, entry.dependencies))
            if live == before:
                return live

    def holds(self, entry: Entry, live: set[str]) -> bool:
        states = [each in live or self._is_elsewhere(each) for each in entry.dependencies]
        return all(states) if entry.needs_all else any(states)

    def remaining_entries(self, live: set[str]) -> list[Entry]:
        return [
            entry._replace(dependencies=tuple(filter(live.__contains__, entry.dependencies)))
            if self.holds(entry, live)
            else Entry(entry.target, False, ())
            for entry in self.entries
            if entry.target in live
        ]

    def _line(self, name: str) -> str:
        return "".join(re.findall(rf"^{re.escape(name)} = (.*)", self.text, re.M))

    def _is_elsewhere(self, name: str) -> bool:
        entity = self.globals[name]
        return bool(_DECLARATION.search(entity)) or "available_externally" in entity

    def _comdat(self, name: str) -> list[str]:
        entity = self.globals[name]
        if " alias " in entity:
            return self._comdat(_NAME.findall(entity)[1])
        return re.findall(r"comdat\(\$\w+\)", entity)

    def _is_function(self, name: str) -> bool:
        return self.globals.get(name, "").startswith(("define", "declare"))

    def _references(
        self, sees_linkage_unit: bool, is_aggressive: bool
    ) -> tuple[dict[str, list[str]], list[tuple[str, str, str]]]:
        """What each global holds, and each caller, vtable and callee of a virtual call."""
        virtual_calls: list[tuple[str, str, str]] = []
        holds = {name: _NAME.findall(entity)[1:] for name, entity in self.globals.items()}
        closed = {}
        if '"Virtual Function Elim", i32 1' in self.text:
            closed = self._closed_tables(sees_linkage_unit)
        for caller, entity in self.globals.items() if closed else ():
            for offset, type in _VIRTUAL_CALL.findall(entity):
                for table, start in self._address_points(type):
                    callee = (
                        "" if offset == "%i" else self._slots(table).get(start + int(offset), "")
                    )
                    if self._is_function(callee):
                        virtual_calls.append((caller, table, callee))
                    elif is_aggressive:
                        functions = filter(self._is_function, self._slots(table).values())
                        virtual_calls += [(caller, table, each) for each in functions]
                    else:
                        closed[table] = range(0)
        for table, span in closed.items():
            holds[table] = [
                name
                for offset, name in self._slots(table).items()
                if name != "null" and not (offset in span and self._is_function(name))
            ]
        return holds, virtual_calls

    def _closed_tables(self, sees_linkage_unit: bool) -> dict[str, range]:
        """The vtables that only this module calls through, and where their virtual slots lie."""
        closed = {}
        for name, entity in self.globals.items():
            for node in re.findall(r"!vcall_visibility (!\d+)", entity):
                level, *span = map(int, re.findall(r"i64 (\d+)", self.nodes[node]))
                if level == 2 or (level == 1 and sees_linkage_unit):
                    closed[name] = range(*span) if span else range(1000)
        return closed

    def _address_points(self, type: str) -> list[tuple[str, int]]:
        return [
            (name, int(self.nodes[node].split(",")[0].removeprefix("i64 ")))
            for name, entity in self.globals.items()
            for node in re.findall(r"!type (!\d+)", entity)
            if self.nodes[node].endswith(f'"{type}"')
        ]

    def _slots(self, table: str) -> dict[int, str]:
        slots = re.findall(r"ptr (@\w+|null)", self.globals[table])
        return {8 * index: name for index, name in enumerate(slots)}
