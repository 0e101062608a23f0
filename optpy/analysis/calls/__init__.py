"""What a call may do: by its attributes, the target's library and the bodies in the module."""

from optpy.analysis.calls.body_facts import BodyFacts, remembered_body_facts
from optpy.analysis.calls.call_attributes import (
    ESCAPES,
    IS_RETURNED,
    READ,
    WRITE,
    function_attribute,
    writes_only_arguments,
)
from optpy.analysis.calls.call_effects import CallEffects, may_synchronize
from optpy.analysis.calls.call_graph import CallGraph
from optpy.analysis.calls.call_tables import CallTable, CallTables, SummaryOf
from optpy.analysis.calls.library_calls import ALLOCATORS, names_errno
from optpy.analysis.calls.live_on_call import LiveOnCallReach, has_mark, module_has_marks
from optpy.analysis.calls.math_calls import cannot_set_errno
from optpy.analysis.calls.memory_access import (
    llvm_sees_access,
    may_access_memory,
    may_read_memory,
    may_write_memory,
)
from optpy.analysis.calls.summary import (
    ALL_BYTES,
    MAX_OFFSET,
    NO_BYTES,
    Bytes,
    Region,
    Summary,
    runs_of,
)
from optpy.analysis.calls.unwinding import UNWINDING_OPCODES, terminator_may_throw
