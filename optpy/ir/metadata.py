"""Metadata nodes.

An operand is another node, a `str`, a value, or None for `null`. Nodes are mutable, and an edit
shows wherever the node is shared: to change one place only, attach a new node there. Equal
nodes that are not `distinct` become one when the module is written.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from optpy.errors import IRError
from optpy.ir.checks import describe, expect, refuse_copy, stale_error
from optpy.ir.constants import Constant, Poison
from optpy.ir.lazy import show
from optpy.ir.types import METADATA
from optpy.ir.values import Local, Value, check_operand, update_metadata_uses

if TYPE_CHECKING:
    from optpy.ir.lazy import Loader


class Symbol(NamedTuple):
    """A bare word in debug info, such as `DW_TAG_member`, `true` or `DIFlagA | DIFlagB`."""

    text: str


class MDNode:
    """A metadata node. An edit to one shows wherever the node is shared."""

    __slots__ = ("_is_distinct", "_is_edited", "_loader", "_lost", "_operands", "_origin")
    _operands: tuple[DIField, ...] | None

    def __init__(self, operands: Iterable[DIField], is_distinct: bool) -> None:
        self._origin: int | None = None
        self._loader: Loader | None = None
        self._is_distinct = is_distinct
        self._is_edited = False
        # Erased values that are still among the operands: the next look clears them all at once.
        self._lost: set[Value] | None = None
        self._operands = tuple(operands)
        update_metadata_uses(self, (), self._operands)

    def __repr__(self) -> str:
        return show(self)

    def __reduce__(self) -> tuple[object, ...]:
        refuse_copy(self)

    def _open(self) -> tuple[DIField, ...]:
        if self._operands is None:
            assert self._loader is not None
            self._loader.open_node(self)
            assert self._operands is not None
        elif self._lost is not None:
            lost, self._lost = self._lost, None
            self._assign([None if _names_any(each, lost) else each for each in self._operands])
        return self._operands

    @property
    def origin(self) -> int | None:
        """Its number in the text that it was read from; None for a new node."""
        return self._origin

    @property
    def is_distinct(self) -> bool:
        """Whether it stays apart from nodes with the same contents."""
        self._open()
        return self._is_distinct

    @is_distinct.setter
    def is_distinct(self, is_distinct: bool) -> None:
        self._refuse_if_stale()
        self._open()
        self._is_distinct = is_distinct
        self._touch()

    def _refuse_if_stale(self) -> None:
        if self._loader is not None and self._loader.is_stale:
            raise stale_error(f"!{self.origin}")

    def _assign(self, operands: Iterable[DIField]) -> None:
        old, self._operands = self._open(), tuple(operands)
        update_metadata_uses(self, old, self._operands)
        self._touch()

    def _touch(self) -> None:
        self._is_edited = True

    def _replace_metadata_use(self, old: Value, new: Value | None) -> None:
        operands = [self._after_replacing(operand, old, new) for operand in self._open()]
        if new is None and operands.count(None) > self._open().count(None):
            # As in LLVM: nodes that differed only in the lost value must not merge.
            self._is_distinct = True
        self._assign(operands)

    def _after_replacing(self, operand: DIField, old: Value, new: Value | None) -> DIField:
        if not isinstance(operand, Value):
            return operand
        if new is not None:
            return operand._substituted(old, new)
        return None if old in operand._leaves() else operand


Metadata: TypeAlias = MDNode | Value | str | None
DIField: TypeAlias = "Metadata | int | Symbol | tuple[DIField, ...]"


def check_metadata(operand: Metadata, values: type[Value] = Constant) -> Metadata:
    """`values` are those that may stand here: only a debug record or a call may name a local."""
    if isinstance(operand, values):
        check_operand(operand)
    elif not isinstance(operand, MDNode | str | None):
        kinds = f"an MDNode, a str, a {values.__name__} or None"
        raise IRError(f"an operand of metadata must be {kinds}, not {describe(operand)}")
    return operand


def check_attachment(kind: str, node: MDNode | None) -> None:
    expect(kind, str, "the kind of an attachment")
    if node is not None:
        expect(node, MDNode, "an attachment")


def _checked_operands(operands: Iterable[Metadata]) -> list[Metadata]:
    if isinstance(operands, str) or not isinstance(operands, Iterable):
        raise IRError(f"an MDTuple takes a list of operands, not {describe(operands)}")
    return list(map(check_metadata, operands))


def _checked_field(value: DIField) -> DIField:
    if type(value) is tuple:
        return tuple(map(_checked_field, value))
    return value if isinstance(value, int | Symbol) else check_metadata(value)  # type: ignore[arg-type]


class MDTuple(MDNode):
    """`!{...}`: a list of nodes, strings, constants, and None for `null`."""

    __slots__ = ()

    def __init__(self, operands: Iterable[Metadata] = (), *, is_distinct: bool = False) -> None:
        super().__init__(_checked_operands(operands), is_distinct)

    def __copy__(self) -> MDTuple:
        return MDTuple(self.operands, is_distinct=self.is_distinct)

    @property
    def operands(self) -> tuple[Metadata, ...]:
        """What it lists."""
        return self._open()  # type: ignore[return-value]

    @operands.setter
    def operands(self, operands: Iterable[Metadata]) -> None:
        self._refuse_if_stale()
        self._assign(_checked_operands(operands))

    def set_operand(self, index: int, operand: Metadata) -> None:
        """Replace one operand."""
        self._refuse_if_stale()
        operands = list(self.operands)
        operands[index] = check_metadata(operand)
        self._assign(operands)

    def _replace_metadata_use(self, old: Value, new: Value | None) -> None:
        if new is not None:
            super()._replace_metadata_use(old, new)
            return
        # Going through a list of 50,000 globals once for each that is erased would take an hour.
        if self._lost is None:
            self._lost = set()
        self._lost.add(old)
        self._is_distinct = True
        self._touch()


def _names_any(operand: DIField, values: set[Value]) -> bool:
    return isinstance(operand, Value) and not values.isdisjoint(operand._leaves())


class DINode(MDNode):
    """A node with named fields, such as `!DILocation(line: 3, scope: !7)`."""

    __slots__ = ("_kind", "_names")

    def __init__(
        self, kind: str, fields: Mapping[str, DIField] | None = None, *, is_distinct: bool = False
    ) -> None:
        super().__init__(map(_checked_field, (fields or {}).values()), is_distinct)
        self._kind = expect(kind, str, "the kind of a node")
        self._names = tuple(fields or ())

    def __copy__(self) -> DINode:
        return DINode(self.kind, self.fields, is_distinct=self.is_distinct)

    @property
    def kind(self) -> str:
        """The word after the `!`, such as `DILocation`."""
        return self._kind

    @kind.setter
    def kind(self, kind: str) -> None:
        self._refuse_if_stale()
        self._open()
        self._kind = expect(kind, str, "the kind of a node")
        self._touch()

    @property
    def fields(self) -> Mapping[str, DIField]:
        """The fields that are written out, by name. Change them with `set`."""
        operands = self._open()
        return MappingProxyType(dict(zip(self._names, operands, strict=True)))

    def get(self, name: str) -> DIField:
        """None if the field is `null`, or is left out because it has its default value."""
        operands = self._open()
        return operands[self._names.index(name)] if name in self._names else None

    def set(self, name: str, value: DIField) -> None:
        """Change a field, or add it."""
        self._refuse_if_stale()
        fields = {**self.fields, expect(name, str, "a field's name"): _checked_field(value)}
        self._names = tuple(fields)
        self._assign(fields.values())

    def _after_replacing(self, operand: DIField, old: Value, new: Value | None) -> DIField:
        if type(operand) is tuple:
            return tuple([self._after_replacing(each, old, new) for each in operand])
        replaced = super()._after_replacing(operand, old, new)
        # As in LLVM: debug info gets poison for an expression over an erased global.
        if replaced is None and isinstance(operand, Value) and operand is not old:
            return Poison(operand.type)
        return replaced


class DIExpression(MDNode):
    """A DWARF expression: operations such as `"DW_OP_deref"` and their arguments. Immutable."""

    __slots__ = ()

    def __init__(self, elements: Iterable[str | int] = ()) -> None:
        if isinstance(elements, str):
            raise IRError(f"a DIExpression takes a list of elements, not {describe(elements)}")
        super().__init__(elements, False)

    def __reduce__(self) -> tuple[object, ...]:
        return DIExpression, (self.elements,)

    @property
    def elements(self) -> tuple[str | int, ...]:
        """The operations and their arguments, in one flat tuple."""
        return self._operands  # type: ignore[return-value]


class DIArgList(MDNode):
    """The values of a debug record that has several. Immutable; its record tracks them."""

    __slots__ = ()

    def __init__(self, values: Iterable[Value]) -> None:
        super().__init__((), False)
        self._operands = tuple([expect(value, Value, "an argument") for value in values])

    @property
    def values(self) -> tuple[Value, ...]:
        """The values that `DW_OP_LLVM_arg` indexes."""
        return self._operands  # type: ignore[return-value]


def values_in_metadata(operands: Iterable[Metadata]) -> list[Metadata]:
    """`operands`, with each `DIArgList` spread out."""
    return [
        part
        for operand in operands
        for part in (operand.values if isinstance(operand, DIArgList) else (operand,))
    ]


def replace_in_location(operand: Metadata, old: Value, new: Value | None) -> Metadata:
    """An operand of a debug record after `old` was replaced; poison if `old` was erased."""

    def replace(value: Value) -> Value:
        if new is not None:
            return value._substituted(old, new)
        return Poison(value.type) if old in value._leaves() else value

    if isinstance(operand, DIArgList):
        return DIArgList(map(replace, operand.values))
    return replace(operand) if isinstance(operand, Value) else operand


class MetadataAsValue(Value):
    """Metadata as an argument of an intrinsic: the `metadata !"name"` in a call."""

    __slots__ = ("_metadata",)

    def __init__(self, metadata: Metadata) -> None:
        self._type = METADATA
        self._users = {}
        self._metadata_users = None
        self._metadata = check_metadata(metadata, Value)
        update_metadata_uses(self, (), values_in_metadata([metadata]))

    @property
    def metadata(self) -> Metadata:
        """The node, string or value that it wraps."""
        return self._metadata

    @metadata.setter
    def metadata(self, metadata: Metadata) -> None:
        self._assign(check_metadata(metadata, Value))

    def _assign(self, metadata: Metadata) -> None:
        old, self._metadata = self._metadata, metadata
        update_metadata_uses(self, values_in_metadata([old]), values_in_metadata([metadata]))
        self._touch()

    def _replace_metadata_use(self, old: Value, new: Value | None) -> None:
        # As in LLVM, an erased instruction leaves poison, and any other value an empty node.
        if new is None and self.metadata is old and not (old.opcode and isinstance(old, Local)):
            self._assign(MDTuple())
        else:
            self._assign(replace_in_location(self.metadata, old, new))

    def _touch(self) -> None:
        for user in self.users():
            user._touch()
