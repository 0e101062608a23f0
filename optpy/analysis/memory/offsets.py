"""Offsets that depend on variables, as sums of multiples of them.

`a[i + 1]` is 4 bytes after `a[i]`, and `a[i].x` never overlaps `a[j].y`, whatever `i` and `j` are.
A sum equals the true offset modulo the width of the index type. `is_exact` says more: nothing in
it wraps. A variable is taken to have one value in both of the sums that are compared.
"""

from __future__ import annotations

from math import gcd
from typing import NamedTuple, TypeAlias, cast

from optpy.analysis.memory.pointers import Pointers, offset_parts
from optpy.ir import BinaryOp, Cast, ConstantInt, GetElementPtr, IntType, Value

MAX_STEPS = 10

# An integer, and whether it is read as signed.
Variable: TypeAlias = tuple[Value, bool]


class Sum(NamedTuple):
    """`base + constant + terms`. If it has a `minimum`, it is at least that far past `base`."""

    base: Value
    constant: int
    terms: dict[Variable, int]
    is_exact: bool
    minimum: int | None


class Difference(NamedTuple):
    """How far one address is past another, in an index type of `bits`."""

    constant: int
    terms: dict[Variable, int]
    is_exact: bool
    bits: int

    def separates(self, first_size: int | None, second_size: int | None) -> bool:
        """Whether two accesses of at most these sizes, this far apart, cannot overlap."""
        low = high = self.constant
        stride = 0 if self.is_exact else 1 << self.bits
        for variable, scale in self.terms.items():
            stride = gcd(stride, scale)
            ends = [scale * end for end in _range(*variable)]
            low += min(ends)
            high += max(ends)
        if first_size is not None and second_size is not None and stride:
            rest = self.constant % stride
            if rest >= first_size and stride - rest >= second_size:
                return True
        if not self.is_exact and max(-low, high) >> self.bits - 1:
            return False
        return (first_size is not None and low >= first_size) or (
            second_size is not None and -high >= second_size
        )


def sum_of(anchor: Value, pointers: Pointers) -> Sum:
    """Decompose an anchor further, through the `getelementptr`s with variable indices."""
    bits = pointers.index_bits(anchor)
    constant = 0
    minimum: int | None = 0
    terms: dict[Variable, int] = {}
    is_exact = True
    for _ in range(MAX_STEPS):
        if anchor.opcode != "getelementptr":
            break
        gep = cast(GetElementPtr, anchor)
        parts = offset_parts(gep, pointers.layout)
        if parts is None:
            break
        _, anchor, offset = pointers.trace(gep.operands[0])
        constant += offset + parts[0]
        is_exact = is_exact and "inbounds" in gep.flags
        if minimum is not None:
            minimum = minimum + offset + parts[0] if is_exact and "nuw" in gep.flags else None
        for index, stride in parts[1]:
            variable, scale, addend, index_is_exact = _linear(index, bits)
            terms[variable] = terms.get(variable, 0) + scale * stride
            constant += addend * stride
            is_exact = is_exact and index_is_exact
    return Sum(anchor, constant, terms, is_exact, minimum)


def difference(first: Sum, second: Sum, extra: int, bits: int) -> Difference | None:
    """`second + extra - first`, for sums with one base. None if its sign is ambiguous."""
    terms = dict(second.terms)
    for variable, scale in first.terms.items():
        terms[variable] = terms.get(variable, 0) - scale
    terms = {variable: scale for variable, scale in terms.items() if scale % (1 << bits)}
    constant = second.constant + extra - first.constant
    half = 1 << bits - 1
    if constant % (2 * half) == half:
        return None
    is_exact = first.is_exact and second.is_exact and -half <= constant < half
    return Difference((constant + half) % (2 * half) - half, terms, is_exact, bits)


def _linear(index: Value, bits: int) -> tuple[Variable, int, int, bool]:
    """An index as `variable * scale + addend`, and whether that holds without wrapping."""
    scale, addend, is_signed = 1, 0, True
    is_exact = _width(index) <= bits
    for _ in range(MAX_STEPS):
        # A narrow index is extended, and `sext(i + 1)` is `sext(i) + 1` only without wrapping.
        may_wrap = _width(index) >= bits
        if isinstance(index, Cast):
            if index.opcode == "zext":
                is_signed = "nneg" in index.flags
            elif index.opcode != "sext" or not is_signed:
                break
            index = index.operands[0]
            continue
        if not isinstance(index, BinaryOp) or not isinstance(index.operands[1], ConstantInt):
            break
        right = index.operands[1]
        amount = right.value if is_signed else right.unsigned
        opcode = "add" if "disjoint" in index.flags else index.opcode
        keeps_value = ("nsw" if is_signed else "nuw") in index.flags or "disjoint" in index.flags
        if not keeps_value and not may_wrap:
            break
        if opcode == "add":
            addend += scale * amount
        elif opcode == "sub":
            addend -= scale * amount
        elif opcode == "mul":
            scale *= amount
        elif opcode == "shl" and right.unsigned < right.type.bits:
            scale <<= right.unsigned
        else:
            break
        is_exact = is_exact and keeps_value
        index = index.operands[0]
    return (index, is_signed), scale, addend, is_exact


def _width(integer: Value) -> int:
    return cast(IntType, integer.type).bits


def _range(value: Value, is_signed: bool) -> tuple[int, int]:
    """The least and the greatest value."""
    width = _width(value)
    if isinstance(value, BinaryOp):
        right = value.operands[1]
        if isinstance(right, ConstantInt) and right.value > 0:
            if value.opcode == "and":
                return 0, right.value
            if value.opcode == "urem":
                return 0, right.value - 1
            if value.opcode == "lshr" and right.value < width:
                return 0, (1 << width - right.value) - 1
    return (-1 << width - 1, (1 << width - 1) - 1) if is_signed else (0, (1 << width) - 1)
