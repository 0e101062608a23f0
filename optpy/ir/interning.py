"""One object for each distinct type and constant, so that `is` compares them.

The table is only a memo: it holds its objects weakly, and keys name other objects by `id`,
because a strong key would keep a whole module alive through one constant that names a global.
"""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Hashable
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

from optpy.ir.fields import ReadOnlySlots

T = TypeVar("T")

_table: WeakValueDictionary[tuple[type, Hashable], Any] = WeakValueDictionary()
_lock = allocate_lock()
_set_slot = object.__setattr__


class Immutable(ReadOnlySlots):
    """A type or a constant. A copy of it is the object itself."""

    __slots__ = ()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from optpy.ir.copying import reduce_alone

        return reduce_alone(self)  # type: ignore[arg-type]


def interned(cls: type[T], key: Hashable) -> T | None:
    """For a constructor to skip its checks and conversions if the instance exists."""
    return _table.get((cls, key))


def intern(cls: type[T], key: Hashable, **fields: object) -> T:
    """The instance of `cls` for `key`, made from `fields` if there is none yet."""
    found: T | None = _table.get((cls, key))
    if found is None:
        found = object.__new__(cls)
        for name, value in fields.items():
            _set_slot(found, name, value)
        with _lock:
            found = _table.setdefault((cls, key), found)
    return found
