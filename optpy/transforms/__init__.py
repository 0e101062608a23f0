"""Edits that take several steps, for any pass to use. What `__all__` lists is public."""

from optpy.support.exports import export_lazily

TYPE_CHECKING = False
if TYPE_CHECKING:
    from optpy.transforms.cfg_edits import (
        can_split_edge,
        delete_unreachable_blocks,
        ensure_preheader,
        remove_predecessor,
        replace_terminator,
        split_block,
        split_edge,
        split_predecessors,
    )
    from optpy.transforms.cloning import (
        can_clone_function,
        clone_blocks,
        clone_function,
        clone_instruction,
    )
    from optpy.transforms.constant_folding import fold_constants
    from optpy.transforms.dead_code import erase_and_salvage, is_trivially_dead
    from optpy.transforms.hoisting import hoist, is_safe_to_speculate
    from optpy.transforms.loop_attributes import LoopEditor
    from optpy.transforms.signature import NewArgument, change_signature
    from optpy.transforms.slot_uses import is_promotable
    from optpy.transforms.ssa_updater import SSAUpdater
    from optpy.transforms.stack_slots import demote_to_stack, promote_allocas

__all__ = [
    "LoopEditor",
    "NewArgument",
    "SSAUpdater",
    "can_clone_function",
    "can_split_edge",
    "change_signature",
    "clone_blocks",
    "clone_function",
    "clone_instruction",
    "delete_unreachable_blocks",
    "demote_to_stack",
    "ensure_preheader",
    "erase_and_salvage",
    "fold_constants",
    "hoist",
    "is_promotable",
    "is_safe_to_speculate",
    "is_trivially_dead",
    "promote_allocas",
    "remove_predecessor",
    "replace_terminator",
    "split_block",
    "split_edge",
    "split_predecessors",
]

export_lazily(
    __name__,
    {
        "cfg_edits": "can_split_edge delete_unreachable_blocks ensure_preheader remove_predecessor "
        "replace_terminator split_block split_edge split_predecessors",
        "cloning": "can_clone_function clone_blocks clone_function clone_instruction",
        "constant_folding": "fold_constants",
        "dead_code": "erase_and_salvage is_trivially_dead",
        "hoisting": "hoist is_safe_to_speculate",
        "loop_attributes": "LoopEditor",
        "signature": "NewArgument change_signature",
        "slot_uses": "is_promotable",
        "ssa_updater": "SSAUpdater",
        "stack_slots": "demote_to_stack promote_allocas",
    },
)
