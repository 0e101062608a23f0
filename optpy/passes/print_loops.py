"""Print each function's loops, exactly as opt does.

    Loop info for function 'f':
    Parallel Loop at depth 1 containing: %head<header><exiting>,%body<latch>

Since this is opt's view, `liveoncall` does not make a call an access here.
"""

from __future__ import annotations

from optpy.analysis.calls import llvm_sees_access
from optpy.analysis.loops import Loop, LoopInfo, loop_id, uncovered_accesses
from optpy.ir import VOID, Block, Function
from optpy.passapi import Context, function_pass


@function_pass("print<loops>", required=True)
def run(function: Function, context: Context) -> bool:
    lines = [f"Loop info for function '{function.name}':\n"]
    top_level = context.analysis(LoopInfo, function).top_level
    numbers = _block_numbers(function) if top_level else {}
    for outermost in reversed(top_level):
        labels = {block: numbers.get(block) or block.reference() for block in outermost.blocks}
        lines += [_line(loop, labels) for loop in outermost.nest]
    context.report("".join(lines))
    return False


def _block_numbers(function: Function) -> dict[Block, str]:
    """The current numbers of unnamed blocks. `reference` keeps the numbers from before any edit."""
    numbers = {}
    count = sum(not argument.name for argument in function.arguments)
    for block in function.blocks:
        if not block.name:
            numbers[block] = f"%{count}"
            count += 1
        count += sum(each.type is not VOID and not each.name for each in block)
    return numbers


def _line(loop: Loop, labels: dict[Block, str]) -> str:
    latches = set(loop.latches)
    blocks = ",".join(
        labels[block]
        + "<header>" * (block is loop.header)
        + "<latch>" * (block in latches)
        + "<exiting>" * loop.is_exiting(block)
        for block in loop.blocks
    )
    uncovered = uncovered_accesses(loop, llvm_sees_access)
    is_parallel = loop_id(loop) is not None and next(uncovered, None) is None
    kind = "Parallel Loop" if is_parallel else "Loop"
    return f"{'    ' * (loop.depth - 1)}{kind} at depth {loop.depth} containing: {blocks}\n"
