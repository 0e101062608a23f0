"""Accesses at constant addresses alias only if their ranges overlap.

    store i32 1, ptr inttoptr (i64 4096 to ptr)        ; goes
    %v = load i32, ptr inttoptr (i64 4100 to ptr)
    store i32 2, ptr inttoptr (i64 4096 to ptr)

Within one address space, different addresses are different bytes. Two spaces may show the same
memory at different addresses. Addresses are taken modulo the width of a pointer, since `inttoptr`
truncates and a range may wrap.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import Location, constant_offset
from optpy.ir import ConstantInt, DataLayout, GetElementPtr, Null, PointerType, User
from optpy.passes.dse.state import Edit

RULE = (
    "dse-constant-addresses",
    Edit("ConstantAddresses", "Number of removed writes kept apart by constant addresses"),
    "their constant addresses do not overlap",
)
_MAY_BE_CONSTANT = ("inttoptr", "getelementptr")


def are_at_different_addresses(layout: DataLayout, a: Location, b: Location) -> bool:
    if a.anchor.opcode not in _MAY_BE_CONSTANT and type(a.anchor) is not Null:
        return False
    if a.size is None or b.size is None or a.pointer.type is not b.pointer.type:
        return False
    first, second = _address(layout, a), _address(layout, b)
    if first is None or second is None:
        return False
    space = cast(PointerType, a.pointer.type).address_space
    bits = layout.pointer_bits(space)
    # A narrower index wraps within the low bits of the address, and leaves the rest.
    if layout.is_non_integral(space) or layout.index_bits(space) != bits:
        return False
    return (second - first) % (1 << bits) >= a.size and (first - second) % (1 << bits) >= b.size


def _address(layout: DataLayout, location: Location) -> int | None:
    pointer, offset = location.anchor, location.offset
    while pointer.opcode == "getelementptr":
        step = constant_offset(cast(GetElementPtr, pointer), layout)
        if step is None:
            return None
        pointer, offset = cast(User, pointer).operands[0], offset + step
    # An `addrspacecast` on the way to the anchor may have changed the address.
    if pointer.type is not location.pointer.type:
        return None
    if isinstance(pointer, Null):
        return offset
    number = cast(User, pointer).operands[0] if pointer.opcode == "inttoptr" else None
    return number.unsigned + offset if isinstance(number, ConstantInt) else None
