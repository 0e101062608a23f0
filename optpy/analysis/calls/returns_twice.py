"""Which calls may return a second time, as `setjmp` does after a `longjmp`.

The attribute `returns_twice` is not enough. `llvm.eh.sjlj.setjmp` never has it, a front end may
leave it out under `-fno-builtin`, and a call through an alias or a pointer does not see it.
"""

from __future__ import annotations

from optpy.ir import Call, CallBase, Function, GlobalValue, Module, Return
from optpy.ir.instructions.calls import function_behind, is_address_taken, names_of
from optpy.ir.use_scan import has_attribute

# Besides these, every name with `setjmp` in it counts: each C library has spellings of its own.
_NAMES = frozenset(["vfork", "getcontext", "swapcontext", "savectx"])


class ReturnsTwice:
    def __init__(self, module: Module) -> None:
        pending = [
            function
            for function in module.functions
            if _has_known_name(function) or has_attribute(function, "returns_twice")
        ]
        pending += filter(None, map(function_behind, filter(_has_known_name, module.aliases)))
        self._functions: set[Function] = set()
        while pending:
            function = pending.pop()
            if function not in self._functions:
                self._functions.add(function)
                pending += _forwarders(function)
        self._is_address_taken = any(map(is_address_taken, self._functions))

    def includes(self, call: CallBase) -> bool:
        """Whether the callee may be one of these. The call's own attributes are not read."""
        target = function_behind(call.callee)
        return self._is_address_taken if target is None else target in self._functions


def _has_known_name(value: GlobalValue) -> bool:
    # NetBSD has `__vfork14`, and a name that is given in assembly starts with `\01`.
    name = value.name
    return "setjmp" in name or name.strip("\x01_0123456789") in _NAMES


def _forwarders(function: Function) -> list[Function]:
    """The functions that end in a tail call of it, which then saves their caller's context."""
    return [
        user.function
        for name in names_of(function)
        for user in name.users()
        if isinstance(user, Call)
        and user.callee is name
        and isinstance(user.next, Return)
        and user.function is not None
    ]
