"""The control flow analyses of one function, each built when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING

from optpy.analysis.cfg import (
    CFG,
    BlockMasks,
    DominatorTree,
    PostDominatorTree,
    Reachability,
    block_masks,
    reached_masks,
)
from optpy.ir import Block, ConstantInt, Function, Instruction, Value, strip_pointer_casts
from optpy.support.caching import cached_property

if TYPE_CHECKING:
    from optpy.analysis.loops import LoopInfo


class Flow:
    """Valid until a block, a terminator or the computation of a pointer is edited.

    `order` numbers the reachable blocks in reverse post order, so every cycle has an edge that
    does not ascend.
    """

    def __init__(self, function: Function) -> None:
        self.function = function
        self.cfg = CFG(function)
        self.order = {block: number for number, block in enumerate(self.cfg.reverse_post_order)}
        self._is_invariant: dict[Value, bool] = {}

    @cached_property
    def dominators(self) -> DominatorTree:
        return DominatorTree(self.function, self.cfg)

    @cached_property
    def post_dominators(self) -> PostDominatorTree:
        return PostDominatorTree(self.function, self.cfg)

    @cached_property
    def loops(self) -> LoopInfo:
        from optpy.analysis.loops import LoopInfo

        return LoopInfo(self.function, self.dominators)

    @cached_property
    def reachability(self) -> Reachability:
        return Reachability(self.function, self.cfg)

    @cached_property
    def _masks(self) -> BlockMasks | None:
        """What answers the queries below for most functions. The analyses above do for the rest."""
        return block_masks(self.order, self.cfg.successors)

    @cached_property
    def _reached(self) -> list[int] | None:
        """Masks are exact, whereas `Reachability` may say yes for a block that is not reached."""
        masks = self._masks
        return reached_masks(self.order, self.cfg.successors) if masks is None else masks.reached

    def common_dominator(self, blocks: Iterable[Block]) -> Block:
        """The nearest block that dominates all these, which are reachable."""
        masks = self._masks
        if masks is None:
            return reduce(self.dominators.nearest_common_dominator, blocks)  # type: ignore[arg-type]
        common = reduce(and_, [masks.dominators[self.order[block]] for block in blocks])
        return self.cfg.reverse_post_order[common.bit_length() - 1]

    def in_cycle(self, block: Block) -> bool:
        """Whether a reachable block can run twice in one call."""
        number = self.order[block]
        if number == 0:
            return False
        masks = self._masks
        return self.loops.in_cycle(block) if masks is None else masks.headers[number] != 0

    def in_same_loop(self, a: Block, b: Block) -> bool:
        """Whether one natural loop is the innermost cycle around both blocks."""
        if not self.in_cycle(a):
            return False
        if self._masks is None:
            loops = self.loops
            return not loops.has_irreducible_cycles and loops.loop_of(a) is loops.loop_of(b)
        headers = self._masks.headers
        return headers[self.order[a]].bit_length() == headers[self.order[b]].bit_length()

    def reaches(self, source: Instruction, target: Instruction) -> bool:
        """Whether `target` can run after `source`. Both are in reachable blocks."""
        first, second = source.parent, target.parent
        assert first is not None and second is not None
        if first is second:
            return source.comes_before(target) or self.in_cycle(first)
        number = self.order[first]
        if number == 0:
            return True
        reached = self._reached
        if reached is None:
            return self.reachability.block_reaches(first, second)
        return reached[number] >> self.order[second] & 1 == 1

    def is_loop_invariant(self, pointer: Value) -> bool:
        """Whether the pointer is one address for the whole of a call to the function."""
        known = self._is_invariant.get(pointer)
        if known is None:
            known = self._is_invariant[pointer] = self._is_computed_once(pointer)
        return known

    def _is_computed_once(self, pointer: Value) -> bool:
        if not isinstance(pointer, Instruction):
            return True
        pointer = strip_pointer_casts(pointer)
        if isinstance(pointer, Instruction) and pointer.opcode == "getelementptr":
            base, *indices = pointer.operands
            if all(isinstance(index, ConstantInt) for index in indices):
                pointer = strip_pointer_casts(base)
        if not isinstance(pointer, Instruction):
            return True
        block = pointer.parent
        assert block is not None
        return block.previous is None or not self.in_cycle(block)
