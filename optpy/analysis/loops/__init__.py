"""Natural loops, and what their metadata says."""

from optpy.analysis.loops.loop_checks import loop_metadata_warnings, may_disagree, orphan_warnings
from optpy.analysis.loops.loop_info import Loop, LoopInfo, note_preheader, note_split_latch
from optpy.analysis.loops.loop_metadata import (
    ACCESS_GROUP,
    LOOP,
    OLD_FORM,
    PARALLEL_ACCESSES,
    access_groups,
    attribute_name,
    first_uncovered_accesses,
    is_loop_id,
    is_parallel,
    latch_nodes,
    latches_disagree,
    loop_attributes,
    loop_id,
    old_form_ids,
    old_references,
    operands_of,
    uncovered_accesses,
)
