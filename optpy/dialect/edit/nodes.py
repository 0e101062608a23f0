"""Which of the user's metadata nodes is which of the module's.

LLVM has numbered them anew, merged equal ones, and given numbers to those written in place. So we
start from the places where both texts attach a node, and walk down the two graphs side by side,
only as far as a question needs.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from optpy import ir
from optpy.asm.lexer import BARE_NAME, STRING
from optpy.asm.read import Source
from optpy.dialect.edit.bodies import Body
from optpy.dialect.edit.names import Names
from optpy.dialect.text import (
    HeaderParts,
    InstructionParts,
    Item,
    Scanner,
    UserText,
    node_parts,
    normal,
)
from optpy.ir.names import spell_metadata_name
from optpy.support.caching import cached_property

_REFERENCE = re.compile(rf"(!\d+|{STRING})")
_ATTACHED = re.compile(rf"!(?:dbg !|({BARE_NAME}) !)?(\d++)|{STRING}")
_NOT_A_LOCATION = re.compile(rf"!(?!dbg |\d){BARE_NAME} !(\d+)")
# Text with more was printed by LLVM, so two of its nodes are equal only if their pointees differ.
_MOST_NODES_BY_HAND = 20_000
_IN_PLACE = re.compile(r"!(?!DIExpression|DIArgList)(?:\s*\{|[A-Z]\w*\s*\()")


class NodePairs:
    """A *twin* is how the user refers to a node: `!7`, or the node itself, written in place."""

    def __init__(self, user: UserText, source: Source, names: Names) -> None:
        self._user, self._source, self._names = user, source, names
        self.twins: dict[int, list[str]] = {}
        self._pending: deque[tuple[str, int]] = deque()
        self._paired_bodies: set[ir.Function] = set()
        self._has_paired_headers = False
        self._bodies = map(self._pair_body, source.body_spans)

    def twin(self, number: int, near: ir.Function | None = None) -> str | None:
        if number not in self.twins and near is not None:
            self._pair_body(near)
        if number not in self.twins:
            self._explore(self._bodies, lambda: number in self.twins)
        return self.twins[number][0] if number in self.twins else None

    def all_twins(self, number: int) -> list[str]:
        """A node that is not `distinct` may stand for several of the user's."""
        if not self.line(number).partition("= ")[2].startswith("distinct"):
            for function in self._attachers.get(str(number), ()):
                self._pair_body(function)
            if self._user.is_typed or self._source.node_table.count < _MOST_NODES_BY_HAND:
                self._explore(iter(()), lambda: False)
        if twin := self.twin(number):
            # What replaces a part of an edited node tends to name the parts of that part.
            waiting = len(self._pending)
            self._pair_operands(twin, number)
            self._pending.rotate(len(self._pending) - waiting)
        return self.twins.get(number, [])

    @cached_property
    def _attachers(self) -> dict[str, list[ir.Function]]:
        """The functions whose instructions attach each node, other than as their location."""
        found: dict[str, list[ir.Function]] = {}
        for function, span in self._source.body_spans.items():
            for number in set(_NOT_A_LOCATION.findall(self._source.text, *span)):
                found.setdefault(number, []).append(function)
        return found

    def line(self, number: int) -> str:
        return self._lines[number]

    @cached_property
    def _lines(self) -> list[str]:
        return self._source.text[self._source.node_table.start :].split("\n")

    def definition(self, twin: str) -> str:
        entity = self._user.get(twin)
        return twin if entity is None else entity.text

    def pair(self, own: str, canonical: str) -> None:
        if canonical[1:].isdigit() and canonical[0] == "!" == own[0]:
            number = int(canonical[1:])
            twins = self.twins.setdefault(number, [])
            if own not in twins:
                twins.append(own)
                self._pending.append((own, number))

    def pair_attachments(self, own: Iterable[Item], canonical: Iterable[Item]) -> None:
        waiting: dict[str, deque[str]] = {}
        for key, text in own:
            waiting.setdefault(key, deque()).append(text[len(key) :].strip())
        for key, text in canonical:
            if key[0] == "!" and waiting.get(key):
                self.pair(waiting[key].popleft(), text[len(key) + 1 :])

    def pair_header(self, own: HeaderParts, before: HeaderParts) -> None:
        self.pair_attachments(own.lead + own.tail, before.lead + before.tail)

    def pair_instruction(self, own: InstructionParts, before: InstructionParts) -> None:
        self.pair_attachments(own.attachments, before.attachments)
        for ours, theirs in zip(own.arguments, before.arguments, strict=False):
            if ours.value:
                self.pair(ours.value, theirs.value)

    def pair_record(self, own: list[str], line: str) -> None:
        for ours, theirs in zip(own[::-1], record_operands(line)[::-1], strict=False):
            self.pair(ours, theirs)

    def _explore(self, anchors: Iterator[object], is_done: Callable[[], bool]) -> None:
        pending = self._pending
        if not self._has_paired_headers:
            self._has_paired_headers = True
            self._pair_headers()
        while not is_done():
            if pending:
                self._pair_operands(*pending.popleft())
            elif next(anchors, self) is self:
                return

    def _pair_operands(self, twin: str, number: int) -> None:
        own, line = self.definition(twin), self._lines[number]
        ours, theirs = _REFERENCE.split(own), _REFERENCE.split(line)
        if ours[2::2] == theirs[2::2] and own is not twin:
            for first, second in zip(ours[3::2], theirs[3::2], strict=True):
                if second[0] == "!":
                    self.pair(first, second)
        elif any(part[0] == "!" for part in theirs[3::2]):
            written, before = node_parts(Scanner(own)), node_parts(Scanner(line))
            if written.kind != "!" or len(written.fields) == len(before.fields):
                for name, text in before.fields.items():
                    if name in written.fields:
                        self.pair(written.fields[name], text)

    def _pair_headers(self) -> None:
        """All at once, so that the nodes nearest to an anchor are met first."""
        for name, nodes in self._source.outline.named_metadata:
            for own, node in zip(self.own_list(name), nodes, strict=False):
                self.pair(own, f"!{node.origin}")
        for value, key in self._names.keys.items():
            line = self._source.lines[value]
            if " !" in line:
                entity = self._user.entities[self._user.places[key]]
                if not self._pair_in_order(entity.text[: entity.body or None], line):
                    self.pair_header(self._user.header(key), HeaderParts(Scanner(line)))

    def own_list(self, name: str) -> list[str]:
        """The operands of named metadata, which may be given in instalments."""
        key = normal(spell_metadata_name(name))
        texts = self._named_lists.get(key, ())
        return [own for text in texts for own in node_parts(Scanner(text)).fields.values()]

    @cached_property
    def _named_lists(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, text, _ in self._user.entities:
            if key[0] == "!" and not key[1].isdigit():
                found.setdefault(key, []).append(text)
        return found

    def _pair_body(self, function: ir.Function) -> None:
        key = self._names.keys.get(function)
        if (
            function in self._paired_bodies
            or key is None
            or function not in self._source.body_spans
        ):
            return
        self._paired_bodies.add(function)
        start, end = self._source.body_spans[function]
        entity = self._user.entities[self._user.places[key]]
        if self._pair_in_order(entity.text[entity.body :], self._source.text[start:end]):
            return
        body = Body(function, key, self._user, self._source)
        for origin, (_, own, *_) in body.instructions.items():
            line = body.lines[origin]
            if "!" in line and not self._pair_in_order(own, line):
                self.pair_instruction(self._user.instruction(own), InstructionParts(Scanner(line)))
        for origin, (_, own, *_) in body.records.items():
            if not self._pair_in_order(own, body.record_lines[origin]):
                self.pair_record(record_operands(own), body.record_lines[origin])

    def _pair_in_order(self, own: str, canonical: str) -> bool:
        """The quick way, for texts that attach numbered nodes of the same kinds in one order."""
        if _IN_PLACE.search(own):
            return False
        ours, theirs = ([f for f in _ATTACHED.findall(text) if f[1]] for text in (own, canonical))
        if [kind for kind, _ in ours] != [kind for kind, _ in theirs]:
            return False
        for (_, first), (_, second) in dict.fromkeys(zip(ours, theirs, strict=True)):
            self.pair(f"!{first}", f"!{second}")
        return True


def record_operands(text: str) -> list[str]:
    """Those of `#dbg_value(...)`, or of the call that stands for it. The location is last."""
    if text.lstrip()[0] == "#":
        return list(node_parts(Scanner(text)).fields.values())
    call = InstructionParts(Scanner(text))
    location = [
        each.text[len(each.key) :].strip() for each in call.attachments if each.key == "!dbg"
    ]
    return [each.value for each in call.arguments if each.type == "metadata"] + location
