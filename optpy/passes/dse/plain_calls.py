"""Show from a callee's body that a call makes no volatile or atomic access.

No attribute says so: even `nosync` allows a relaxed atomic store.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import WRITE, CallTable
from optpy.analysis.memory import MEMORY_INTRINSICS, Access
from optpy.ir import CallBase, Function
from optpy.passes.dse.state import State

# Instructions that are read for one callee, with those of the functions that it calls.
_MAX_INSTRUCTIONS = 2000


def is_plain_call(state: State, access: Access) -> bool:
    """Ask this last: it parses other functions, and ends the sharing of work between processes."""
    if access.effects is None:
        return False
    callee = _exact_callee(cast(CallBase, access.instruction), state.memory.calls)
    if callee is None:
        return False
    if callee not in state.has_plain_body:
        # The answer depends on which functions are done already; see `Row.is_local`.
        state.context.notes["reads other bodies"] = True
        state.has_plain_body[callee] = _has_plain_body(callee, state.memory.calls)
    return state.has_plain_body[callee]


def _exact_callee(call: CallBase, calls: CallTable) -> Function | None:
    """The callee, if the call runs its body and nothing else."""
    callee = call.called_function
    if callee is None or not callee.has_exact_definition or callee.prologue_data is not None:
        return None
    return None if call.bundle_sizes or calls.effects(call).has_liveoncall else callee


def _has_plain_body(function: Function, calls: CallTable) -> bool:
    reached = [function]
    instructions = (each for body in reached for each in body.instructions())
    for count, instruction in enumerate(instructions):
        if count == _MAX_INSTRUCTIONS:
            return False
        if not isinstance(instruction, CallBase):
            if getattr(instruction, "ordering", "") or getattr(instruction, "is_volatile", False):
                return False
        elif not _is_harmless(instruction, calls):
            callee = _exact_callee(instruction, calls)
            if callee is None:
                return False
            if callee not in reached:
                reached.append(callee)
    return True


def _is_harmless(call: CallBase, calls: CallTable) -> bool:
    effects = calls.effects(call)
    if effects.name in MEMORY_INTRINSICS:
        return not effects.is_volatile(call)
    if effects.name and not effects.is_intrinsic:
        return not effects.other & WRITE
    return effects.is_marker or effects.is_pinned_only or not effects.access(call) & WRITE
