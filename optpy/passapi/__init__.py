"""What a pass is, and the context that it gets."""

from optpy.passapi.context import Context
from optpy.passapi.definition import Pass, function_pass, module_pass
from optpy.passapi.remarks import Remark, SourceLocation, source_location

__all__ = [
    "Context",
    "Pass",
    "Remark",
    "SourceLocation",
    "function_pass",
    "module_pass",
    "source_location",
]
