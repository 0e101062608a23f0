"""Turning stack slots into SSA values, and back.

Promotion is Cytron's: a phi goes where definitions meet and the slot is still needed, and then one
walk over the function replaces each load by the value that was last stored.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from optpy import ir
from optpy.analysis.cfg import DominatorTree
from optpy.errors import IRError
from optpy.ir import Alloca, Block, Function, Instruction, Load, Phi, Store, Value
from optpy.ir.building.insertion import must_precede_return
from optpy.transforms.cfg_edits import split_edge
from optpy.transforms.slot_variables import SlotVariables

# The verifier demands that the operand of these is the `alloca` itself.
_NEED_ALLOCA = ("llvm.lifetime.", "llvm.localescape", "llvm.gcroot", "llvm.coro.id")


def is_promotable(alloca: Alloca) -> bool:
    """Whether it is one value that is only loaded and stored whole, and never as volatile."""
    type = alloca.allocated_type

    def is_harmless(user: ir.User) -> bool:
        if isinstance(user, Load):
            return user.type is type and not user.is_volatile
        if isinstance(user, Store):
            return user.value is not alloca and user.value.type is type and not user.is_volatile
        is_marker = isinstance(user, ir.Call) and user.intrinsic.startswith("llvm.lifetime.")
        return is_marker and not cast(ir.Call, user).is_live_on_call(0)

    function = alloca.function
    # In a loop, each iteration would get a new slot.
    is_in_entry = function is not None and alloca.parent is function.entry
    return is_in_entry and all(map(is_harmless, alloca.users()))


def promote_allocas(allocas: Iterable[Alloca], dominators: DominatorTree | None = None) -> None:
    """Replace stack slots of one function by values and phis, with their debug records.

    Raises `IRError`, before any edit, unless each `is_promotable`. The CFG stays as it is.
    """
    slots = list(dict.fromkeys(allocas))
    for slot in slots:
        if not is_promotable(slot) or slot.function is not slots[0].function:
            raise IRError(f"`{slot!r}` is not promotable, or is in another function")
    if slots and slots[0].function is not None:
        _Promotion(slots[0].function, slots, dominators or DominatorTree(slots[0].function)).run()


class _Promotion:
    def __init__(self, function: Function, slots: list[Alloca], dominators: DominatorTree) -> None:
        self._function, self._dominators = function, dominators
        self._values: dict[Value, Value] = {slot: ir.Undef(slot.allocated_type) for slot in slots}
        self._variables = {slot: SlotVariables(slot) for slot in slots}
        self._phis: dict[Block, dict[Alloca, Phi]] = {}

    def run(self) -> None:
        blocks = {block: place for place, block in enumerate(self._function.blocks)}
        for slot in self._variables:
            for number, block in enumerate(sorted(self._merges(slot), key=blocks.__getitem__)):
                phi = Phi(slot.allocated_type, name=f"{slot.name}.{number}")
                phi.insert_before(block.first or block.terminator)
                self._phis.setdefault(block, {})[slot] = phi
        self._rename()
        for block, phis in self._phis.items():
            for source in block.predecessors:
                if not self._dominators.is_reachable(source):
                    for phi in [*phis.values()] * source.successors.count(block):
                        phi.add_incoming(ir.Poison(phi.type), source)
        self._remove_trivial_phis()
        for slot, variables in self._variables.items():
            variables.finish()
            # What is left is lifetime markers, and accesses in unreachable blocks.
            for user in slot.users():
                if isinstance(user, Instruction):
                    if user.is_used:
                        user.replace_all_uses_with(ir.Poison(user.type))
                    user.erase()
            slot.erase()

    def _merges(self, slot: Alloca) -> list[Block]:
        """The blocks where two stores meet, and from where a load can see their value."""
        firsts: dict[Block, Instruction] = {}
        storing: dict[Block, None] = {}
        for user in slot.users():
            if isinstance(user, (Load, Store)) and user.parent is not None:
                if user.parent not in firsts or user.comes_before(firsts[user.parent]):
                    firsts[user.parent] = user
                if isinstance(user, Store):
                    storing[user.parent] = None
        live = [block for block, first in firsts.items() if isinstance(first, Load)]
        is_live = set(live)
        for block in live:
            sources = self._dominators.cfg.predecessors[block]
            live += [each for each in sources if each not in is_live and each not in storing]
            is_live.update(each for each in sources if each not in storing)
        frontier = self._dominators.iterated_frontier(storing, is_live) if live else []
        return [block for block in frontier if block in is_live]

    def _rename(self) -> None:
        values, seen = self._values, set()
        # What each assignment replaced, so that the walk can go back to an earlier block.
        undo: list[tuple[Value, Value]] = []
        pending: list[tuple[Block, Block | None, int]] = [(self._function.entry, None, 0)]
        while pending:
            block, source, depth = pending.pop()
            while len(undo) > depth:
                values.update([undo.pop()])
            phis = self._phis.get(block, {})
            if phis and source is not None:
                # A phi has an entry for each edge, and a `switch` may have several to one block.
                for _ in range(source.successors.count(block)):
                    for slot, phi in phis.items():
                        phi.add_incoming(values[slot], source)
            if block in seen:
                continue
            seen.add(block)
            for slot, phi in phis.items():
                undo.append((slot, values[slot]))
                values[slot] = phi
                self._variables[slot].describe_phi(phi)
            for access in block:
                if isinstance(access, Load) and access.address in values:
                    access.replace_all_uses_with(values[access.address])
                    access.erase()
                elif isinstance(access, Store) and access.address in values:
                    slot = cast(Alloca, access.address)
                    undo.append((slot, values[slot]))
                    values[slot] = access.value
                    self._variables[slot].describe_store(access)
                    access.erase()
            pending += [(each, block, len(undo)) for each in dict.fromkeys(block.successors)][::-1]

    def _remove_trivial_phis(self) -> None:
        pending = [phi for phis in self._phis.values() for phi in phis.values()]
        ours = set(pending)
        while pending:
            phi = pending.pop()
            merged = set(phi.values) - {phi}
            if phi.parent is not None and len(merged) == 1:
                pending += [user for user in phi.users() if isinstance(user, Phi) and user in ours]
                phi.replace_all_uses_with(merged.pop())
                phi.erase()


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
