"""Why a program is as big as it is.

objects     the sections and symbols of an object file
measuring   the bytes, the file and the dominator of each global
retention   the dominators of globaldce's liveness graph
views       the tables: symbols, retained, files and templates
report      `SizeReport`, and its text, JSON and folded stacks
"""

from optpy.reports.size.measuring import measure, source_files
from optpy.reports.size.report import SizeReport, check_request, read_report, view_of
from optpy.reports.size.views import SymbolSize, View

__all__ = [
    "SizeReport",
    "SymbolSize",
    "View",
    "check_request",
    "measure",
    "read_report",
    "source_files",
    "view_of",
]
