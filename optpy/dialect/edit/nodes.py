"""Match the user's metadata nodes to the module's.

LLVM has renumbered them, merged equal ones, and given numbers to inline ones. So we start where
both texts attach a node, and walk down the two graphs side by side, only as far as each query
needs.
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
    HeaderFields,
    InstructionFields,
    Item,
    Scanner,
    UserText,
    node_fields,
    normalize,
)
from optpy.ir.names import spell_metadata_name
from optpy.support.caching import cached_property

_REFERENCE = re.compile(rf"(!\d+|{STRING})")
_ATTACHED = re.compile(rf"!(?:dbg !|({BARE_NAME}) !)?(\d++)|{STRING}")
_NOT_A_LOCATION = re.compile(rf"!(?!dbg |\d){BARE_NAME} !(\d+)")
# Larger text was printed by LLVM, so two nodes merge only if they differ just in pointee types.
_MAX_HANDWRITTEN_NODES = 20_000
_INLINE_NODE = re.compile(r"!(?!DIExpression|DIArgList)(?:\s*\{|[A-Z]\w*\s*\()")


class NodePairs:
    """A *reference* is how the user's text refers to a node: `!7`, or the node written inline."""

    def __init__(self, user: UserText, source: Source, names: Names) -> None:
        self._user, self._source, self._names = user, source, names
        self.references: dict[int, list[str]] = {}
        self._pending: deque[tuple[str, int]] = deque()
        self._paired_bodies: set[ir.Function] = set()
        self._has_paired_headers = False
        self._bodies = map(self._pair_body, source.body_spans)

    def reference(self, number: int, near: ir.Function | None = None) -> str | None:
        if number not in self.references and near is not None:
            self._pair_body(near)
        if number not in self.references:
            self._explore(self._bodies, lambda: number in self.references)
        return self.references[number][0] if number in self.references else None

    def all_references(self, number: int) -> list[str]:
        """A node that is not `distinct` may stand for several of the user's."""
        if not self.lines[number].partition("= ")[2].startswith("distinct"):
            for function in self._attaching_functions.get(str(number), ()):
                self._pair_body(function)
            if self._user.is_typed or self._source.node_table.count < _MAX_HANDWRITTEN_NODES:
                self._explore(iter(()), lambda: False)
        if reference := self.reference(number):
            # New operands of an edited node tend to use its old descendants, so visit those first.
            waiting = len(self._pending)
            self._pair_operands(reference, number)
            self._pending.rotate(len(self._pending) - waiting)
        return self.references.get(number, [])

    @cached_property
    def _attaching_functions(self) -> dict[str, list[ir.Function]]:
        """The functions whose instructions attach each node, other than as their location."""
        found: dict[str, list[ir.Function]] = {}
        for function, span in self._source.body_spans.items():
            for number in set(_NOT_A_LOCATION.findall(self._source.text, *span)):
                found.setdefault(number, []).append(function)
        return found

    @cached_property
    def lines(self) -> list[str]:
        return self._source.text[self._source.node_table.start :].split("\n")

    def definition(self, reference: str) -> str:
        entity = self._user.get(reference)
        return reference if entity is None else entity.text

    def pair(self, written: str, canonical: str) -> None:
        if canonical[1:].isdigit() and canonical[0] == "!" == written[0]:
            number = int(canonical[1:])
            references = self.references.setdefault(number, [])
            if written not in references:
                references.append(written)
                self._pending.append((written, number))

    def pair_attachments(self, written: Iterable[Item], canonical: Iterable[Item]) -> None:
        waiting: dict[str, deque[str]] = {}
        for key, text in written:
            waiting.setdefault(key, deque()).append(text[len(key) :].strip())
        for key, text in canonical:
            if key[0] == "!" and waiting.get(key):
                self.pair(waiting[key].popleft(), text[len(key) + 1 :])

    def pair_header(self, written: HeaderFields, before: HeaderFields) -> None:
        self.pair_attachments(written.leading + written.trailing, before.leading + before.trailing)

    def pair_instruction(self, written: InstructionFields, before: InstructionFields) -> None:
        self.pair_attachments(written.attachments, before.attachments)
        for user_side, llvm_side in zip(written.arguments, before.arguments, strict=False):
            if user_side.value:
                self.pair(user_side.value, llvm_side.value)

    def pair_record(self, written: list[str], line: str) -> None:
        for user_side, llvm_side in zip(written[::-1], record_operands(line)[::-1], strict=False):
            self.pair(user_side, llvm_side)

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

    def _pair_operands(self, reference: str, number: int) -> None:
        written, line = self.definition(reference), self.lines[number]
        user_side, llvm_side = _REFERENCE.split(written), _REFERENCE.split(line)
        if user_side[2::2] == llvm_side[2::2] and written is not reference:
            for first, second in zip(user_side[3::2], llvm_side[3::2], strict=True):
                if second[0] == "!":
                    self.pair(first, second)
        elif any(part[0] == "!" for part in llvm_side[3::2]):
            parsed, before = node_fields(Scanner(written)), node_fields(Scanner(line))
            if parsed.kind != "!" or len(parsed.fields) == len(before.fields):
                for name, text in before.fields.items():
                    if name in parsed.fields:
                        self.pair(parsed.fields[name], text)

    def _pair_headers(self) -> None:
        """Queue all roots outside function bodies at once, so the search is breadth first."""
        for name, nodes in self._source.outline.named_metadata:
            for written, node in zip(self.written_list(name), nodes, strict=False):
                self.pair(written, f"!{node.origin}")
        for value, key in self._names.keys.items():
            line = self._source.lines[value]
            if " !" in line:
                entity = self._user.entities[self._user.indices[key]]
                if not self._pair_in_order(entity.text[: entity.body or None], line):
                    self.pair_header(self._user.header(key), HeaderFields(Scanner(line)))

    def written_list(self, name: str) -> list[str]:
        """The operands of named metadata, which may be spread over several definitions."""
        key = normalize(spell_metadata_name(name))
        texts = self._named_lists.get(key, ())
        return [written for text in texts for written in node_fields(Scanner(text)).fields.values()]

    @cached_property
    def _named_lists(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, text, _ in self._user.entities:
            if key[0] == "!" and not key[1].isdigit():
                found.setdefault(key, []).append(text)
        return found

    def _pair_body(self, function: ir.Function) -> None:
        key = self._names.keys.get(function)
        has_body = function in self._source.body_spans
        if key is None or not has_body or function in self._paired_bodies:
            return
        self._paired_bodies.add(function)
        start, end = self._source.body_spans[function]
        entity = self._user.entities[self._user.indices[key]]
        if self._pair_in_order(entity.text[entity.body :], self._source.text[start:end]):
            return
        body = Body(function, key, self._user, self._source)
        for origin, (_, written, *_) in body.instructions.items():
            line = body.lines[origin]
            if "!" in line and not self._pair_in_order(written, line):
                before = InstructionFields(Scanner(line))
                self.pair_instruction(self._user.instruction(written), before)
        for origin, (_, written, *_) in body.records.items():
            if not self._pair_in_order(written, body.record_lines[origin]):
                self.pair_record(record_operands(written), body.record_lines[origin])

    def _pair_in_order(self, written: str, canonical: str) -> bool:
        """A fast path for texts that attach numbered nodes of the same kinds in the same order."""
        if _INLINE_NODE.search(written):
            return False
        user_side = [found for found in _ATTACHED.findall(written) if found[1]]
        llvm_side = [found for found in _ATTACHED.findall(canonical) if found[1]]
        if [kind for kind, _ in user_side] != [kind for kind, _ in llvm_side]:
            return False
        for (_, first), (_, second) in dict.fromkeys(zip(user_side, llvm_side, strict=True)):
            self.pair(f"!{first}", f"!{second}")
        return True


def record_operands(text: str) -> list[str]:
    """The operands of a debug record or of a `llvm.dbg.*` call. The location comes last."""
    if text.lstrip()[0] == "#":
        return list(node_fields(Scanner(text)).fields.values())
    call = InstructionFields(Scanner(text))
    location = [text[len(key) :].strip() for key, text in call.attachments if key == "!dbg"]
    return [each.value for each in call.arguments if each.type == "metadata"] + location
