"""The fields of an instruction, a global's header, a constant and a node, in any dialect."""

from __future__ import annotations

from typing import NamedTuple

from optpy.asm.lexer import CLOSERS, END, OPENERS
from optpy.dialect.text.scanner import Field, Item, Scanner
from optpy.ir.instructions.operations import BINARY_OPCODES

CALLS = ("call", "invoke", "callbr")
_ONE_TYPE_FOR_TWO = BINARY_OPCODES | {"icmp", "fcmp"}
_DATA_KINDS = ("global", "constant", "alias", "ifunc")


class InstructionFields:
    """`fields` are in textual order: a call's callee and `arguments`, and then the `operands`.

    A call's `operands` are its bundle operands and destinations. They lie between `operands_start`
    and `end`. Its attributes are `leading` (before the type) or `trailing` (after the arguments).
    """

    def __init__(self, scanner: Scanner) -> None:
        self.text = scanner.text
        if scanner.peek(1) == "=":
            scanner.position = 2
        self.operands_start = scanner.start
        self.tail_kind = scanner.take() if scanner.peek().endswith("tail") else ""
        self.opcode = scanner.take()
        self.fields: list[Field] = []
        self.leading: list[Item] = []
        self.arguments: list[Field] = []
        self.trailing: list[Item] = []
        self.forwards_varargs = False
        if self.opcode in CALLS:
            self._read_call(scanner)
            self.operands_start = scanner.end
        self.operands = self._read_operands(scanner)
        self.fields += self.operands
        self.end = scanner.end
        self.attachments = scanner.items_until()

    def _read_call(self, scanner: Scanner) -> None:
        self.leading = scanner.items_before_type()
        self.fields.append(scanner.field())
        self.arguments, self.forwards_varargs = _parenthesized(scanner)
        self.fields += self.arguments
        self.trailing = scanner.items_until(",", "[", "to")

    def _read_operands(self, scanner: Scanner) -> list[Field]:
        fields, opcode = list[Field](), self.opcode
        while (token := scanner.peek()) != END:
            if token == "," and scanner.peek(1)[0] == "!":
                break
            if opcode == "phi" and fields and token == "[":
                scanner.take()
                fields.append(scanner.bare_value(fields[0].type))
                scanner.take()
                fields.append(scanner.bare_value("label"))
            elif token in ("within", "from"):
                scanner.take()
                fields.append(scanner.bare_value("token"))
            elif scanner.at_type():
                fields.append(scanner.field(has_value=opcode != "phi"))
                if opcode in _ONE_TYPE_FOR_TWO:
                    scanner.take()
                    fields.append(scanner.bare_value(fields[0].type))
            else:
                scanner.take()
        return fields

    def template(self) -> list[str]:
        """The keywords and the punctuation before, between and after the `operands`."""
        position, pieces = self.operands_start, []
        for field in self.operands:
            pieces.append(self.text[position : field.start].strip())
            position = field.end
        return [*pieces, self.text[position : self.end].strip()]


class HeaderFields:
    """`subject` is a function's return type, a variable's type and value, or an alias's type."""

    def __init__(self, scanner: Scanner) -> None:
        self.text = scanner.text
        self.parameters: list[Field] = []
        self.is_vararg = False
        self.target: Field | None = None
        self.kind = scanner.take()
        if scanner.accept("="):
            self.leading = scanner.items_until(*_DATA_KINDS)
            self.kind = scanner.take()
            self.subject = scanner.field()
            if self.kind in ("alias", "ifunc"):
                scanner.take()
                self.target = scanner.operand()
        else:
            self.leading = scanner.items_before_type()
            self.subject = scanner.field()
            self.parameters, self.is_vararg = _parenthesized(scanner)
        self.trailing = scanner.items_until("{")
        self.roles = scanner.roles


def _parenthesized(scanner: Scanner) -> tuple[list[Field], bool]:
    fields, has_dots = [], False
    scanner.take()
    while not scanner.accept(")"):
        if scanner.accept("..."):
            has_dots = True
        else:
            fields.append(scanner.field(has_items=True))
        scanner.accept(",")
    return fields, has_dots


def constant_fields(scanner: Scanner) -> list[Field]:
    """The typed elements or operands of a constant."""
    if scanner.take() == "<":
        scanner.accept("{")
    return scanner.fields_within()


class NodeFields(NamedTuple):
    """`fields` are keyed by name, or in a tuple by position. `kind` is `!` for a tuple."""

    is_distinct: bool
    kind: str
    fields: dict[str, str]


def node_fields(scanner: Scanner) -> NodeFields:
    """Parse the definition of a node, an inline node, or a debug record."""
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
    return NodeFields(is_distinct, kind, fields)
