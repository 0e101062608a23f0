"""Turn stack slots that are only loaded and stored into SSA values.

    %x = alloca i32
    store i32 %a, ptr %x
    %v = load i32, ptr %x       ; all three lines go, and %a takes the place of %v

A slot that is accessed in parts stays: splitting it is the work of `sroa`. A call of `setjmp` is no
obstacle, as in opt: C promises nothing of a variable that changes after it, unless it is volatile.
"""

from __future__ import annotations

from optpy.ir import Alloca, Function
from optpy.passapi import Context, function_pass
from optpy.transforms.promotion import Promotion
from optpy.transforms.slot_uses import obstacle


@function_pass("mem2reg", parameters=())
def run(function: Function, context: Context) -> bool:
    """Promote the slots of the entry block to SSA values."""
    if not function.may_contain("alloca"):
        return False
    slots = [each for each in function.entry if isinstance(each, Alloca)]
    promotion = None
    # A slot whose address was only kept in a promoted slot is promoted in the next round.
    while promotable := [slot for slot in slots if obstacle(slot) is None]:
        for slot in promotable if context.wants_remarks else ():
            context.remark("Promoted", slot, "promoted ", slot)
        context.count("Number of alloca's promoted", len(promotable))
        promotion = promotion or Promotion(function, may_create=context.may_create)
        promotion.run(promotable)
        slots = [slot for slot in slots if slot.parent is not None]
    for description, amount in promotion.counts.items() if promotion else ():
        context.count(description, amount)
    for slot in slots if context.wants_missed else ():
        context.missed("NotPromoted", slot, "kept ", slot, ": it is used by ", obstacle(slot))
    return promotion is not None
