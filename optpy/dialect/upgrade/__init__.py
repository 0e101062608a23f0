"""Rewrites for old IR that LLVM 22 refuses or misreads."""

from optpy.dialect.upgrade.coroutines import (
    IN_RAMP,
    TRANSFER_TARGET,
    hide_coroutine_ends,
    reveal_coroutine_ends,
)
from optpy.dialect.upgrade.lifetimes import Markers, stranded_markers
from optpy.dialect.upgrade.old_constructs import find_expansions, find_upgrades
from optpy.dialect.upgrade.old_text import OldText
