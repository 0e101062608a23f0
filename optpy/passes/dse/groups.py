"""An instruction that replaces two keeps only the access groups that both belonged to."""

from __future__ import annotations

from optpy.analysis.loops import ACCESS_GROUP, OLD_FORM, access_groups, old_form_ids
from optpy.ir import Instruction, MDTuple

GROUP_KINDS = (ACCESS_GROUP, OLD_FORM)


def keep_common_groups(survivor: Instruction, other: Instruction) -> None:
    for kind, listed in ((ACCESS_GROUP, access_groups), (OLD_FORM, old_form_ids)):
        own, others = listed(survivor), listed(other)
        common = [node for node in own if node in others]
        if len(common) != len(own):
            survivor.set_metadata(kind, MDTuple(common) if common[1:] else next(iter(common), None))
