"""Rewrite parallel loops from the old form into access groups.

    load i32, ptr %p, !llvm.mem.parallel_loop_access !0    ; before: lost once !0 is replaced
    load i32, ptr %p, !llvm.access.group !2                ; after: the loop's ID lists !2

Exactly the loops that were parallel are parallel afterwards; `transforms.loop_upgrade` says why.
"""

from __future__ import annotations

from optpy.ir import Function
from optpy.passapi import Context, function_pass
from optpy.transforms.loop_upgrade import upgrade_loop_metadata


@function_pass("upgrade-loop-md", parameters=(), required=True)
def run(function: Function, context: Context) -> bool:
    upgraded = upgrade_loop_metadata(function, context.warn)
    context.count("Number of instructions that lost the old form", upgraded)
    return upgraded > 0
