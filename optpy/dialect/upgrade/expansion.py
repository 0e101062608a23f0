"""Compute a removed constant expression with instructions, where it is an instruction's operand.

    ret i64 or (i64 ptrtoint (i8* @g to i64), i64 1)

    %constexpr.0 = or i64 ptrtoint (i8* @g to i64), 1
    ret i64 %constexpr.0

The new instructions are in the syntax of the old text, so the result can take that text's place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from optpy.dialect.text import Edit, Field, Statement, constant_fields, normalize, splice
from optpy.dialect.upgrade.expressions import folded, removed_expressions, split_expression
from optpy.dialect.upgrade.old_text import PARSE_FAILURES, OldText
from optpy.ir.instructions.operations import BINARY_OPCODES, CAST_OPCODES

# These must come first in their block, and most of their operands must be constants.
_PADS = ("landingpad", "catchpad", "cleanuppad", "catchswitch")
_BRANCHES = ("br", "switch", "indirectbr", "invoke", "callbr", "catchret", "cleanupret")
_DIVISIONS = ("udiv", "urem", "sdiv", "srem")
_DEBUG_RECORD = re.compile(r"#dbg_|[^@]*@llvm\.dbg\.")


def expand_expressions(old: OldText) -> Iterator[Edit]:
    starts = [start for start, _ in removed_expressions(old.text)]
    expander = _Expander(old)
    for _, body in old.functions_at(starts):
        with suppress(*PARSE_FAILURES):
            yield from list(expander.function(body))


def _is_positive(type: str, value: str) -> bool:
    """A literal wraps, so `i8 255` is -1."""
    return value.isdigit() and 0 < int(value).bit_length() < int(type[1:])


def _branches(body: dict[int, Statement]) -> dict[str, int]:
    """For each label, the offset of its block's branch, before which phi operands are computed.

    No earlier place will do: a coroutine may resume on another thread, where a thread-local
    variable has another address. The key "" has the entry block's branch, which dominates every
    edge. It serves the blocks that have no label in the text, or that end in a `catchswitch`.
    """
    branches: dict[str, int] = {}
    block = ""
    for start, (_, _, label, _, opcode) in body.items():
        if label:
            block = normalize(f"%{label}")
        elif opcode == "catchswitch":
            block = ""
        elif opcode in _BRANCHES:
            branches.setdefault("", start)
            branches.setdefault(block, start)
    return branches


class _Expander:
    def __init__(self, old: OldText) -> None:
        self._old = old
        self._prefix = "%constexpr."
        while self._prefix[1:] in old.text:
            self._prefix += "x."
        self._count = 0
        self._pending: list[str] = []

    def function(self, body: dict[int, Statement]) -> Iterator[Edit]:
        self._count = 0
        ahead: dict[int, list[str]] = {start: [] for start in body}
        branches = _branches(body)
        for start, (_, text, _, _, opcode) in body.items():
            spans = self._unfoldable(text)
            if spans and _DEBUG_RECORD.match(text):  # Debug info must not change the code.
                yield from ((start + low, start + high, "undef") for low, high in spans)
            elif spans and opcode not in _PADS:
                fields = self._old.user.instruction(text).fields
                # A phi must have one value for all the edges from one block.
                values: dict[tuple[int, str], str] = {}
                for index, field in enumerate(fields):
                    if not self._unfoldable(field.value):
                        continue
                    place = start
                    if opcode == "phi":
                        place = branches.get(normalize(fields[index + 1].value), branches[""])
                    self._pending, key = ahead[place], (place, field.value)
                    if opcode != "phi" or key not in values:
                        values[key] = self._value(field, is_speculated=opcode == "phi")
                    yield start + field.value_start, start + field.end, values[key]
        for start, lines in ahead.items():
            if lines:
                yield start, start, "".join(f"{line}\n  " for line in lines)

    def _unfoldable(self, text: str) -> list[tuple[int, int]]:
        """Without a layout, a size is left to the target that the module is compiled for."""
        return [
            (start, end)
            for start, end in removed_expressions(text)
            if folded(self._old, text[start:end], bool(self._old.layout.text)) is None
        ]

    def _emit(self, instruction: str) -> str:
        name = f"{self._prefix}{self._count}"
        self._count += 1
        self._pending.append(f"{name} = {instruction}")
        return name

    def _value(self, field: Field, is_speculated: bool) -> str:
        """The field's own value, or the name of a new instruction that computes it."""
        if field.type == "metadata" or not self._unfoldable(field.value):
            return field.value
        if field.value[0] in "{[<":
            return self._aggregate(field, is_speculated)
        words, fields = split_expression(self._old, field.value)
        opcode, head = words[0], " ".join(words)
        if opcode == "splat":  # It is no instruction.
            raise ValueError(field.value)
        types = [each.text[: each.type_end - each.start] for each in fields]
        values = [self._value(each, is_speculated) for each in fields]
        if opcode in _DIVISIONS and is_speculated and not _is_positive(types[1], values[1]):
            return self._safe_division(opcode, types[0], *values)
        if opcode in BINARY_OPCODES or opcode in ("icmp", "fcmp"):
            types[1] = ""
        operands = [f"{type} {value}".strip() for type, value in zip(types, values, strict=True)]
        return self._emit(f"{head} {(' to ' if opcode in CAST_OPCODES else ', ').join(operands)}")

    def _aggregate(self, field: Field, is_speculated: bool) -> str:
        type = self._old.user.show(field.type)
        elements = list(enumerate(constant_fields(self._old.user.scan(field.value))))
        computed = [(index, each) for index, each in elements if self._unfoldable(each.value)]
        result = splice(field.value, [(x.value_start, x.end, "undef") for _, x in computed])
        is_vector = re.match(r"<\s*\d", type)
        opcode, index_type = ("insertelement", "i32 ") if is_vector else ("insertvalue", "")
        for index, each in computed:
            element = f"{self._old.user.show(each.type)} {self._value(each, is_speculated)}"
            result = self._emit(f"{opcode} {type} {result}, {element}, {index_type}{index}")
        return result

    def _safe_division(self, opcode: str, type: str, dividend: str, divisor: str) -> str:
        """A division that cannot trap, as the program may never take the edge that needs it.

        It divides by 1 in place of 0, and of -1 if it is signed.
        """
        if not re.fullmatch(r"i\d\d+|i[2-9]", type):
            raise ValueError(type)
        emit = self._emit
        divisor = emit(f"freeze {type} {divisor}")
        if opcode[0] == "s":
            may_trap = emit(f"icmp ult {type} {emit(f'add {type} {divisor}, 1')}, 2")
        else:
            may_trap = emit(f"icmp eq {type} {divisor}, 0")
        if opcode == "sdiv":  # x / -1 is -x / 1.
            negated = emit(f"sub {type} 0, {dividend}")
            dividend = emit(f"select i1 {may_trap}, {type} {negated}, {type} {dividend}")
        divisor = emit(f"select i1 {may_trap}, {type} 1, {type} {divisor}")
        return emit(f"{opcode} {type} {dividend}, {divisor}")
