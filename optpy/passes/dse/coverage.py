"""How much of an earlier write a later one overwrites."""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import WRITE
from optpy.analysis.memory import (
    DEFINITION,
    EXACT,
    MEMORY_INTRINSICS,
    Access,
    Flow,
    Location,
    MemoryAnalysis,
    MemoryObject,
)
from optpy.ir import Argument, AtomicRMW, CallBase, CmpXchg, Store, Value, VectorType
from optpy.passes.dse.plain_calls import is_plain_call
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import LIFETIME_END, Write

NOTHING, PART, ALL = range(3)

# If they return at all, these have written their whole length.
_CHECKED = ("__memset_chk", "__memcpy_chk")


def is_same_iteration(flow: Flow, earlier: Write, later: Access) -> bool:
    """Whether the two can be compared as if no back edge had been taken in between.

    After `for (i...) a[i] = 0;`, a store to `a[i]` overwrites only the last of those stores.
    """
    block = earlier.access.block
    return (
        block is later.block
        or flow.in_same_loop(block, later.block)
        or flow.is_loop_invariant(earlier.location.pointer)
    )


def coverage(memory: MemoryAnalysis, later: Write, written: Location, earlier: Write) -> int:
    """`ALL`, `PART` or `NOTHING`: what `later` is sure to overwrite by writing `written`."""
    dead = earlier.location
    target = written.object
    if target is not dead.object and not (target.is_merge or dead.object.is_merge):
        return NOTHING
    size = written.size if written.extent == EXACT or later.name in _CHECKED else None
    is_known_object = size is not None and target is dead.object and target.is_identified
    if is_known_object and size == memory.pointers.size_of(target):
        found = ALL
    elif size is None or dead.extent != EXACT:
        is_same = _has_same_extent(memory, later, earlier)
        found = ALL if is_same and memory.aliasing.distance(written, dead) == 0 else NOTHING
    else:
        start = memory.aliasing.distance(written, dead)
        if start is None:
            return NOTHING
        end = start + (dead.size or 0)
        overlaps = size > 0 and end > 0 and start < size
        found = ALL if start >= 0 and end <= size else PART if overlaps else NOTHING
    return found if found and is_same_iteration(memory.flow, earlier, later.access) else NOTHING


def overwrites(memory: MemoryAnalysis, later: Write, earlier: Write) -> bool:
    if later.location.anchor is earlier.location.anchor and not later.mask & earlier.mask:
        return False
    return coverage(memory, later, later.location, earlier) == ALL


def needs_plain_first_write(memory: MemoryAnalysis, target: MemoryObject) -> bool:
    """`initializes` makes it undefined for the first write of a byte to be volatile or atomic."""
    if target.is_merge:
        origins = memory.pointers.origins(target) or ()
        return any(needs_plain_first_write(memory, origin) for origin in origins)
    return isinstance(target.value, Argument) and "initializes" in target.value.attributes


def is_atomic(access: Access) -> bool:
    """Whether this is an atomic write."""
    if access.effects is not None:
        return access.effects.name.endswith(".unordered.atomic")
    if access.kind != DEFINITION:
        return False
    instruction = access.instruction
    return isinstance(instruction, (Store, AtomicRMW, CmpXchg)) and bool(instruction.ordering)


def is_volatile_or_atomic(access: Access) -> bool:
    """Whether this is a volatile or atomic write."""
    instruction, effects = access.instruction, access.effects
    if effects is not None:
        return is_atomic(access) or effects.is_volatile(cast(CallBase, instruction))
    return is_atomic(access) or (isinstance(instruction, Store) and instruction.is_volatile)


def may_hide_atomic_write(access: Access) -> bool:
    """Whether this is a call that may write atomically, which even `nosync` allows."""
    effects = access.effects
    return effects is not None and not effects.name and bool(effects.visible & WRITE)


def may_write_atomically(access: Access) -> bool:
    """Whether this is, or may call, a volatile or atomic write."""
    return access.kind == DEFINITION and (
        is_volatile_or_atomic(access) or may_hide_atomic_write(access)
    )


def must_follow(state: State, access: Access, first: Location) -> bool:
    """Whether this may be a volatile or atomic write to bytes that `first` initializes."""
    if not may_write_atomically(access):
        return False
    memory, first = state.memory, first.without_type()
    if access.effects is not None:
        return memory.may_write(access.instruction, first) and not is_plain_call(state, access)
    return bool(memory.aliasing.alias(cast(Location, memory.location(access.instruction)), first))


def ends_object(memory: MemoryAnalysis, access: Access, target: Location) -> bool:
    """Whether this is the `lifetime.end` of the location's object, or frees it."""
    effects = access.effects
    if effects is None:
        return False
    index = 0 if effects.name == LIFETIME_END else effects.freed
    if index is None or memory.pointers.is_own_allocator(cast(CallBase, access.instruction)):
        return False
    _, anchor, offset = memory.pointers.trace(access.instruction.operands[index])
    return anchor is target.object.value and not offset


def _has_same_extent(memory: MemoryAnalysis, later: Write, earlier: Write) -> bool:
    """Whether two writes whose bytes are not known touch the same ones, given one address."""
    if not later.name:
        return False
    first, second = earlier.instruction.operands, later.instruction.operands
    if later.name in MEMORY_INTRINSICS and earlier.name in MEMORY_INTRINSICS:
        return first[2] is second[2] and _are_invariant(memory.flow, first[2:3], later, earlier)
    if later.name != earlier.name or later.name not in ("llvm.masked.store", "llvm.vp.store"):
        return False
    old, new = cast(VectorType, first[0].type), cast(VectorType, second[0].type)
    bits = memory.layout.size_in_bits
    # What follows the value and the pointer is the mask, and the length if there is one.
    rest = slice(2, len(cast(CallBase, later.instruction).arguments))
    return (
        bits(old.element) == bits(new.element)
        and first[rest] == second[rest]
        and _are_invariant(memory.flow, first[rest], later, earlier)
    )


def _are_invariant(flow: Flow, operands: tuple[Value, ...], later: Write, earlier: Write) -> bool:
    """Whether operands that two writes share have the same values at both.

    After `for (n...) memset(p, 1, n);`, a `memset(p, 2, n)` may be shorter than some of those.
    """
    block = earlier.access.block
    return (
        block is later.access.block
        or not flow.in_cycle(block)
        or all(map(flow.is_loop_invariant, operands))
    )
