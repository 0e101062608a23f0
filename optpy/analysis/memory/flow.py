"""The control flow analyses of one function, each built when it is first asked for."""

from __future__ import annotations

from optpy.analysis.cfg import (
    CFG,
    DominatorTree,
    PostDominatorTree,
    Reachability,
    strong_components,
)
from optpy.analysis.loops import LoopInfo
from optpy.ir import Block, ConstantInt, Function, Instruction, Value, strip_pointer_casts
from optpy.support.caching import cached_property

# Up to here, a bit for each pair of blocks is quicker than `Reachability`, which stays linear.
_MAX_BLOCKS_IN_MASK = 2048


class Flow:
    """Valid until a block or a terminator is edited. `order` numbers the reachable blocks.

    The numbers are in reverse post order, so every cycle has an edge that does not ascend.
    """

    def __init__(self, function: Function) -> None:
        self.function = function
        self.cfg = CFG(function)
        self.order = {block: number for number, block in enumerate(self.cfg.reverse_post_order)}

    @cached_property
    def dominators(self) -> DominatorTree:
        return DominatorTree(self.function, self.cfg)

    @cached_property
    def post_dominators(self) -> PostDominatorTree:
        return PostDominatorTree(self.function, self.cfg)

    @cached_property
    def loops(self) -> LoopInfo:
        return LoopInfo(self.function, self.dominators)

    @cached_property
    def reachability(self) -> Reachability:
        return Reachability(self.function, self.cfg)

    @cached_property
    def _lowest_reached(self) -> list[int]:
        """For each block's number, a lower bound on the numbers of the blocks that it reaches."""
        order, successors = self.order, self.cfg.successors
        lowest = list(range(len(order)))
        low = len(order)
        for block in self.cfg.post_order:
            number = order[block]
            for target in successors[block]:
                if order[target] < low:
                    low = order[target]
            lowest[number] = low
        for number, low in enumerate(lowest):
            if low < number:
                lowest[number] = lowest[low]
        return lowest

    @cached_property
    def _masks(self) -> dict[Block, int]:
        """For each block, a bit for the number of each block that it reaches."""
        masks = {block: 1 << number for block, number in self.order.items()}
        successors = self.cfg.successors
        has_cycles = any(low <= number for number, low in enumerate(self._lowest_reached))
        last_first = self.cfg.post_order
        for blocks in strong_components(self.order, successors) if has_cycles else zip(last_first):
            mask = 0
            for block in blocks:
                mask |= masks[block]
                for target in successors[block]:
                    mask |= masks[target]
            for block in blocks:
                masks[block] = mask
        return masks

    def in_cycle(self, block: Block) -> bool:
        """Whether a reachable block can run twice in one call."""
        number = self.order[block]
        return self._lowest_reached[number] <= number and self.loops.in_cycle(block)

    def in_same_loop(self, a: Block, b: Block) -> bool:
        """Whether one natural loop is the innermost cycle around both blocks."""
        if not self.in_cycle(a) or self.loops.has_irreducible_cycles:
            return False
        return self.loops.loop_of(a) is self.loops.loop_of(b)

    def reaches(self, source: Instruction, target: Instruction) -> bool:
        """Whether `target` can run after `source`. Both are in reachable blocks."""
        first, second = source.parent, target.parent
        assert first is not None and second is not None
        if first is second:
            return source.comes_before(target) or self.in_cycle(first)
        number = self.order[first]
        if number == 0:
            return True
        if self._lowest_reached[number] > self.order[second]:
            return False
        if len(self.order) <= _MAX_BLOCKS_IN_MASK:
            return bool(self._masks[first] >> self.order[second] & 1)
        return self.reachability.block_reaches(first, second)

    def is_loop_invariant(self, pointer: Value) -> bool:
        """Whether the pointer is one address for the whole of a call to the function."""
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
