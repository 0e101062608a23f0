"""Rewrites for old IR that LLVM 22 refuses or misreads."""

from optpy.dialect.upgrade.lifetimes import Markers, stranded_markers
from optpy.dialect.upgrade.old_constructs import find_upgrades
