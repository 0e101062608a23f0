"""What all instructions share: a place in a block, attachments and debug records."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from optpy.errors import IRError
from optpy.ir.attributes import Attributes
from optpy.ir.checks import expect, expect_word, words
from optpy.ir.fields import Field, ReadOnlySlots, checked_field, read_from_slots
from optpy.ir.keywords import FLAGS, OPERATIONS
from optpy.ir.lazy import printer
from optpy.ir.metadata import MDNode, check_attachment
from optpy.ir.names import spell
from optpy.ir.types import VOID, Type
from optpy.ir.values import Local, User, Value

if TYPE_CHECKING:
    from optpy.ir.block import Block
    from optpy.ir.debug_records import DebugRecord
    from optpy.ir.function import Function
    from optpy.ir.lazy import Loader


class Form(NamedTuple):
    """All that an instruction says besides its operands. Instructions that agree share one."""

    opcode: str
    flags: tuple[str, ...] = ()
    subject_type: Type = VOID  # What is allocated, indexed or called.
    align: int = 0
    is_volatile: bool = False
    ordering: str = ""
    failure_ordering: str = ""
    sync_scope: str = ""
    operation: str = ""  # A predicate, what `atomicrmw` does, or the kind of tail call.
    indices: tuple[int, ...] = ()
    calling_convention: str = ""
    attributes: Attributes = Attributes()
    argument_count: int = 0
    bundles: tuple[tuple[str, int], ...] = ()


class _DroppedOperands(tuple[Value, ...]):
    """Empty, but distinct from the operands of an instruction that never had any."""

    def __reduce__(self) -> str:
        return "DROPPED"


DROPPED = _DroppedOperands()


class FormerPlace(NamedTuple):
    """Where a detached instruction stood, and the debug records that were in front of it."""

    function: Function | None
    follower: Instruction | None
    records: list[DebugRecord] | None


class Instruction(User, Local, ReadOnlySlots):
    """One operation in a block. As a value, it is its result.

    A new instruction belongs to no block until it is inserted.
    """

    __slots__ = (
        "_attachments",
        "_form",
        "_former_place",
        "_next",
        "_order",
        "_origin",
        "_parent",
        "_previous",
        "_records",
        "_spelling",
        "_text",
    )
    _order: int
    _how_to_edit = "use `set_operand`, `replace_with`, `insert_before` or `insert_after`"

    is_terminator: ClassVar[bool] = False
    flags = Field[tuple[str, ...]](
        "flags", "The words after the opcode: `nsw`, `inbounds`, `fast`, `weak`, `inalloca`, ..."
    )

    def __init__(self, type: Type, form: Form, operands: Iterable[Value], name: str = "") -> None:
        self._type = expect(type, Type, "the type of a result")
        self._parent: Block | None = None
        self._next: Instruction | None = None
        self._previous: Instruction | None = None
        self._origin: int | None = None
        self._form = form
        defaults = Form(form.opcode)
        for field, value, default in zip(form._fields, form, defaults, strict=True):
            if value is not default and (checked := self._checked(field, value)) != value:
                self._form = self._form._replace(**{field: checked})
        # Only an instruction without a parent is sure to have this slot filled.
        self._former_place: FormerPlace | None = None
        self._spelling = (
            spell("%", expect(name, str, "a name")) if name and type is not VOID else ""
        )
        # The line that it was read from, until it is edited.
        self._text: str | None = None
        # Text until one of them is changed.
        self._attachments: str | dict[str, MDNode] | None = None
        self._records: list[DebugRecord] | None = None
        self._users = {}
        self._metadata_users = None
        self._operands = ()
        self._set_operands(operands)

    if not TYPE_CHECKING:
        opcode = property(attrgetter("_form.opcode"), doc="What it does: `add`, `load`, `br`, ...")

    @property
    def parent(self) -> Block | None:
        """The block that it is in."""
        return self._parent

    @property
    def next(self) -> Instruction | None:
        """The instruction after it in its block."""
        return self._next

    @property
    def previous(self) -> Instruction | None:
        """The instruction before it in its block."""
        return self._previous

    @property
    def origin(self) -> int | None:
        """Its position in the function as that was read; None for a new instruction."""
        return self._origin

    @property
    def function(self) -> Function | None:
        """The function that it is in."""
        return None if self.parent is None else self.parent._parent

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks that a terminator may go to, in LLVM's order and with repeats."""
        return ()

    @property
    def metadata(self) -> Mapping[str, MDNode]:
        """The attachments by kind (`dbg`, `tbaa`, ...). Change them with `set_metadata`."""
        attachments = self._attachments
        if isinstance(attachments, str):
            attachments = self._loader().attachments(attachments)
        return MappingProxyType(attachments or {})

    def get_metadata(self, kind: str) -> MDNode | None:
        """The attachment of this kind (`dbg`, `tbaa`, ...), or None."""
        attachments = self._attachments
        if isinstance(attachments, str):
            if f"!{kind} " not in attachments and "\\" not in attachments:
                return None
            return self._loader().attachment(attachments, kind)
        return attachments.get(kind) if attachments else None

    def set_metadata(self, kind: str, node: MDNode | None) -> None:
        """Attach `node`; None takes the attachment off."""
        self._refuse_if_stale()
        check_attachment(kind, node)
        if self.get_metadata(kind) is node:
            return
        attachments = self._attachments = dict(self.metadata)
        if node is None:
            del attachments[kind]
        else:
            attachments[kind] = node
        self._touch()

    @property
    def debug_records(self) -> list[DebugRecord]:
        """The records that stand in front of this instruction."""
        return list(self._records or ())

    def summary(self) -> str:
        """One line for a message: the instruction without attributes and attachments."""
        return printer().summary(self)

    def comes_before(self, other: Instruction) -> bool:
        """Which of two instructions of one block is first, in amortized constant time."""
        block = self.parent
        if block is None or other.parent is not block:
            raise IRError("only instructions of one block have an order")
        if not block._is_ordered:
            block._number_instructions()
        return self._order < other._order

    def insert_before(self, other: Instruction) -> None:
        """Insert or move this instruction to between `other` and its debug records."""
        if other is not self:
            _block_of(other)._insert(self, other, takes_records=True)

    def insert_after(self, other: Instruction) -> None:
        """Insert or move this instruction to directly after `other`."""
        block = _block_of(other)
        if other is not self and other.next is not self:
            block._insert(self, other.next, takes_records=False)

    def replace_with(self, new: Instruction) -> None:
        """Put `new` in this instruction's place, with its uses and its name, and erase this."""
        if expect(new, Instruction, "the replacement") is self:
            return
        if new.type is not self.type:
            self._refuse_if_used()
        name = self.name
        new.insert_before(self)
        if new.type is self.type:
            self.replace_all_uses_with(new)
        self.erase()
        if name and new.type is not VOID:
            new.name = name

    def detach(self) -> None:
        """Take the instruction out of its block, to be inserted again or erased later.

        It keeps its operands, uses, name and attachments. The debug records in front of it stay
        in the block, and stand in front of it again if it is put back in the same place.
        """
        block = _block_of(self)
        self._refuse_if_stale()
        # Another value may take its name meanwhile, so no text may go on spelling that name.
        self._touch_references()
        self._touch()
        place = FormerPlace(block.parent, self.next, self._records)
        block._unlink(self)
        self._former_place = place

    def erase(self) -> None:
        """Delete the instruction. It must have no uses; debug records that name it get poison.

        It loses its operands, and so cannot be inserted again: `detach` is for that.
        """
        self._refuse_if_stale()
        if self._users and any(user is not self for user in self._users):
            self._refuse_if_used()
        if self.type is not VOID:
            self._replace_metadata_uses(None)
        if self.parent is not None:
            self.parent._unlink(self)
        self._drop_operands()

    def _drop_operands(self) -> None:
        if self.operands:
            for operand in self.operands:
                operand._remove_user(self)
            self._operands = DROPPED

    def _set_operands(self, operands: Iterable[Value]) -> None:
        if self.is_terminator and self.parent is not None:
            before = self.successors
            super()._set_operands(operands)
            if self.successors != before:
                self.parent._touch_cfg()
        else:
            super()._set_operands(operands)

    @property
    def _is_erased(self) -> bool:
        return self._operands is DROPPED

    def _checked(self, field: str, value: Any) -> Any:
        opcode = self.opcode
        if field == "flags":
            allowed, role = FLAGS.get(opcode, ()), f"a flag of `{opcode}`"
            return tuple([expect_word(flag, allowed, role) for flag in words(value, "a flag")])
        if field == "operation":
            return expect_word(value or "", OPERATIONS.get(opcode, ()), f"a kind of `{opcode}`")
        if field == "subject_type":
            return expect(value, Type, f"the type in `{opcode}`")
        return checked_field(field, value, Form._field_defaults[field])

    def _loader(self) -> Loader:
        return self.parent._parent._loader  # type: ignore[union-attr,return-value]

    def _open_users(self) -> None:
        function = self.function
        if function is not None and function._is_body_text:
            self._loader().open_lines(function, self._spelling)

    def _reform(self, **changes: Any) -> None:
        self._form = self._form._replace(**changes)
        self._touch()

    def _retype(self, type: Type) -> None:
        """Give the result another type. It must have no uses, and loses its name if void."""
        if type is self.type:
            return
        self._refuse_if_used()
        self._replace_metadata_uses(None)
        function = self.function
        if function is not None:
            function._unregister(self)
        self._type = type
        if type is VOID:
            self._spelling = ""
        elif function is not None:
            function._register(self, keeps_place=True)
        self._touch()

    def _touch(self) -> None:
        self._text = None
        if self.parent is not None:
            self.parent._touch()


def _block_of(instruction: Instruction) -> Block:
    block = expect(instruction, Instruction, "the place to insert at").parent
    if block is None:
        raise IRError(f"`{instruction!r}` is in no block")
    return block


read_from_slots(Instruction, "type", "operands", "parent", "next", "previous", "origin")
form_of: Callable[[Instruction], Form] = attrgetter("_form")


class UnfinishedInstruction(Instruction):
    """What the reader fills in, with plain assignments, before it sets the final `__class__`."""

    __slots__ = ()
    if TYPE_CHECKING:

        def __init__(self) -> None: ...
    else:
        __init__, __setattr__ = object.__init__, object.__setattr__
