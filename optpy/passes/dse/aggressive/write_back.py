"""A store of a value leaves that value in every place that it equals or is disjoint from.

    %v = load i32, ptr %p, align 4
    store i32 %v, ptr %q, align 4
    store i32 %v, ptr %p, align 4     ; goes

Two addresses that are multiples of one alignment are equal, or at least that far apart. If the
value is no larger, the store to `%q` either misses `%p` or puts `%v` there again. With `align 2`
it could put the low half of `%v` over the high half.
"""

from __future__ import annotations

from optpy.ir import Instruction, Store
from optpy.passes.dse.state import Edit

RULE = "dse-write-back", Edit("WriteBack", "Number of values written back past a store of them")


def are_equal_or_disjoint(first: Instruction, second: Instruction, size: int | None) -> bool:
    """For two writes of one value, which has `size` bytes."""
    return (
        isinstance(first, Store)
        and isinstance(second, Store)
        and size is not None
        and size <= min(first.align, second.align)
        # Another address space may show the same memory at an offset that is not aligned.
        and first.address.type is second.address.type
    )
