"""Move what every iteration of a loop computes alike to the loop's preheader."""

import optpy
from optpy import ir
from optpy.analysis import LoopInfo, MemoryQueries, may_write_memory
from optpy.transforms import ensure_preheader, hoist, is_safe_to_speculate


@optpy.function_pass("hoist-invariants")
def run(function: ir.Function, context: optpy.Context) -> bool:
    revision = function.revision
    # Inner loops come first, so that an instruction can leave a whole nest.
    preheaders = {loop: ensure_preheader(loop) for loop in reversed(LoopInfo(function).loops)}
    memory = MemoryQueries(function)
    for loop, preheader in preheaders.items():
        if preheader is None:
            continue
        body = [instruction for block in loop.blocks for instruction in block]
        inside, writes = set(body), list(filter(may_write_memory, body))
        for instruction in body:
            if not inside.isdisjoint(instruction.operands) or not is_safe_to_speculate(instruction):
                continue
            # Ask about the address, not the load: its `!noalias` may hold for one iteration only.
            if isinstance(instruction, ir.Load) and any(
                memory.may_write(write, (instruction.address, None)) for write in writes
            ):
                continue
            context.count("instructions hoisted")
            hoist(instruction, preheader.terminator)
            inside.remove(instruction)
    return function.revision != revision
