"""Which cells an instruction may observe, as one mask.

An alias query for each pair of a reader and a write would take quadratic time. So objects fall
into a few classes, by the rules of `Aliasing.may_be_same_object`, and a reader takes whole classes.
`!tbaa` and scopes are not used: comparing all pairs of tags takes longer than the rest of the pass.
`escaped` is always the mask of the local objects that may have escaped by then.
"""

from __future__ import annotations

from optpy.analysis.calls import CallEffects
from optpy.analysis.memory import Escapes, Location, MemoryObject, merged_values
from optpy.ir import Alloca, Argument, GlobalVariable, Instruction
from optpy.passes.dse.aggressive.cells import Cells
from optpy.passes.dse.state import State

# A read is compared with each written place of its object that is a variable distance away, if the
# object has at most this many written places. Otherwise it counts as reading all such places.
_MAX_COMPARED = 64


class Observers:
    """`captured` has the objects that each instruction lets escape.

    `after_return` is what the caller sees, and `at_entry` what counts as escaped from the start.
    """

    def __init__(self, state: State, cells: Cells) -> None:
        self._memory = memory = state.memory
        self._cells = cells
        self._unlimited = Escapes(state.flow, memory.calls, max_uses=1 << 62)
        self.captured: dict[Instruction, int] = {}
        self.after_return = self._after_unwind = 0
        # Pointers that may point anywhere, and those that reach a local only once it has escaped.
        self._unknown = self._foreign = 0
        self._arguments = self._globals = self._noalias = self._heap = 0
        self._ever_escaping = self._merged = 0
        self._seen_behind_merges: set[MemoryObject] = set()
        self._noalias_arguments: list[MemoryObject] = []
        for target, bits in cells.of_object.items():
            value = target.value
            if target.is_local:
                self._add_local(state, target, bits)
                continue
            if target.is_identified:
                self._globals |= bits
            elif isinstance(value, Argument):
                self._arguments |= bits
            elif target.is_foreign:
                self._foreign |= bits
            else:
                self._unknown |= bits
            if not state.is_dead_on_return(target):
                self.after_return |= bits
            if not state.is_dead_on_unwind(target):
                self._after_unwind |= bits
        self.after_return |= self._heap & self._ever_escaping
        self._unidentified = self._arguments | self._foreign | self._unknown
        self._shared = self._unidentified | self._globals
        self.at_entry = 0 if state.context.flag("dse-earliest-escape") else cells.all

    def _escapes_for(self, local: MemoryObject) -> Escapes:
        """An analysis that has followed all uses of the object."""
        escapes = self._memory.escapes
        return self._unlimited if escapes.of(local).is_untracked else escapes

    def _add_local(self, state: State, target: MemoryObject, bits: int) -> None:
        escape = self._escapes_for(target).of(target)
        if escape.captures or escape.is_returned:
            self._ever_escaping |= bits
        for capture in escape.captures:
            self.captured[capture] = self.captured.get(capture, 0) | bits
        if isinstance(target.value, Argument):
            self._noalias |= bits
            self._noalias_arguments.append(target)
            if not state.is_dead_on_return(target):
                self.after_return |= bits
            if not state.is_dead_on_unwind(target):
                self._after_unwind |= bits
        elif not isinstance(target.value, Alloca):
            self._heap |= bits

    def after_unwind(self, escaped: int) -> int:
        """What the caller sees of an exception. New memory that has not escaped yet is lost."""
        return self._after_unwind | self._heap & escaped

    def other_threads(self) -> int:
        """What may be read on the far side of a fence, or of an atomic operation that orders.

        The object may escape later: `*p = 1; fence release;` and a relaxed store of `p` publish it.
        """
        return self._shared | self._noalias | self._ever_escaping

    def unknown_code(self, effects: CallEffects | None, escaped: int) -> int:
        """What a call may read without being given a pointer to it."""
        seen = self._shared | escaped
        for argument in self._noalias_arguments:
            if effects is not None and self._memory.is_seen_after_longjmp(argument, effects):
                seen |= self._cells.of_object[argument]
        return seen

    def errno(self) -> int:
        return self._shared

    def through(self, source: Location, escaped: int) -> int:
        """What a read of a location may touch."""
        target, cells = source.object, self._cells
        own = cells.of_object.get(target, 0)
        if not target.is_merge:
            others = self._aliases(target, escaped)
        elif origins := self._memory.pointers.origins(target):
            others = 0
            for origin in origins:
                others |= cells.of_object.get(origin, 0) | self._aliases(origin, escaped)
        else:
            others = self._behind_wide_merges(target) | self._shared | escaped
        others |= self._unknown
        return others & ~own | self._in_own_object(source) if own else others

    def _in_own_object(self, source: Location) -> int:
        cells, target = self._cells, source.object
        at_anchor = cells.of_anchor.get(source.anchor, 0)
        summary, written = cells.summary(target), cells.written[target]
        elsewhere = cells.of_object[target] ^ at_anchor
        if elsewhere == summary or source.size is None or len(written) > _MAX_COMPARED:
            return elsewhere | cells.within(source)
        # `a[i].y` is not `a[0].x`, whatever `i` is.
        touched = summary | cells.within(source)
        for location in written.values():
            if location.anchor is not source.anchor and self._memory.aliasing.alias(
                source, location
            ):
                touched |= cells.within(location)
        return touched

    def _behind_wide_merges(self, merge: MemoryObject) -> int:
        """The objects behind this `phi`, and behind all others that had too many to list."""
        pending, seen = [merge], self._seen_behind_merges
        while pending:
            target = pending.pop()
            if target not in seen:
                seen.add(target)
                if target.is_merge:
                    values = merged_values(target.value)
                    pending += [self._memory.pointers.trace(value)[0] for value in values]
                else:
                    self._merged |= self._cells.of_object.get(target, 0) | self._aliases(target, 0)
        return self._merged

    def _aliases(self, target: MemoryObject, escaped: int) -> int:
        """The objects that may be `target` under another name, besides the unknown ones."""
        if target.is_local:
            if self._foreign and self._escapes_for(target).of(target).happens:
                return self._foreign
            return 0
        value = target.value
        if target.is_identified:
            is_constant = isinstance(value, GlobalVariable) and value.is_constant
            return 0 if is_constant else self._unidentified
        if not target.is_foreign:
            return 0 if target.is_nothing else self._cells.all
        # The arguments were fixed before any local object could escape.
        return self._shared if isinstance(value, Argument) else self._shared | escaped
