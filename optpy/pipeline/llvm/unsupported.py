"""What llvmlite's code generator would abort on, or would silently compile to wrong code."""

from __future__ import annotations

import re

from optpy.ir import Function, Module, strip_pointer_casts
from optpy.pipeline.layouts import laid_out_differently

# Each prefix, with the pass of opt's that must lower it before code generation.
_UNLOWERED_INTRINSICS = {
    "llvm.instrprof.": "instrprof",
    "llvm.matrix.": "lower-matrix-intrinsics",
    "llvm.experimental.guard": "lower-guard-intrinsic",
}
_EMULATED_TLS = re.compile(r"-(openbsd|cygnus|cygwin|ohos|liteos)|-android(?:eabi)?(\d*)")
_FIRST_ANDROID_WITH_TLS = 29
_SJLJ_BY_DEFAULT = re.compile(r"ve-|(armv|thumbv)\w*-apple-")
_ADVICE = "write IR and compile it with clang"


def unsupported_construct(module: Module, triple: str, layout: str) -> str:
    """Why the module cannot be compiled for a target with this data layout, or the empty string."""
    if subject := laid_out_differently(module, layout):
        return (
            f"its data layout and LLVM 22's for {triple}, '{layout}', disagree on {subject}; "
            f"{_ADVICE}"
        )
    for function in module.functions:
        if function.is_intrinsic:
            for prefix, lowering in _UNLOWERED_INTRINSICS.items():
                if function.name.startswith(prefix) and function.is_used:
                    return (
                        f"{function.reference()} must be lowered by LLVM's pass '{lowering}', "
                        "which llvmlite lacks; compile the source without -disable-llvm-passes, "
                        "or run that pass with opt"
                    )
        elif model := _missing_exception_model(function, triple):
            return (
                f"{function.reference()} needs {model} exception handling, "
                f"which llvmlite cannot turn on; {_ADVICE}"
            )
    if _emulates_tls(triple):
        for variable in module.variables:
            if variable.thread_local:
                return (
                    f"{variable.reference()} is thread-local, and {triple} needs emulated TLS, "
                    f"which llvmlite cannot turn on; {_ADVICE}"
                )
    return ""


def _missing_exception_model(function: Function, triple: str) -> str:
    """Under the target's default model, the function's handlers would never run."""
    if function.personality is None:
        return ""
    if triple.startswith("wasm"):
        return "WebAssembly's" if function.may_contain("invoke") else ""
    personality = strip_pointer_casts(function.personality)
    is_sjlj = isinstance(personality, Function) and personality.name.endswith("_sj0")
    return "setjmp/longjmp" if is_sjlj and not _SJLJ_BY_DEFAULT.match(triple) else ""


def _emulates_tls(triple: str) -> bool:
    found = _EMULATED_TLS.search(triple)
    return found is not None and int(found[2] or 0) < _FIRST_ANDROID_WITH_TLS
