"""Basic blocks: doubly linked lists of instructions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

from optpy.errors import IRError
from optpy.ir.checks import expect
from optpy.ir.instructions.instruction import Instruction
from optpy.ir.instructions.operations import Phi
from optpy.ir.names import spell
from optpy.ir.types import LABEL, VOID
from optpy.ir.values import Local

if TYPE_CHECKING:
    from optpy.ir.debug_records import DebugRecord
    from optpy.ir.function import Function

AnyInstruction = TypeVar("AnyInstruction", bound=Instruction)
# The distance between the numbers that order instructions, which leaves room for insertions.
_ORDER_GAP = 1 << 20


class Block(Local):
    """A basic block. Make one with `Function.add_block`. Iterating goes over a snapshot."""

    __slots__ = (
        "_first",
        "_is_erased",
        "_is_ordered",
        "_last",
        "_next",
        "_origin",
        "_parent",
        "_previous",
        "_spelling",
        "_trailing_records",
    )

    _is_erased: bool

    def __init__(self, name: str = "") -> None:
        self._type = LABEL
        self._parent: Function | None = None
        self._next: Block | None = None
        self._previous: Block | None = None
        self._first: Instruction | None = None
        self._last: Instruction | None = None
        self._origin: int | None = None
        self._spelling = spell("%", expect(name, str, "a name")) if name else ""
        self._is_ordered = self._is_erased = False
        # The records of an erased terminator wait here for the one that replaces it.
        self._trailing_records: list[DebugRecord] | None = None
        self._users = {}
        self._metadata_users = None

    def __iter__(self) -> Iterator[Instruction]:
        return iter(self.instructions())

    @property
    def parent(self) -> Function | None:
        """The function that it is in."""
        return self._parent

    @property
    def next(self) -> Block | None:
        """The block after it in its function."""
        return self._next

    @property
    def previous(self) -> Block | None:
        """The block before it in its function."""
        return self._previous

    @property
    def first(self) -> Instruction | None:
        """Its first instruction."""
        return self._first

    @property
    def last(self) -> Instruction | None:
        """Its last instruction, which is the terminator once the block is complete."""
        return self._last

    @property
    def origin(self) -> int | None:
        """Its position in the function as that was read; None for a new block."""
        return self._origin

    @property
    def function(self) -> Function | None:
        """The function that it is in."""
        return self._parent

    def instructions(self) -> list[Instruction]:
        """Its instructions in order, in a list of your own."""
        found = []
        instruction = self._first
        while instruction is not None:
            found.append(instruction)
            instruction = instruction.next
        return found

    def phis(self) -> list[Phi]:
        """The phis at its start."""
        found = []
        instruction = self._first
        while isinstance(instruction, Phi):
            found.append(instruction)
            instruction = instruction.next
        return found

    @property
    def terminator(self) -> Instruction:
        """Its last instruction. Raises `IRError` if that is not a terminator."""
        if self._last is None or not self._last.is_terminator:
            raise IRError(f"block {self._spelling or 'without a name'} has no terminator")
        return self._last

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks that its terminator may go to, with repeats."""
        return () if self._last is None else self._last.successors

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
        self._refuse_if_stale()
        instructions = self.instructions()
        for value in (self, *instructions):
            if any(getattr(user, "parent", None) is not self for user in value.users()):
                value._refuse_if_used()
        for instruction in instructions:
            for record in instruction.debug_records:
                record.erase()
            instruction._drop_operands()
        for instruction in instructions:
            instruction.erase()
        self._replace_metadata_uses(None)
        if self._parent is not None:
            self._parent._unlink(self)
        self._is_erased = True

    def _insert(self, new: Instruction, before: Instruction | None, takes_records: bool) -> None:
        expect(new, Instruction, "what is inserted")._refuse_if_stale()
        self._refuse_if_stale()
        if self._is_erased:
            raise IRError(f"cannot insert into block {self._spelling}, which has been erased")
        if new._is_erased:
            raise IRError(
                f"cannot insert an erased `{new.opcode}`, which has lost its operands: "
                "take an instruction out with `detach` to put it back"
            )
        old_function, place = new.function, None if new.parent else new._former_place
        if place is not None and place.function is not self._parent:
            new._origin = None
        if new.parent is not None:
            if old_function is not self._parent:
                new._touch_references()
                new._text = new._origin = None
            new.parent._unlink(new, stays_in_function=old_function is self._parent)
        after = self._last if before is None else before.previous
        new._parent, new._previous, new._next = self, after, before
        if after is None:
            self._first = new
        else:
            after._next = new
        if before is None:
            self._last = new
            records, self._trailing_records = self._trailing_records, None
            _prepend_records(new, records)
        else:
            before._previous = new
            if place is not None and place.follower is before:
                _take_back_records(new, before, place.records or [])
            elif takes_records and not isinstance(new, Phi):
                records, before._records = before._records, None
                _prepend_records(new, records)
        if self._is_ordered:
            _number_inserted(new)
        if new.is_terminator or (before is None and after is not None and after.is_terminator):
            self._touch_cfg()
        if self._parent is not None and new.type is not VOID:
            self._parent._register(new)
        self._touch()

    def _unlink(self, old: Instruction, stays_in_function: bool = False) -> None:
        if not stays_in_function:
            if isinstance(old._attachments, str):
                old._attachments = dict(old.metadata)
            if self._parent is not None:
                self._parent._unregister(old)
        after, before = old.previous, old.next
        if after is None:
            self._first = before
        else:
            after._next = before
        if before is None:
            self._last = after
            for record in old._records or ():
                record._open()
                record._instruction = None
            self._trailing_records = (old._records or []) + (self._trailing_records or [])
        else:
            before._previous = after
            _prepend_records(before, old._records)
        old._parent = old._previous = old._next = old._records = old._former_place = None
        if old.is_terminator or (before is None and after is not None and after.is_terminator):
            self._touch_cfg()
        self._touch()

    def _number_instructions(self) -> None:
        for order, instruction in enumerate(self.instructions()):
            instruction._order = order * _ORDER_GAP
        self._is_ordered = True

    def _touch(self) -> None:
        if self._parent is not None:
            self._parent._touch_body(only=(self,))

    def _touch_cfg(self) -> None:
        if self._parent is not None:
            self._parent._cfg_revision += 1
            self._parent._edited_blocks = None


def _number_inserted(new: Instruction) -> None:
    """Give `new` its place in the order, and renumber as few of its followers as will make room.

    A run of n instructions is spread out once it has a range of more than n squared, as in Dietz
    and Sleator's list labelling.
    """
    if new.previous is None:
        new._order = new.next._order - _ORDER_GAP if new.next else 0
        return
    start, run, end = new.previous._order, [new], new.next
    while end is not None and end._order - start <= (len(run) + 1) ** 2:
        run.append(end)
        end = end.next
    step = _ORDER_GAP if end is None else (end._order - start) // (len(run) + 1)
    for position, instruction in enumerate(run, 1):
        instruction._order = start + position * step


def _take_back_records(new: Instruction, follower: Instruction, own: list[DebugRecord]) -> None:
    records = follower._records or []
    count = max((index + 1 for index, record in enumerate(records) if record in own), default=0)
    follower._records = records[count:]
    _prepend_records(new, records[:count])


def _prepend_records(instruction: Instruction, records: list[DebugRecord] | None) -> None:
    if records:
        for record in records:
            record._instruction = instruction
        instruction._records = records + (instruction._records or [])
