"""The writes of a function, and a quick test of which could overwrite an earlier one.

Most writes overwrite nothing. Keeping a mask of the bytes that earlier writes to each object may
have touched shows that in a few operations, and spares them the search.
"""

from __future__ import annotations

from collections.abc import Hashable

from optpy.analysis.calls import CallEffects, writes_only_arguments
from optpy.analysis.memory import (
    AFTER,
    EXACT,
    Access,
    Location,
    MemoryAnalysis,
    MemoryObject,
    MemorySSA,
)
from optpy.ir import CallBase, Function, Store, Value
from optpy.ir.use_scan import callees_with_attribute

# Offsets are folded into a mask of this many bits, so different bytes may share a bit.
_MASK_BYTES = 1024
ALL_BYTES = -1

LIFETIME_END = "llvm.lifetime.end"
_LIFETIME_MARKERS = ("llvm.lifetime.start", LIFETIME_END)


def may_have_removable_write(function: Function) -> bool:
    """False only if `Writes` would find none, given no summaries. It parses no body.

    A call is removable only if `memory(...)` confines its writes to its arguments.
    """
    if function.may_contain("store"):
        return True
    callees = callees_with_attribute(function, "memory")
    return callees is None or any(
        writes_only_arguments(callee) and callee.name.removesuffix(".p0") not in _LIFETIME_MARKERS
        for callee in callees
    )


class Write:
    """A definition that writes one known location, or ends an object, or initializes arguments.

    - `name`: for a call, its `CallEffects.name`.
    - `ends_object`: it is a `lifetime.end` or frees memory.
    - `floor`: the position of the first write that it could overwrite; None if there is none.
    - `mask`: the bytes from its anchor that it may touch. All of them if it fills its object.
    - `covered`: sorted byte ranges, from its own start, that later writes make dead.
    - `reader`: an access that was found to read it.
    """

    __slots__ = (
        "access",
        "covered",
        "ends_object",
        "floor",
        "instruction",
        "is_removable",
        "location",
        "mask",
        "name",
        "reader",
    )
    location: Location

    def __init__(self, access: Access, is_removable: bool) -> None:
        self.access = access
        self.instruction = access.instruction
        self.is_removable = is_removable
        self.name = ""
        self.ends_object = False
        self.mask = ALL_BYTES
        self.floor: int | None = None
        self.covered: list[tuple[int, int]] | None = None
        self.reader: Access | None = None


class Group:
    """The removable writes to one object, and for each anchor the bytes that they may touch.

    `floor` is the position of the first write, and `size` that of the object if it is known.
    """

    __slots__ = ("floor", "masks", "size", "writes")

    def __init__(self, floor: int, size: int | None) -> None:
        self.floor = floor
        self.size = size
        self.writes: list[Write] = []
        self.masks: dict[Value, int] = {}


class Writes:
    """`in_order` is in reverse post order. Those in `located` have a `location` that they write."""

    def __init__(self, memory: MemoryAnalysis, ssa: MemorySSA) -> None:
        self._memory = memory
        self.in_order: list[Write] = []
        self.located: dict[Access, Write] = {}
        self.groups: dict[Hashable, Group] = {}
        of_value = memory.locations.of_value
        for access in ssa.definitions:
            instruction, effects = access.instruction, access.effects
            if type(instruction) is Store:
                write = Write(access, instruction.is_unordered)
                value, address = instruction.operands
                write.location = of_value(instruction, address, value.type)
                self._add(write)
            elif effects is None:
                continue
            elif effects.freed is not None or effects.name in _LIFETIME_MARKERS:
                self._add_boundary(access, effects)
            elif (effects.destinations or effects.initializes) and not effects.is_marker:
                self._add_call(access, effects)

    def group_of(self, target: MemoryObject) -> Group | None:
        return self.groups.get(self._key(target) if target.is_merge else target)

    def _key(self, merge: MemoryObject) -> Hashable:
        """Two `phi`s or `select`s can be one address only if they choose among the same objects."""
        origins = self._memory.pointers.origins(merge)
        if not origins:
            return merge
        return origins[0] if len(origins) == 1 else frozenset(origins)

    def _add(self, write: Write) -> None:
        location = write.location
        target, anchor, size = location.object, location.anchor, location.size
        self.in_order.append(write)
        self.located[write.access] = write
        key = self._key(target) if target.is_merge else target
        group = self.groups.get(key)
        is_first = group is None
        if group is None:
            if not write.is_removable:
                return
            whole = None
            if isinstance(key, MemoryObject) and key.is_identified:
                whole = self._memory.pointers.size_of(key)
            group = self.groups[key] = Group(write.access.position, whole)
        mask = ALL_BYTES
        if size and size <= _MASK_BYTES and location.extent == EXACT and size != group.size:
            mask = (1 << size) - 1 << location.offset % _MASK_BYTES
            write.mask = mask = mask | mask >> _MASK_BYTES
        masks = group.masks
        touched = masks.get(anchor, 0)
        if not is_first and (not touched or touched & mask or len(masks) > 1):
            write.floor = group.floor
        if write.is_removable:
            group.writes.append(write)
            masks[anchor] = touched | mask

    def _add_call(self, access: Access, effects: CallEffects) -> None:
        memory, call = self._memory, access.instruction
        assert isinstance(call, CallBase)
        location = memory.destination(call, effects) if effects.destinations else None
        if location is None and not effects.initializes:
            return
        write = Write(access, False)
        write.name = effects.name
        if location is None:
            self.in_order.append(write)
        else:
            write.location = location
            write.is_removable = effects.will_return and not (
                effects.may_throw or call.is_terminator or effects.is_volatile(call)
            )
            self._add(write)
        if effects.initializes and self.groups:
            write.floor = 1

    def _add_boundary(self, access: Access, effects: CallEffects) -> None:
        """Add a lifetime marker or a call that frees memory, if earlier writes touch its object."""
        pointers, freed = self._memory.pointers, effects.freed
        pointer = access.instruction.operands[freed or 0]
        target = pointers.trace(pointer)[0]
        group = self.group_of(target)
        if group is not None:
            write = Write(access, False)
            write.name = effects.name
            write.ends_object = freed is not None or effects.name == LIFETIME_END
            write.floor = group.floor
            size = pointers.size_of(target) if freed is None else None
            write.location = Location(pointers, pointer, AFTER if size is None else EXACT, size)
            self.in_order.append(write)
