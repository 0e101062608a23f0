"""Find the writes that another thread may read, although no instruction counts as their reader.

    store i32 1, ptr %a
    call void @fence()                          ; releases, but cannot read %a, which is private
    store atomic ptr %a, ptr @slot monotonic    ; publishes %a, and reads nothing

Another thread may now load the 1. That load races with a plain overwrite of `%a` and with its end,
unless this thread acquires first, which counts as a read. So the write is still dead if one of
those is sure to come. It is not if the overwrite is atomic, or if the function may stop before it.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import DEFINITION, Access, Location, MemoryAnalysis, MemoryObject
from optpy.ir import Block, CallBase, Instruction
from optpy.passes.dse.coverage import (
    ALL,
    coverage,
    ends_object,
    is_volatile_or_atomic,
    may_hide_atomic_write,
    may_write_atomically,
)
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import Write


def may_signal(memory: MemoryAnalysis, write: Write) -> bool:
    """Whether it is a call that may make an atomic store for which another thread waits."""
    access = write.access
    return may_hide_atomic_write(access) and _is_shared(memory, write.location.object, access)


def _is_shared(memory: MemoryAnalysis, target: MemoryObject, at: Access) -> bool:
    return not target.is_local or memory.escapes.has_escaped(target, at.instruction)


def releasing_call(
    state: State, write: Write, target: MemoryObject, later: list[Access]
) -> Instruction | None:
    """The call that may show `write` to another thread: one of `later`, or the write itself.

    `target` is the write's object, and none of the `later` accesses reads it.
    """
    memory, location = state.memory, write.location
    release = None
    # A call such as `set_flag(&a)` may be an atomic store that the other thread waits for.
    if may_hide_atomic_write(write.access):
        release, later = write.instruction, [write.access, *later]
    elif target.is_local:
        for access in later:
            if access.effects is not None and _may_release(memory, access, location):
                release = access.instruction
                break
    if release is None or (target.is_local and not memory.escapes.of(target).happens):
        return None
    publishers = [
        access.instruction
        for access in later
        if may_write_atomically(access)
        and _is_shared(memory, target, access)
        and not memory.aliasing.tags_differ(None, access.instruction, location)
    ]
    return release if _may_stay_readable(state, write, target, publishers) else None


def _may_release(memory: MemoryAnalysis, access: Access, written: Location) -> bool:
    call, effects = cast(CallBase, access.instruction), access.effects
    return (
        effects is not None
        and access.kind == DEFINITION
        and bool(memory.other_access(call, effects))
        and not call.has_attribute("nosync")
        and not ends_object(memory, access, written)
    )


def _may_stay_readable(
    state: State, write: Write, target: MemoryObject, publishers: list[Instruction]
) -> bool:
    """Whether a path from one of these may stop, or overwrites atomically, while `write` lasts."""
    memory, order = state.memory, state.flow.order
    captures = memory.escapes.of(target).captures if target.is_local else []
    pending = list(publishers)
    after_publisher: set[Instruction | None] = set()
    while pending:
        instruction = pending.pop()
        access = state.ssa.accesses.get(instruction)
        if access is not None and access is not write.access:
            other = state.writes.located.get(access)
            covered = other and coverage(memory, other, other.location, write)
            if covered and is_volatile_or_atomic(access):
                return True
            if covered == ALL or ends_object(memory, access, write.location):
                continue
        # As in opt, a call is taken to return if it is the one that publishes or captures.
        if (
            isinstance(instruction, CallBase)
            and instruction in after_publisher
            and instruction not in captures
            and not memory.calls.effects(instruction).will_return
        ):
            return True
        following = [instruction.next]
        if instruction.next is None:
            block = cast(Block, instruction.parent)
            successors = state.flow.cfg.successors[block]
            # A loop may run forever, even if it has an exit.
            if any(order[successor] <= order[block] for successor in successors):
                return True
            following = [successor.first for successor in successors]
        pending += [each for each in following if each and each not in after_publisher]
        after_publisher.update(following)
    return False
