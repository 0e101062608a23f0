"""Whether two memory locations can overlap.

A query compares two addresses at one point in time: an SSA value that both use is the same in both.
So `a[i]` and `a[i - 1]` do not alias, although they do across two iterations of a loop. A client
that follows a back edge must ask `Flow.is_loop_invariant` there, before any other question.

No result depends on the order of the two locations, except for the sign of a distance.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product, starmap
from typing import cast

from optpy.analysis.memory.alias_tags import AliasTags
from optpy.analysis.memory.escapes import Escapes
from optpy.analysis.memory.flow import Flow
from optpy.analysis.memory.locations import ANYWHERE, EXACT, Location
from optpy.analysis.memory.offsets import Difference, Sum, difference, sum_of
from optpy.analysis.memory.pointers import MemoryObject, Pointers, merged_values
from optpy.ir import (
    Alloca,
    Argument,
    Block,
    GetElementPtr,
    GlobalVariable,
    Instruction,
    Phi,
    Select,
    Value,
)

# `MUST_ALIAS` means that both start at one address, `PARTIAL_ALIAS` that they overlap otherwise.
NO_ALIAS, MAY_ALIAS, PARTIAL_ALIAS, MUST_ALIAS = range(4)

# How many `phi`s and `select`s deep offsets are compared, and how many values each may have.
MAX_MERGE_DEPTH = 3
MAX_MERGE_WIDTH = 4


class Aliasing:
    def __init__(self, flow: Flow, pointers: Pointers, escapes: Escapes, tags: AliasTags) -> None:
        self._flow = flow
        self._pointers = pointers
        self._escapes = escapes
        self._tags = tags
        self._sums: dict[Value, Sum] = {}
        # The type sanitizer must see the accesses that break the rules of `!tbaa`.
        self._trusts_types = "sanitize_type" not in flow.function.attributes.function
        # A client's own test, for the locations that nothing here keeps apart.
        self.are_disjoint: Callable[[Location, Location], bool] | None = None

    def alias(self, a: Location, b: Location) -> int:
        """Compare the addresses, and consult the metadata only if they may alias."""
        result = self._compare(a, b, 0)
        if result == MAY_ALIAS and (
            self.tags_differ(a.tagged, a.scoped, b)
            or (self.are_disjoint is not None and self.are_disjoint(a, b))
        ):
            return NO_ALIAS
        return result

    def tags_differ(
        self, tagged: Instruction | None, scoped: Instruction | None, other: Location
    ) -> bool:
        """Whether the `!tbaa` of `tagged`, or the scopes of `scoped`, rule out `other`."""
        tags, by_type = self._tags, self._trusts_types
        if by_type and tagged and other.tagged and tags.types_differ(other.tagged, tagged):
            return True
        return bool(scoped and other.scoped and tags.scopes_differ(scoped, other.scoped))

    def distance(self, a: Location, b: Location) -> int | None:
        """How many bytes after `a` the location `b` starts, if that is a known constant."""
        if a.anchor is b.anchor:
            return b.offset - a.offset
        if a.object is b.object:
            found = self._difference(a, b)
            if found is not None and not found.terms:
                return found.constant
        elif (a.object.is_merge or b.object.is_merge) and self._compare(a, b, 0) == MUST_ALIAS:
            return 0
        return None

    def may_be_same_object(self, a: MemoryObject, b: MemoryObject) -> bool:
        if a is b:
            return True
        if (a.is_identified and b.is_identified) or a.is_nothing or b.is_nothing:
            return False
        if a.is_merge or b.is_merge:
            first, second = self._origins(a), self._origins(b)
            if first is None or second is None:
                return True
            return any(starmap(self.may_be_same_object, product(first, second)))
        local, other = (a, b) if a.is_local else (b, a)
        if not local.is_local or not other.is_foreign:
            return True
        # The arguments were fixed before the local object could escape.
        return not isinstance(other.value, Argument) and self._escapes.has_escaped(
            local, other.value
        )

    def _compare(self, a: Location, b: Location, depth: int) -> int:
        if a.size == 0 or b.size == 0:
            return NO_ALIAS
        first, second = a.object, b.object
        if first is second:
            return self._compare_offsets(a, b)
        if not self.may_be_same_object(first, second):
            return NO_ALIAS
        if first.is_identified:
            if self._misses(b, a):
                return NO_ALIAS
        elif second.is_identified and self._misses(a, b):
            return NO_ALIAS
        if (
            (first.is_merge or second.is_merge)
            and depth < MAX_MERGE_DEPTH
            and ANYWHERE not in (a.extent, b.extent)
            and self._share_origin(first, second)
        ):
            # Given `%q = phi [%p], [%p]` and a `phi` `%p`, only expanding `%q` gives a result.
            sides = [(a, b)] if _are_twins(a.anchor, b.anchor) else [(a, b), (b, a)]
            results = {self._compare_merged(*side, depth + 1) for side in sides} - {MAY_ALIAS}
            if len(results) == 1:
                return results.pop()
        return MAY_ALIAS

    def _compare_offsets(self, a: Location, b: Location) -> int:
        """Compare two locations in the same underlying object."""
        if a.anchor is b.anchor:
            distance = b.offset - a.offset
        elif a.extent == ANYWHERE or b.extent == ANYWHERE:
            return MAY_ALIAS
        else:
            found = self._difference(a, b)
            if found is None:
                return MAY_ALIAS
            if found.terms:
                if found.separates(a.size, b.size) or self._is_past(a, b) or self._is_past(b, a):
                    return NO_ALIAS
                return MAY_ALIAS
            distance = found.constant
        if not distance:
            return MUST_ALIAS
        if a.extent == ANYWHERE or b.extent == ANYWHERE:
            return MAY_ALIAS
        lower = a if distance > 0 else b
        if lower.size is None:
            return MAY_ALIAS
        return NO_ALIAS if abs(distance) >= lower.size else PARTIAL_ALIAS

    def _sum(self, anchor: Value) -> Sum:
        found = self._sums.get(anchor)
        if found is None:
            found = self._sums[anchor] = sum_of(anchor, self._pointers)
        return found

    def _difference(self, a: Location, b: Location) -> Difference | None:
        first, second = self._sum(a.anchor), self._sum(b.anchor)
        if first.base is not second.base:
            return None
        return difference(first, second, b.offset - a.offset, self._pointers.index_bits(a.anchor))

    def _is_past(self, a: Location, b: Location) -> bool:
        """Whether `nuw` shows that `a` starts past the end of `b`, whose offset is constant."""
        least, fixed = self._sum(a.anchor).minimum, self._sum(b.anchor)
        if least is None or fixed.terms or b.size is None:
            return False
        return least + a.offset >= fixed.constant + b.offset + b.size

    def _misses(self, unknown: Location, known: Location) -> bool:
        """Whether an access to an unidentified object cannot touch part of an identified one."""
        target = known.object
        size = self._pointers.size_of(target)
        if size is not None:
            # A load may have been widened up to the alignment of its object.
            if isinstance(target.value, (Alloca, GlobalVariable)) and target.value.align:
                size += -size % target.value.align
            if size < _least_extent(unknown):
                return True
        # An `inbounds` `p + 8` is at least 8 bytes into its object.
        if known.anchor is not target.value or known.size is None or unknown.extent == ANYWHERE:
            return False
        if unknown.offset < known.offset + known.size or isinstance(target.value, Argument):
            return False
        if not self._pointers.is_whole(target):
            return False
        step = unknown.pointer
        # An offset that a callee adds need not be `inbounds`.
        if self._pointers.trace(step)[2] != unknown.offset:
            return False
        while step is not unknown.anchor:
            if not isinstance(step, GetElementPtr) or "inbounds" not in step.flags:
                return False
            step = step.base
        return True

    def _origins(self, target: MemoryObject) -> tuple[MemoryObject, ...] | None:
        return self._pointers.origins(target) if target.is_merge else (target,)

    def _share_origin(self, a: MemoryObject, b: MemoryObject) -> bool:
        others = self._origins(b) or ()
        return any(origin in others for origin in self._origins(a) or ())

    def _compare_merged(self, merged: Location, other: Location, depth: int) -> int:
        """Compare each value that a `phi` or `select` may have."""
        merge, twin = merged.anchor, other.anchor
        if not merged.object.is_merge or merge is not merged.object.value:
            return MAY_ALIAS
        values = merged_values(merge)
        # Offsets add up from one merge to the next, and their differences must still not wrap.
        farthest = max(abs(merged.offset), abs(other.offset))
        if len(values) > MAX_MERGE_WIDTH or 8 * farthest >> self._pointers.index_bits(merge):
            return MAY_ALIAS
        others = [other] * len(values)
        if _are_twins(merge, twin):
            others = [self.moved(other, value) for value in _values_beside(twin, merge)]
        elif isinstance(merge, Phi):
            # A back edge brings a value from the previous iteration, but `other` is from this one.
            order = self._flow.order
            here = order.get(cast(Block, merge.parent), -1)
            if any(order.get(block, here) >= here for _, block in merge.incoming):
                return MAY_ALIAS
        results = set()
        for value, against in zip(values, others, strict=True):
            results.add(self._compare(self.moved(merged, value), against, depth))
            if len(results) > 1 or MAY_ALIAS in results:
                return MAY_ALIAS
        return results.pop() if results else MAY_ALIAS

    def moved(self, location: Location, anchor: Value) -> Location:
        """The location if its anchor had this value."""
        moved = Location(self._pointers, anchor, location.extent, location.size)
        if location.offset:
            moved.offset += location.offset
            moved.pointer = location.pointer
        return moved


def _are_twins(a: Value, b: Value) -> bool:
    """Whether two `phi`s or two `select`s always make the same choice."""
    if isinstance(a, Phi) and isinstance(b, Phi):
        return a.parent is b.parent
    return isinstance(a, Select) and isinstance(b, Select) and a.operands[0] is b.operands[0]


def _values_beside(twin: Value, merge: Value) -> tuple[Value, ...]:
    """The values of `twin`, in the order of the corresponding values of `merge`."""
    if isinstance(twin, Phi):
        return tuple(twin.value_from(block) for _, block in cast(Phi, merge).incoming)
    return merged_values(twin)


def _least_extent(location: Location) -> int:
    """How many bytes the object behind the location must have."""
    least = location.size or 0 if location.extent == EXACT else 0
    if isinstance(location.pointer, Argument):
        promised = location.pointer.attributes.get("dereferenceable")
        if isinstance(promised, int):
            return max(least, promised)
    return least
