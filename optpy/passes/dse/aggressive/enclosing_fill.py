"""A write of constant bytes is redundant inside an earlier write that has the same bytes there.

    store i64 u0x1122334455667788, ptr %p
    store i16 u0x7788, ptr %p              ; goes if little-endian

The earlier write is a constant store, a `memset` or a zeroing allocation. Only constants whose
every bit is known count. A store leaves padding undefined, as it does the spare bits of an `i20`,
and a null pointer outside address space 0 need not consist of zeros on the target.
"""

from __future__ import annotations

from typing import Literal, cast

from optpy.ir import (
    ConstantAggregate,
    ConstantBytes,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    DataLayout,
    FloatType,
    IntType,
    Null,
    PointerType,
    StructType,
    Type,
    Value,
    VectorType,
)
from optpy.passes.dse.state import Edit

RULE = "dse-enclosing-fill", Edit("EnclosingFill", "Number of writes of bytes that a fill left")


def pattern_of(value: Value, layout: DataLayout) -> bytes | None:
    """The bytes of a constant in memory, or just one if all are the same."""
    order: Literal["big", "little"] = "big" if layout.is_big_endian else "little"
    if not isinstance(value, _CONSTANTS) or not _is_dense(value.type, layout):
        return None
    if value.is_zero:
        return b"\0"
    found = bytearray()
    pending: list[Value] = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, ConstantInt):
            found += part.unsigned.to_bytes(part.type.bits // 8, order)
        elif isinstance(part, ConstantFloat) and part.type.bits <= 64:
            found += part.bits.to_bytes(part.type.bits // 8, order)
        elif isinstance(part, ConstantBytes):
            found += part.data
        elif isinstance(part, Null):
            found += bytes(layout.store_size(part.type))
        elif isinstance(part, ConstantAggregate):
            pending += reversed(part.operands)
        elif isinstance(part, ConstantExpr) and part.opcode == "splat":
            pending += part.operands * cast(VectorType, part.type).count
        else:
            return None
    return bytes(found[:1] if len(set(found)) == 1 else found)


def agree(fill: bytes, fill_size: int, wanted: bytes, size: int, start: int) -> bool:
    """Whether two patterns are the same where they overlap. `wanted` is `start` bytes in."""
    low, high = max(start, 0), min(start + size, fill_size)
    if low >= high:
        return True
    if len(fill) == 1 and len(wanted) == 1:
        return fill == wanted
    return _cut(fill, low, high) == _cut(wanted, low - start, high - start)


_CONSTANTS = (ConstantInt, ConstantFloat, ConstantBytes, Null, ConstantAggregate, ConstantExpr)


def _cut(pattern: bytes, low: int, high: int) -> bytes:
    return pattern * (high - low) if len(pattern) == 1 else pattern[low:high]


def _is_dense(type: Type, layout: DataLayout) -> bool:
    """Whether a constant of this type sets every bit of the bytes that it is stored in."""
    if not layout.is_sized(type) or layout.is_scalable(type):
        return False
    pending, seen = [type], {type}
    while pending:
        part = pending.pop()
        if isinstance(part, (IntType, FloatType)):
            is_dense = part.bits % 8 == 0
        elif isinstance(part, PointerType):
            is_dense = part.address_space == 0
        elif isinstance(part, StructType):
            is_dense = sum(map(layout.store_size, part.elements)) == layout.store_size(part)
        elif part.is_aggregate or isinstance(part, VectorType):
            is_dense = layout.store_size(part.contained[0]) == layout.alloc_size(part.contained[0])
        else:
            is_dense = False
        if not is_dense:
            return False
        pending += [each for each in part.contained if each not in seen]
        seen.update(part.contained)
    return True
