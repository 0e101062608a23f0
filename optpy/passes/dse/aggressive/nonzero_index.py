"""`p[i]` does not alias `p[0]` if `i` is known not to be zero.

    %i = or i64 %n, 1
    %q = getelementptr inbounds i32, ptr %p, i64 %i
    store i32 1, ptr %p        ; goes
    %v = load i32, ptr %q
    store i32 2, ptr %p

In general, the accesses must overlap for just one value of the index, which it cannot have; and
`p[i]` does not alias `p[j]` if `i != j`. The scaled index must not wrap: without `inbounds`,
4 * 2**62 is zero again. An index is known by how it is computed, by its `range`, or by a condition.
"""

from __future__ import annotations

import operator
from typing import NamedTuple, cast

from optpy.analysis.memory import Location, Pointers, offset_parts
from optpy.ir import (
    Argument,
    BinaryOp,
    Cast,
    ConstantInt,
    GetElementPtr,
    Instruction,
    IntRange,
    IntType,
    MDTuple,
    Phi,
    Select,
    Value,
)
from optpy.passes.dse.aggressive.conditions import Comparison, Conditions, Place
from optpy.passes.dse.state import Edit

RULE = (
    "dse-nonzero-index",
    Edit("NonZeroIndex", "Number of removed writes kept apart by a known index"),
    "the index cannot have the value at which they overlap",
)

_MAX_STEPS = 10
_UNEQUAL = ("ne", "ult", "ugt", "slt", "sgt")


class _Element(NamedTuple):
    """The address `base + offset + index * stride`, in which the product does not wrap."""

    base: Value
    offset: int
    index_value: Value
    stride: int


class KnownIndices:
    def __init__(self, conditions: Conditions, pointers: Pointers) -> None:
        self._conditions = conditions
        self._pointers = pointers
        self._elements: dict[Value, _Element | None] = {}
        self._exclusions: dict[tuple[Value, int], list[Place]] = {}

    def separates(self, a: Location, b: Location) -> bool:
        if a.size is None or b.size is None or a.anchor is b.anchor:
            return False
        first, second = self._element(a.anchor), self._element(b.anchor)
        if first is not None and first.base is b.anchor:
            return self._misses(first, a, b)
        if second is not None and second.base is a.anchor:
            return self._misses(second, b, a)
        if first is None or second is None or first.base is not second.base:
            return False
        distance = second.offset + b.offset - first.offset - a.offset
        return (
            first.stride == second.stride
            and max(a.size - distance, b.size + distance) <= first.stride
            and self._differ(first.index_value, second.index_value, a, b)
        )

    def _element(self, anchor: Value) -> _Element | None:
        if anchor not in self._elements:
            self._elements[anchor] = self._decompose(anchor)
        return self._elements[anchor]

    def _decompose(self, gep: Value) -> _Element | None:
        pointers = self._pointers
        parts = offset_parts(gep, pointers.layout) if isinstance(gep, GetElementPtr) else None
        if parts is None or len(parts[1]) != 1:
            return None
        assert isinstance(gep, GetElementPtr)
        ((index, stride),) = parts[1]
        _, base, offset = pointers.trace(gep.base)
        offset += parts[0]
        bits, width = pointers.index_bits(gep), _width(index)
        if not stride or width > bits or abs(8 * offset) >> bits:
            return None
        if isinstance(index, Cast) and index.opcode in ("sext", "zext"):
            width = _width(index.operands[0]) + (index.opcode == "zext")
        may_wrap = "inbounds" not in gep.flags and stride << width > 1 << bits
        return None if may_wrap else _Element(base, offset, index, stride)

    def _misses(self, element: _Element, indexed: Location, fixed: Location) -> bool:
        distance = fixed.offset - indexed.offset - element.offset
        lowest = (distance - cast(int, indexed.size)) // element.stride + 1
        highest = (distance + cast(int, fixed.size) - 1) // element.stride
        if lowest != highest:
            return False
        value, number = element.index_value, lowest
        for _ in range(_MAX_STEPS):
            number %= 1 << _width(value)
            if _never_is(value, number) or self._conditions.hold_for(
                self._excluding(value, number), indexed, fixed, [value], []
            ):
                return True
            source = _solve(value, number)
            if source is None:
                break
            value, number = source
        return False

    def _excluding(self, value: Value, number: int) -> list[Place]:
        if (value, number) not in self._exclusions:
            self._exclusions[value, number] = [
                place for fact, place in self._conditions.about(value) if _excludes(fact, number)
            ]
        return self._exclusions[value, number]

    def _differ(self, i: Value, j: Value, a: Location, b: Location) -> bool:
        pairs = [(i, j)]
        if isinstance(i, Cast) and isinstance(j, Cast) and i.opcode == j.opcode in ("sext", "zext"):
            pairs.append((i.operands[0], j.operands[0]))
        for left, right in pairs:
            places = [
                place
                for fact, place in self._conditions.about(left)
                if fact.right is right and fact.predicate in _UNEQUAL
            ]
            if self._conditions.hold_for(places, a, b, [left], [right]):
                return True
        return False


