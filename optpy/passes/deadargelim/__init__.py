"""Remove arguments and results that nothing needs.

    define internal i32 @f(i32 %a, i32 %b) {         define internal void @f(i32 %b) {
      store i32 %b, ptr @g                             store i32 %b, ptr @g
      ret i32 %a                               =>      ret void
    }                                                }
    call i32 @f(i32 1, i32 2)                        call void @f(i32 2)

This is legal when the function is local and only ever called directly, for then every call
changes with it. Where the signature must stay, calls pass `poison` for what the body ignores.
What computed a removed value is left for `dce`. `deadargelim<aggressive>` also removes the values
that only feed dead computations.
"""

from __future__ import annotations

from optpy.ir import Module
from optpy.passapi import Context, module_pass
from optpy.passes.deadargelim.explain import DeferredRemarks, explain_kept
from optpy.passes.deadargelim.liveness import Liveness
from optpy.passes.deadargelim.poison import poison_unused_arguments
from optpy.passes.deadargelim.rewrite import Rewriter


@module_pass("deadargelim", parameters=["aggressive"])
def run(module: Module, context: Context) -> bool:
    """Remove unused arguments, results and `...` of local functions."""
    functions = [function for function in module.functions if not function.is_declaration]
    remarks = DeferredRemarks(context)
    rewriter = Rewriter(functions, context, remarks)
    changed = False
    # This comes first, since the fixed arguments of a variadic function cannot be removed.
    for function in functions:
        changed |= rewriter.drop_unused_variadic(function)
    liveness = Liveness(functions, context)
    if context.wants_missed:
        explain_kept(functions, liveness, remarks)
    if liveness.dead_computations():
        from optpy.passes.deadargelim.dead_computations import erase_dead_computations

        changed |= erase_dead_computations(liveness, context)
    for function in liveness.changeable:
        changed |= rewriter.drop_dead_values(function, liveness)
    remarks.emit()
    for function in functions:
        changed |= poison_unused_arguments(function, liveness, context)
    return changed
