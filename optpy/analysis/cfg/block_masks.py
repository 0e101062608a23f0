"""Dominators, loops and reachability of a reducible CFG, as a mask of blocks for each block.

A block's number, and so its bit, is its place in reverse post order. An edge that does not ascend
is a back edge. If each leads to a block that dominates its source, one pass in each direction finds
all three, several times as fast as `DominatorTree`, `LoopInfo` and `Reachability` are built.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from optpy.analysis.cfg.graph import Edges, strong_components
from optpy.ir import Block

# The masks take quadratic space.
MAX_BLOCKS = 2048


class BlockMasks(NamedTuple):
    """Lists by a block's number. A block dominates and reaches itself.

    The highest bit of `headers` is the header of the innermost loop around the block, if any.
    """

    dominators: list[int]
    reached: list[int]
    headers: list[int]


def block_masks(order: Mapping[Block, int], successors: Edges) -> BlockMasks | None:
    """None if the CFG is irreducible, or too large. `order` numbers the reachable blocks."""
    count = len(order)
    if count > MAX_BLOCKS:
        return None
    dominators, headers = [0] + [-1] * (count - 1), [0] * count
    forward_edges = []
    for block, number in order.items():
        mask = dominators[number] = dominators[number] | 1 << number
        for successor in successors[block]:
            target = order[successor]
            if target > number:
                dominators[target] &= mask
                forward_edges.append((number, target))
            elif mask >> target & 1:
                headers[number] |= 1 << target
            else:
                return None
    reached = [1 << number for number in range(count)]
    for number, target in reversed(forward_edges):
        reached[number] |= reached[target]
        # A block is in a loop if it comes after the header, and forward edges lead to a latch.
        if headers[target]:
            headers[number] |= headers[target] & dominators[number]
    # A block in a loop and its header reach each other. Outer headers have lower numbers.
    for number, around in enumerate(headers):
        if around:
            reached[number] = reached[(around & -around).bit_length() - 1]
    return BlockMasks(dominators, reached, headers)


def reached_masks(order: Mapping[Block, int], successors: Edges) -> list[int] | None:
    """`BlockMasks.reached` for a CFG that may be irreducible. None if it is too large."""
    if len(order) > MAX_BLOCKS:
        return None
    reached = [0] * len(order)
    for blocks in strong_components(order, successors):
        mask = 0
        for block in blocks:
            mask |= 1 << order[block]
            for successor in successors[block]:
                mask |= reached[order[successor]]
        for block in blocks:
            reached[order[block]] = mask
    return reached
