"""`-only-needed`: of each input but the first, link only what the inputs before it refer to.

llvmlite cannot ask this of LLVM's linker. But the linker treats a `linkonce_odr` definition in just
that way, so each definition has that linkage while it is linked.
"""

from __future__ import annotations

from optpy.asm.exchange import scratch_copy
from optpy.ir import Module

_EAGER_LINKAGES = ("external", "weak", "weak_odr", "common")
# The partition is the one property that can carry a word through the linker on any kind of global.
_TAG = "optpy.linkage."


def made_lazy(module: Module) -> Module:
    copy = scratch_copy(module)
    for value in copy:
        if value.linkage in _EAGER_LINKAGES and not value.is_declaration:
            value.partition = f"{_TAG}{value.linkage}.{value.partition}"
            value.linkage = "linkonce_odr"
    return copy


def restore_linkages(whole: Module) -> None:
    for value in whole:
        if value.partition.startswith(_TAG):
            linkage, _, value.partition = value.partition.removeprefix(_TAG).partition(".")
            if not value.is_declaration:
                value.linkage = linkage
