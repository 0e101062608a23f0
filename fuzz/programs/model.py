"""What the generator knows, and needs in order to stay clear of undefined behaviour.

Three rules hold throughout:

- All of an object is initialized before a pointer to it enters a `Scope`.
- A pointer in a scope stays valid until that scope ends.
- A *slot* is a cell that holds a pointer, through which objects escape. It always points at
  `SLOT_ROOM` live bytes, so whatever ends an escaped object resets the slots.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

SLOT_ROOM = 16
ANYTHING = frozenset(["*"])
# The runtime maps memory here.
FIXED_ADDRESS, FIXED_ROOM = 1 << 36, 32


class Pointer(NamedTuple):
    """`room` bytes from here on and `back` bytes before are valid, whichever way the program goes.

    - `origins`: the objects that it may point into. `*` is any that is not private.
    - `is_private`: they all belong to this call of the function, and never escape.
    - `may_be_stack`: it may point into the frame of this call of the function.
    - `may_read`, `may_write`, `may_escape`: what the function's attributes allow.
    - `tag`: the TBAA type of the object, if it is known to have one.
    """

    name: str
    room: int
    back: int = 0
    align: int = 8
    origins: frozenset[str] = ANYTHING
    is_private: bool = False
    may_be_stack: bool = True
    may_read: bool = True
    may_write: bool = True
    may_escape: bool = True
    tag: str = ""

    @property
    def fits_slot(self) -> bool:
        is_free = self.may_read and self.may_write and self.may_escape
        return is_free and self.room >= SLOT_ROOM and self.align >= 8

    @property
    def may_show_address(self) -> bool:
        return self.may_escape or self.is_private

    def moved(self, name: str, offsets: list[int]) -> Pointer:
        align = min([self.align, *(offset & -offset for offset in offsets if offset)])
        room, back = self.room - max(offsets), self.back + min(offsets)
        return self._replace(name=name, room=room, back=back, align=align)

    def either(self, other: Pointer, name: str) -> Pointer:
        return Pointer(
            name,
            min(self.room, other.room),
            min(self.back, other.back),
            min(self.align, other.align),
            self.origins | other.origins,
            self.is_private and other.is_private,
            self.may_be_stack or other.may_be_stack,
            self.may_read and other.may_read,
            self.may_write and other.may_write,
            self.may_escape and other.may_escape,
            self.tag if self.tag == other.tag else "",
        )

    def can_stand_for(self, other: Pointer) -> bool:
        return other.either(self, other.name) == other

    def is_apart_from(self, other: Pointer) -> bool:
        if self.origins & other.origins:
            return False
        return self.is_private or other.is_private or "*" not in self.origins | other.origins


TEXT = Pointer("@text", 48, align=1)


class Index(NamedTuple):
    """An integer that can have only a few `values`, given as signed."""

    name: str
    bits: int
    values: tuple[int, ...]


class Loaded(NamedTuple):
    name: str
    type: str
    source: Pointer


@dataclass
class Scope:
    """The values that dominate the place being written. `writes` are lines that may run again."""

    pointers: list[Pointer] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    indices: list[Index] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    loads: list[Loaded] = field(default_factory=list)
    aggregates: list[tuple[str, str]] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    recent: list[Pointer] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)

    def copy(self) -> Scope:
        return Scope(**{name: list(items) for name, items in vars(self).items()})


@dataclass
class Parameter:
    """`pointer` is how the callee sees it, and None for an `i64`.

    `kind` is empty, `byval`, `initializes`, or one of `EXCLUSIVE`.
    """

    name: str
    attributes: str = ""
    pointer: Pointer | None = None
    kind: str = ""
    is_marked: bool = False

    @property
    def type(self) -> str:
        return "ptr" if self.pointer else "i64"


# The caller passes an object that the callee can reach in no other way.
EXCLUSIVE = ("noalias", "dead_on_return", "sret")


@dataclass
class Signature:
    """`is_open`: it may touch any memory. `observes`: it may touch what the module cannot name.

    A pointer result is the parameter `returned`, or else new memory. If it `recurses`, the first
    parameter is the depth that is left.
    """

    name: str
    is_open: bool = True
    observes: bool = True
    may_throw: bool = True
    may_stop: bool = False
    is_variadic: bool = False
    reads_variadic: bool = False
    recurses: bool = False
    result: str = "void"
    result_attributes: str = ""
    returned: Parameter | None = None
    parameters: list[Parameter] = field(default_factory=list)
    linkage: str = ""
    attributes: str = ""
    # Other ways to call it: aliases, forwarding functions, and the cells that hold its address.
    aliases: list[str] = field(default_factory=list)
    cell: str = ""
    virtual_offset: int | None = None
    calls: int = 0

    @property
    def type(self) -> str:
        types = [parameter.type for parameter in self.parameters] + ["..."] * self.is_variadic
        return f"{self.result} ({', '.join(types)})"


class Record(NamedTuple):
    """A conditionally used global. Touching the globals of any of its `triggers` keeps it."""

    key: int
    triggers: list[list[str]]


# The types of aggregate results, and the paths to their `i64`s.
FIELDS = {
    "{ i64, i64 }": ("0", "1"),
    "{ i64, i64, i64 }": ("0", "1", "2"),
    "[3 x i64]": ("0", "1", "2"),
    "{ i64, { i64, i64 } }": ("0", "1, 0", "1, 1"),
    "{ { i64, i64 }, i64 }": ("0, 0", "0, 1", "1"),
}
