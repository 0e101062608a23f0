"""Bringing the user's own spelling up to date with what happened to the things that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.asm.lexer import END, NAME, STRING
from optpy.dialect.edit.names import Names
from optpy.dialect.text import Scanner, Slot, UserText, normal, opens_node, splice

_GLOBAL = re.compile(rf"@{NAME}", re.ASCII)
_GLOBAL_OR_STRING = re.compile(rf"@{NAME}|{STRING}", re.ASCII)
_WRAPPERS = ("dso_local_equivalent", "no_cfi")
Edit = tuple[int, int, str]


class ReferencePatcher:
    """Its tables go by the keys of the user's globals."""

    def __init__(self, user: UserText, names: Names) -> None:
        self._user, self._names = user, names
        # The pointer type that a global had, and the one that it has.
        self.retyped: dict[str, tuple[str, str]] = {}
        self.erased: set[str] = set()
        # Nodes that were written in place and then edited, and the numbers that they have now.
        self.hoisted: dict[str, str] = {}
        self._changed: set[str] = set()

    def prepare(self) -> None:
        blocks = [key for key, _ in self._names.renamed_blocks]
        self._changed = {*self.retyped, *self._names.renamed_globals, *blocks}

    def concerns(self, text: str, is_metadata: bool = False) -> bool:
        if self.hoisted and "!" in text:
            return True
        if not (self._changed or (is_metadata and self.erased)) or "@" not in text:
            return False
        named = _globals_in(text)
        return not self._changed.isdisjoint(named) or (
            is_metadata and not self.erased.isdisjoint(named)
        )

    def patch(self, text: str, is_metadata: bool = False) -> str:
        """`is_metadata` says that the outermost values are operands of nodes."""
        if not self.concerns(text, is_metadata):
            return text
        if self.hoisted:
            text = splice(text, list(self._hoists(self._user.scan(text))))
        # Where any pointer type will do, the new one replaces the old.
        free: dict[int, Slot] = {}
        edits: list[Edit] = []
        for slot in self._user.scan(text).slots_within() if is_metadata else ():
            if self.erased.intersection(_globals_in(slot.value)):
                edits.append((slot.start, slot.end, "null"))
            free[slot.value_start] = slot
        if edits:
            return self.patch(splice(text, edits), is_metadata)
        return splice(text, list(self._edits(self._user.scan(text), free)))

    def _hoists(self, scanner: Scanner) -> Iterator[Edit]:
        while scanner.peek() != END:
            place, start = scanner.position, scanner.start
            is_defined = place and scanner.tokens[place - 1] in ("=", "distinct")
            if opens_node(scanner.peek(), scanner.peek(1)) and not is_defined:
                if number := self.hoisted.get(scanner.value()):
                    yield start, scanner.end, number
                    continue
                scanner.position = place
            scanner.take()

    def _edits(self, scanner: Scanner, free: dict[int, Slot]) -> Iterator[Edit]:
        names, start = self._names, 0
        while scanner.peek() != END:
            before, start, token = start, scanner.start, scanner.take()
            if token in ("bitcast", "ptrtoint") and scanner.accept("("):
                place, slot = scanner.position, scanner.slot()
                free[slot.value_start], scanner.position = slot, place
            if token[0] != "@":
                continue
            key = normal(token)
            name = names.renamed_globals.get(key, token)
            if scanner.tokens[scanner.position - 3] == "blockaddress":
                yield start, scanner.end, name
                scanner.take()
                start, block = scanner.start, scanner.take()
                yield start, scanner.end, names.renamed_blocks.get((key, normal(block)), block)
            elif key not in self.retyped:
                yield start, scanner.end, name
            elif start in free:
                yield free[start].start, scanner.end, f"{self.retyped[key][1]} {name}"
            else:
                old, new = self.retyped[key]
                if (wrapper := scanner.tokens[scanner.position - 2]) in _WRAPPERS:
                    start, name = before, f"{wrapper} {name}"
                yield start, scanner.end, f"bitcast ({new} {name} to {old})"


def _globals_in(text: str) -> set[str]:
    """And perhaps words from strings, which is harmless unless an `@` swallows a closing quote."""
    pattern = _GLOBAL_OR_STRING if '@"' in text else _GLOBAL
    return {normal(name) for name in set(pattern.findall(text)) if name[0] == "@"}
