"""The rules that `dse<aggressive>` adds to opt's. Each has a file, which says why it is legal."""

from __future__ import annotations

from optpy.passes.dse.state import State


def apply_aggressive_rules(state: State) -> None:
    """Run after the plain rules, so that all that they remove is removed."""
