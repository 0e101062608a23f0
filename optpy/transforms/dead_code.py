"""Instructions that can go as soon as nothing uses their result."""

from __future__ import annotations

from collections.abc import Callable

from optpy.analysis.calls import (
    WRITE,
    CallEffects,
    CallTable,
    CallTables,
    cannot_set_errno,
    remembered_body_facts,
)
from optpy.errors import IRError
from optpy.ir import (
    VOID,
    Alloca,
    Argument,
    CallBase,
    Constant,
    ConstantInt,
    Function,
    FunctionType,
    GlobalValue,
    GlobalVariable,
    Instruction,
    Load,
    MetadataAsValue,
    Module,
    Undef,
    Value,
    strip_pointer_casts,
)
from optpy.transforms.salvage import salvage_debug_info

_ALWAYS_NEEDED = frozenset(
    "store fence atomicrmw cmpxchg va_arg landingpad catchpad cleanuppad".split()
)
# These declare side effects only to stay in place, or may trap without being required to.
_NEEDED_ONLY_IF_USED = frozenset(
    "llvm.stacksave llvm.launder.invariant.group llvm.allow.runtime.check llvm.allow.ubsan.check "
    "llvm.wasm.trunc.signed llvm.wasm.trunc.unsigned llvm.ptrauth.auth llvm.ptrauth.resign".split()
)
_LIFETIME_MARKERS = ("llvm.lifetime.start", "llvm.lifetime.end")


def is_trivially_dead(instruction: Instruction, calls: CallTable | None = None) -> bool:
    """Whether it has no uses and no effect. A call that may reach `liveoncall` always stays.

    `calls` is a cache that the built-in passes share. Leave it out.
    """
    return not instruction.is_used and is_removable_if_unused(instruction, calls)


def is_removable_if_unused(instruction: Instruction, calls: CallTable | None = None) -> bool:
    if instruction.is_terminator:
        return False
    if isinstance(instruction, CallBase):
        calls = calls or call_table(instruction.function)
        return _has_no_effect(instruction, calls.effects(instruction))
    if isinstance(instruction, Load) and not instruction.is_unordered:
        source = strip_pointer_casts(instruction.address)
        is_constant = isinstance(source, GlobalVariable) and source.is_constant
        return is_constant and not instruction.is_volatile
    return instruction.opcode not in _ALWAYS_NEEDED


def erase_and_salvage(
    instruction: Instruction,
    calls: CallTable | None = None,
    may_create: Callable[[str, Value], bool] | None = None,
) -> list[Instruction]:
    """Erase an unused instruction, and return the operands that this leaves trivially dead.

    Debug records that name it are rewritten in terms of its operands, where DWARF can compute it.
    In a pass, give `may_create=context.may_create`. `calls` is as for `is_trivially_dead`.
    """
    if any(user is not instruction for user in instruction.users()):
        raise IRError(f"cannot erase `{instruction.summary()}`: it is still used")
    salvage_debug_info(instruction, may_create or (lambda what, subject: True))
    operands = dict.fromkeys(instruction.operands)
    instruction.erase()
    return [
        operand
        for operand in operands
        if isinstance(operand, Instruction) and is_trivially_dead(operand, calls)
    ]


def call_table(caller: Function | None) -> CallTable:
    """A table for one query, which does not search the module again."""
    module = (caller and caller.module) or Module()
    tables = CallTables(module, remembered_body_facts(module))
    return tables.of(caller or Function("", FunctionType(VOID)))


def _has_no_effect(call: CallBase, effects: CallEffects) -> bool:
    if effects.has_liveoncall:
        return False
    name = effects.name
    if "alloc" in effects.allocation or name in _NEEDED_ONLY_IF_USED:
        return True
    if name == "llvm.experimental.guard":
        return _is_true(call.operands[0])
    if not effects.will_return:
        return False
    if not effects.access(call) & WRITE and not effects.may_throw:
        return True
    if name in _LIFETIME_MARKERS:
        return _has_only_lifetime_uses(call.operands[0])
    if name == "llvm.assume":
        return _is_true(call.operands[0]) and all(tag == "ignore" for tag, _ in call.bundle_sizes)
    if name.startswith("llvm.experimental.constrained."):
        behaviour = call.arguments[-1]
        return isinstance(behaviour, MetadataAsValue) and behaviour.metadata in (
            "fpexcept.ignore",
            "fpexcept.maytrap",
        )
    if effects.freed is not None:
        freed = call.operands[effects.freed]
        return isinstance(freed, Undef) or (isinstance(freed, Constant) and freed.is_zero)
    return bool(name) and not effects.is_intrinsic and cannot_set_errno(call, name)


def _is_true(condition: Value) -> bool:
    return isinstance(condition, ConstantInt) and not condition.is_zero


def _has_only_lifetime_uses(pointer: Value) -> bool:
    if isinstance(pointer, Undef):
        return True
    return isinstance(pointer, (Alloca, Argument, GlobalValue)) and all(
        isinstance(user, CallBase) and user.intrinsic.startswith(_LIFETIME_MARKERS)
        for user in pointer.users()
    )
