"""LLVM's opt, in Python. `optpy.ir`, `optpy.analysis` and `optpy.transforms` are public too.

Names are imported on first use, because the command pays for every import each time it starts.
"""

from __future__ import annotations

from optpy.exports import export_lazily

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

export_lazily(
    __name__,
    {
        "errors": "IRError InputError OptpyError OptpyWarning OutputError ParseError PassError "
        "PipelineError VerifyError",
        "library": "Result link load parse run save to_llvmlite verify",
        "passapi": "Context Pass Remark function_pass module_pass",
    },
)
