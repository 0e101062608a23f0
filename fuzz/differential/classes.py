"""Why we may remove a write that opt keeps.

Either opt itself gets to the same result with some help, or the difference disappears when one
piece of our reasoning is weakened to opt's or taken out. Such a class shows what an edit rests on;
that the reasoning is sound is for its own tests to show. A difference in no class is a failure.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

from fuzz.differential.comparison import Comparison, Outcome
from optpy.analysis.memory.aliasing import MAY_ALIAS, Aliasing
from optpy.analysis.memory.flow import Flow
from optpy.analysis.memory.locations import Location
from optpy.analysis.memory.memory_ssa import DEFINITION
from optpy.analysis.memory.mod_ref import MemoryAnalysis
from optpy.analysis.memory.pointers import MemoryObject, Pointers
from optpy.ir import CallBase, GlobalAlias, Instruction, Load, Value
from optpy.passes.dse import repeated, search
from optpy.passes.dse.coverage import NOTHING, coverage
from optpy.passes.dse.noop import NoopStores
from optpy.passes.dse.writes import Write


class Reasoning(NamedTuple):
    """`weaker` takes the place of the `method` of `owner`."""

    name: str
    reason: str
    owner: object
    method: str
    weaker: Callable[..., object]


_is_loop_invariant = Flow.is_loop_invariant
_was_loaded = NoopStores._was_loaded
_misses = Aliasing._misses
_new_object = Pointers._new_object
_step = Pointers._step


def _invariant_if_reducible(flow: Flow, pointer: Value) -> bool:
    is_late = isinstance(pointer, Instruction) and pointer.parent is not flow.function.entry
    return _is_loop_invariant(flow, pointer) and not (is_late and flow.loops.has_irreducible_cycles)


def _loaded_with_no_write_since(noops: NoopStores, write: Write, load: Load) -> object:
    since = noops._state.ssa.accesses[load].defining
    is_passed = since.kind == DEFINITION and since is not write.access.defining
    return None if is_passed else _was_loaded(noops, write, load)


def _coverage_unless_volatile(
    memory: MemoryAnalysis, later: Write, written: Location, earlier: Write
) -> int:
    call, effects = later.instruction, later.access.effects
    if isinstance(call, CallBase) and effects is not None and effects.is_volatile(call):
        return NOTHING
    return coverage(memory, later, written, earlier)


def _misses_unless_allocated(aliasing: Aliasing, unknown: Location, known: Location) -> bool:
    is_allocated = isinstance(known.object.value, CallBase)
    return _misses(aliasing, unknown, known) and not (is_allocated and unknown.offset > 0)


def _object_without_liveoncall(pointers: Pointers, value: Value) -> MemoryObject:
    found = _new_object(pointers, value)
    if isinstance(value, CallBase) and pointers.calls.effects(value).has_liveoncall:
        found.is_foreign = False
    return found


def _step_without_alias_offset(pointers: Pointers, pointer: Value) -> object:
    source, offset = _step(pointers, pointer)
    return source, None if isinstance(pointer, GlobalAlias) else offset


REASONINGS = (
    Reasoning(
        "irreducible",
        "An address that is computed outside every cycle has one value. In a function with an "
        "irreducible cycle, opt believes that only of the entry block.",
        Flow,
        "is_loop_invariant",
        _invariant_if_reducible,
    ),
    Reasoning(
        "stored-back",
        "A store of the value just loaded is needless if nothing writes the location in between. "
        "opt also wants the last write before the load to be one that may touch the location.",
        NoopStores,
        "_was_loaded",
        _loaded_with_no_write_since,
    ),
    Reasoning(
        "volatile-call",
        "A volatile memset or memcpy overwrites its destination, as a volatile store does. opt "
        "finds no destination in it, since it counts it as touching inaccessible memory too.",
        search,
        "coverage",
        _coverage_unless_volatile,
    ),
    Reasoning(
        "repeated-further",
        "A write that repeats the last write to its location is needless, whatever was written "
        "elsewhere in between. opt looks only as far back as its search for dead stores went.",
        repeated,
        "_reads_anything",
        lambda _: True,
    ),
    Reasoning(
        "allocation-start",
        "An inbounds `p + 8` is not the start of what an allocation function returned. opt knows "
        "that only of stack slots and variables.",
        Aliasing,
        "_misses",
        _misses_unless_allocated,
    ),
    Reasoning(
        "liveoncall-result",
        "A liveoncall argument escapes, so the call can return only what has escaped. opt sees "
        "`captures(ret: ...)` there, and lets the result be any local object.",
        Pointers,
        "_new_object",
        _object_without_liveoncall,
    ),
    Reasoning(
        "global-alias",
        "An alias that the linker cannot replace is at the offset of its aliasee. opt sees that "
        "only if one of the two addresses is a getelementptr.",
        Pointers,
        "_step",
        _step_without_alias_offset,
    ),
    Reasoning(
        "variable-offsets",
        "Two addresses with the same variable part are a constant apart. For a partial overwrite, "
        "opt needs both to be derived from one instruction.",
        Aliasing,
        "_difference",
        lambda *_: None,
    ),
    Reasoning(
        "merged-offsets",
        "What holds for each value of a phi or select holds for the result, also at a constant "
        "offset from it. opt forgets the offset, and takes no distance from a merge.",
        Aliasing,
        "_compare_merged",
        lambda *_: MAY_ALIAS,
    ),
    Reasoning(
        "merged-objects",
        "A phi or select points into one of the objects that feed it. opt gives up on a phi of "
        "several phis, and on one that is stepped round a loop.",
        Pointers,
        "origins",
        lambda *_: None,
    ),
)

REASONS = {
    "later-run": "opt makes the same edit when its pass is run again: only the order differs.",
    "smaller-edit": "opt trims or merges more, and gets from our result to its own.",
    **{each.name: each.reason for each in REASONINGS},
    "several": "Each of several of these would do alone, so the write stays only without them all.",
    "after-simplifying": "opt makes the same edit once instsimplify has folded trivial phis.",
    "without-merging": "opt makes the same edit if it may not merge stores. Otherwise it folds the "
    "stores that cover the write into it, even a volatile one, which is a fault of opt.",
    "other-twin": "Of two identical writes, opt removes the first and we the second. It knows, for "
    "example, which of the target's address spaces are disjoint.",
}


def classify(comparison: Comparison, ours: Outcome) -> dict[int, str | None]:
    """The class of each difference, by the number of its write."""
    theirs = comparison.opts()
    classes: dict[int, str | None] = dict.fromkeys(sorted(comparison.differences(ours, theirs)))
    trials = _trials(comparison, ours, theirs)
    while None in classes.values() and (trial := next(trials, None)):
        name, left = trial
        classes |= {n: name for n, found in classes.items() if found is None and n not in left}
    return classes


def _trials(
    comparison: Comparison, ours: Outcome, theirs: Outcome
) -> Iterator[tuple[str, set[int]]]:
    """Each class, and the differences that it does not explain."""
    differences = comparison.differences
    yield "later-run", differences(ours, comparison.opts("dse,dse,dse"))
    finished = comparison.opts(after_ours=True)
    yield "smaller-edit", {n for n, kept in theirs.items() if finished.get(n) != kept}
    for each in REASONINGS:
        yield each.name, differences(_ours_without(comparison, [each]), theirs)
    yield "several", differences(_ours_without(comparison, REASONINGS), theirs)
    yield "after-simplifying", differences(ours, comparison.opts("instsimplify,dse,dse"))
    unmerged = comparison.opts("dse", "-enable-dse-partial-store-merging=false")
    yield "without-merging", differences(ours, unmerged)
    writes = comparison.writes
    gone = {(writes[n].parent, writes[n].operands) for n in ours if n not in theirs}
    yield (
        "other-twin",
        {n for n in theirs if n in ours or (writes[n].parent, writes[n].operands) not in gone},
    )


def _ours_without(comparison: Comparison, reasonings: Iterable[Reasoning]) -> Outcome:
    with ExitStack() as stack:
        for each in reasonings:
            stack.enter_context(patch.object(each.owner, each.method, each.weaker))
        return comparison.ours()
