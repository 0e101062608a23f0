"""LLVM's opt, in Python. `optpy.ir`, `optpy.analysis` and `optpy.transforms` are public too.

Names are imported on first use, because the command pays for every import each time it starts.
"""

import _signal  # type: ignore[import-not-found]  # Unlike `signal`, it is loaded already.
import os
import sys

# The command imports this file before `main` can catch KeyboardInterrupt. It has nothing to undo
# yet, so let Ctrl-C end it without a traceback. A program that uses the library keeps its handler.
_program = sys.argv[0] if sys.argv else ""
if _program == "-m":
    _program = sys.orig_argv[-len(sys.argv)]
_is_command = os.path.basename(_program) in ("optpy", "optpy.exe")
if _is_command and _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)

from optpy.support.exports import export_lazily  # noqa: E402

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
    from optpy.library import (
        Result,
        dead_code,
        link,
        load,
        parse,
        run,
        save,
        size_report,
        to_llvmlite,
        verify,
    )
    from optpy.passapi import Context, Pass, Remark, function_pass, module_pass
    from optpy.registry import Option
    from optpy.reports.dead_code import DeadCode, Finding
    from optpy.reports.size import SizeReport, SymbolSize

__version__ = "0.1.0"
__all__ = [
    "Context",
    "DeadCode",
    "Finding",
    "IRError",
    "InputError",
    "Option",
    "OptpyError",
    "OptpyWarning",
    "OutputError",
    "ParseError",
    "Pass",
    "PassError",
    "PipelineError",
    "Remark",
    "Result",
    "SizeReport",
    "SymbolSize",
    "VerifyError",
    "analysis",
    "dead_code",
    "function_pass",
    "ir",
    "link",
    "load",
    "module_pass",
    "parse",
    "run",
    "save",
    "size_report",
    "to_llvmlite",
    "transforms",
    "verify",
]

export_lazily(
    __name__,
    {
        "errors": "IRError InputError OptpyError OptpyWarning OutputError ParseError PassError "
        "PipelineError VerifyError",
        "library": "Result dead_code link load parse run save size_report to_llvmlite verify",
        "registry": "Option",
        "reports.dead_code": "DeadCode Finding",
        "reports.size": "SizeReport SymbolSize",
        "passapi": "Context Pass Remark function_pass module_pass",
    },
)
