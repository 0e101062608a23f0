"""Computing an instruction whose operands are constants.

As in LLVM, flags such as `nsw` are ignored: where they would make the result poison, any value
may stand for it. Only `float` and `double` are computed, and nothing is made of `undef`.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from optpy import ir
from optpy.ir import Constant, ConstantFloat, ConstantInt, Instruction, Poison, Type, Value

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_FORMATS: dict[Type, str] = {ir.FLOAT: ">f", ir.DOUBLE: ">d"}
_SMALLEST_NORMAL: dict[Type, float] = {ir.FLOAT: 2.0**-126, ir.DOUBLE: 2.0**-1022}
_PRECISION: dict[Type, int] = {ir.FLOAT: 24, ir.DOUBLE: 53}


def fold_constants(instruction: Instruction) -> Constant | None:
    """The constant that an instruction computes, or None if that is not known. Nothing is edited.

    It knows integer and floating-point operations, compares, casts between numbers and `select`,
    on scalars and on vectors.
    """
    return fold_with_operands(instruction, instruction.operands)


def fold_with_operands(instruction: Instruction, operands: Sequence[Value]) -> Constant | None:
    """As `fold_constants`, if the instruction had these operands."""
    kinds = (ir.BinaryOp, ir.Cast, ir.Compare, ir.Select)
    if not (isinstance(instruction, kinds) or instruction.opcode == "fneg"):
        return None
    type = instruction.type
    if not isinstance(type, ir.VectorType):
        return _fold_scalar(instruction, type, operands)
    has_lanes = all(getattr(each.type, "count", None) == type.count for each in operands[-1:])
    if type.is_scalable or not has_lanes:
        return None
    lanes = [
        _fold_scalar(instruction, type.scalar, [_lane(each, index) for each in operands])
        for index in range(type.count)
    ]
    known = [lane for lane in lanes if lane is not None]
    return ir.ConstantAggregate(type, known) if len(known) == type.count else None


def _lane(vector: Value, index: int) -> Value:
    if not isinstance(vector.type, ir.VectorType):
        return vector
    if isinstance(vector, ir.ConstantAggregate):
        return vector.operands[index]
    if isinstance(vector, ir.ConstantExpr) and vector.opcode == "splat":
        return vector.operands[0]
    if isinstance(vector, Poison):
        return Poison(vector.type.scalar)
    return ir.zero(vector.type.scalar) if isinstance(vector, ir.Null) else vector


def _fold_scalar(
    instruction: Instruction, type: Type, operands: Sequence[Value]
) -> Constant | None:
    opcode, first = instruction.opcode, operands[0]
    if opcode == "select":
        chosen = operands[2 if first.is_zero else 1] if isinstance(first, ConstantInt) else None
        return chosen if isinstance(chosen, Constant) and chosen.type is type else None
    if any(isinstance(each, Poison) for each in operands):
        # `x86_amx` has no constants.
        return None if str(type) == "x86_amx" else Poison(type)
    predicate = instruction.predicate if isinstance(instruction, ir.Compare) else ""
    integers = [each for each in operands if isinstance(each, ConstantInt)]
    if len(integers) == len(operands):
        if predicate:
            left, right = (
                each.value if predicate[0] == "s" else each.unsigned for each in integers
            )
            return ConstantInt(ir.I1, _RELATIONS[predicate[-2:]](left, right))
        return (
            _integer_operation(opcode, *integers)
            if integers[1:]
            else _cast_integer(opcode, integers[0], type)
        )
    floats = [
        each for each in operands if isinstance(each, ConstantFloat) and each.type in _FORMATS
    ]
    if len(floats) != len(operands):
        return None
    result = _float_operation(opcode, predicate, floats, type)
    return None if _may_flush(instruction, [*floats, result]) else result


def _integer_operation(opcode: str, left: ConstantInt, right: ConstantInt) -> Constant:
    type = left.type
    if opcode in _ARITHMETIC:
        return ConstantInt(type, _ARITHMETIC[opcode](left.value, right.value))
    if opcode in ("shl", "lshr", "ashr"):
        if right.unsigned >= type.bits:
            return Poison(type)
        shift = operator.lshift if opcode == "shl" else operator.rshift
        return ConstantInt(
            type, shift(left.value if opcode == "ashr" else left.unsigned, right.unsigned)
        )
    a, b = (each.value if opcode[0] == "s" else each.unsigned for each in (left, right))
    if b == 0 or (a, b) == (-1 << type.bits - 1, -1):
        return Poison(type)
    # LLVM rounds towards zero, and Python downwards.
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return ConstantInt(type, quotient if opcode.endswith("div") else a - quotient * b)


def _cast_integer(opcode: str, source: ConstantInt, type: Type) -> Constant | None:
    number = source.value if opcode in ("sext", "sitofp") else source.unsigned
    if isinstance(type, ir.IntType):
        return ConstantInt(type, number)
    if type not in _FORMATS:
        return None
    if opcode == "bitcast":
        return _float_from_bits(type, number)
    # Going by way of a double would round twice, so the last bit says whether anything was cut off.
    excess = max(0, abs(number).bit_length() - _PRECISION[type] - 2)
    leading = abs(number) >> excess | bool(abs(number) % (1 << excess))
    size = (
        math.inf if abs(number).bit_length() > 1024 else float(leading) * 2.0 ** min(excess, 1023)
    )
    return _float(type, -size if number < 0 else size)


def _float_operation(
    opcode: str, predicate: str, operands: list[ConstantFloat], type: Type
) -> Constant | None:
    first = operands[0]
    a, b = _number(first), _number(operands[-1])
    if opcode == "fcmp":
        is_unordered = math.isnan(a) or math.isnan(b)
        fixed = {"true": True, "false": False, "ord": not is_unordered, "uno": is_unordered}
        if predicate in fixed:
            return ConstantInt(ir.I1, fixed[predicate])
        return ConstantInt(
            ir.I1, predicate[0] == "u" if is_unordered else _RELATIONS[predicate[1:]](a, b)
        )
    if isinstance(type, ir.IntType):
        if opcode == "bitcast":
            return ConstantInt(type, first.bits)
        low = -1 << type.bits - 1 if opcode == "fptosi" else 0
        fits = math.isfinite(a) and low <= int(a) < low + (1 << type.bits)
        return ConstantInt(type, int(a)) if fits else Poison(type)
    if type not in _FORMATS:
        return None
    if opcode in ("fneg", "bitcast"):
        return _float_from_bits(type, first.bits ^ (opcode == "fneg") << first.type.bits - 1)
    if opcode == "fdiv":
        return _float(type, a / b if b else a * math.copysign(math.inf, b))
    if opcode == "frem":
        return _float(type, math.fmod(a, b) if b and not math.isinf(a) else math.nan)
    return _float(type, _ARITHMETIC[opcode[1:]](a, b) if operands[1:] else a)


def _may_flush(instruction: Instruction, values: Sequence[Value | None]) -> bool:
    """A function may ask for subnormal numbers to be taken as zero."""
    strings = instruction.function.attributes.function.strings if instruction.function else {}
    return any(key.startswith("denormal-fp-math") for key in strings) and any(
        isinstance(each, ConstantFloat) and 0 < abs(_number(each)) < _SMALLEST_NORMAL[each.type]
        for each in values
    )


def _number(constant: ConstantFloat) -> float:
    return float(
        *struct.unpack(_FORMATS[constant.type], constant.bits.to_bytes(constant.type.bits // 8))
    )


def _float(type: Any, number: float) -> ConstantFloat:
    try:
        # Of the NaNs that an operation may give, this is the one that it always may.
        return ConstantFloat(type, math.nan if math.isnan(number) else number)
    except OverflowError:
        return ConstantFloat(type, math.copysign(math.inf, number))


def _float_from_bits(type: Any, bits: int) -> ConstantFloat:
    (number,) = struct.unpack(_FORMATS[type], bits.to_bytes(type.bits // 8))
    if not math.isnan(number):
        return ConstantFloat(type, number)
    # A NaN keeps its payload. A `float` is spelled as the `double` of the same value.
    wide = bits if type is ir.DOUBLE else bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
    return ConstantFloat(type, f"0x{wide:016X}")
