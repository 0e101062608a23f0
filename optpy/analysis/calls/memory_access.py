"""Whether an instruction may read or write any memory at all, without asking which.

For a call, the result summarizes its `CallEffects`.
"""

from __future__ import annotations

from optpy.analysis.calls.body_facts import remembered_body_facts
from optpy.analysis.calls.call_attributes import READ, READ_WRITE, WRITE, AttributeDecoder
from optpy.analysis.calls.call_effects import CallEffects
from optpy.analysis.calls.call_tables import CallTable
from optpy.analysis.calls.library_calls import Library
from optpy.ir import CallBase, Function, Instruction, Load, Module, Store

_READS_AND_WRITES = frozenset(["atomicrmw", "catchpad", "catchret", "cmpxchg", "fence", "va_arg"])


def may_read_memory(instruction: Instruction) -> bool:
    """Whether the instruction may read any memory, itself or in what it calls."""
    return bool(_access(instruction) & READ)


def may_write_memory(instruction: Instruction) -> bool:
    """Whether the instruction may write any memory, itself or in what it calls."""
    return bool(_access(instruction) & WRITE)


def may_access_memory(instruction: Instruction) -> bool:
    return bool(_access(instruction))


def llvm_sees_access(instruction: Instruction) -> bool:
    """`may_access_memory` as LLVM's own passes compute it: they trust `memory(...)`."""
    if isinstance(instruction, CallBase):
        callee = instruction.callee
        function = callee if isinstance(callee, Function) else None
        return any(AttributeDecoder().claimed_accesses(instruction, function))
    return may_access_memory(instruction)


def _access(instruction: Instruction) -> int:
    # A volatile or ordered access also orders the accesses around it.
    if isinstance(instruction, Load):
        return READ if instruction.is_unordered else READ_WRITE
    if isinstance(instruction, Store):
        return WRITE if instruction.is_unordered else READ_WRITE
    if isinstance(instruction, CallBase):
        caller = instruction.function
        module = Module() if caller is None or caller.module is None else caller.module
        table = CallTable(Library(module), remembered_body_facts(module))
        return CallEffects(instruction, table).access(instruction)
    return READ_WRITE if instruction.opcode in _READS_AND_WRITES else 0
