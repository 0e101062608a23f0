"""Check the module: our IR's invariants, the rules of our extensions, and LLVM's verifier."""

from __future__ import annotations

from optpy.asm.write import verify_with_llvm
from optpy.ir import Function, Module
from optpy.passapi import Context, module_pass
from optpy.passes.verify.proposals import check_proposals

__all__ = ["check_invariants", "check_module", "check_proposals", "run"]


@module_pass("verify", parameters=(), required=True)
def run(module: Module, context: Context) -> bool:
    check_module(module)
    for function in module.functions:
        if function.may_attach("llvm.loop") or function.may_attach("llvm.mem.parallel_loop_access"):
            from optpy.analysis.loops import loop_metadata_warnings

            for warning in loop_metadata_warnings(function):
                context.warn(warning)
    return False


def check_module(module: Module, *, with_llvm: bool = True) -> None:
    """Raise `VerifyError` at the first fault. Unedited functions need only LLVM's verifier."""
    for function in module.functions:
        if function.revision or function.origin is None:
            check_invariants(function)
    check_proposals(module)
    if with_llvm:
        verify_with_llvm(module)


def check_invariants(function: Function) -> None:
    from optpy.passes.verify.invariants import check_function

    check_function(function)
