"""Attributes that live in a shared, immutable record, and notice when they are assigned."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

T = TypeVar("T")

if TYPE_CHECKING:

    class Field(Generic[T]):
        def __init__(self, name: str) -> None: ...
        def __get__(self, instance: object, owner: type | None = None) -> T: ...
        def __set__(self, instance: object, value: T) -> None: ...

else:

    class Field(property):
        """`align = Field[int]("align")` reads `self._form.align`, at the speed of C."""

        def __init__(self, name: str) -> None:
            def assign(instance: Any, value: object) -> None:
                instance._reform(**{name: value})

            super().__init__(attrgetter(f"_form.{name}"), assign)

        def __class_getitem__(cls, _: object) -> type:
            return cls
