"""Which globals are live, and the lists, metadata and assembly that keep them so."""

from optpy.analysis.globals.comdats import comdats_of
from optpy.analysis.globals.conditional_used import (
    CONDITIONAL_LIST,
    ConditionalEntry,
    conditional_entries,
    is_defined_elsewhere,
    listed_globals,
    named_global,
)
from optpy.analysis.globals.constructors import constructor_list, empty_constructors
from optpy.analysis.globals.global_liveness import (
    USED_LISTS,
    GlobalLiveness,
    Reason,
    attached_globals,
)
from optpy.analysis.globals.globs import Glob, GlobError
from optpy.analysis.globals.named_symbols import (
    Naming,
    code_generator_may_call,
    named_symbols,
    remembered_named_symbols,
    tying_attribute,
)