def _width(integer: Value) -> int:
    return cast(IntType, integer.type).bits


def _excludes(fact: Comparison, number: int) -> bool:
    """Whether a comparison would be false if its left side had the bits of `number`."""
    predicate, _, right = fact
    if not isinstance(right, ConstantInt):
        return predicate == "ugt" and not number
    compare = getattr(operator, predicate[-2:])
    if predicate[0] == "s":
        return not compare(ConstantInt(right.type, number).value, right.value)
    return not compare(number, right.unsigned)


def _never_is(value: Value, number: int) -> bool:
    """Whether an integer cannot have the bits of `number`, wherever it is used."""
    if isinstance(value, BinaryOp) and isinstance(right := value.operands[1], ConstantInt):
        if value.opcode == "or":
            return bool(right.unsigned & ~number)
        return value.opcode == "add" and "nuw" in value.flags and number < right.unsigned
    if isinstance(value, (Phi, Select)):
        return _never_chooses(value, number)
    bounds: list[int] = []
    if isinstance(value, Argument) and isinstance(
        promised := value.attributes.get("range"), IntRange
    ):
        bounds = [promised.low, promised.high]
    elif isinstance(value, Instruction) and isinstance(
        node := value.get_metadata("range"), MDTuple
    ):
        bounds = [cast(ConstantInt, each).unsigned for each in node.operands]
    modulus = 1 << _width(value)
    return bool(bounds) and all(
        (number - low) % modulus >= (high - low) % modulus > 0
        for low, high in zip(bounds[::2], bounds[1::2], strict=True)
    )


def _never_chooses(merge: Phi | Select, number: int) -> bool:
    """For a choice among constants, or a counter that only rises from them."""
    values = merge.values if isinstance(merge, Phi) else merge.operands[1:]
    constants = [each for each in values if isinstance(each, ConstantInt)]
    others = {each for each in values if not isinstance(each, ConstantInt)}
    if not others:
        return all(each.unsigned != number for each in constants)
    # With two steps, one that is only `nuw` could turn negative, and one that is `nsw` reach zero.
    step = others.pop()
    if others or not isinstance(step, BinaryOp) or step.opcode != "add":
        return False
    counter, amount = step.operands
    return (
        counter is merge
        and isinstance(amount, ConstantInt)
        and amount.value > 0
        and ("nuw" in step.flags or "nsw" in step.flags)
        and all(each.value > number for each in constants)
    )


def _solve(value: Value, number: int) -> tuple[Value, int] | None:
    """An operand, and the only value of it for which `value` may be `number`."""
    if isinstance(value, Cast) and value.opcode in ("sext", "zext"):
        return value.operands[0], number
    if isinstance(value, BinaryOp):
        left, right = value.operands
        amount = right.value if isinstance(right, ConstantInt) else 0
        if amount and value.opcode in ("add", "sub"):
            return left, number - amount if value.opcode == "add" else number + amount
        scales = value.opcode == "shl" or (value.opcode == "mul" and amount)
        if scales and not number and ("nuw" in value.flags or "nsw" in value.flags):
            return left, 0
    return None
