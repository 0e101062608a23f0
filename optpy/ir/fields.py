"""Attributes that are read at the speed of C, and that notice when they are assigned."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from optpy.errors import IRError
from optpy.ir.checks import expect, expect_count, expect_word
from optpy.ir.keywords import CHOICES

T = TypeVar("T")

if TYPE_CHECKING:

    class Field(Generic[T]):
        def __init__(self, name: str, doc: str) -> None: ...
        def __get__(self, instance: object, owner: type | None = None) -> T: ...
        def __set__(self, instance: object, value: T) -> None: ...

else:

    class Field(property):
        """`align = Field[int]("align", doc)` reads `self._form.align`, at the speed of C."""

        def __init__(self, name: str, doc: str) -> None:
            def assign(instance: Any, value: object) -> None:
                instance._refuse_if_stale()
                instance._reform(**{name: instance._checked(name, value)})

            super().__init__(attrgetter(f"_form.{name}"), assign)
            self.__doc__ = doc

        def __class_getitem__(cls, _: object) -> type:
            return cls


def checked_field(name: str, value: Any, default: object) -> object:
    """`value` as the field `name` stores it. It must be of the same class as the default."""
    if isinstance(default, bool):
        return bool(value)
    if isinstance(default, int):
        return expect_count(value or 0, f"`{name}`")
    if isinstance(default, str) and not value:
        return ""
    if name in CHOICES:
        return expect_word(value, CHOICES[name], f"a value for `{name}`")
    if type(default) is tuple and isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(value)
    return expect(value, type(default), f"`{name}`")


_set_slot = object.__setattr__


class ReadOnlySlots:
    """Only the slots whose names start with an underscore can be assigned.

    Reading a slot is several times as fast as calling a property. In return, every assignment
    to an instance is slower.
    """

    __slots__ = ()
    # What to do instead, for the message.
    _how_to_edit = "it is immutable, so make a new one"

    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if name[0] != "_":
                found = getattr(type(self), name, None)
                if isinstance(found, MemberDescriptorType) or not getattr(found, "fset", True):
                    subject = f"{type(self).__name__}.{name}"
                    raise IRError(f"cannot assign to {subject}: {self._how_to_edit}")
            _set_slot(self, name, value)


def read_from_slots(cls: type[ReadOnlySlots], *names: str) -> None:
    """Replace each property `name`, which only returns `self._name`, by that slot itself."""
    cls._slot_properties = {name: getattr(cls, name) for name in names}  # type: ignore[attr-defined]
    for name in names:
        setattr(cls, name, getattr(cls, f"_{name}"))
