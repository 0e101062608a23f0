"""Remove a write that repeats the last write to its location.

    store i32 %v, ptr %p              call void @llvm.memset(ptr %p, i8 0, i64 16)
    %x = load i32, ptr %p             %x = load i32, ptr %p
    store i32 %v, ptr %p   ; goes     store i32 0, ptr %p   ; goes

The bytes are there already. A call that reads what it writes, as `memmove` may, does something
new the second time, and stays.
"""

from __future__ import annotations

from operator import attrgetter
from typing import cast

from optpy.analysis.memory import DEFINITION, MEMORY_INTRINSICS, MEMSETS, USE, Access, MemoryObject
from optpy.ir import (
    I8,
    CallBase,
    ConstantAggregate,
    ConstantBytes,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    Instruction,
    Load,
    Null,
    Store,
    Undef,
    Value,
)
from optpy.passes.dse.coverage import ALL, coverage
from optpy.passes.dse.noop import REDUNDANT
from optpy.passes.dse.plain_calls import is_plain_call
from optpy.passes.dse.publication import may_signal
from optpy.passes.dse.state import OTHER_COUNTER, WALK_LIMIT, State
from optpy.passes.dse.writes import Write

_ANY_BYTE = -1
# Accesses that are checked between two calls. This keeps the time linear.
_MAX_USERS = 500
_store_properties = attrgetter("align", "is_volatile", "ordering", "sync_scope")


def remove_repeated_writes(state: State) -> None:
    for write in _candidates(state):
        instruction = write.instruction
        if not write.is_removable or instruction.parent is None or instruction.is_used:
            continue
        last = _last_write(state, write)
        if (
            last is not None
            and (_are_identical(last.instruction, instruction) or _was_filled(state, last, write))
            and not (write.access.reads and state.memory.may_read(instruction, write.location))
            # Another thread may have seen the first write, and reset the location.
            and not (
                may_signal(state, write)
                and _may_look_between(state, last, write)
                and not is_plain_call(state, write.access)
            )
            # A later load of the second type would not be seen to depend on the first write.
            and not state.memory.tags.types_differ(last.instruction, instruction)
            and state.context.should_execute(OTHER_COUNTER)
        ):
            state.memory.tags.generalize_type(last.instruction, instruction)
            state.remove(write, REDUNDANT, "it repeats ", last.instruction)


def _candidates(state: State) -> list[Write]:
    """The writes that have the operands of an earlier one, or follow a `memset` of their object."""
    seen: set[tuple[Value, ...]] = set()
    filled: set[MemoryObject] = set()
    found: set[Write] = set()
    for write in state.writes.located.values():
        operands = write.instruction.operands
        if operands in seen or (
            write.location.object in filled and _repeated_byte(operands[0]) is not None
        ):
            found.add(write)
        seen.add(operands)
        if write.name in MEMSETS:
            filled.add(write.location.object)
    return list(filter(found.__contains__, state.in_post_order))


def _last_write(state: State, write: Write) -> Write | None:
    """The nearest definition that may write the location, if `write` could be repeating it."""
    # What a call reads may change in between, so for it only the definition just before will do.
    may_skip = state.context.flag("dse-optimize-memoryssa") and not _reads_anything(write.access)
    limit = state.context.limit(WALK_LIMIT) if may_skip else 0
    located, operands = state.writes.located, write.instruction.operands
    # Alias queries are dear, so first find the farthest write above that is worth reaching.
    chain: list[Access] = []
    access, length = write.access.defining, 0
    while access.kind == DEFINITION and len(chain) <= limit:
        chain.append(access)
        earlier = located.get(access)
        if earlier and (earlier.name in MEMSETS or earlier.instruction.operands == operands):
            length = len(chain)
        access = access.defining
    location = write.location.without_type()
    for steps, access in enumerate(chain[:length]):
        if steps == limit or state.memory.may_write(access.instruction, location):
            return located.get(access)
    return None


def _may_look_between(state: State, first: Write, second: Write) -> bool:
    """Whether an access between the two may see another thread's work. A plain read cannot."""
    access, users_left = second.access, _MAX_USERS
    while access is not first.access:
        access = access.defining
        users_left -= len(access.users)
        if users_left < 0 or (access is not first.access and _may_look(access)):
            return True
        if any(
            user.kind == USE
            and _may_look(user)
            and state.flow.reaches(user.instruction, second.instruction)
            for user in access.users
        ):
            return True
    return False


def _may_look(access: Access) -> bool:
    instruction, effects = access.instruction, access.effects
    if effects is not None and effects.name in MEMORY_INTRINSICS:
        return effects.is_volatile(cast(CallBase, instruction))
    return _reads_anything(access) and not (isinstance(instruction, Load) and instruction.is_plain)


def _reads_anything(access: Access) -> bool:
    return access.reads or (access.effects is not None and bool(access.effects.hidden))


def _are_identical(first: Instruction, second: Instruction) -> bool:
    if first.operands != second.operands:
        return False
    if isinstance(first, Store) and isinstance(second, Store):
        return _store_properties(first) == _store_properties(second)
    return (
        isinstance(first, CallBase)
        and isinstance(second, CallBase)
        and first.opcode == second.opcode
        and first.function_type is second.function_type
        and first.calling_convention == second.calling_convention
        # Attributes such as `byval` change what a call means, but none does for an intrinsic.
        and (bool(first.intrinsic) or _passing(first) == _passing(second))
    )


def _passing(call: CallBase) -> list[dict[str, object]]:
    names = ("byval", "byref", "inalloca", "preallocated", "sret", "inreg", "signext", "zeroext")
    parameters = map(call.attributes.parameter, range(len(call.arguments)))
    return [{name: each.get(name) for name in names if name in each} for each in parameters]


def _was_filled(state: State, earlier: Write, write: Write) -> bool:
    store = write.instruction
    if earlier.name not in MEMSETS or not isinstance(store, Store):
        return False
    byte = earlier.instruction.operands[1]
    is_same = store.value is byte or (
        isinstance(byte, ConstantInt) and _repeated_byte(store.value) == byte.unsigned
    )
    return is_same and coverage(state.memory, earlier, earlier.location, write) == ALL


def _repeated_byte(value: Value) -> int | None:
    """The byte that a constant consists of; `_ANY_BYTE` if it is a byte or wholly undefined."""
    found: set[int] = set()
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, (ConstantInt, ConstantFloat)):
            bits = part.unsigned if isinstance(part, ConstantInt) else part.bits
            if bits and part.type.bits % 8:
                return None
            found.update(bits.to_bytes((part.type.bits + 7) // 8))
        elif isinstance(part, Null):
            found.add(0)
        elif isinstance(part, ConstantBytes):
            found.update(part.data)
        elif isinstance(part, ConstantAggregate) or (
            isinstance(part, ConstantExpr) and part.opcode == "splat"
        ):
            pending += part.operands
        elif not isinstance(part, Undef):
            return _ANY_BYTE if value.type is I8 else None
    return None if len(found) > 1 else found.pop() if found else _ANY_BYTE
