"""Turn `malloc` and a `memset` of all of it to zero into `calloc`.

    %p = call ptr @malloc(i64 %n)                       ; %p = call ptr @calloc(i64 1, i64 %n)
    call void @llvm.memset(ptr %p, i8 0, i64 %n)        ; goes

If nothing writes the memory in between, it may as well be zero from the start. An allocator that
names its `"alloc-variant-zeroed"` is treated likewise. The `memset` must follow at once or behind
the test for null: on any other path, zeroing would be work that the program did not ask for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from optpy.analysis.memory import DEFINITION, MEMSETS
from optpy.ir import (
    Branch,
    Call,
    Compare,
    Constant,
    ConstantInt,
    Function,
    Instruction,
    IntType,
    Null,
)
from optpy.passes.dse.state import OTHER_COUNTER, Edit, State
from optpy.passes.dse.writes import Write

_FOLDED = Edit("Calloc", "Number of memsets folded into the allocation")
# Sanitizers treat the two allocators differently.
_SANITIZERS = ("sanitize_memory", "sanitize_address", "sanitize_hwaddress")


def fold_into_calloc(
    state: State,
    write: Write,
    follows: Callable[[Call, Write], bool] | None = None,
    edit: Edit = _FOLDED,
    counter: str = OTHER_COUNTER,
) -> None:
    """`follows` replaces the test that the `memset` is near enough to the allocation."""
    memset, malloc = write.instruction, write.location.object.value
    if write.name not in MEMSETS or not isinstance(malloc, Call):
        return
    allocator, byte, length = malloc.called_function, memset.operands[1], memset.operands[2]
    effects = state.memory.calls.effects(malloc)
    if allocator is None or effects.has_liveoncall or malloc.operands[0] is not length:
        return
    from optpy.passes.dse.zeroing_allocator import zeroing_allocator

    access = state.ssa.accesses.get(malloc)
    if (
        isinstance(byte, Constant)
        and byte.is_zero
        and write.location.anchor is malloc
        and not write.location.offset
        and not malloc.bundle_sizes
        and not any(name in state.function.attributes.function for name in _SANITIZERS)
        and (callee := zeroing_allocator(malloc, state.memory.calls, state.context))
        and (follows or follows_directly)(malloc, write)
        and access is not None
        and access.kind == DEFINITION
        and state.ssa.is_unchanged(write.location, access, write.access)
        and state.context.may_create("calloc", malloc)
        and state.context.should_execute(counter)
    ):
        state.note(edit, memset, "folded ", memset, " and ", malloc, f" into {callee.name}")
        if callee.module is None:
            state.context.module.add(callee)
        _redirect(malloc, callee, memset)
        state.memory.forget(malloc)
        access.effects = state.memory.calls.effects(malloc)
        state.erase(memset)


def follows_directly(malloc: Call, write: Write) -> bool:
    if malloc.parent is write.access.block:
        return True
    branch = malloc.parent.last if malloc.parent else None
    if not isinstance(branch, Branch) or not isinstance(test := branch.condition, Compare):
        return False
    return (
        test.predicate == "eq"
        and test.operands[0] is malloc
        and isinstance(test.operands[1], Null)
        and branch.successors[1] is write.access.block
    )


def _redirect(call: Call, callee: Function, memset: Instruction) -> None:
    """Edit the call in place, so that it stays the same object to the analyses."""
    from optpy.passes.dse.groups import GROUP_KINDS, keep_common_groups
    from optpy.passes.dse.zeroing_allocator import passing_attributes

    arguments = list(call.arguments)
    if len(callee.arguments) > len(arguments):
        arguments.insert(0, ConstantInt(cast(IntType, arguments[0].type), 1))
    call.callee = callee
    call.retarget(callee.function_type, arguments, passing_attributes(callee))
    call.calling_convention = callee.calling_convention
    call.tail = ""
    call.name = callee.name
    for kind in list(call.metadata):
        if kind != "dbg" and kind not in GROUP_KINDS:
            call.set_metadata(kind, None)
    keep_common_groups(call, memset)
