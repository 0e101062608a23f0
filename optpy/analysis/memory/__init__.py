"""Which instructions may read or write a location. Each file builds on those before it:

pointers, offsets, locations    the object that a pointer points into, and where
flow, escapes                   control flow on demand, and where an object escapes
alias_tags, aliasing            whether two locations overlap
mod_ref, memory_ssa             what an instruction does to a location, and the writes in order
root_accesses, summary_builder  what a function does to its arguments and to globals
summaries                       the same for a module, callees first
memory_queries                  all of this for plugins
"""

from optpy.analysis.memory.aliasing import MUST_ALIAS, NO_ALIAS
from optpy.analysis.memory.escapes import Escapes
from optpy.analysis.memory.flow import Flow
from optpy.analysis.memory.locations import (
    AFTER,
    ANYWHERE,
    EXACT,
    MEMORY_INTRINSICS,
    MEMSETS,
    Location,
)
from optpy.analysis.memory.memory_queries import MemoryQueries
from optpy.analysis.memory.memory_ssa import DEFINITION, PHI, USE, Access, MemorySSA
from optpy.analysis.memory.mod_ref import ERRNO, ESCAPED, EVERYTHING, MemoryAnalysis, ModuleFacts
from optpy.analysis.memory.pointers import (
    MemoryObject,
    Pointers,
    constant_offset,
    merged_values,
    offset_parts,
)
from optpy.analysis.memory.summaries import Summaries
