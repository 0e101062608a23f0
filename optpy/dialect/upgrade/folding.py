"""Fold the constant expressions that LLVM has removed, if all operands are integer literals."""

from __future__ import annotations

import operator
from collections.abc import Callable

from optpy.asm.lexer import NAME_CHARACTERS
from optpy.dialect.text import Scanner
from optpy.ir import I1, ConstantInt, IntType

_FLAGS = frozenset("nuw nsw exact".split())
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
_CASTS = ("zext", "sext", "trunc")
# A search is fast only from a fixed character, so this finds the `(` and then looks behind it.
OPERANDS = r"\((?:(?<= \()|(?<=(?:xt|ul|nd|or|hl|hr|iv|em|ct)\())i\d+ [-\da-z]"
REMOVED_OPCODE = (
    rf"(?<![{NAME_CHARACTERS}%@])(?:[zs]ext|mul|and|or|shl|[al]shr|[us](?:div|rem)|icmp|select)"
    r"(?: [a-z]{2,5})*+ ?\Z"
)


def folded(scanner: Scanner) -> str | None:
    """The literal for the expression that `scanner` is at."""
    try:
        result = _evaluate(scanner, I1)
    except (ValueError, LookupError, ZeroDivisionError):
        return None
    return str(result.value) if result.type is not I1 else str(bool(result.value)).lower()


def _evaluate(scanner: Scanner, type: IntType) -> ConstantInt:
    opcode = scanner.take()
    if opcode not in (*_BINARY, *_CASTS, "icmp", "select"):
        return ConstantInt(type, opcode == "true" if opcode in ("true", "false") else int(opcode))
    predicate = scanner.take() if opcode == "icmp" else ""
    while scanner.peek() in _FLAGS:  # A flag can only add poison, which any value refines.
        scanner.take()
    operands = []
    while scanner.take() in ("(", ","):
        operands.append(_evaluate(scanner, _integer_type(scanner)))
    first = operands[0]
    if opcode in _CASTS:
        type = _integer_type(scanner)
        scanner.take()
        return ConstantInt(type, first.value if opcode == "sext" else first.unsigned)
    if opcode == "select":
        return operands[1 if first.value else 2]
    if opcode == "icmp":
        left, right = (each.value if predicate[0] == "s" else each.unsigned for each in operands)
        if predicate[-2:] not in ("eq", "ne", "lt", "le", "gt", "ge"):
            raise ValueError(predicate)
        return ConstantInt(I1, getattr(operator, predicate[-2:])(left, right))
    if "sh" in opcode and operands[1].unsigned >= first.type.bits:
        raise ValueError(opcode)
    return ConstantInt(first.type, _BINARY[opcode](first, operands[1]))


def _integer_type(scanner: Scanner) -> IntType:
    word = scanner.take()
    if word[0] != "i" or not 0 < int(word[1:]) < 1 << 12:
        raise ValueError(word)
    return IntType(int(word[1:]))
