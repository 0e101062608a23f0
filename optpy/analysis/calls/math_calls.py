"""Calls to the math library whose constant arguments are no domain error and no range error."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable

from optpy.ir import DOUBLE, FLOAT, CallBase, ConstantFloat, Value

# The least and the greatest argument whose result is finite: for `double`, then for `float`.
_RANGES = {
    "exp": ((-745.0, 709.0), (-103.0, 88.0)),
    "exp2": ((-1074.0, 1023.0), (-149.0, 127.0)),
    "sinh": ((-710.0, 710.0), (-89.0, 89.0)),
    "cosh": ((-710.0, 710.0), (-89.0, 89.0)),
    "asin": ((-1.0, 1.0), (-1.0, 1.0)),
    "acos": ((-1.0, 1.0), (-1.0, 1.0)),
}


def _has_finite_power(base: float, exponent: float) -> bool:
    try:
        power = abs(math.pow(base, exponent))
    except (OverflowError, ValueError):
        return False
    return not base or 1e-37 < power < 1e38


def _has_remainder(dividend: float, divisor: float) -> bool:
    return math.isnan(dividend) or math.isnan(divisor) or (math.isfinite(dividend) and divisor != 0)


_DOMAINS: dict[str, Callable[..., bool]] = {
    **dict.fromkeys(["log", "log2", "log10"], lambda x: not x <= 0),
    **dict.fromkeys(["sin", "cos"], lambda x: not math.isinf(x)),
    **dict.fromkeys(["fmod", "remainder"], _has_remainder),
    "tan": math.isfinite,
    "atan": lambda x: True,
    "sqrt": lambda x: not x < 0,
    # A result that underflows to zero is a range error.
    "atan2": lambda y, x: x != 0 if y == 0 else not abs(math.atan2(y, x)) < 1e-37,
    "pow": _has_finite_power,
}


def cannot_set_errno(call: CallBase, name: str) -> bool:
    """`name` is the library function that `call` calls."""
    family = name if name in _DOMAINS or name in _RANGES else name[:-1]
    numbers = [number for number in map(_number, call.arguments) if number is not None]
    if not numbers or len(numbers) != len(call.arguments) or call.has_attribute("strictfp"):
        return False
    if family in _RANGES:
        least, greatest = _RANGES[family][call.type is FLOAT]
        return not (numbers[0] < least or numbers[0] > greatest)
    return family in _DOMAINS and _DOMAINS[family](*numbers)


def _number(value: Value) -> float | None:
    if not isinstance(value, ConstantFloat) or value.type not in (FLOAT, DOUBLE):
        return None
    code = ">f" if value.type is FLOAT else ">d"
    return float(struct.unpack(code, value.bits.to_bytes(value.type.bits // 8))[0])
