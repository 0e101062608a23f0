"""`globaldce<aggressive>`: a virtual call keeps a function only through a vtable that is live.

    @vtable.Circle = internal constant [ptr @Circle.area]    ; nothing constructs a Circle
    call @llvm.type.checked.load(ptr %vtable, i32 0, metadata !"Shape")

An object gets its vtable from code that names it. If no live code names this one, the call never
loads from it, and `@Circle.area` goes. Where another module has a copy of the vtable, it has the
functions too, or they are external here and so are roots. opt needs a second run to see all this.
"""

from __future__ import annotations

from optpy.analysis.globals import GlobalLiveness
from optpy.ir import GlobalValue
from optpy.passapi import Context


def functions_of_dead_vtables(
    liveness: GlobalLiveness, context: Context
) -> dict[GlobalValue, object]:
    """Each with one such vtable. Those that the debug counter refuses are made live instead."""
    asked: set[GlobalValue] = set()
    # A function that is kept may make virtual calls of its own.
    while new := [pair for pair in liveness.in_dead_vtables.items() if pair[0] not in asked]:
        for function, reason in new:
            asked.add(function)
            if function not in liveness and not context.should_execute("globaldce-dead-vtable"):
                liveness.keep(function, reason)
    return {function: reason.detail for function, reason in liveness.in_dead_vtables.items()}
