"""Find the constant expressions that LLVM has removed, and fold those that are plain numbers.

zext (i8 1 to i32)                                                          1
mul (i64 ptrtoint (i32* getelementptr (i32, i32* null, i32 1) to i64), i64 2)    8
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from optpy.asm.lexer import NAME_CHARACTERS
from optpy.dialect.text import Edit, Field, in_code
from optpy.dialect.upgrade.old_text import PARSE_FAILURES, OldText, past_brackets
from optpy.ir import I1, ConstantInt, IntType, PointerType

_REMOVED = (
    "zext sext fptrunc fpext fptoui fptosi uitofp sitofp mul and or shl lshr ashr udiv sdiv urem "
    "srem fadd fsub fmul fdiv frem fneg icmp fcmp select extractvalue insertvalue"
).split()
_FLAG_ENDINGS = "uw sw ct eq ne gt ge lt le rd no ue se".split()
_ENDINGS = "|".join(sorted({word[-2:] for word in _REMOVED + _FLAG_ENDINGS}))
# A search is fast only from a fixed character, so this finds the `(` and then looks behind it.
_OPERANDS = rf"\((?:(?<=(?:{_ENDINGS}) \()|(?<=(?:{_ENDINGS})\())"
_OPCODE = re.compile(
    rf"(?<![{NAME_CHARACTERS}%@!#])(?:{'|'.join(_REMOVED)})"
    r"(?: (?:nuw|nsw|exact|eq|ne|true|false|ord|uno|[osu][egln][qte]))*+ ?\Z"
)
_LONGEST_OPCODE = 20
_WIDEST_INTEGER = 1 << 12
_BINARY: dict[str, Callable[[ConstantInt, ConstantInt], int]] = {
    "add": lambda a, b: a.value + b.value,
    "sub": lambda a, b: a.value - b.value,
    "mul": lambda a, b: a.value * b.value,
    "and": lambda a, b: a.value & b.value,
    "or": lambda a, b: a.value | b.value,
    "xor": lambda a, b: a.value ^ b.value,
    "shl": lambda a, b: a.value << b.unsigned,
    "lshr": lambda a, b: a.unsigned >> b.unsigned,
    "ashr": lambda a, b: a.value >> b.unsigned,
    "udiv": lambda a, b: a.unsigned // b.unsigned,
    "urem": lambda a, b: a.unsigned % b.unsigned,
    "sdiv": lambda a, b: abs(a.value) // abs(b.value) * (1 if a.value * b.value > 0 else -1),
    "srem": lambda a, b: abs(a.value) % abs(b.value) * (1 if a.value > 0 else -1),
}


def removed_expressions(text: str) -> Iterator[tuple[int, int]]:
    """The start and the end of each one that is not inside another."""
    end = 0
    for found in in_code(_OPERANDS, text):
        opener = found.start()
        if opener >= end and (head := _OPCODE.search(text, opener - _LONGEST_OPCODE, opener)):
            try:
                end = past_brackets(text, opener)
            except ValueError:
                return
            yield head.start(), end


def split_expression(old: OldText, text: str) -> tuple[list[str], list[Field]]:
    """The opcode with its flags, and the operands. A type by itself is an operand without value."""
    scanner, words = old.user.scan(text), []
    while scanner.peek() != "(":
        words.append(scanner.take())
        if words[-1] == "inrange":  # It is only a hint, and an instruction cannot have it.
            words.pop()
            scanner.skip_brackets()
    fields = []
    while scanner.take() != ")":
        scanner.accept("inrange")
        fields.append(scanner.field() if scanner.at_type() else scanner.bare_value())
    return words, fields


def fold_expressions(old: OldText) -> Iterator[Edit]:
    for start, end in removed_expressions(old.text):
        if (number := folded(old, old.text[start:end])) is not None:
            yield start, end, number


def folded(old: OldText, text: str, may_use_layout: bool = True) -> str | None:
    """The literal that an expression equals, if there is one."""
    with suppress(*PARSE_FAILURES, ZeroDivisionError):
        if may_use_layout or "getelementptr" not in text:
            result = _evaluate(old, text)
            return str(result.value) if result.type is not I1 else str(bool(result.value)).lower()
    return None


def _evaluate(old: OldText, text: str) -> ConstantInt:
    """Flags are ignored: they can only add poison, which any value refines."""
    (opcode, *flags), fields = split_expression(old, text)
    if opcode == "ptrtoint":
        return ConstantInt(_integer_type(old, fields[1]), _address(old, fields[0]))
    first, *others = (_integer(old, field) for field in fields if field.value)
    if opcode in ("zext", "sext", "trunc"):
        number = first.value if opcode == "sext" else first.unsigned
        return ConstantInt(_integer_type(old, fields[1]), number)
    if opcode == "select":
        return others[0 if first.value else 1]
    (second,) = others
    if second.type is not first.type or ("sh" in opcode and second.unsigned >= first.type.bits):
        raise ValueError(text)
    if opcode == "icmp":
        left, right = (x.value if flags[0][0] == "s" else x.unsigned for x in (first, second))
        if flags[0][-2:] not in ("eq", "ne", "lt", "le", "gt", "ge"):
            raise ValueError(text)
        return ConstantInt(I1, getattr(operator, flags[0][-2:])(left, right))
    return ConstantInt(first.type, _BINARY[opcode](first, second))


def _integer(old: OldText, field: Field) -> ConstantInt:
    type, text = _integer_type(old, field), field.value
    if text.endswith(")"):
        return _evaluate(old, text)
    return ConstantInt(type, text == "true" if text in ("true", "false") else int(text))


def _integer_type(old: OldText, field: Field) -> IntType:
    type = old.opaque_type(field.type)
    if not isinstance(type, IntType) or type.bits >= _WIDEST_INTEGER:
        raise ValueError(field.text)
    return type


def _address(old: OldText, field: Field) -> int:
    """The value of a pointer that is an offset from null, as in `sizeof` and `offsetof`."""
    if old.opaque_type(field.type) is not PointerType(0):
        raise ValueError(field.text)
    if field.value == "null":
        return 0
    words, fields = split_expression(old, field.value)
    if words[0] == "bitcast":
        return _address(old, fields[0])
    source = old.opaque_type(fields[0].type)
    if words[0] != "getelementptr" or not old.layout.is_sized(source):
        raise ValueError(field.text)
    *_, last = old.element_spans(source, [_integer(old, each).value for each in fields[2:]])
    return (_address(old, fields[1]) + last.start) % (1 << old.layout.index_bits())
