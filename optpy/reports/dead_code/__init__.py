"""`-dead-code`: what a person wrote and the program never uses.

liveness, debug_info      which definitions the program needs
definitions, source_text  what each one is in the source
authorship                whether a person wrote it, and whether a use would have left a trace
search                    the dead ones, with all copies and instances as one
findings, baseline        the result, and its formats
"""

from optpy.reports.dead_code.baseline import baseline_bytes, check_replaceable, read_baseline
from optpy.reports.dead_code.findings import DeadCode, Finding, Ignored
from optpy.reports.dead_code.search import find_dead_code

__all__ = [
    "DeadCode",
    "Finding",
    "Ignored",
    "baseline_bytes",
    "check_replaceable",
    "find_dead_code",
    "read_baseline",
]
