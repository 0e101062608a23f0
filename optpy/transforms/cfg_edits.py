"""Edits of the control flow graph that keep phis, debug records and `!llvm.loop` right.

Each of them outdates the function's `CFG`, dominator trees and `LoopInfo`, except where it says
otherwise. One that cannot be made raises `IRError` and changes nothing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

from optpy.analysis.cfg import CFG
from optpy.analysis.loops import Loop, note_preheader
from optpy.errors import IRError
from optpy.ir import (
    I32,
    Block,
    BlockAddress,
    Branch,
    Call,
    ConstantExpr,
    ConstantInt,
    Function,
    IndirectBranch,
    Instruction,
    Phi,
    Poison,
)
from optpy.ir.building.insertion import PADS, first_non_phi, must_precede_return

_LOOP = "llvm.loop"
_ENTRY_ONLY = ("llvm.localescape", "llvm.experimental.convergence.entry")


def split_block(before: Instruction, name: str = "") -> Block:
    """Move `before` and all that follows it to a new block, which the old one branches to.

    Returns the new block. An `alloca` that leaves the entry block this way becomes dynamic.
    """
    head = before.parent
    if head is None or isinstance(before, (Phi, *PADS)) or must_precede_return(before.previous):
        raise IRError(f"cannot split a block before `{before.summary()}`")
    moved = [before]
    while (following := moved[-1].next) is not None:
        moved.append(following)
    for call in moved:
        if isinstance(call, Call) and call.intrinsic in _ENTRY_ONLY:
            raise IRError(f"cannot split a block before `{call.summary()}`, which must stay in it")
    tail = function_of(head).add_block(name, after=head)
    # The branch comes first, so that the debug records always have an instruction to wait on.
    head.append(Branch(tail)).set_metadata("dbg", before.get_metadata("dbg"))
    for instruction in moved:
        records = instruction.debug_records
        tail.append(instruction)
        for record in records:
            record.insert_before(instruction)
    for successor in dict.fromkeys(tail.successors):
        for phi in successor.phis():
            phi.replace_operand(head, tail)
    return tail


def can_split_edge(source: Block, target: Block) -> bool:
    """Whether this is an edge, and neither leaves an `indirectbr` nor enters an exception pad."""
    return (
        target in source.successors
        and not isinstance(source.last, IndirectBranch)
        and not isinstance(first_non_phi(target), PADS)
    )


def split_edge(source: Block, target: Block, name: str = "") -> Block:
    """Put a new block on the edge, and return it. Parallel edges all go through it."""
    return split_predecessors(target, [source], name)


def split_predecessors(block: Block, predecessors: Iterable[Block], name: str = "") -> Block:
    """Make `predecessors` reach `block` through one new block, and return that.

    If they are latches of the loop that `block` heads, the new block takes over their loop ID.
    """
    sources = list(dict.fromkeys(predecessors))
    if not sources:
        raise IRError(f"no predecessor of {block.reference()} is given")
    for source in sources:
        if not can_split_edge(source, block):
            raise IRError(f"cannot split an edge from {source.reference()} to {block.reference()}")
    identities = [source.terminator.get_metadata(_LOOP) for source in sources]
    are_latches = any(identities) and all(_is_back_edge(source, block) for source in sources)
    between = insert_block_on_edges(sources, block, name)
    if are_latches:
        if len(set(identities)) == 1:
            between.terminator.set_metadata(_LOOP, identities[0])
        for source in sources:
            if not _is_latch(source):
                source.terminator.set_metadata(_LOOP, None)
    return between


def insert_block_on_edges(sources: list[Block], target: Block, name: str) -> Block:
    """`split_predecessors` without its checks, for a caller that places loop IDs itself."""
    after = sources[0] if len(sources) == 1 else target.previous
    between = function_of(target).add_block(name, after=after)
    branch = between.append(Branch(target))
    if len(sources) == 1:
        branch.set_metadata("dbg", sources[0].terminator.get_metadata("dbg"))
    for source in sources:
        source.terminator.replace_operand(target, between)
    rerouted = set(sources)
    for phi in target.phis():
        incoming = phi.incoming
        moved = [pair for pair in incoming if pair[1] in rerouted]
        value = moved[0][0]
        if any(other is not value for other, _ in moved):
            value = Phi(phi.type, moved, name=phi.name and f"{phi.name}.ph")
            value.insert_before(branch)
        incoming[incoming.index(moved[0])] = (value, between)
        phi.incoming = [pair for pair in incoming if pair[1] not in rerouted]
    return between


def ensure_preheader(loop: Loop) -> Block | None:
    """The only block that enters `loop`, and that goes nowhere else. It is made if there is none.

    None if an edge into the loop cannot be split. The loops of the same `LoopInfo` stay valid, and
    those around `loop` contain the new block; only its `cfg` is outdated.
    """
    header = loop.header
    entering = [block for block in header.predecessors if not loop.contains(block)]
    branch = entering[0].terminator
    if len(entering) == 1 and isinstance(branch, Branch) and branch.condition is None:
        return entering[0]
    if not all(can_split_edge(block, header) for block in entering):
        return None
    preheader = insert_block_on_edges(entering, header, header.name and f"{header.name}.preheader")
    note_preheader(loop, preheader)
    return preheader


def remove_predecessor(block: Block, predecessor: Block) -> None:
    """Drop every entry for `predecessor` from the phis of `block`. Its terminator is yours to edit.

    A phi that is left without entries is replaced by poison.
    """
    drop_incoming(block, {predecessor})


def drop_incoming(block: Block, predecessors: Collection[Block]) -> None:
    for phi in block.phis():
        kept = [pair for pair in phi.incoming if pair[1] not in predecessors]
        if not kept:
            phi.replace_all_uses_with(Poison(phi.type))
            phi.erase()
        elif len(kept) < len(phi.values):
            phi.incoming = kept


def replace_terminator(block: Block, new: Instruction) -> None:
    """End `block` with `new` instead, and give the phis of its old successors one entry an edge.

    `new` inherits the debug location, and the loop ID if the block is still a latch. The phis of a
    block that was not a successor before are yours to extend.
    """
    old = block.terminator
    if not new.is_terminator:
        raise IRError(f"`{new.summary()}` is not a terminator")
    before, after = Counter(old.successors), Counter(new.successors)
    location, identity = old.get_metadata("dbg"), old.get_metadata(_LOOP)
    old.replace_with(new)
    for successor, count in before.items():
        if not after[successor]:
            remove_predecessor(successor, block)
        elif after[successor] != count:
            for phi in successor.phis():
                others = [pair for pair in phi.incoming if pair[1] is not block]
                phi.incoming = others + [(phi.value_from(block), block)] * after[successor]
    if new.get_metadata("dbg") is None:
        new.set_metadata("dbg", location)
    if identity and any(target in before and _is_back_edge(block, target) for target in after):
        new.set_metadata(_LOOP, new.get_metadata(_LOOP) or identity)


def delete_unreachable_blocks(function: Function) -> int:
    """Erase the blocks that no path from the entry reaches, and return how many there were."""
    cfg = CFG(function)
    live = set(cfg.post_order)
    dead = dict.fromkeys(block for block in cfg.blocks if block not in live)
    for successor in dict.fromkeys(target for block in dead for target in block.successors):
        if successor in live:
            drop_incoming(successor, dead)
    for block in dead:
        for instruction in block:
            for record in instruction.debug_records:
                record.erase()
            if instruction.is_used:
                instruction.replace_all_uses_with(Poison(instruction.type))
            instruction.erase()
    # As in LLVM, the address of a deleted block becomes a pointer that is merely not null.
    invalid = ConstantExpr("inttoptr", function.type, [ConstantInt(I32, 1)])
    for block in dead:
        BlockAddress(function, block).replace_all_uses_with(invalid)
        block.erase()
    return len(dead)


def function_of(block: Block) -> Function:
    if block.parent is None:
        raise IRError("the block is in no function")
    return block.parent


def _is_latch(block: Block) -> bool:
    return any(_is_back_edge(block, target) for target in block.successors)


def _is_back_edge(source: Block, target: Block) -> bool:
    """Whether `target` dominates `source`. For a back edge, this visits only the loop."""
    entry = function_of(source).entry
    pending, seen = [source], {target}
    while pending:
        block = pending.pop()
        if block not in seen:
            if block is entry:
                return False
            seen.add(block)
            pending += block.predecessors
    return True
