"""Show each loop's attributes, and why it is not parallel.

    Loops of @scale:
      loop %body at scale.c:3:5
        llvm.loop.unroll.count: 4
        not parallel: `store i32 %v, ptr %p` at scale.c:4:10 is not covered

Access groups have no names, so they are numbered within the function.
"""

from __future__ import annotations

from optpy.analysis.loops import (
    PARALLEL_ACCESSES,
    Loop,
    LoopInfo,
    attribute_name,
    first_uncovered_accesses,
    latch_nodes,
    latches_disagree,
    loop_attributes,
    loop_id,
    operands_of,
)
from optpy.ir import I1, ConstantInt, DINode, Function, Instruction, Metadata, Value
from optpy.passapi import Context, function_pass, source_location

# Beyond this depth, the indentation alone would make the output quadratic.
_MAX_INDENT = 64


@function_pass("print<loop-attributes>", required=True)
def run(function: Function, context: Context) -> bool:
    info = context.analysis(LoopInfo, function)
    if not info.loops:
        return False
    uncovered = first_uncovered_accesses(info)
    group_numbers: dict[Metadata, int] = {}
    lines = [f"Loops of {function.reference()}:"]
    for loop in info.loops:
        indent = "  " * min(loop.depth, _MAX_INDENT)
        lines.append(f"{indent}loop {loop.header.reference()}{_loop_location(loop)}")
        for name, values in loop_attributes(loop).items():
            if name == PARALLEL_ACCESSES:
                numbers = [group_numbers.setdefault(v, len(group_numbers) + 1) for v in values]
                shown = ", ".join(f"group {number}" for number in numbers)
            else:
                shown = ", ".join(map(_show, values))
            lines.append(f"{indent}  {name}: {shown}" if shown else f"{indent}  {name}")
        lines.append(f"{indent}  {_verdict(loop, uncovered[loop])}")
    context.report("\n".join(lines) + "\n")
    return False


def _verdict(loop: Loop, first: Instruction | None) -> str:
    reasons = []
    if latches_disagree(loop):
        reasons.append("its latches disagree about !llvm.loop")
    elif loop_id(loop) is None:
        reasons.append("it has no loop ID")
    if first is not None:
        reasons.append(f"`{first.summary()}`{_location(first)} is not covered")
    return f"not parallel: {', and '.join(reasons)}" if reasons else "parallel"


def _loop_location(loop: Loop) -> str:
    """Where the loop's node says that it starts, or else where its header does."""
    entries = [entry for node in latch_nodes(loop) for entry in operands_of(node)]
    locations = [e for e in entries if isinstance(e, DINode) and e.kind == "DILocation"]
    described = (_location(part) for parts in (locations, loop.header) for part in parts)
    return next(filter(None, described), "")


def _location(part: Instruction | DINode) -> str:
    location = source_location(part)
    return "" if location is None else f" at {location}"


def _show(value: Metadata) -> str:
    if isinstance(value, ConstantInt) and value.type is I1:
        return "false" if value.is_zero else "true"
    if isinstance(value, Value):
        return value.reference()
    if isinstance(value, str):
        return f'"{value}"'
    if value is None:
        return "null"
    # A follow-up attribute holds further attributes, or a whole ID.
    names = filter(None, map(attribute_name, (value, *operands_of(value))))
    return f"{{{', '.join(names) or '...'}}}"
