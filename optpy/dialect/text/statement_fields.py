"""The parts of an instruction, of a global's line, of a constant and of a node, in any dialect."""

from __future__ import annotations

from typing import NamedTuple

from optpy.asm.lexer import CLOSERS, END, OPENERS
from optpy.dialect.text.scanner import Item, Scanner, Slot
from optpy.ir.operations import BINARY_OPCODES

CALLS = ("call", "invoke", "callbr")
_ONE_TYPE_FOR_TWO = BINARY_OPCODES | {"icmp", "fcmp"}
_DATA_KINDS = ("global", "constant", "alias", "ifunc")


class InstructionParts:
    """`slots` are in the order of the text. A call's are its callee, its arguments, and others.

    The operation runs from `start`, after the name of the result, to `end`, before attachments.
    """

    def __init__(self, scanner: Scanner) -> None:
        self.text = scanner.text
        if scanner.peek(1) == "=":
            scanner.position = 2
        self.start = scanner.start
        self.tail_kind = scanner.take() if scanner.peek().endswith("tail") else ""
        self.opcode = scanner.take()
        self.slots: list[Slot] = []
        self.lead: list[Item] = []
        self.arguments: list[Slot] = []
        self.tail: list[Item] = []
        self.forwards_varargs = False
        if self.opcode in CALLS:
            self._read_call(scanner)
        self.rest_start, self.first_of_rest = scanner.end, len(self.slots)
        self._read_operands(scanner)
        self.end = scanner.end
        self.attachments = scanner.items_until()

    def _read_call(self, scanner: Scanner) -> None:
        self.lead = scanner.items_before_type()
        self.slots.append(scanner.slot())
        self.arguments, self.forwards_varargs = _parenthesized(scanner)
        self.slots += self.arguments
        self.tail = scanner.items_until(",", "[", "to")

    def _read_operands(self, scanner: Scanner) -> None:
        slots, opcode = self.slots, self.opcode
        while (token := scanner.peek()) != END:
            if token == "," and scanner.peek(1)[0] == "!":
                return
            if opcode == "phi" and slots and token == "[":
                scanner.take()
                slots.append(scanner.bare_value(slots[0].type))
                scanner.take()
                slots.append(scanner.bare_value("label"))
            elif token in ("within", "from"):
                scanner.take()
                slots.append(scanner.bare_value("token"))
            elif scanner.at_type():
                slots.append(scanner.slot(has_value=opcode != "phi"))
                if opcode in _ONE_TYPE_FOR_TWO:
                    scanner.take()
                    slots.append(scanner.bare_value(slots[0].type))
            else:
                scanner.take()

    def skeleton(self, first: int = 0, start: int | None = None) -> list[str]:
        """The words between the slots, from slot number `first`, which follows `start`."""
        position, words = self.start if start is None else start, []
        for slot in self.slots[first:]:
            words.append(self.text[position : slot.start].strip())
            position = slot.end
        return [*words, self.text[position : self.end].strip()]


class HeaderParts:
    """`subject` is a function's result or a variable's type and initializer, or an alias's type."""

    def __init__(self, scanner: Scanner) -> None:
        self.text = scanner.text
        self.parameters: list[Slot] = []
        self.is_vararg = False
        self.target: Slot | None = None
        self.kind = scanner.take()
        if scanner.accept("="):
            self.lead = scanner.items_until(*_DATA_KINDS)
            self.kind = scanner.take()
            self.subject = scanner.slot()
            if self.kind in ("alias", "ifunc"):
                scanner.take()
                self.target = scanner.operand()
        else:
            self.lead = scanner.items_before_type()
            self.subject = scanner.slot()
            self.parameters, self.is_vararg = _parenthesized(scanner)
        self.tail = scanner.items_until("{")
        self.roles = scanner.roles


def _parenthesized(scanner: Scanner) -> tuple[list[Slot], bool]:
    slots, has_dots = [], False
    scanner.take()
    while not scanner.accept(")"):
        if scanner.accept("..."):
            has_dots = True
        else:
            slots.append(scanner.slot(has_items=True))
        scanner.accept(",")
    return slots, has_dots


def constant_parts(scanner: Scanner) -> tuple[str, list[Slot]]:
    """The first token of a constant, and the typed things directly inside it."""
    first = scanner.take()
    if first == "<":
        scanner.accept("{")
    return first, scanner.slots_within()


class NodeParts(NamedTuple):
    """`fields` go by name, or in a tuple by position. `kind` is `!` for a tuple."""

    is_distinct: bool
    kind: str
    fields: dict[str, str]


def node_parts(scanner: Scanner) -> NodeParts:
    """For a definition, a node that is written in place, or a debug record."""
    if scanner.peek(1) == "=":
        scanner.position = 2
    is_distinct, kind = scanner.accept("distinct"), scanner.take()
    scanner.take()
    fields: dict[str, str] = {}
    while scanner.peek() not in CLOSERS:
        name = str(len(fields))
        if scanner.peek(1) == ":":
            name = scanner.take()
            scanner.take()
        start = scanner.start
        while scanner.peek() != "," and scanner.peek() not in CLOSERS:
            if scanner.peek() in OPENERS:
                scanner.skip_brackets()
            else:
                scanner.take()
        fields[name] = scanner.text[start : scanner.end]
        scanner.accept(",")
    return NodeParts(is_distinct, kind, fields)
