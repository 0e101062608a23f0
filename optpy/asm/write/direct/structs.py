"""The named structs that the module still uses, in the order in which LLVM's TypeFinder meets them.

That is the order of their first uses in the text, each with the types inside it, except within one
line. Only a line that brings in several needs a closer look.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy import ir
from optpy.asm.lexer import NAME, NAME_CHARACTERS, WORD_END
from optpy.asm.read import Source, parse_type
from optpy.asm.write.direct import NeedsLLVM

# What stands before a type, and never before a value, which may have the same name.
_BEFORE_TYPE = re.compile(
    r"(?:alloca|getelementptr|inbounds|nuw|nusw|global|constant|load|volatile| x|\{) $"
    r"|(?:byval|sret|byref|inalloca|elementtype|inbounds |nuw |getelementptr |\) )\($"
    r"|^(?:define|declare|  (?:%\S+ = )?(?:\w*tail )?(?:call|invoke))(?: [\w()]+)* $"
)
_ANY_NAME = re.compile(f"%{NAME}")
# A line, or debug records and their instruction.
_WITH_RECORDS = re.compile(r"(?:    #dbg.*\n)*+.*")
_SHORTEST_PREFIX = 5


class StructOrder:
    def __init__(self, source: Source, module: ir.Module) -> None:
        self._source, self._module = source, module
        self._lines = source.struct_lines
        self._seen: set[str] = set()
        self._order: list[str] = []
        # Locals look like types, and are far more, so the search is for how the types begin.
        starts = {
            re.escape(name[1 : 1 + _SHORTEST_PREFIX]) for name in self._lines if name[1] != '"'
        }
        bare = rf"|(?:{'|'.join(sorted(starts))})[{NAME_CHARACTERS}]*+" if starts else ""
        # Only the `%` is consumed, or a match in `c"5%", %"a b"` would hide the type after it.
        self._names = re.compile(rf'%(?=("[^"\n]*+"{bare}))')

    def definitions(self) -> list[str]:
        return [self._lines[name] for name in self._order]

    def scan(self, code: str) -> None:
        """Call this with all globals and functions, in their order, a few at a time."""
        position = 0
        for found in dict.fromkeys(self._names.findall(code)) if self._lines else ():
            name = "%" + found
            if name in self._lines and name not in self._seen:
                position = code.index(name, position)
                while name[1] != '"' and not re.compile(WORD_END).match(code, position + len(name)):
                    position = code.index(name, position + 1)
                start = code.rfind("\n", 0, position) + 1
                end = _WITH_RECORDS.match(code, start).end()  # type: ignore[union-attr]
                for type in self._types_in(code[start:end]):
                    self._add(type)

    def _types_in(self, line: str) -> Iterator[str]:
        """Each is to be added before the next is asked for."""
        named = {each.start(): "%" + each[1] for each in self._names.finditer(line)}
        uses = {start: name for start, name in named.items() if name in self._lines}
        is_several = len(set(uses.values()) - self._seen) > 1
        if line[0] != " ":
            owner = self._source.globals.get(_defined_name(line))
            if owner is not None and (is_several or isinstance(owner, ir.Function)):
                yield owner.value_type._text
        for start, name in uses.items():
            if name not in self._seen:
                if not _is_met_in_place(line, start, is_several):
                    raise NeedsLLVM(f"it is not plain when LLVM first meets {name}")
                yield name

    def _add(self, root: str) -> None:
        """As in LLVM, a type counts as met when it is put on the work list."""
        pending = [] if root in self._seen else [root]
        self._seen.add(root)
        while pending:
            type = pending.pop()
            if type in self._lines:
                self._order.append(type)
            for inner in reversed(self._contained(type)):
                if inner not in self._seen:
                    self._seen.add(inner)
                    pending.append(inner)

    def _contained(self, type: str) -> list[str]:
        """The types directly inside, of which those without a struct in them may be left out."""
        text = self._lines[type][len(type) + len(" = type ") :] if type in self._lines else type
        names = _ANY_NAME.findall(text)
        if type in self._lines and not re.search(r"[\[{(].*%", _ANY_NAME.sub("%", text)[2:]):
            return names
        return [each._text for each in parse_type(self._source, text).contained] if names else []


def _is_met_in_place(line: str, start: int, is_several: bool) -> bool:
    """Whether a type stands at `start`, and LLVM meets it in the order of the text.

    It visits a debug record after its instruction, and a call's attributes after its operands.
    """
    before = line[max(0, start - 200) : start]
    if line.count('"', 0, start) % 2:
        return False
    if line.startswith("    #dbg") and (is_several or not before.endswith("(")):
        return False
    if is_several and line[0] == " " and ("getelementptr" in line or not before.endswith("(")):
        return False
    return bool(_BEFORE_TYPE.search(before))


def _defined_name(line: str) -> str:
    found = re.search(rf'(?:"[^"]*"|[^@"])*+(@(?:"[^"]*"|[{NAME_CHARACTERS}]+))', line)
    return found[1] if found else ""
