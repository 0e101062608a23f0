"""Attributes of functions, calls, parameters and results. All are immutable values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from optpy.ir.checks import expect, words
from optpy.ir.lazy import show
from optpy.ir.types import IntType, Type

LIVE_ON_CALL = "liveoncall"


class MemoryEffects(NamedTuple):
    """`memory(...)`: `none`, `read`, `write` or `readwrite`, for each kind of memory.

    `locations` lists the kinds (`argmem`, `inaccessiblemem`, ...) that differ from `default`.
    """

    default: str = "none"
    locations: tuple[tuple[str, str], ...] = ()

    def access(self, location: str) -> str:
        """`none`, `read`, `write` or `readwrite`, for one kind of memory."""
        return dict(self.locations).get(location, self.default)


class Captures(NamedTuple):
    """`captures(...)`: the parts of a pointer that may be captured, and those returned.

    The parts are `address`, `address_is_null`, `provenance` and `read_provenance`.
    """

    other: frozenset[str] = frozenset()
    returned: frozenset[str] = frozenset()


class IntRange(NamedTuple):
    """`range(...)`: from `low` up to, but not including, `high`; it may wrap."""

    type: IntType
    low: int
    high: int


AttributeValue: TypeAlias = (
    int  # align, dereferenceable, alignstack
    | str  # allockind
    | Type  # byval, sret, elementtype, ...
    | MemoryEffects
    | Captures
    | IntRange
    | tuple[int, ...]  # allocsize, vscale_range
    | tuple[tuple[int, int], ...]  # initializes
    | tuple[str, ...]  # nofpclass, uwtable
    | None
)


class AttributeSet:
    """The attributes of one place. `"nounwind" in attributes` asks for one of LLVM's own.

    String attributes such as `"frame-pointer"="all"` have their own names, in `strings`.
    """

    __slots__ = ("_hash", "_strings", "_values")

    def __init__(
        self,
        values: Mapping[str, AttributeValue] | Iterable[str] = (),
        strings: Mapping[str, str] | None = None,
    ) -> None:
        is_mapping = isinstance(values, (dict, Mapping))  # The test for `dict` is much quicker.
        self._values: dict[str, AttributeValue] = (
            dict(values) if is_mapping else dict.fromkeys(words(values, "an attribute"))  # type: ignore[arg-type]
        )
        self._strings = MappingProxyType(dict(strings or {}))
        for key, value in self._strings.items():
            expect(key, str, "the key of a string attribute")
            expect(value or "", str, "the value of a string attribute")
        self._hash = hash((frozenset(self._values.items()), frozenset(self._strings.items())))

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __bool__(self) -> bool:
        return bool(self._values or self._strings)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, AttributeSet)
            and self._values == other._values
            and self._strings == other._strings
        )

    def __repr__(self) -> str:
        return show(self)

    def __reduce__(self) -> tuple[object, ...]:
        return AttributeSet, (self._values, dict(self._strings))

    @property
    def strings(self) -> Mapping[str, str]:
        """The string attributes, by key."""
        return self._strings

    def get(self, name: str) -> AttributeValue:
        """The attribute's argument; None if it has none, or is absent."""
        return self._values.get(name)

    def adding(self, name: str, value: AttributeValue = None) -> AttributeSet:
        """A copy that has this attribute, with `value` as its argument."""
        return AttributeSet({**self._values, name: value}, self.strings)

    def without(self, *names: str) -> AttributeSet:
        """A copy that has none of these attributes."""
        if self._values.keys().isdisjoint(names):
            return self
        kept = {name: value for name, value in self._values.items() if name not in names}
        return AttributeSet(kept, self._strings)

    def adding_string(self, key: str, value: str = "") -> AttributeSet:
        """A copy that has this string attribute."""
        return AttributeSet(self._values, {**self.strings, key: value})

    def without_string(self, key: str) -> AttributeSet:
        """A copy that lacks this string attribute."""
        return AttributeSet(self._values, {k: v for k, v in self.strings.items() if k != key})


NO_ATTRIBUTES = AttributeSet()


class Attributes(NamedTuple):
    """All the attributes of a function or a call. `parameters` may stop short."""

    function: AttributeSet = NO_ATTRIBUTES
    result: AttributeSet = NO_ATTRIBUTES
    parameters: tuple[AttributeSet, ...] = ()

    def parameter(self, index: int) -> AttributeSet:
        """The attributes of the parameter at `index`."""
        return self.parameters[index] if index < len(self.parameters) else NO_ATTRIBUTES

    def with_function(self, attributes: AttributeSet) -> Attributes:
        """A copy with other function attributes."""
        return self._replace(function=expect(attributes, AttributeSet, "attributes"))

    def with_result(self, attributes: AttributeSet) -> Attributes:
        """A copy with other attributes for the result."""
        return self._replace(result=expect(attributes, AttributeSet, "attributes"))

    def with_parameter(self, index: int, attributes: AttributeSet) -> Attributes:
        """A copy with other attributes for the parameter at `index`."""
        parameters = [self.parameter(i) for i in range(max(index + 1, len(self.parameters)))]
        parameters[index] = expect(attributes, AttributeSet, "attributes")
        return self._replace(parameters=tuple(parameters))
