"""Print each function's loops, letter for letter as opt does.

    Loop info for function 'f':
    Parallel Loop at depth 1 containing: %head<header><exiting>,%body<latch>

Since this is opt's view, `liveoncall` does not make a call an access here.
"""

from __future__ import annotations

from optpy.analysis.loop_metadata import is_parallel
from optpy.analysis.loops import Loop, LoopInfo
from optpy.analysis.memory_access import llvm_sees_access
from optpy.ir import Block, Function
from optpy.passapi import Context, function_pass


@function_pass("print<loops>", required=True)
def run(function: Function, context: Context) -> bool:
    lines = [f"Loop info for function '{function.name}':\n"]
    for outermost in context.analysis(LoopInfo, function).top_level:
        labels = {block: block.reference() for block in outermost.blocks}
        lines += [_line(loop, labels) for loop in outermost.nest]
    context.report("".join(lines))
    return False


def _line(loop: Loop, labels: dict[Block, str]) -> str:
    latches = set(loop.latches)
    blocks = ",".join(
        labels[block]
        + "<header>" * (block is loop.header)
        + "<latch>" * (block in latches)
        + "<exiting>" * loop.is_exiting(block)
        for block in loop.blocks
    )
    kind = "Parallel Loop" if is_parallel(loop, llvm_sees_access) else "Loop"
    return f"{'    ' * (loop.depth - 1)}{kind} at depth {loop.depth} containing: {blocks}\n"
