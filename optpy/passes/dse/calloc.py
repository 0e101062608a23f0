"""Turn `malloc` and a `memset` of all of it to zero into `calloc`.

    %p = call ptr @malloc(i64 %n)                       ; %p = call ptr @calloc(i64 1, i64 %n)
    call void @llvm.memset(ptr %p, i8 0, i64 %n)        ; goes

If nothing writes the memory in between, it may as well be zero from the start. An allocator that
names its `"alloc-variant-zeroed"` is treated likewise. The `memset` must follow at once or behind
the test for null: on any other path, zeroing would be work that the program did not ask for.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.locations import MEMSETS
from optpy.analysis.memory_ssa import DEFINITION
from optpy.ir import (
    Attributes,
    AttributeSet,
    Branch,
    Call,
    Compare,
    Constant,
    ConstantInt,
    Function,
    FunctionType,
    IntType,
    MemoryEffects,
    Null,
    Value,
)
from optpy.passes.dse.groups import GROUP_KINDS, keep_common_groups
from optpy.passes.dse.state import OTHER_COUNTER, Edit, State
from optpy.passes.dse.writes import Write

_FOLDED = Edit("Calloc", "Number of memsets folded into the allocation")
_ZEROED_VARIANT = "alloc-variant-zeroed"
# Sanitizers treat the two allocators differently.
_SANITIZERS = ("sanitize_memory", "sanitize_address", "sanitize_hwaddress")

_CALLOC_ATTRIBUTES = Attributes(
    AttributeSet(
        {
            "nofree": None,
            "nounwind": None,
            "willreturn": None,
            "allockind": "alloc,zeroed",
            "allocsize": (0, 1),
            "memory": MemoryEffects("none", (("inaccessiblemem", "readwrite"),)),
        },
        {"alloc-family": "malloc"},
    ),
    AttributeSet(["noalias", "noundef"]),
    (AttributeSet(["noundef"]),) * 2,
)


def fold_into_calloc(state: State, write: Write) -> None:
    memset, malloc = write.instruction, write.location.object.value
    if write.name not in MEMSETS or not isinstance(malloc, Call):
        return
    allocator, byte, length = malloc.called_function, memset.operands[1], memset.operands[2]
    effects = state.memory.calls.effects(malloc)
    if allocator is None or effects.has_liveoncall or malloc.operands[0] is not length:
        return
    is_malloc = effects.name == "malloc"
    name = "calloc" if is_malloc else _zeroed_variant(malloc, allocator)
    arguments = list(malloc.arguments)
    if is_malloc:
        arguments.insert(0, ConstantInt(cast(IntType, length.type), 1))
    function_type = FunctionType(malloc.type, [argument.type for argument in arguments])
    access = state.ssa.accesses.get(malloc)
    if (
        name
        and isinstance(byte, Constant)
        and byte.is_zero
        and write.location.anchor is malloc
        and not write.location.offset
        and not malloc.bundle_sizes
        and _may_call(state, name, function_type, is_library=is_malloc)
        and _follows_directly(malloc, write)
        and access is not None
        and access.kind == DEFINITION
        and state.ssa.is_unchanged(write.location, access, write.access)
        and state.context.may_create("calloc", malloc)
        and state.context.should_execute(OTHER_COUNTER)
    ):
        state.note(_FOLDED, memset, "folded ", memset, " and ", malloc, f" into {name}")
        callee = state.context.module.get_function(name)
        if callee is None:
            callee = state.context.module.add(Function(name, function_type))
            callee.attributes = _CALLOC_ATTRIBUTES if is_malloc else _zeroed(allocator.attributes)
            if not is_malloc:
                callee.calling_convention = malloc.calling_convention
        _redirect(malloc, callee, arguments)
        keep_common_groups(malloc, memset)
        state.memory.forget(malloc)
        access.effects = state.memory.calls.effects(malloc)
        state.erase(memset)


def _zeroed_variant(call: Call, allocator: Function) -> str:
    here, there = call.attributes.function, allocator.attributes.function
    return here.strings.get(_ZEROED_VARIANT) or there.strings.get(_ZEROED_VARIANT, "")


def _may_call(state: State, name: str, function_type: FunctionType, *, is_library: bool) -> bool:
    function, existing = state.function, state.context.module.get(name)
    # `calloc` itself may well be written as `malloc` and `memset`.
    if function.name in ("calloc", name):
        return False
    if any(sanitizer in function.attributes.function for sanitizer in _SANITIZERS):
        return False
    if is_library and not state.memory.calls.library.has(name, function_type):
        return False
    return existing is None or (
        isinstance(existing, Function)
        and existing.function_type is function_type
        and not (is_library and existing.has_local_linkage)
    )


def _follows_directly(malloc: Call, write: Write) -> bool:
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


def _zeroed(attributes: Attributes) -> Attributes:
    old = attributes.function
    kinds = [
        kind for kind in str(old.get("allockind") or "alloc").split(",") if kind != "uninitialized"
    ]
    allockind = ",".join(dict.fromkeys([*kinds, "zeroed"]))
    return attributes.with_function(
        old.adding("allockind", allockind).without_string(_ZEROED_VARIANT)
    )


def _redirect(call: Call, callee: Function, arguments: list[Value]) -> None:
    """Edit the call in place, so that it stays the same object to the analyses."""
    call.callee = callee
    call.retarget(callee.function_type, arguments, Attributes())
    call.calling_convention = callee.calling_convention
    call.tail = ""
    call.name = callee.name
    for kind in list(call.metadata):
        if kind != "dbg" and kind not in GROUP_KINDS:
            call.set_metadata(kind, None)
