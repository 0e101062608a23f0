"""Find the writes that another thread may read, although no instruction counts as their reader.

    store i32 1, ptr %a
    call void @fence()                          ; releases, but cannot read %a, which is private
    store atomic ptr %a, ptr @slot monotonic    ; publishes %a, and reads nothing

Another thread may now load the 1. That load races with a plain overwrite of `%a` and with its end,
unless this thread acquires first, which counts as a read. So the write is still dead if one of
those is sure to come. An atomic overwrite does not count, and the function may stop before either.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import WRITE
from optpy.analysis.memory import (
    DEFINITION,
    MEMORY_INTRINSICS,
    Access,
    Location,
    MemoryAnalysis,
    MemoryObject,
)
from optpy.ir import Block, CallBase, Instruction
from optpy.passes.dse.coverage import (
    ALL,
    coverage,
    ends_object,
    is_atomic,
    is_volatile_or_atomic,
    may_hide_atomic_write,
)
from optpy.passes.dse.plain_calls import is_plain_call
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import Write

# Instructions that are followed for one write before it is kept. This keeps the time linear.
_MAX_STEPS = 500
# An object with more captures counts as captured from its earliest escape on.
_MAX_CAPTURES = 100


def may_signal(state: State, write: Write) -> bool:
    """Whether it is a call that may make an atomic store for which another thread waits."""
    target = write.location.object
    # The call cannot share the object by capturing it, since it writes nothing else.
    return may_hide_atomic_write(write.access) and (
        not target.is_local or _follows_capture(state, target, write.instruction)
    )


def may_publish(access: Access) -> bool:
    """Whether this may hand the address of an escaped object to another thread, without a race."""
    effects = access.effects
    if is_volatile_or_atomic(access):
        return True
    if effects is None or effects.is_marker or effects.name in MEMORY_INTRINSICS:
        return False
    # Targets have their own atomic intrinsics.
    if effects.is_intrinsic:
        return bool(effects.visible & WRITE)
    # Inaccessible memory may hold a queue that another thread reads.
    return may_hide_atomic_write(access) or (not effects.name and bool(effects.hidden & WRITE))


def releasing_call(
    state: State,
    write: Write,
    target: MemoryObject,
    later: list[Access],
    killer: Access | None = None,
) -> Instruction | None:
    """The call that may show `write` to another thread: one of `later`, or the write itself.

    `target` is the write's object, and none of the `later` accesses reads it. With a `killer`, they
    end where the write is overwritten, and only the bytes that the killer overwrites matter.
    """
    memory = state.memory
    if (
        may_signal(state, write)
        and _may_stay_readable(state, write, [write.access], killer)
        and not is_plain_call(state, write.access)
    ):
        return write.instruction
    if not target.is_local:
        return None
    later = [write.access, *later]
    releases = [
        access.instruction
        for access in later
        if access.effects is not None
        and access is not killer
        and _may_release(memory, access, write.location)
    ]
    if not releases or not memory.escapes.of(target).happens:
        return None
    # Nothing orders an atomic overwrite before a relaxed publication, even if it comes first.
    if killer is not None and any(
        is_atomic(access) and (access is killer or _coverage(state, access, write) == ALL)
        for access in later[1:]
    ):
        return releases[0]
    publishers = [
        access
        for access in later
        if _may_publish_object(state, access, target)
        and any(
            each is access.instruction or state.flow.reaches(each, access.instruction)
            for each in releases
        )
        and not is_plain_call(state, access)
    ]
    return releases[0] if _may_stay_readable(state, write, publishers, killer) else None


def _is_nosync(instruction: Instruction) -> bool:
    return isinstance(instruction, CallBase) and instruction.has_attribute("nosync")


def _may_release(memory: MemoryAnalysis, access: Access, written: Location) -> bool:
    call, effects = cast(CallBase, access.instruction), access.effects
    return (
        effects is not None
        and access.kind == DEFINITION
        and bool(memory.other_access(call, effects))
        and not _is_nosync(call)
        and not ends_object(memory, access, written)
    )


def _may_publish_object(state: State, access: Access, target: MemoryObject) -> bool:
    if access.kind != DEFINITION or not may_publish(access):
        return False
    # Only a thread that has the address already can see a write to the object itself.
    own = state.writes.located.get(access)
    if own is not None and own.location.object is target:
        return False
    instruction = access.instruction
    return _follows_capture(state, target, instruction) or instruction in state.captures(target)


def _follows_capture(state: State, local: MemoryObject, instruction: Instruction) -> bool:
    """The earliest escape is too coarse: it would make a publisher of an ordinary tail call."""
    escapes = state.memory.escapes
    if not escapes.has_escaped(local, instruction, or_at=False):
        return False
    captures = state.captures(local)
    if escapes.returns_twice or len(captures) > _MAX_CAPTURES:
        return True
    return any(each.parent and state.flow.reaches(each, instruction) for each in captures)


def _coverage(state: State, access: Access, write: Write) -> int:
    other = state.writes.located.get(access)
    return coverage(state.memory, other, other.location, write) if other else 0


def _may_stay_readable(
    state: State, write: Write, publishers: list[Access], killer: Access | None
) -> bool:
    """Whether a path from one of these may stop or return while `write` is still readable."""
    memory, order, target = state.memory, state.flow.order, write.location.object
    captures = memory.escapes.of(target).captures if target.is_local else []
    pending = [access.instruction for access in publishers]
    # If the write is a relaxed store and releases nothing, any thread may miss it for the next one.
    is_relaxed = publishers == [write.access] and _is_nosync(write.instruction)
    after_publisher: set[Instruction | None] = set()
    while pending:
        if len(after_publisher) > _MAX_STEPS:
            return True
        instruction = pending.pop()
        access = state.ssa.accesses.get(instruction)
        if access is not None and access is not write.access:
            if ends_object(memory, access, write.location):
                continue
            if access is killer or _coverage(state, access, write) == ALL:
                if is_relaxed or not is_volatile_or_atomic(access):
                    continue
                # A load may race with this overwrite, so only the object's end can help.
                if not state.is_dead_on_return(target):
                    return True
        # As in opt, the first publisher is taken to return, and so is a call that captures.
        if (
            isinstance(instruction, CallBase)
            and instruction in after_publisher
            and (instruction not in captures or instruction.has_attribute("noreturn"))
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
