"""Turning stack slots into SSA values, with the names and in the order that LLVM gives them.

Most slots are stored once, or used in one block, and need no phi. For the others the method is
Cytron's: a phi goes where definitions meet and the slot is still needed, and then one walk over the
function replaces each load by the value that was last stored.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import count, filterfalse
from typing import cast

from optpy import ir
from optpy.analysis.cfg import DominatorTree
from optpy.analysis.value_tracking import is_never_null, is_never_poison
from optpy.asm.read import source_of
from optpy.ir import Alloca, Block, Function, Instruction, Load, MDNode, Phi, Store, Value
from optpy.ir.bulk_edits import Eraser, add_edges
from optpy.support.caching import cached_property
from optpy.transforms.phi_placement import PhiPlacement
from optpy.transforms.slot_uses import drop_markers
from optpy.transforms.slot_variables import FunctionVariables, SlotVariables, first_insertion_point


class Promotion:
    """`run` may be called again while the CFG stays the same. `counts` is for `-stats`."""

    def __init__(
        self,
        function: Function,
        dominators: DominatorTree | None = None,
        may_create: Callable[[str, Value], bool] = lambda what, subject: True,
    ) -> None:
        self.counts = Counter[str]()
        self._function, self._tree, self._may_create = function, dominators, may_create
        self._has_noundef = function.may_attach("noundef")
        self._has_locations = function.may_attach("dbg")
        self._shared = FunctionVariables(function)
        instructions = function.instructions()
        self._eraser = Eraser(function, instructions)
        self._entry = function.entry
        self._position: dict[Value, int] = dict(zip(instructions, count()))
        self._variables: dict[Value, SlotVariables] = {}
        self._phis: dict[Block, dict[Value, Phi]] = {}

    @cached_property
    def _dominators(self) -> DominatorTree:
        return self._tree or DominatorTree(self._function)

    @cached_property
    def _placement(self) -> PhiPlacement:
        return PhiPlacement(self._dominators)

    @cached_property
    def _block_numbers(self) -> dict[Block, int]:
        """LLVM numbers a block when it makes it, which in a text is where it is first named."""
        blocks, module = self._function.blocks, self._function.module
        source = source_of(module) if module else None
        if source is not None and source.input is not None and not source.input.is_bitcode:
            named: list[Block] = []
            for block in blocks:
                incoming = (each for phi in block.phis() for _, each in phi.incoming)
                named += block, *incoming, *block.successors
            blocks = list(dict.fromkeys(named))
        return dict(zip(blocks, count()))

    def run(self, promotable: list[Alloca]) -> None:
        self._phis = {}
        slots, index = list(promotable), 0
        while index < len(slots):
            if self._promote_without_phis(slots[index]):
                # LLVM fills the gap with the last slot, which decides the order of the phis.
                slots[index] = slots[-1]
                slots.pop()
            else:
                self._place_phis(slots[index])
                index += 1
        if slots:
            self._rename(slots)
            for slot in slots:
                if slot.is_used:  # Accesses in unreachable blocks are left.
                    slot.replace_all_uses_with(ir.Poison(slot.type), in_metadata=False)
                self._erase_slot(slot)
            self._simplify_phis()
            self._complete_phis()

    def _promote_without_phis(self, slot: Alloca) -> bool:
        loads: list[Load] = []
        stores: list[Store] = []
        for user in reversed(slot.users()):
            if isinstance(user, Load):
                loads.append(user)
            elif isinstance(user, Store):
                stores.append(user)
            else:
                drop_markers(slot, cast(Instruction, user), self._eraser)
        if not loads and not stores:
            self.counts["Number of dead alloca's removed"] += 1
            self._eraser.erase(slot)
            return True
        if self._eraser.has_records and (variables := self._shared.of(slot)):
            self._variables[slot] = variables
        if len(stores) == 1 and not (loads := self._forward_only_store(stores[0], loads)):
            self.counts["Number of alloca's promoted with a single store"] += 1
        elif self._forward_within_block(loads, stores):
            self.counts["Number of alloca's promoted within one block"] += 1
        else:
            return False
        for store in stores:
            if slot in self._variables:
                self._variables[slot].describe_store(store, len(stores) == 1)
            self._eraser.erase(store)
        self._erase_slot(slot)
        return True

    def _forward_only_store(self, store: Store, loads: list[Load]) -> list[Load]:
        """Returns the loads that are left, because they may run before the store."""
        block, position, left = cast(Block, store.parent), self._position, []
        for load in loads:
            if load.parent is block:
                follows = position[store] < position[load]
            else:
                follows = block is self._entry or self._dominators.dominates(
                    block, cast(Block, load.parent)
                )
            value = store.operands[0]
            # An earlier load yields `undef`, which may become any value but poison.
            if follows or (
                not isinstance(value, Instruction) and is_never_poison(value, None, None)
            ):
                self._replace_load(load, value)
            else:
                left.append(load)
        return left

    def _forward_within_block(self, loads: list[Load], stores: list[Store]) -> bool:
        accesses: list[Instruction] = [*loads, *stores]
        if any(each.parent is not accesses[0].parent for each in accesses):
            return False
        last, sources = None, {}
        for access in sorted(accesses, key=self._position.__getitem__):
            if isinstance(access, Store):
                last = access
            else:
                sources[access] = last
        for load in loads:
            source = sources[load]
            if source is None and stores:
                return False  # In a loop, it reads what an earlier iteration stored.
            self._replace_load(load, source.value if source else ir.Undef(load.type))
        return True

    def _replace_load(self, load: Load, value: Value) -> None:
        if value is load:  # Only unreachable code can store what it has yet to load.
            value = ir.Poison(load.type)
        if self._has_noundef and load.get_metadata("noundef"):
            self._keep_promises(load, value)
        self._eraser.replace(load, value)

    def _keep_promises(self, load: Load, value: Value) -> None:
        """Without `!noundef`, a broken `!nonnull` is only poison, so nothing may be assumed."""
        if isinstance(value, ir.Undef):
            if self._may_create("poison", load):
                # This is LLVM's way to say `unreachable` without changing the CFG.
                Store(ir.ConstantInt(ir.I1, 1), ir.Poison(ir.PTR), align=1).insert_before(load)
        elif load.get_metadata("nonnull") and not is_never_null(value, load, self._dominators):
            type = ir.FunctionType(ir.VOID, [ir.I1])
            assume = ir.Builder.after(load).declare_intrinsic("llvm.assume", type)
            comparison = ir.Compare("ne", load, ir.Null(load.type))
            comparison.insert_after(load)
            ir.Call(assume, [comparison]).insert_after(comparison)

    def _erase_slot(self, slot: Alloca) -> None:
        if slot in self._variables:
            self._variables.pop(slot).finish()
        self._eraser.erase(slot)

    def _place_phis(self, slot: Alloca) -> None:
        position = self._position.__getitem__
        firsts: dict[Block, Instruction] = {}
        storing: dict[Block, None] = {}
        for access in sorted(cast("list[Instruction]", slot.users()), key=position):
            firsts.setdefault(cast(Block, access.parent), access)
            if isinstance(access, Store):
                storing[cast(Block, access.parent)] = None
        reading = [block for block, first in firsts.items() if isinstance(first, Load)]
        merges = self._placement.blocks(storing, reading) if reading and storing else set()
        # Numbering the blocks takes a walk over the function.
        ordered = sorted(merges, key=self._block_numbers.__getitem__) if len(merges) > 1 else merges
        for number, block in enumerate(ordered):
            phi = Phi(slot.allocated_type, name=f"{slot.name}.{number}")
            phi.insert_before(cast(Instruction, block.first))
            self._phis.setdefault(block, {})[slot] = phi
            self.counts["Number of PHI nodes inserted"] += 1

    def _rename(self, slots: list[Alloca]) -> None:
        # The value in each slot, and the source location of the store that put it there.
        contents: dict[Value, tuple[Value, MDNode | None]] = {
            slot: (ir.Undef(slot.allocated_type), None) for slot in slots
        }
        # What each assignment replaced, so that the walk can go back to an earlier block.
        undo: list[tuple[Value, tuple[Value, MDNode | None]]] = []
        pending, seen = [(self._entry, self._entry, 0, 0)], set()
        while pending:
            block, source, edges, depth = pending.pop()
            contents.update(reversed(undo[depth:]))
            del undo[depth:]
            phis = self._phis.get(block, {})
            for slot, phi in phis.items():
                self._add_edges(phi, *contents[slot], source, edges, block in seen)
            if block in seen:
                continue
            seen.add(block)
            place = first_insertion_point(block) if phis and self._variables else None
            for slot, phi in reversed(phis.items()):
                undo.append((slot, contents[slot]))
                contents[slot] = phi, contents[slot][1]
                if slot in self._variables:
                    self._variables[slot].describe_phi(phi, place)
            for access in block.instructions():
                if isinstance(access, Load):
                    if (slot := access.operands[0]) in contents:
                        self._replace_load(access, contents[slot][0])
                elif isinstance(access, Store) and (slot := access.operands[1]) in contents:
                    undo.append((slot, contents[slot]))
                    contents[slot] = access.operands[0], access.get_metadata("dbg")
                    if slot in self._variables:
                        self._variables[slot].describe_store(access)
                    self._eraser.erase(access)
            # A phi has an entry for each edge, and a `switch` may have several to one block.
            targets: dict[Block, int] = {}
            for target in reversed(block.successors):
                targets[target] = targets.get(target, 0) + 1
            pending += [(target, block, edges, len(undo)) for target, edges in targets.items()]

    def _add_edges(
        self, phi: Phi, value: Value, where: MDNode | None, source: Block, edges: int, merges: bool
    ) -> None:
        if self._has_locations:
            if merges:
                where = self._shared.locations.merged(phi.get_metadata("dbg"), where)
            phi.set_metadata("dbg", where)
        add_edges(phi, value, source, edges)

    def _simplify_phis(self) -> None:
        pending = {phi: None for phis in self._phis.values() for phi in phis.values()}
        ours = set(pending)
        while pending:
            phi, _ = pending.popitem()
            if (value := self._only_value(phi)) is not None:
                users = (each for each in phi.users() if each in ours and each is not phi)
                pending.update(dict.fromkeys(cast("list[Phi]", users)))
                self._eraser.replace(phi, value)

    def _only_value(self, phi: Phi) -> Value | None:
        values = set(phi.values) - {phi}
        defined = [each for each in values if not isinstance(each, ir.Undef)]
        if len(defined) > 1:
            return None
        undef = ir.Undef(phi.type)
        if not defined:
            return undef if undef in values else ir.Poison(phi.type)
        (value,) = defined
        if len(values) > 1 and not self._dominators.value_dominates(value, phi):
            return None
        if undef in values and not is_never_poison(value, phi, self._dominators):
            return None
        return value

    def _complete_phis(self) -> None:
        strings = self._function.attributes.function.strings
        ignores_sign_of_zero = strings.get("no-signed-zeros-fp-math") == "true"
        for block, phis in self._phis.items():
            tree = self._dominators
            sources = filterfalse(tree.is_reachable, tree.cfg.predecessors[block])
            unreachable = [
                source
                for source in sorted(sources, key=lambda each: self._block_numbers[each])
                for _ in range(source.successors.count(block))
            ]
            for phi in phis.values():
                if phi.parent is not None:
                    for source in unreachable:
                        phi.add_incoming(ir.Poison(phi.type), source)
                    if ignores_sign_of_zero and isinstance(phi.type.scalar, ir.FloatType):
                        phi.flags = ("nsz",)
