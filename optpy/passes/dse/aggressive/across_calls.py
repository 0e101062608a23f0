"""Use what the bodies of callees show, where no attribute says it.

    store i64 0, ptr %a          ; dead, if @fill writes these bytes before it reads them
    call void @fill(ptr %a)

A summary narrows the effects of a call, so every rule sees fewer reads, writes, captures and
exceptions. It also names bytes that the callee overwrites. That holds for one pointer and a normal
return, so the callee must have no second way to read them, and unwinding overwrites nothing.
"""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import cast

from optpy.analysis.calls import READ, CallEffects, Region, Summary, runs_of
from optpy.analysis.memory import EXACT, Location, MemoryObject, ModuleFacts, Summaries
from optpy.ir import Block, CallBase, Function, GlobalValue, Instruction, Value, strip_pointer_casts
from optpy.ir.instructions.calls import calls_in
from optpy.passapi import Context
from optpy.passes.dse.coverage import ALL, coverage
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write

_COUNTER = "dse-across-calls"
_ACROSS_CALLS = Edit("AcrossCalls", "Number of removed writes that a callee's summary bears on")

# With these, a fault in a callee that has no `throw` still reaches the caller's handler.
_ASYNCHRONOUS_PERSONALITIES = ("__C_specific_handler", "_except_handler3", "_except_handler4")

_MAX_RUNS_FILLED = 64
_MAX_STEPS_FOR_REMARK = 500


def state_with_summaries(function: Function, context: Context) -> State:
    state = State(function, context, _facts_for(function, context))
    state.before_removal.append(partial(_explain, state))
    return state


def _facts_for(function: Function, context: Context) -> ModuleFacts:
    """The facts with summaries, unless control may come back from a call in an unusual way."""
    plain = context.module_analysis(ModuleFacts)
    calls = plain.calls.of(function)
    personality = function.personality and strip_pointer_casts(function.personality)
    if (
        "presplitcoroutine" in function.attributes.function
        or (isinstance(personality, GlobalValue) and _catches_faults(personality, context))
        or any(calls.effects(call).returns_twice for call in calls_in(function))
    ):
        return plain
    summaries = context.module_analysis(Summaries)
    summaries.is_wanted = partial(context.should_execute, _COUNTER)
    return summaries.facts


def _catches_faults(personality: GlobalValue, context: Context) -> bool:
    is_asynchronous = context.module.flag("eh-asynch") is not None
    return is_asynchronous or personality.name in _ASYNCHRONOUS_PERSONALITIES


def filled_locations(state: State, call: CallBase, effects: CallEffects) -> list[Location]:
    """What the callee cannot read as it is before the call, and has overwritten if it returns."""
    memory, summary = state.memory, cast(Summary, effects.summary)
    locations = memory.locations
    passed = zip(call.operands, summary.arguments, strict=False)
    regions: list[tuple[Value, Region]] = [*passed, *summary.globals.items()]
    found = []
    for index, (pointer, region) in enumerate(regions):
        if not region.initializes or locations.may_wrap(pointer):
            continue
        target = memory.pointers.trace(pointer)[0]
        if not state.writes.group_of(target) or _is_read_by_escape(state, call, effects, target):
            continue
        read_otherwise = [
            source
            for other, its_region in regions[:index] + regions[index + 1 :]
            for source in locations.of_bytes(call, other, its_region.reads)
        ]
        for start, size in islice(runs_of(region.initializes), _MAX_RUNS_FILLED):
            filled = locations.of_range(None, pointer, start, size)
            if _fits(state, filled) and not any(
                memory.aliasing.alias(source, filled) for source in read_otherwise
            ):
                filled.extent = EXACT
                found.append(filled)
    return found


def _is_read_by_escape(
    state: State, call: CallBase, effects: CallEffects, target: MemoryObject
) -> bool:
    """A capture by the call itself is no obstacle: the summary counts it as a read."""
    memory = state.memory
    return bool((effects.other | effects.errno) & READ) and (
        not target.is_local
        or memory.escapes.has_escaped(target, call, or_at=False)
        or memory.is_seen_after_longjmp(target, effects)
    )


def _fits(state: State, filled: Location) -> bool:
    """A write as large as its object is taken to be all of it, but this one may never happen."""
    is_at_start = filled.anchor is filled.object.value and not filled.offset
    return is_at_start or filled.size != state.memory.pointers.size_of(filled.object)


def _explain(state: State, write: Write) -> None:
    """Name a call with a summary that a write, which is about to be removed, is or runs into."""
    removed = write.instruction
    pending: list[Instruction] = [removed]
    seen: set[Block] = set()
    for instruction in islice(pending, _MAX_STEPS_FOR_REMARK):
        if isinstance(instruction, CallBase) and _bears_on(state, instruction, write):
            callee = instruction.callee
            state.note(_ACROSS_CALLS, removed, "the body of ", callee, " does not need ", removed)
            return
        access = state.ssa.accesses.get(instruction)
        later = state.writes.located.get(access) if access and access is not write.access else None
        if later and coverage(state.memory, later, later.location, write) == ALL:
            continue
        if instruction.next is not None:
            pending.append(instruction.next)
            continue
        for block in state.flow.cfg.successors[cast(Block, instruction.parent)]:
            if block not in seen:
                seen.add(block)
                pending.append(cast(Instruction, block.first))


def _bears_on(state: State, call: CallBase, write: Write) -> bool:
    """Whether the call has a summary, and might reach the write's object without that."""
    memory, target = state.memory, write.location.object
    return memory.calls.effects(call).summary is not None and (
        not target.is_local
        or any(
            each.type.is_pointer and memory.pointers.trace(each)[0] is target
            for each in call.arguments
        )
        or memory.escapes.has_escaped(target, call)
    )
