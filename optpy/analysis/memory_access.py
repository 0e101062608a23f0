"""Whether an instruction may read or write any memory at all, without asking which.

The answers are LLVM's, with one addition: a call with a `liveoncall` argument may read, whatever
its attributes say, because a runtime may follow that argument before the callee starts.
"""

from __future__ import annotations

from optpy.ir import (
    AttributeSet,
    CallBase,
    ConstantInt,
    Function,
    Instruction,
    Load,
    MemoryEffects,
    Store,
)

READ, WRITE = 1, 2
READ_WRITE = READ | WRITE
ACCESS_BY_WORD = {"none": 0, "read": READ, "write": WRITE, "readwrite": READ_WRITE}

_READS_AND_WRITES = frozenset(["atomicrmw", "catchpad", "catchret", "cmpxchg", "fence", "va_arg"])

# What a bundle adds to the callee's effects. Any other tag may read and write.
BUNDLE_ACCESS = {
    "convergencectrl": 0,
    "deactivation-symbol": 0,
    "kcfi": 0,
    "ptrauth": 0,
    "deopt": READ,
    "funclet": READ,
}

# The argument that makes an intrinsic volatile. The element-wise atomic ones have none.
_VOLATILE_ARGUMENT = {
    ("llvm.memcpy.p", "llvm.memcpy.inline.", "llvm.memmove.p"): 3,
    ("llvm.memset.p", "llvm.memset.inline."): 3,
    ("llvm.matrix.column.major.load.",): 2,
    ("llvm.matrix.column.major.store.",): 3,
}


def may_read_memory(instruction: Instruction) -> bool:
    return bool(_access(instruction) & READ) or has_live_on_call_argument(instruction)


def may_write_memory(instruction: Instruction) -> bool:
    return bool(_access(instruction) & WRITE)


def may_access_memory(instruction: Instruction) -> bool:
    return bool(_access(instruction)) or has_live_on_call_argument(instruction)


def llvm_sees_access(instruction: Instruction) -> bool:
    """`may_access_memory` as LLVM's own passes answer it: they ignore `liveoncall`."""
    return bool(_access(instruction))


def has_live_on_call_argument(instruction: Instruction) -> bool:
    """An argument of any type counts: an integer or an aggregate may hold an address."""
    return isinstance(instruction, CallBase) and any(
        map(instruction.is_live_on_call, range(len(instruction.arguments)))
    )


def _access(instruction: Instruction) -> int:
    # A volatile or ordered access also orders the accesses around it.
    if isinstance(instruction, Load):
        return READ if instruction.is_unordered else READ_WRITE
    if isinstance(instruction, Store):
        return WRITE if instruction.is_unordered else READ_WRITE
    if isinstance(instruction, CallBase):
        return _call_access(instruction)
    return READ_WRITE if instruction.opcode in _READS_AND_WRITES else 0


def _call_access(call: CallBase) -> int:
    """What both the call and the callee allow, for some kind of memory."""
    at_call, declared = _effects(call.attributes.function), {"": READ_WRITE}
    callee = call.callee
    if isinstance(callee, Function):
        declared = _effects(callee.attributes.function)
        intrinsic = call.intrinsic
        if intrinsic != "llvm.assume":
            for bundle in call.bundles:
                added = BUNDLE_ACCESS.get(bundle.tag, READ_WRITE)
                declared = {kind: access | added for kind, access in declared.items()}
        if intrinsic and _is_volatile(call, intrinsic):
            declared["inaccessiblemem"] = READ_WRITE
    access = 0
    for kind in at_call | declared:
        access |= at_call.get(kind, at_call[""]) & declared.get(kind, declared[""])
    return access


def _effects(attributes: AttributeSet) -> dict[str, int]:
    """The access to each kind of memory that is named, and under "" to the rest."""
    effects = attributes.get("memory")
    if not isinstance(effects, MemoryEffects):
        return {"": READ_WRITE}
    return {
        kind: ACCESS_BY_WORD[access] for kind, access in (("", effects.default), *effects.locations)
    }


def _is_volatile(call: CallBase, intrinsic: str) -> bool:
    for prefixes, index in _VOLATILE_ARGUMENT.items():
        if intrinsic.startswith(prefixes):
            flag = call.arguments[index]
            return not (isinstance(flag, ConstantInt) and flag.is_zero)
    return False
