"""The public interface of the memory analyses. It takes and returns only IR values."""

from __future__ import annotations

from typing import Literal

from optpy.analysis.listing import listing
from optpy.analysis.memory.locations import ANYWHERE, EXACT, Location
from optpy.analysis.memory.memory_ssa import DEFINITION, MemorySSA
from optpy.analysis.memory.mod_ref import MemoryAnalysis
from optpy.errors import IRError
from optpy.ir import AtomicRMW, CmpXchg, Function, Instruction, Load, Store, Value

Place = Instruction | tuple[Value, int | None]
Overlap = Literal["no", "may", "partial", "must"]
_OVERLAPS: tuple[Overlap, ...] = ("no", "may", "partial", "must")


class MemoryQueries:
    """What a function's instructions may do to memory.

    A *place* is a load, a store or an atomic operation, for the bytes that it touches, or a
    `(pointer, size)` pair. With a size of None, it is all that the pointer leads to.

    Two places are compared at one moment: an address that varies in a loop is the same only
    within one iteration.
    """

    def __init__(self, function: Function) -> None:
        self._memory = MemoryAnalysis(function)
        self._ssa: MemorySSA | None = None

    def __repr__(self) -> str:
        return listing(
            self,
            (
                f"{each.summary()}  ; object {self.underlying_object(each.address).reference()}"
                for each in self._memory.function.instructions()
                if isinstance(each, (Load, Store, AtomicRMW, CmpXchg))
            ),
        )

    def alias(self, first: Place, second: Place) -> Overlap:
        """`must` if both start at one address, `partial` if they surely overlap otherwise."""
        return _OVERLAPS[self._memory.aliasing.alias(*map(self._location, (first, second)))]

    def may_read(self, instruction: Instruction, place: Place) -> bool:
        """Whether the instruction may read any byte of the place."""
        return self._memory.may_read(instruction, self._location(place))

    def may_write(self, instruction: Instruction, place: Place) -> bool:
        """Whether the instruction may write any byte of the place."""
        return self._memory.may_write(instruction, self._location(place))

    def underlying_object(self, pointer: Value) -> Value:
        """What is left of a pointer without its offsets and casts."""
        return self._memory.pointers.trace(_checked(pointer))[0].value

    def earliest_escape(self, pointer: Value) -> Instruction | None:
        """The point from which other code may access the object. None if it never escapes.

        For an object that is not local to the function, this is the first instruction.
        """
        target = self._memory.pointers.trace(_checked(pointer))[0]
        if not target.is_local:
            return self._memory.function.entry.first
        return self._memory.escapes.earliest(target)

    def previous_write(self, instruction: Instruction) -> Instruction | None:
        """The last instruction before this one that may write any memory, on every path.

        None if paths differ in that, if there is none, or if this one touches no memory.
        """
        self._ssa = self._ssa or MemorySSA(self._memory)
        access = self._ssa.accesses.get(instruction)
        if access is None or access.defining.kind != DEFINITION:
            return None
        return access.defining.instruction

    def _location(self, place: Place) -> Location:
        if isinstance(place, tuple):
            pointer, size = place
            extent = ANYWHERE if size is None else EXACT
            return Location(self._memory.pointers, _checked(pointer), extent, size)
        is_access = isinstance(place, (Load, Store, AtomicRMW, CmpXchg))
        location = self._memory.location(place) if is_access else None
        if location is None:
            raise IRError(f"`{place!r}` is not an access; give a (pointer, size) pair")
        return location


def _checked(pointer: Value) -> Value:
    if not pointer.type.is_pointer:
        raise IRError(f"`{pointer!r}` is not a pointer")
    return pointer
