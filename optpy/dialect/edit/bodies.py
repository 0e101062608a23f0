"""Which statement of the user's function is which of its blocks, instructions and records.

LLVM's upgrade makes records of `llvm.dbg.*` calls, drops some lifetime markers (see `lifetimes`),
and expands some old intrinsics into several instructions. Everything else is in the canonical text
one for one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from optpy import ir
from optpy.asm.lexer import NAME
from optpy.asm.read import Source, one_line_each
from optpy.dialect import Unwritable
from optpy.dialect.text import CALLS, Statement, UserText, normal, result_of, statements
from optpy.dialect.upgrade import Markers
from optpy.support.caching import cached_property

_TERMINATORS = frozenset(
    "ret br switch indirectbr invoke callbr resume unreachable catchswitch catchret "
    "cleanupret".split()
)
_INTRINSIC = re.compile(r'@"?llvm\.(\w+)[^(@]*\(')
_HEAD = re.compile(rf"  (?:(%{NAME}) = )?(?:\w*tail )?(\w+)", re.ASCII)
# An opcode, the name of the result unless it is a number, and the family of an intrinsic.
Likeness = tuple[str, str, str]


class Body:
    """`lines` and `record_lines` are canonical. They and the dictionaries go by `origin`."""

    def __init__(self, function: ir.Function, key: str, user: UserText, source: Source) -> None:
        self.function = function
        self._user = user
        self._key = key
        entity = user.entities[user.places[key]]
        inside = entity.text[entity.body + 1 : -1]
        self.statements = statements(inside)
        self.closing = entity.text[entity.body + 1 + len(inside.rstrip()) :]
        start, end = source.body_spans[function]
        lines = one_line_each(source.text[start:end]).split("\n")
        self.lines = [line for line in lines if line[0] == " " and line[2] != " "]
        self.record_lines = [line for line in lines if line.startswith("    ")]

        self.labels: list[Statement | None] = []
        self.instructions: dict[int, Statement] = {}
        self.records: dict[int, Statement] = {}
        # For an old intrinsic that became several instructions: the last, and the others.
        self.expansions: dict[int, range] = {}
        # The user's names, those that the text leaves out included.
        self.argument_names: list[str] = []
        self.block_names: list[str] = []
        self.result_names: dict[int, str] = {}
        self.markers: list[int] = []
        self._match()

    def _match(self) -> None:
        count = 0
        for parameter in self._user.header(self._key).parameters:
            name = parameter.value or f"%{count}"
            count = int(name[1:]) + 1 if name[1].isdigit() else count
            self.argument_names.append(name)
        own: list[Statement] = []
        names: list[str] = []
        records: list[Statement] = []
        starts_block = True
        for statement in self.statements:
            _, text, label, name, opcode = statement
            if opcode == "uselistorder":
                continue
            if starts_block:
                block = f"%{label or count}"
                count = int(block[1:]) + 1 if block[1].isdigit() else count
                self.labels.append(statement if label else None)
                self.block_names.append(block)
            starts_block = opcode in _TERMINATORS
            if label:
                continue
            if opcode[0] == "#" or (opcode == "call" and _intrinsic(text) == "dbg"):
                records.append(statement)
                continue
            if not name and opcode != "store" and opcode != "br" and self._has_result(statement):
                name = f"%{count}"
            if name and name[1].isdigit():
                count = int(name[1:]) + 1
            own.append(statement)
            names.append(name)
        for origin, place in self._pairs(own, names):
            self.instructions[origin] = statement = own[place]
            if names[place]:
                self.result_names[origin] = names[place]
            elif statement[4] == "call" and _intrinsic(statement[1]) == "lifetime":
                self.markers.append(origin)
        if len(records) != len(self.record_lines):
            records = [each for each in records if not self._has_old_offset(each)]
        if len(records) == len(self.record_lines):
            self.records = dict(enumerate(records))

    def _has_result(self, statement: Statement) -> bool:
        _, text, _, _, opcode = statement
        if opcode not in CALLS:
            return opcode == "catchswitch" or not (opcode in _TERMINATORS or opcode == "fence")
        if text.startswith(("call void @", "tail call void @", "invoke void @", "call void %")):
            return False
        return result_of(self._user.instruction(text).slots[0].type) != "void"

    def _has_old_offset(self, record: Statement) -> bool:
        """LLVM drops a `llvm.dbg.value` that has the offset of LLVM 5, unless that is 0."""
        arguments = self._user.instruction(record[1]).arguments
        return len(arguments) == 4 and arguments[1].value != "0"

    def _pairs(self, own: list[Statement], names: list[str]) -> Iterator[tuple[int, int]]:
        places = list(range(len(own)))
        if len(own) != len(self.lines):
            named = [(*each[:3], name, each[4]) for each, name in zip(own, names, strict=True)]
            markers = Markers(named, self._user)
            places = sorted(set(places) - markers.dropped - markers.stranded)
        if len(places) == len(self.lines) and all(
            own[place][4] in line for place, line in zip(places, self.lines, strict=True)
        ):
            yield from enumerate(places)
            return
        ours = [_likeness(own[place][3], own[place][4], own[place][1]) for place in places]
        heads = [(_HEAD.match(line), line) for line in self.lines]
        theirs = [_likeness(head[1], head[2], line) for head, line in heads if head]
        for origins, indices in _differences(theirs, ours):
            if len(origins) == len(indices):
                yield from zip(origins, [places[index] for index in indices], strict=True)
            elif len(indices) == 1 and origins:
                self.expansions[origins[-1]] = origins[:-1]
                yield origins[-1], places[indices[0]]

    @cached_property
    def origins(self) -> dict[str, int]:
        """The instruction behind each of the user's names."""
        return {normal(name): origin for origin, name in self.result_names.items()}

    @cached_property
    def present(self) -> dict[int | None, ir.Instruction]:
        """The instructions that are still there."""
        return {each.origin: each for each in self.function.instructions()}

    @cached_property
    def canonical_origins(self) -> dict[str, int]:
        return {self.canonical_name(origin): origin for origin in range(len(self.lines))}

    def marked_origin(self, marker: int) -> int | None:
        """What the user's lifetime marker names. LLVM's upgrade has looked through it."""
        text = self.instructions[marker][1]
        found = re.search(rf"(%{NAME})\s*\)", text, re.ASCII)
        return self.origins.get(normal(found[1])) if found else None

    def canonical_name(self, origin: int) -> str:
        head = _HEAD.match(self.lines[origin])
        if head is None:
            raise Unwritable(f"optpy cannot follow `{self.lines[origin].strip()[:200]}`")
        return head[1] or ""


def _intrinsic(call: str) -> str:
    """The word after `llvm.` in the name of what is called."""
    found = _INTRINSIC.search(call) if "llvm." in call else None
    return found[1] if found and "@" not in call[: found.start()] else ""


def _likeness(name: str | None, opcode: str, text: str) -> Likeness:
    is_named = name and not name[1].isdigit()
    return opcode, normal(name) if name and is_named else "", _intrinsic(text)


def _differences(first: list[Likeness], second: list[Likeness]) -> Iterator[tuple[range, range]]:
    """Stretches that correspond. Going block by block keeps the quadratic comparison short."""
    from difflib import SequenceMatcher

    ends = [
        [0, *(place for place, each in enumerate(side, 1) if each[0] in _TERMINATORS)]
        for side in (first, second)
    ]
    for (start, end), (low, high) in zip(*map(pairwise, ends), strict=True):
        if first[start:end] == second[low:high]:
            yield range(start, end), range(low, high)
            continue
        matcher = SequenceMatcher(None, first[start:end], second[low:high], autojunk=False)
        for _, a, b, c, d in matcher.get_opcodes():
            yield range(start + a, start + b), range(low + c, low + d)
