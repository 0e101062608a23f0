"""Run an instruction earlier, on paths where it did not run before."""

from __future__ import annotations

from typing import cast

from optpy.analysis.memory import offset_parts
from optpy.errors import IRError
from optpy.ir import (
    TOKEN,
    Alloca,
    Argument,
    Attributes,
    BinaryOp,
    Call,
    CallBase,
    Cast,
    Compare,
    ConstantInt,
    DataLayout,
    ExtractElement,
    ExtractValue,
    Function,
    GetElementPtr,
    GlobalVariable,
    InsertElement,
    InsertValue,
    Instruction,
    Load,
    Select,
    ShuffleVector,
    Type,
    UnaryOp,
    Value,
)
from optpy.ir.building.insertion import line_zero
from optpy.transforms.dead_code import call_table

_COMPUTATIONS = (
    BinaryOp,
    UnaryOp,
    Cast,
    Compare,
    Select,
    GetElementPtr,
    ExtractValue,
    InsertValue,
    ExtractElement,
    InsertElement,
    ShuffleVector,
)
# Where these are false, the result is at worst poison. Any other may mean undefined behaviour.
_HARMLESS_METADATA = ("annotation", "range", "nonnull", "align", "fpmath")
_UB_ATTRIBUTES = ("noundef", "dereferenceable", "dereferenceable_or_null")
_SANITIZERS = ("sanitize_address", "sanitize_hwaddress", "sanitize_memtag", "sanitize_thread")
_MAX_OFFSETS = 16


def is_safe_to_speculate(instruction: Instruction) -> bool:
    """Whether it has no effect and cannot trap, wherever in its function its operands exist.

    A load passes if its address is always valid. Whether it would read the same value in another
    place is a question for `MemoryQueries`.
    """
    if instruction.opcode in ("udiv", "urem", "sdiv", "srem"):
        divisor = instruction.operands[1]
        traps = (0, -1) if instruction.opcode[0] == "s" else (0,)
        return isinstance(divisor, ConstantInt) and divisor.value not in traps
    function = instruction.function
    if function is not None and isinstance(instruction, Load):
        return _is_safe_load(instruction, function)
    if function is not None and isinstance(instruction, Call):
        return _is_safe_call(instruction, function)
    return isinstance(instruction, _COMPUTATIONS)


def hoist(instruction: Instruction, before: Instruction) -> None:
    """Move `instruction` up to `before`, and drop what may have been true only where it stood.

    That is its source line, and the attributes and attachments that make a wrong value undefined
    behaviour, such as `noundef`. Flags stay, since they yield only poison.
    """
    function = before.function
    if function is None or instruction.function is not function:
        raise IRError("an instruction can be hoisted only within its function")
    instruction.insert_before(before)
    for kind in [kind for kind in instruction.metadata if kind not in _HARMLESS_METADATA]:
        instruction.set_metadata(kind, None)
    if isinstance(instruction, CallBase):
        instruction.set_metadata("dbg", line_zero(function))
        own, result, parameters = instruction.attributes
        parameters = tuple(each.without(*_UB_ATTRIBUTES) for each in parameters)
        instruction.attributes = Attributes(own, result.without(*_UB_ATTRIBUTES), parameters)


def _is_safe_call(call: Call, caller: Function) -> bool:
    callee = call.called_function
    if callee is None or call.bundle_sizes or call.tail == "musttail" or call.type is TOKEN:
        return False
    own, result, parameters = callee.attributes
    effects = call_table(caller).effects(call)
    return (
        "speculatable" in own
        and call.calling_convention == callee.calling_convention
        and not (call.has_attribute("convergent") or call.has_attribute("noreturn"))
        and not (effects.has_liveoncall or effects.access(call))
        and not any(name in each for each in (result, *parameters) for name in _UB_ATTRIBUTES)
        # A coroutine may resume on another thread, where `llvm.threadlocal.address` differs.
        and "presplitcoroutine" not in caller.attributes.function
    )


def _is_safe_load(load: Load, function: Function) -> bool:
    attributes = function.attributes.function
    if function.module is None or not load.is_plain or any(s in attributes for s in _SANITIZERS):
        return False
    layout = function.module.data_layout
    base, offset = load.address, 0
    for _ in range(_MAX_OFFSETS):
        if base.opcode != "getelementptr":
            break
        step = cast(GetElementPtr, base)
        parts = offset_parts(step, layout)
        # With flags such as `inbounds`, a step out of the object and back again gives poison.
        if (
            parts is None
            or parts[1]
            or any(cast(ConstantInt, i).value < 0 for i in step.operands[1:])
        ):
            return False
        base, offset = step.operands[0], offset + parts[0]
    size, align = _always_valid(base, function, layout)
    needed = _size(load.type, layout)
    if not needed or offset + needed > size:
        return False
    wanted = load.align or layout.alignment(load.type)
    return align >= wanted and offset % wanted == 0


def _always_valid(base: Value, function: Function, layout: DataLayout) -> tuple[int, int]:
    """How many bytes at `base` can be read throughout the function, and their alignment."""
    if isinstance(base, GlobalVariable):
        if base.linkage != "extern_weak" and not base.is_interposable:
            return _size(base.value_type, layout), base.align
    elif isinstance(base, Alloca):
        # `llvm.stackrestore` may free any other `alloca`.
        if base.parent is function.entry and isinstance(base.count, ConstantInt) and not base.flags:
            return _size(base.allocated_type, layout) * base.count.unsigned, base.align
    elif isinstance(base, Argument):
        size, align = base.attributes.get("dereferenceable"), base.attributes.get("align")
        # `dereferenceable` describes the moment of the call, and memory may be freed afterwards.
        stays = all(name in function.attributes.function for name in ("nofree", "nosync"))
        if stays and isinstance(size, int):
            return size, align if isinstance(align, int) else 1
    return 0, 0


def _size(type: Type, layout: DataLayout) -> int:
    """0 if it is not a known constant."""
    return layout.store_size(type) if layout.is_sized(type) and not layout.is_scalable(type) else 0
