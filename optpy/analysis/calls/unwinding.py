"""Which terminators let an exception leave the function."""

from __future__ import annotations

from optpy.ir import Instruction, Invoke, LandingPad, Null, Phi
from optpy.ir.types import ArrayType

# Besides `invoke`, these are the terminators for which `terminator_may_throw` can be true.
UNWINDING_OPCODES = frozenset(["resume", "cleanupret", "catchswitch"])


def terminator_may_throw(terminator: Instruction) -> bool:
    """Whether an exception can leave the function here, along no edge of the CFG."""
    if isinstance(terminator, Invoke):
        pad = terminator.unwind_destination.first
        while isinstance(pad, Phi):
            pad = pad.next
        if not isinstance(pad, LandingPad) or pad.is_cleanup:
            return False
        # The unwinder may skip a pad unless it has `catch ptr null` or an empty filter.
        return not any(
            clause.type.count == 0
            if isinstance(clause.type, ArrayType)
            else isinstance(clause, Null)
            for clause in pad.operands
        )
    if terminator.opcode in ("cleanupret", "catchswitch"):
        return getattr(terminator, "unwind_destination", None) is None
    return terminator.opcode == "resume"
