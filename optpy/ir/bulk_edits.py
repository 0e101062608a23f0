"""Edits without the usual checks, for passes that erase or change most lines of a function.

The result is that of `replace_all_uses_with`, `erase` and their kin. The functions that add
something are for a body that an `Eraser` has already marked as edited.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from optpy.ir.block import Block
from optpy.ir.debug_records import DebugRecord
from optpy.ir.function import Function
from optpy.ir.instructions.instruction import DROPPED, Instruction
from optpy.ir.instructions.operations import Phi
from optpy.ir.metadata import Metadata, values_in_metadata
from optpy.ir.values import Value, update_metadata_uses


def _setter(slot: str) -> Callable[[object, object], None]:
    """Assigning in the usual way runs `ReadOnlySlots.__setattr__`, which is Python."""
    return getattr(Instruction, slot).__set__  # type: ignore[no-any-return]


_set_operands, _set_text, _set_parent = map(_setter, ["_operands", "_text", "_parent"])
_set_next, _set_previous, _set_place = map(_setter, ["_next", "_previous", "_former_place"])
_set_attachments, _set_records = map(_setter, ["_attachments", "_records"])


class Eraser:
    """Erases instructions of one function that are not terminators, and not yet erased."""

    def __init__(self, function: Function, instructions: list[Instruction]) -> None:
        function._touch_body()
        self._symbols = function._symbols
        self.has_records = any(map(attrgetter("_records"), instructions))

    def replace(self, old: Instruction, new: Value) -> None:
        """Erase `old` in favour of another value of its type, which must not be a block."""
        if self.has_records or old._metadata_users:
            old._replace_metadata_uses(new)
        users: Any = old._users
        for user in users:
            operands = list(user._operands)
            for _ in range(operands.count(old)):
                operands[operands.index(old)] = new
            _set_operands(user, tuple(operands))
            _set_text(user, None)
            new._add_user(user)
        users.clear()
        self._unlink(old)

    def erase(self, old: Instruction) -> None:
        """`old` must have no uses."""
        if old._metadata_users or (self.has_records and old._spelling):
            old._replace_metadata_uses(None)
        self._unlink(old)

    def _unlink(self, old: Any) -> None:
        block, after, before = old._parent, old._previous, old._next
        if after is None:
            block._first = before
        else:
            _set_next(after, before)
        _set_previous(before, after)
        if records := old._records:
            for record in records:
                record._instruction = before
            _set_records(before, records + (before._records or []))
            _set_records(old, None)
        spelling = old._spelling
        if self._symbols.get(spelling) is old:
            del self._symbols[spelling]
        for operand in old._operands:
            operand._remove_user(old)
        _set_operands(old, DROPPED)
        _set_attachments(old, None)
        _set_parent(old, None)
        _set_next(old, None)
        _set_previous(old, None)
        _set_place(old, None)


def add_value_record(
    place: Instruction, value: Value, description: tuple[Metadata, ...], is_first: bool = False
) -> None:
    """Put a `#dbg_value` in front of `place`, and with `is_first` in front of its records too."""
    record = DebugRecord("dbg_value", ())
    record._operands, record._instruction = (value, *description), place
    update_metadata_uses(record, (), [value])
    if place._records:
        place._records.insert(0 if is_first else len(place._records), record)
    else:
        _set_records(place, [record])


def strip_body(function: Function, kinds: tuple[str, ...]) -> bool:
    """Erase all debug records and the attachments of these kinds, and say if there were any."""
    starts, changed = tuple(f"!{kind} " for kind in kinds), False
    for instruction in function.instructions():
        if instruction._records:
            for record in instruction._records:
                if record._operands:
                    update_metadata_uses(record, values_in_metadata(record._operands), ())
                # It is never parsed, even if the reader has it listed under a name.
                record._operands, record._instruction = (), None
            _set_records(instruction, None)
            changed = True
        old = instruction._attachments
        if not old:
            continue
        new: object
        if isinstance(old, str) and "(" not in old:
            new = ", ".join([each for each in old.split(", ") if not each.startswith(starts)])
        else:
            old = dict(instruction.metadata)
            new = {kind: node for kind, node in old.items() if kind not in kinds}
        if new != old:
            _set_attachments(instruction, new or None)
            _set_text(instruction, None)
            changed = True
    if changed:
        function._touch_body()
    return changed


def add_edges(phi: Phi, value: Value, source: Block, count: int) -> None:
    """`add_incoming`, `count` times, for a phi that the pass has made."""
    operands = phi._operands
    if not isinstance(operands, list):
        _set_operands(phi, operands := list(phi.operands))
    operands.extend((value, source) * count)
    value._add_user(phi)
    source._add_user(phi)
