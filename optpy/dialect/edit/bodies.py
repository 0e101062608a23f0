"""Match the statements of the user's function to the IR's blocks, instructions and records.

LLVM's upgrade turns `llvm.dbg.*` calls into debug records, drops some lifetime markers, and expands
some old intrinsics into several instructions. All other statements match one to one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from optpy import ir
from optpy.asm.lexer import NAME
from optpy.asm.read import Source, one_line_each
from optpy.dialect import Unwritable
from optpy.dialect.text import CALLS, Statement, UserText, normalize, result_of, statements
from optpy.dialect.upgrade import IN_RAMP, Markers
from optpy.support.caching import cached_property

_TERMINATORS = frozenset(
    "ret br switch indirectbr invoke callbr resume unreachable catchswitch catchret "
    "cleanupret".split()
)
_INTRINSIC = re.compile(r'@"?llvm\.(\w+)[^(@]*\(')
_HEAD = re.compile(rf"  (?:(%{NAME}) = )?(?:\w*tail )?(\w+)", re.ASCII)
# An opcode, the name of the result unless it is a number, and the family of an intrinsic.
MatchKey = tuple[str, str, str]


class Body:
    """`lines` and `record_lines` are LLVM's text. An `origin` is an index into one of them."""

    def __init__(self, function: ir.Function, key: str, user: UserText, source: Source) -> None:
        self.function = function
        self._user = user
        self._key = key
        entity = user.entities[user.indices[key]]
        inside = entity.text[entity.body + 1 : -1]
        self.statements = statements(inside)
        self.closing = entity.text[entity.body + 1 + len(inside.rstrip()) :]
        start, end = source.body_spans[function]
        lines = one_line_each(source.text[start:end]).replace("\n\n", "\n").split("\n")
        self.lines = [line for line in lines if line[0] == " " and line[2] != " "]
        self.record_lines = [line for line in lines if line.startswith("    ")]

        self.labels: list[Statement | None] = []
        self.instructions: dict[int, Statement] = {}
        self.records: dict[int, Statement] = {}
        # For an old intrinsic that became several instructions, maps the last to the others.
        self.expansions: dict[int, range] = {}
        # The user's names, including the numbers of values that are written without one.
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
        written: list[Statement] = []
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
            written.append(statement)
            names.append(name)
        for origin, index in self._pairs(written, names):
            self.instructions[origin] = statement = written[index]
            if names[index]:
                self.result_names[origin] = names[index]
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
        return result_of(self._user.instruction(text).fields[0].type) != "void"

    def _has_old_offset(self, record: Statement) -> bool:
        """LLVM drops a `llvm.dbg.value` with a nonzero offset operand, which LLVM 5 still had."""
        arguments = self._user.instruction(record[1]).arguments
        return len(arguments) == 4 and arguments[1].value != "0"

    def _pairs(self, written: list[Statement], names: list[str]) -> Iterator[tuple[int, int]]:
        """The origin and the index in `written` of each instruction that the user wrote."""
        # An old `llvm.coro.end` became three instructions, of which the last has its result.
        lines = dict(enumerate(self.lines))
        is_upgraded = not any(name.startswith(IN_RAMP) for name in names)
        for origin, line in enumerate(self.lines if is_upgraded else ()):
            if line.startswith(f"  {IN_RAMP}"):
                self.expansions[origin + 1] = range(origin - 1, origin + 1)
                lines[origin + 1] = f"  {self.canonical_name(origin + 1)} = {lines[origin - 1][2:]}"
                del lines[origin - 1], lines[origin]
        origins = list(lines)
        for run, index in self._runs(list(lines.values()), written, names):
            if len(run) > 1:
                self.expansions[origins[run[-1]]] = range(origins[run[0]], origins[run[-1]])
            yield origins[run[-1]], index

    def _runs(
        self, lines: list[str], written: list[Statement], names: list[str]
    ) -> Iterator[tuple[range, int]]:
        """The `lines` that each of the `written` statements has become."""
        indices = list(range(len(written)))
        if len(written) != len(lines):
            named = [(*each[:3], name, each[4]) for each, name in zip(written, names, strict=True)]
            markers = Markers(named, self._user)
            indices = sorted(set(indices) - markers.dropped - markers.stranded)
        if len(indices) == len(lines) and all(
            written[index][4] in line for index, line in zip(indices, lines, strict=True)
        ):
            yield from ((range(at, at + 1), index) for at, index in enumerate(indices))
            return
        user_keys = [_match_key(*written[index][3:], written[index][1]) for index in indices]
        heads = [(_HEAD.match(line), line) for line in lines]
        llvm_keys = [_match_key(head[1], head[2], line) for head, line in heads if head]
        for origins, run in _differences(llvm_keys, user_keys):
            if len(origins) == len(run):
                for at, index in zip(origins, run, strict=True):
                    yield range(at, at + 1), indices[index]
            elif len(run) == 1 and origins:
                yield origins, indices[run.start]

    @cached_property
    def origins(self) -> dict[str, int]:
        """The origin of the instruction that defines each of the user's names."""
        return {normalize(name): origin for origin, name in self.result_names.items()}

    @cached_property
    def present(self) -> dict[int | None, ir.Instruction]:
        """The instructions that no pass has erased, by their origin."""
        return {each.origin: each for each in self.function.instructions()}

    @cached_property
    def canonical_origins(self) -> dict[str, int]:
        return {self.canonical_name(origin): origin for origin in range(len(self.lines))}

    def marked_origin(self, marker: int) -> int | None:
        """The origin of the marker's pointer as written, before LLVM's upgrade stripped casts."""
        text = self.instructions[marker][1]
        found = re.search(rf"(%{NAME})\s*\)", text, re.ASCII)
        return self.origins.get(normalize(found[1])) if found else None

    def canonical_name(self, origin: int) -> str:
        head = _HEAD.match(self.lines[origin])
        if head is None:
            raise Unwritable(f"optpy cannot follow `{self.lines[origin].strip()[:200]}`")
        return head[1] or ""


def _intrinsic(call: str) -> str:
    """The word after `llvm.` in the name of what is called."""
    found = _INTRINSIC.search(call) if "llvm." in call else None
    return found[1] if found and "@" not in call[: found.start()] else ""


def _match_key(name: str | None, opcode: str, text: str) -> MatchKey:
    is_named = name and not name[1].isdigit()
    return opcode, normalize(name) if name and is_named else "", _intrinsic(text)


def _differences(first: list[MatchKey], second: list[MatchKey]) -> Iterator[tuple[range, range]]:
    """Corresponding ranges. Comparing block by block keeps the quadratic search short."""
    from difflib import SequenceMatcher

    ends = [
        [0, *(index for index, each in enumerate(side, 1) if each[0] in _TERMINATORS)]
        for side in (first, second)
    ]
    for (start, end), (low, high) in zip(*map(pairwise, ends), strict=True):
        if first[start:end] == second[low:high]:
            yield range(start, end), range(low, high)
            continue
        matcher = SequenceMatcher(None, first[start:end], second[low:high], autojunk=False)
        for _, a, b, c, d in matcher.get_opcodes():
            yield range(start + a, start + b), range(low + c, low + d)
