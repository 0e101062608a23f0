"""What the eliminations share for one function: analyses, writes, and the one way to erase."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from optpy.analysis.memory import (
    Escapes,
    Location,
    MemoryAnalysis,
    MemoryObject,
    MemorySSA,
    ModuleFacts,
)
from optpy.ir import Alloca, Argument, Block, Function, Instruction, Unreachable, Value
from optpy.passapi import Context
from optpy.passapi.options import is_aggressive
from optpy.passes.dse.reasons import Reasons
from optpy.passes.dse.writes import Write, Writes
from optpy.support.caching import cached_property
from optpy.transforms.dead_code import erase_and_salvage

# `dse-memoryssa` counts the writes that a later one is found to kill, wholly or in part, as opt's
# does. `dse-other` counts every other edit.
KILL_COUNTER, OTHER_COUNTER = "dse-memoryssa", "dse-other"

SCAN_LIMIT = "dse-memoryssa-scanlimit"
WALK_LIMIT = "dse-memoryssa-walklimit"
PARTIAL_LIMIT = "dse-memoryssa-partial-store-limit"
PATH_LIMIT = "dse-memoryssa-path-check-limit"


class Edit(NamedTuple):
    """A kind of edit: the name of its remark, and its line of `-stats`."""

    remark: str
    statistic: str


_LEFT_UNUSED = Edit("Unused", "Number of other instrs removed")

_DEAD_ON_RETURN = frozenset(["byval", "inalloca", "preallocated", "dead_on_return"])
_DEAD_ON_UNWIND = frozenset(["byval", "dead_on_unwind", "dead_on_return"])

_block_of = attrgetter("access.block")


class State:
    def __init__(self, function: Function, context: Context, shared: ModuleFacts) -> None:
        self.function = function
        self.context = context
        self.is_aggressive = is_aggressive(context)
        self.memory = MemoryAnalysis(
            function,
            shared,
            tracks_earliest_escape=context.flag("dse-earliest-escape"),
            max_uses=context.limit("capture-tracking-max-uses-to-explore"),
        )
        limit = context.limit
        self.budgets = limit(SCAN_LIMIT), limit(WALK_LIMIT), limit(PARTIAL_LIMIT)
        self.step_costs = limit("dse-memoryssa-samebb-cost"), limit("dse-memoryssa-otherbb-cost")
        self._dead_on_return = _arguments_with(function, _DEAD_ON_RETURN)
        self._dead_on_unwind = _arguments_with(function, _DEAD_ON_UNWIND)
        self.flow = self.memory.flow
        self.ssa = MemorySSA(self.memory)
        self.writes = Writes(self.memory, self.ssa)
        self.groups = self.writes.groups
        self.reasons = Reasons(context, self.memory)
        self.in_post_order = self._post_order(context.limit("dse-memoryssa-defs-per-block-limit"))
        # For each partly overwritten write: byte ranges, and the writes that completed them.
        self.partly_covered: dict[Write, list[tuple[int, int, Instruction]]] = {}
        # The objects whose escape was erased, so that their writes may have become dead.
        self.released: dict[MemoryObject, None] = {}
        # The stores into which an aggressive run has put off merging a narrower one.
        self.unmerged: list[Instruction] = []
        # These give the remarks of the alias rules and summaries that helped to remove a write.
        self.before_removal: list[Callable[[Write], None]] = []
        # What `is_plain_call` has found for each callee.
        self.has_plain_body: dict[Function, bool] = {}

    @cached_property
    def exits(self) -> list[Block]:
        """The blocks that leave the function, and one of each infinite loop."""
        roots = self.flow.post_dominators.roots
        return [root for root in roots if not isinstance(root.last, Unreachable)]

    @cached_property
    def _unlimited_escapes(self) -> Escapes:
        return Escapes(self.flow, self.memory.calls, max_uses=1 << 62)

    def captures(self, local: MemoryObject) -> list[Instruction]:
        """All captures, however many uses the object has. Some may have been erased since."""
        escape = self.memory.escapes.of(local)
        return (self._unlimited_escapes.of(local) if escape.is_untracked else escape).captures

    def is_dead_on_unwind(self, target: MemoryObject) -> bool:
        """Whether the caller cannot see the object once an exception has left the function."""
        value = target.value
        if not target.is_local or type(value) is Argument:
            return value in self._dead_on_unwind
        return type(value) is Alloca or not self.memory.escapes.of(target).happens

    def is_dead_on_return(self, target: MemoryObject) -> bool:
        value = target.value
        if not target.is_local or type(value) is Argument:
            return value in self._dead_on_return
        if type(value) is Alloca:
            return True
        escape = self.memory.escapes.of(target)
        return not (escape.happens or escape.is_returned)

    def across_iterations(self, write: Write) -> Location:
        """The write's location without its scopes, if they may be valid for one iteration only."""
        instruction, block = write.instruction, write.access.block
        if not self.memory.tags.has_scopes(instruction) or not self.flow.in_cycle(block):
            return write.location
        location = copy(write.location)
        location.scoped = None
        return location

    def note(self, edit: Edit, subject: Instruction, *message: object) -> None:
        """Count an edit that is about to be made. Each count has exactly one remark."""
        self.context.count(edit.statistic)
        self.context.remark(edit.remark, subject, *message)

    def remove(self, write: Write, edit: Edit, *reason: object) -> None:
        self.note(edit, write.instruction, "removed ", write.instruction, ": ", *reason)
        for explain in self.before_removal:
            explain(write)
        self.erase(write.instruction)

    def erase(self, instruction: Instruction) -> None:
        """Erase an instruction and all that this leaves dead, and update the analyses."""
        pending = [instruction]
        while pending:
            dead = pending.pop()
            if dead is not instruction:
                self.note(_LEFT_UNUSED, dead, "removed ", dead, ": nothing uses it any more")
            access = self.ssa.remove(dead)
            if access is not None:
                self.writes.located.pop(access, None)
            self.released.update(dict.fromkeys(self.memory.forget_erased(dead)))
            pending += erase_and_salvage(dead, self.memory.calls, self.context.may_create)

    def _post_order(self, limit: int) -> list[Write]:
        """Order the writes: blocks in post order, and forwards within a block.

        Only the first `limit` writes of a block may kill others.
        """
        by_block = [list(run) for _, run in groupby(self.writes.in_order, _block_of)]
        if len(self.writes.in_order) > limit:
            for write in chain.from_iterable(writes[limit:] for writes in by_block):
                write.floor = None
        return list(chain.from_iterable(reversed(by_block)))


def _arguments_with(function: Function, names: frozenset[str]) -> set[Value]:
    given = zip(function.arguments, function.attributes.parameters, strict=False)
    return {argument for argument, attributes in given if not names.isdisjoint(attributes)}
