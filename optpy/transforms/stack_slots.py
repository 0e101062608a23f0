"""Turning stack slots into SSA values, and back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from optpy import ir
from optpy.analysis.cfg import DominatorTree
from optpy.errors import IRError
from optpy.ir import Alloca, Block, Instruction, Load, Phi, Store
from optpy.ir.building.insertion import must_precede_return
from optpy.transforms.cfg_edits import split_edge
from optpy.transforms.promotion import Promotion
from optpy.transforms.slot_uses import is_promotable

# The verifier demands that the operand of these is the `alloca` itself.
_NEED_ALLOCA = ("llvm.lifetime.", "llvm.localescape", "llvm.gcroot", "llvm.coro.id")


def promote_allocas(allocas: Iterable[Alloca], dominators: DominatorTree | None = None) -> None:
    """Replace stack slots of one function by values and phis, with their debug records.

    Raises `IRError`, before any edit, unless each `is_promotable`. The CFG stays as it is.
    """
    slots = list(dict.fromkeys(allocas))
    for slot in slots:
        if not is_promotable(slot) or slot.function is not slots[0].function:
            raise IRError(f"`{slot!r}` is not promotable, or is in another function")
    if slots and slots[0].function is not None:
        Promotion(slots[0].function, dominators).run(slots)


def demote_to_stack(value: Instruction) -> Alloca:
    """Keep a value in a new stack slot: it is stored where it is made, and loaded for each use.

    A phi goes, and its incoming values are stored instead. An edge out of an `invoke` may be split.
    """
    function, block = value.function, value.parent
    if function is None or block is None or not _can_be_stored(value):
        raise IRError(f"`{value!r}` cannot be kept in a stack slot")
    space = function.module.data_layout.alloca_address_space if function.module else 0
    slot = Alloca(value.type, address_space=space, name=f"{value.name}.reg2mem")
    slot.insert_before(function.entry.first or function.entry.terminator)
    if isinstance(value, Phi):
        for source, incoming in {source: each for each, source in value.incoming}.items():
            source = split_edge(source, block) if incoming is source.last else source
            Store(incoming, slot).insert_before(source.terminator)
        load = ir.Builder.at_start(block).load(value.type, slot, name=f"{value.name}.reload")
        value.replace_all_uses_with(load)
        value.erase()
        return slot
    if isinstance(value, ir.Invoke):
        builder = ir.Builder.at_start(split_edge(block, value.normal_destination))
    else:
        builder = ir.Builder.after(value)
    uses, loads = value.uses, dict[Instruction, Load]()
    builder.store(value, slot)
    for user, index in uses:
        assert isinstance(user, Instruction)
        before = cast(Block, user.operands[index + 1]).terminator if isinstance(user, Phi) else user
        if before not in loads:
            loads[before] = Load(value.type, slot, name=f"{value.name}.reload")
            loads[before].insert_before(before)
        user.set_operand(index, loads[before])
    return slot


def _can_be_stored(value: Instruction) -> bool:
    """Nothing may stand before a pad or after a `musttail` call. Some uses need the value."""
    blocks = [value.parent] if isinstance(value, Phi) else []
    for user in value.users():
        needs_alloca = isinstance(user, ir.Call) and user.intrinsic.startswith(_NEED_ALLOCA)
        if isinstance(user, ir.FuncletPad) or (needs_alloca and isinstance(value, Alloca)):
            return False
    for phi in (each for each in (value, *value.users()) if isinstance(each, Phi)):
        blocks += [source for _, source in phi.incoming]
    return (
        value.type not in (ir.VOID, ir.TOKEN)
        and not isinstance(value.type, ir.TargetType)
        and not isinstance(value, ir.CallBr)
        and not must_precede_return(value)
        and not {"swifterror", "inalloca"} & {*value.flags}
        and not any(block and isinstance(block.last, ir.CatchSwitch) for block in blocks)
    )
