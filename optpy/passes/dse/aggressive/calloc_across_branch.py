"""Turn `malloc` and a `memset` into `calloc` although branches lie between them.

    %p = call ptr @malloc(i64 %n)                       ; %p = call ptr @calloc(i64 1, i64 %n)
    br i1 %verbose, label %log, label %clear
    ...
    call void @llvm.memset(ptr %p, i8 0, i64 %n)        ; goes

It is legal for the reason in `dse/calloc.py`, which checks that nothing writes the memory on the
way. It must also add no work, so every path has to reach the `memset`, unless an allocation fails,
an exception is thrown or the program ends.
"""

from __future__ import annotations

from functools import partial

from optpy.ir import Block, Branch, Call, CallBase, Invoke, Null, Unreachable
from optpy.passes.dse.aggressive.conditions import Conditions
from optpy.passes.dse.calloc import fold_into_calloc, follows_directly
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write

_COUNTER = "dse-calloc-across-branch"
_FOLDED = Edit("CallocAcrossBranch", "Number of memsets folded into an allocation across a branch")


def fold_across_branches(state: State) -> None:
    """Run before a `memset` is trimmed, while its length is still that of the allocation."""
    follows = partial(_always_follows, state, Conditions(state.flow))
    for write in state.in_post_order:
        if write.name and write.is_removable and write.instruction.parent is not None:
            fold_into_calloc(state, write, follows, _FOLDED, _COUNTER)


def _always_follows(state: State, conditions: Conditions, malloc: Call, write: Write) -> bool:
    home = malloc.parent
    assert home is not None
    if follows_directly(malloc, write):
        return False
    pending, seen = [home], {write.access.block}
    while pending:
        block = pending.pop()
        targets = _usual_successors(state, conditions, block)
        if home in targets or not (targets or isinstance(block.last, Unreachable)):
            return False
        pending += [target for target in dict.fromkeys(targets) if target not in seen]
        seen.update(targets)
    return True


def _usual_successors(state: State, conditions: Conditions, block: Block) -> list[Block]:
    last, targets = block.last, list(state.flow.cfg.successors[block])
    if isinstance(last, Invoke):
        return [last.normal_destination]
    for target in targets if isinstance(last, Branch) else ():
        facts = conditions.on_edge(block, target)
        if facts and all(
            fact.predicate == "ne"
            and any(isinstance(side, Null) for side in fact[1:])
            and any(_is_allocation(state, side) for side in fact[1:])
            for fact in facts
        ):
            return [target]
    return targets


def _is_allocation(state: State, value: object) -> bool:
    if not isinstance(value, CallBase):
        return False
    effects = state.memory.calls.effects(value)
    return bool(effects.allocation) or effects.name == "malloc"
