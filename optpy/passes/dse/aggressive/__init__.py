"""The rules that `dse<aggressive>` adds to opt's. Each has a file, which says why it is legal."""

from __future__ import annotations

from optpy.passes.dse.aggressive.across_calls import state_with_summaries
from optpy.passes.dse.aggressive.calloc_across_branch import fold_across_branches
from optpy.passes.dse.aggressive.disjoint import sharpen_aliasing
from optpy.passes.dse.aggressive.every_path import remove_dead_bytes
from optpy.passes.dse.aggressive.known_on_edges import remove_known_values
from optpy.passes.dse.aggressive.unread_global import remove_writes_to_unread_globals
from optpy.passes.dse.state import State

__all__ = [
    "apply_aggressive_rules",
    "fold_across_branches",
    "sharpen_aliasing",
    "state_with_summaries",
]


def apply_aggressive_rules(state: State) -> None:
    """Run after the plain rules, so that all that they remove is removed."""
    remove_writes_to_unread_globals(state)
    remove_known_values(state)
    remove_dead_bytes(state)
