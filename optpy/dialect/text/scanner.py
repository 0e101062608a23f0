"""A cursor over one statement of any dialect. It parses types, and only locates the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from optpy.asm.lexer import END, OPENERS, TOKEN
from optpy.asm.read import PREFIX_OPCODES, Cursor
from optpy.dialect import Unwritable
from optpy.dialect.text.entities import EXPRESSION_OPCODES, normalize
from optpy.dialect.text.type_variables import TypeExpr
from optpy.ir.names import quote, unquote
from optpy.ir.types import FLOAT_BITS

_PRIMITIVES = frozenset(FLOAT_BITS).union("void label metadata token x86_amx x86_mmx ptr".split())
_SIMPLE_VALUES = frozenset("true false null none undef poison zeroinitializer".split())
_WITH_PARENTHESES = EXPRESSION_OPCODES | {"blockaddress", "splat", "ptrauth"}
_VALUE_WORDS = _SIMPLE_VALUES.union(_WITH_PARENTHESES, PREFIX_OPCODES, ["asm"])
_WITH_ARGUMENT = frozenset("align cc section partition gc code_model".split())
OPERAND_ROLES = ("prefix", "prologue", "personality")


class Item(NamedTuple):
    """An attribute, a property such as `section`, or a metadata attachment. `key` is its name."""

    key: str
    text: str


class Field(NamedTuple):
    """An operand or a parameter: type, attributes and value, each optional, and their offsets."""

    type: TypeExpr
    items: tuple[Item, ...]
    value: str
    text: str
    start: int
    type_end: int
    end: int

    @property
    def value_start(self) -> int:
        return self.end - len(self.value)


def opens_node(token: str, following: str) -> bool:
    """Whether an inline metadata node starts here. In `!dbg !7 {`, the brace opens a body."""
    return following == "{" if token == "!" else token[0] == "!" and following == "("


class Scanner(Cursor):
    """`named` resolves a type's name. Without `is_typed`, `i8*` is read as `ptr`."""

    def __init__(
        self, text: str, named: Callable[[str], TypeExpr] = str, is_typed: bool = True
    ) -> None:
        self.text = text
        found = list(TOKEN.finditer(text))
        self.tokens: list[str] = [token[0] for token in found] + [END] * 3
        self._starts = [token.start() for token in found] + [len(text)] * 3
        self.position = 0
        self._named = named
        self._is_typed = is_typed
        # A function's `prefix`, `prologue` and `personality` operands.
        self.roles: dict[str, Field] = {}

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead]

    def take(self) -> str:
        token = self.tokens[self.position]
        if token == END:
            raise Unwritable(f"optpy cannot follow `{self.text.strip()[:200]}`")
        self.position += 1
        return token

    @property
    def start(self) -> int:
        """Where the next token starts."""
        return self._starts[self.position]

    @property
    def end(self) -> int:
        """Where the last token ended."""
        last = self.position - 1
        return self._starts[last] + len(self.tokens[last]) if self.position else 0

    def at_type(self) -> bool:
        token = self.tokens[self.position]
        if token[0] == "i":
            return token[1:].isdigit()
        if token == "[":
            return self.peek(2) == "x"
        if token == "target":
            return self.peek(1) == "("
        return token[0] in "%{<" or token in _PRIMITIVES

    def type(self) -> TypeExpr:
        ty = self._base_type()
        while True:
            token = self.tokens[self.position]
            if token == "*" or (token == "addrspace" and self.tokens[self.position + 4] == "*"):
                space = self._space()
                self.position += 1
                ty = ("*", space, ty) if self._is_typed else ("ptr", space)
            elif token == "(":
                self.position += 1
                parameters = self._types_until(")")
                variadic = parameters.pop() if parameters[-1:] == ["..."] else ""
                ty = ("(", variadic, ty, *parameters)
            else:
                return ty

    def _space(self) -> str:
        """The address space is kept as text, since a user may write `addrspace("A")`."""
        return self.parenthesized() if self.accept("addrspace") else "0"

    def _base_type(self) -> TypeExpr:
        start, token = self.start, self.take()
        if token == "ptr":
            return ("ptr", self._space())
        if token[0] == "%":
            return self._named(normalize(token))
        if token == "{":
            return ("{", *self._types_until("}"))
        if token == "<" and self.accept("{"):
            fields = self._types_until("}")
            self.take()
            return ("<{", *fields)
        if token in ("[", "<"):
            count = self.take()
            if count == "vscale":
                self.take()
                count = f"vscale x {self.take()}"
            self.take()
            element = self.type()
            self.take()
            return (token, count, element)
        if token == "target":
            self.skip_brackets()
            return self.text[start : self.end]
        return token

    def _types_until(self, closer: str) -> list[TypeExpr]:
        types = []
        while not self.accept(closer):
            types.append(self.type())
            self.accept(",")
        return types

    def at_value(self) -> bool:
        token = self.tokens[self.position]
        return (
            token[0] in "%@-+0123456789[{<"
            or token in _VALUE_WORDS
            or token.startswith(('c"', "u0x", "s0x"))
        )

    def value(self) -> str:
        """Step over a value or a piece of metadata, and give its text."""
        start = self.start
        token = self.peek() if self.peek() in OPENERS else self.take()
        if token in _WITH_PARENTHESES:
            while self.peek() != "(":
                if self.take() == "inrange":
                    self.skip_brackets()
            self.skip_brackets()
        elif token in PREFIX_OPCODES:
            self.take()
        elif token == "asm":
            while self.take() != ",":
                pass
            self.take()
        elif token in OPENERS or opens_node(token, self.peek()):
            self.skip_brackets()
        return self.text[start : self.end]

    def field(self, *, has_items: bool = False, has_value: bool = True) -> Field:
        start, type, type_end = self.start, self.type(), self.end
        items = []
        while has_items and type != "metadata" and self._at_attribute():
            items.append(self.item())
        value = ""
        if type == "metadata" and self.peek() not in (",", ")", END):
            value = self.text[self.start : self.operand().end]
        elif has_value and self.at_value():
            value = self.value()
        return Field(
            type, tuple(items), value, self.text[start : self.end], start, type_end, self.end
        )

    def bare_value(self, type: TypeExpr = "") -> Field:
        start, value = self.start, self.value()
        return Field(type, (), value, value, start, start, self.end)

    def operand(self) -> Field:
        """An operand of metadata. Only a value has a type."""
        return self.field() if self.at_type() else self.bare_value()

    def fields_within(self) -> list[Field]:
        """The outermost typed operands from here to the end, inside any other brackets."""
        fields = []
        while self.peek() != END:
            if self.at_type():
                fields.append(self.field())
            elif self.take() == "!":
                self.accept("{")
        return fields

    def _at_attribute(self) -> bool:
        token = self.tokens[self.position]
        return token[0] == '"' or (token[0].islower() and not self.at_value())

    def item(self) -> Item:
        start, key = self.start, self.take()
        if key[0] == "!":
            self.value()
        elif key[0] == "#":
            key = "#"
        elif key in OPERAND_ROLES:
            self.roles[key] = self.field()
        elif self.accept("=") or key in _WITH_ARGUMENT or self.peek() == "(":
            self.skip_brackets()
        if key[0] == '"':
            key = quote(unquote(key))
        return Item(key, self.text[start : self.end])

    def items_before_type(self) -> list[Item]:
        items = []
        while not self.at_type():
            items.append(self.item())
        return items

    def items_until(self, *closers: str) -> list[Item]:
        items = []
        while self.peek() != END and self.peek() not in closers:
            if not self.accept(","):
                items.append(self.item())
        return items
