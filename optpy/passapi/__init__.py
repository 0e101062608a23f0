"""What a pass is, and the context that it gets."""

from optpy.passapi.definition import Pass, function_pass, module_pass
from optpy.support.exports import export_lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy.passapi.context import Context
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

# These import the IR, which the command does not need for reading its arguments.
export_lazily(__name__, {"context": "Context", "remarks": "Remark SourceLocation source_location"})
