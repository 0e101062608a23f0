"""`deadargelim<aggressive>`: a value is dead if it only feeds computations that are dead.

    define internal i32 @f(i32 %n, i32 %acc) {       define internal i32 @f(i32 %n) {
      %next = mul i32 %acc, %n                  =>     ...
      %r = call i32 @f(i32 %less, i32 %next)           %r = call i32 @f(i32 %less)

A *computation* is an instruction that could be erased if nothing used its result. `Liveness` takes
each for dead, like the arguments and results, until a live value needs it. Branches are always
live, so the control flow stays as it is. `dead_computations.py` erases them.
"""

from __future__ import annotations

from typing import TypeGuard

from optpy.analysis.calls import CallTables
from optpy.ir import TOKEN, CallBase, Function, Instruction, MemoryEffects, Value
from optpy.ir.lazy import ScannedUser
from optpy.passapi import Context
from optpy.transforms.dead_code import is_removable_if_unused

_WITH_EFFECTS = frozenset(
    "store br switch indirectbr atomicrmw cmpxchg va_arg resume invoke callbr".split()
)


class Computations:
    def __init__(self, context: Context) -> None:
        self._context = context

    def includes(self, user: Value) -> TypeGuard[Instruction]:
        if not isinstance(user, Instruction) or user.type is TOKEN:
            return False
        if isinstance(user, CallBase) and not _is_pure(user.operands[-1]):
            return False
        function, context = user.function, self._context
        assert function is not None
        if "optnone" in function.attributes.function and not context.flag("ignore-optnone"):
            return False
        return is_removable_if_unused(user, context.module_analysis(CallTables).of(function))

    @staticmethod
    def may_include(user: ScannedUser) -> bool:
        """As `includes`, from what a scan sees. False is certain."""
        return _is_pure(user.callee) if user.opcode == "call" else user.opcode not in _WITH_EFFECTS


def _is_pure(callee: Value | None) -> bool:
    """The callee has to say so itself, because a scan does not see the attributes of a call."""
    if not isinstance(callee, Function):
        return False
    attributes = callee.attributes.function
    memory = attributes.get("memory")
    if not (isinstance(memory, MemoryEffects) and "willreturn" in attributes):
        return False
    return not any("write" in each for each in (memory.default, *dict(memory.locations).values()))
