"""Remove instructions whose result nothing uses and that have no effect.

    %sum = add i32 %a, %b       ; used only by the next line, so it goes second
    %twice = mul i32 %sum, 2    ; unused

Dead cycles of `phi`s stay, and so does all control flow. Debug records are salvaged.
"""

from __future__ import annotations

from optpy.analysis.calls import CallTables
from optpy.ir import Function, Instruction
from optpy.passapi import Context, function_pass
from optpy.transforms.dead_code import erase_and_salvage, is_trivially_dead


@function_pass("dce", parameters=())
def run(function: Function, context: Context) -> bool:
    """Remove instructions that have no uses and no effect."""
    calls = context.module_analysis(CallTables).of(function)
    revision = function.revision
    pending: dict[Instruction, None] = {}

    def remove(instruction: Instruction) -> None:
        if context.should_execute("dce-transform"):
            context.count("Number of insts removed")
            context.remark("Unused", instruction, "removed ", instruction, ": nothing uses it")
            pending.update(dict.fromkeys(erase_and_salvage(instruction, calls, context.may_create)))

    for instruction in function.instructions():
        if instruction not in pending and is_trivially_dead(instruction, calls):
            remove(instruction)
    while pending:
        remove(pending.popitem()[0])
    return function.revision != revision
