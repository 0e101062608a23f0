"""Patch references in the user's text to globals, blocks and nodes that have changed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.asm.lexer import END, NAME, STRING
from optpy.asm.read import PREFIX_OPCODES
from optpy.dialect.edit.names import Names
from optpy.dialect.text import Edit, Field, Scanner, UserText, normalize, opens_node, splice

_GLOBAL = re.compile(rf"@{NAME}", re.ASCII)
_GLOBAL_OR_STRING = re.compile(rf"@{NAME}|{STRING}", re.ASCII)


class ReferencePatcher:
    """`retyped` and `erased` use the keys of the user's globals."""

    def __init__(self, user: UserText, names: Names) -> None:
        self._user, self._names = user, names
        # The pointer type that a global had, and the one that it has.
        self.retyped: dict[str, tuple[str, str]] = {}
        self.erased: set[str] = set()
        # Inline nodes that a pass has edited, and the numbers that replace them.
        self.hoisted: dict[str, str] = {}
        self._changed: set[str] = set()

    def prepare(self) -> None:
        blocks = [key for key, _ in self._names.renamed_blocks]
        self._changed = {*self.retyped, *self._names.renamed_globals, *blocks}

    def needs_patch(self, text: str, is_metadata: bool = False) -> bool:
        if self.hoisted and "!" in text:
            return True
        if not (self._changed or (is_metadata and self.erased)) or "@" not in text:
            return False
        named = _globals_in(text)
        return bool(named & self._changed or (is_metadata and named & self.erased))

    def patch(self, text: str, is_metadata: bool = False) -> str:
        """`is_metadata` says that the outermost values are operands of nodes."""
        if not self.needs_patch(text, is_metadata):
            return text
        if self.hoisted:
            text = splice(text, self._hoists(self._user.scan(text)))
        # In these fields any pointer type is valid, so a retyped global needs no `bitcast`.
        free: dict[int, Field] = {}
        edits: list[Edit] = []
        for field in self._user.scan(text).fields_within() if is_metadata else ():
            if self.erased.intersection(_globals_in(field.value)):
                edits.append((field.start, field.end, "null"))
            free[field.value_start] = field
        if edits:
            return self.patch(splice(text, edits), is_metadata)
        return splice(text, self._edits(self._user.scan(text), free))

    def _hoists(self, scanner: Scanner) -> Iterator[Edit]:
        while scanner.peek() != END:
            position, start = scanner.position, scanner.start
            is_defined = position and scanner.tokens[position - 1] in ("=", "distinct")
            if opens_node(scanner.peek(), scanner.peek(1)) and not is_defined:
                if number := self.hoisted.get(scanner.value()):
                    yield start, scanner.end, number
                    continue
                scanner.position = position
            scanner.take()

    def _edits(self, scanner: Scanner, free: dict[int, Field]) -> Iterator[Edit]:
        names, start = self._names, 0
        while scanner.peek() != END:
            before, start, token = start, scanner.start, scanner.take()
            if token in ("bitcast", "ptrtoint") and scanner.accept("("):
                position, field = scanner.position, scanner.field()
                free[field.value_start], scanner.position = field, position
            if token[0] != "@":
                continue
            key = normalize(token)
            name = names.renamed_globals.get(key, token)
            if scanner.tokens[scanner.position - 3] == "blockaddress":
                yield start, scanner.end, name
                scanner.take()
                start, block = scanner.start, scanner.take()
                yield start, scanner.end, names.renamed_blocks.get((key, normalize(block)), block)
            elif key not in self.retyped:
                yield start, scanner.end, name
            elif start in free:
                yield free[start].start, scanner.end, f"{self.retyped[key][1]} {name}"
            else:
                old, new = self.retyped[key]
                if (wrapper := scanner.tokens[scanner.position - 2]) in PREFIX_OPCODES:
                    start, name = before, f"{wrapper} {name}"
                yield start, scanner.end, f"bitcast ({new} {name} to {old})"


def _globals_in(text: str) -> set[str]:
    """The globals that `text` names. It may include words from strings, which is harmless."""
    # In `"a@"`, the quote would seem to open a name, so such text needs the slower pattern.
    pattern = _GLOBAL_OR_STRING if '@"' in text else _GLOBAL
    return {normalize(name) for name in set(pattern.findall(text)) if name[0] == "@"}
