"""LLVM's opt, in Python. `optpy.ir`, `optpy.analysis` and `optpy.transforms` are public too.

Names are imported on first use, because the command pays for every import each time it starts.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy import analysis, ir, transforms
    from optpy.errors import (
        InputError,
        IRError,
        OptpyError,
        OptpyWarning,
        OutputError,
        ParseError,
        PassError,
        PipelineError,
        VerifyError,
    )
    from optpy.library import Result, link, load, parse, run, save, to_llvmlite, verify
    from optpy.passapi import Context, Pass, Remark, function_pass, module_pass

__version__ = "0.1.0"
__all__ = [
    "Context",
    "IRError",
    "InputError",
    "OptpyError",
    "OptpyWarning",
    "OutputError",
    "ParseError",
    "Pass",
    "PassError",
    "PipelineError",
    "Remark",
    "Result",
    "VerifyError",
    "analysis",
    "function_pass",
    "ir",
    "link",
    "load",
    "module_pass",
    "parse",
    "run",
    "save",
    "to_llvmlite",
    "transforms",
    "verify",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("analysis", "ir", "transforms"):
            return import_module(f"optpy.{name}")
        if name in __all__:
            for home in map(import_module, ("optpy.errors", "optpy.passapi", "optpy.library")):
                if name in home.__all__:
                    return getattr(home, name)
        raise AttributeError(f"module 'optpy' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)
