"""Basic blocks: doubly linked lists of instructions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

from optpy.errors import IRError
from optpy.ir.instruction import Instruction
from optpy.ir.names import spell
from optpy.ir.operations import Phi
from optpy.ir.types import LABEL, VOID
from optpy.ir.values import Local

if TYPE_CHECKING:
    from optpy.ir.debug_records import DebugRecord
    from optpy.ir.function import Function

AnyInstruction = TypeVar("AnyInstruction", bound=Instruction)


class Block(Local):
    """Make one with `Function.add_block`. Iterating goes over a snapshot of its instructions.

    `origin` counts the blocks of the function as it was read, and is None for a new one.
    """

    __slots__ = (
        "_is_ordered",
        "_spelling",
        "_trailing_records",
        "first",
        "last",
        "next",
        "origin",
        "parent",
        "previous",
    )

    def __init__(self, name: str = "") -> None:
        self.type = LABEL
        self.parent: Function | None = None
        self.next: Block | None = None
        self.previous: Block | None = None
        self.first: Instruction | None = None
        self.last: Instruction | None = None
        self.origin: int | None = None
        self._spelling = spell("%", name) if name else ""
        self._is_ordered = False
        # The records of an erased terminator wait here for the one that replaces it.
        self._trailing_records: list[DebugRecord] | None = None
        self._users = {}
        self._metadata_users = None

    def __iter__(self) -> Iterator[Instruction]:
        return iter(self.instructions())

    @property
    def function(self) -> Function | None:
        return self.parent

    def instructions(self) -> list[Instruction]:
        found = []
        instruction = self.first
        while instruction is not None:
            found.append(instruction)
            instruction = instruction.next
        return found

    def phis(self) -> list[Phi]:
        found = []
        instruction = self.first
        while isinstance(instruction, Phi):
            found.append(instruction)
            instruction = instruction.next
        return found

    @property
    def terminator(self) -> Instruction:
        if self.last is None or not self.last.is_terminator:
            raise IRError(f"block {self._spelling or 'without a name'} has no terminator")
        return self.last

    @property
    def successors(self) -> tuple[Block, ...]:
        return () if self.last is None else self.last.successors

    @property
    def predecessors(self) -> list[Block]:
        """Each block that may branch here, once."""
        return [
            user.parent
            for user in self._users or ()
            if isinstance(user, Instruction) and user.is_terminator and user.parent is not None
        ]

    def append(self, instruction: AnyInstruction) -> AnyInstruction:
        """Insert or move `instruction` to the end, and return it."""
        self._insert(instruction, None, takes_records=False)
        return instruction

    def erase(self) -> None:
        """Delete the block with its instructions. Nothing outside may use any of them."""
        instructions = self.instructions()
        for value in (self, *instructions):
            if any(getattr(user, "parent", None) is not self for user in value.users()):
                value._refuse_if_used()
        for instruction in instructions:
            for record in instruction.debug_records:
                record.erase()
            instruction._set_operands(())
        for instruction in instructions:
            instruction.erase()
        self._replace_metadata_uses(None)
        if self.parent is not None:
            self.parent._unlink(self)

    def _insert(self, new: Instruction, before: Instruction | None, takes_records: bool) -> None:
        old_function = new.function
        if new.parent is not None:
            if old_function is not self.parent:
                new._touch_references()
                new._text = new.origin = None
            new.parent._unlink(new, stays_in_function=old_function is self.parent)
        after = self.last if before is None else before.previous
        new.parent, new.previous, new.next = self, after, before
        if after is None:
            self.first = new
        else:
            after.next = new
        if before is None:
            self.last = new
            records, self._trailing_records = self._trailing_records, None
            _prepend_records(new, records)
        else:
            before.previous = new
            if takes_records and not isinstance(new, Phi):
                records, before._records = before._records, None
                _prepend_records(new, records)
        self._is_ordered = False
        if self.parent is not None and new.type is not VOID:
            self.parent._register(new)
        self._touch()

    def _unlink(self, old: Instruction, stays_in_function: bool = False) -> None:
        if not stays_in_function:
            if isinstance(old._attachments, str):
                old._attachments = dict(old.metadata)
            if self.parent is not None:
                self.parent._unregister(old)
        after, before = old.previous, old.next
        if after is None:
            self.first = before
        else:
            after.next = before
        if before is None:
            self.last = after
            for record in old._records or ():
                record._open()
                record.instruction = None
            self._trailing_records = (old._records or []) + (self._trailing_records or [])
        else:
            before.previous = after
            _prepend_records(before, old._records)
        old.parent = old.previous = old.next = old._records = None
        self._touch()

    def _number_instructions(self) -> None:
        for order, instruction in enumerate(self.instructions()):
            instruction._order = order
        self._is_ordered = True

    def _touch(self) -> None:
        if self.parent is not None:
            self.parent._touch_body()


def _prepend_records(instruction: Instruction, records: list[DebugRecord] | None) -> None:
    if records:
        for record in records:
            record.instruction = instruction
        instruction._records = records + (instruction._records or [])
