"""Replace calls by the bodies of their callees.

    define internal i32 @twice(i32 %x) { %r = shl i32 %x, 1 ... }     ; goes once it is unused
    %y = call i32 @twice(i32 %a)                                      ; %r.i = shl i32 %a, 1

All calls are chosen first, callees before callers, from a summary of what each body will be once
its own calls are inlined. Then LLVM copies the bodies, in one round trip. So a call is considered
only where it stands in the input: not again in a copy, and not once inlining has made it direct.
"""

from __future__ import annotations

from optpy.ir import Module
from optpy.passapi import Context, module_pass
from optpy.passapi.splicing import splice_calls
from optpy.passes.inline.choice import Choice
from optpy.passes.inline.dead_callees import erase_unused


@module_pass("inline", parameters=("only-mandatory", "no-only-mandatory"))
def run(module: Module, context: Context) -> bool:
    """Inline the calls that are legal and cheap, and remove the callees that this leaves unused."""
    choice = Choice(module, context)
    if not choice.calls:
        return False
    callees = {call.callee for call in choice.calls}
    # The round trip replaces every object, and not every function has a name.
    positions = [index for index, each in enumerate(module.functions) if each in callees]
    declined = splice_calls(context, choice.calls, choice.order)
    for call in declined:
        context.missed("NotInlined", call, call.callee, " is not inlined after all: LLVM declined")
    context.count("Number of functions inlined", max(0, len(choice.calls) - len(declined)))
    functions = module.functions
    erase_unused([functions[index] for index in positions], context)
    return True
