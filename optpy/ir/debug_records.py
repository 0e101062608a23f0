"""Debug records: the `#dbg_value(...)` lines that stand in front of instructions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from optpy.errors import IRError
from optpy.ir.checks import refuse_copy
from optpy.ir.lazy import show
from optpy.ir.metadata import Metadata, check_metadata, replace_in_location, values_in_metadata
from optpy.ir.values import Value, update_metadata_uses

if TYPE_CHECKING:
    from optpy.ir.instructions.instruction import Instruction


class DebugRecord:
    """A `#dbg_...` line in front of an instruction.

    `kind` is `dbg_value`, `dbg_declare`, `dbg_declare_value`, `dbg_assign` or `dbg_label`.

    The constants below index `operands`; the last operand is always the source location.
    """

    __slots__ = ("_instruction", "_kind", "_operands", "_origin", "_text")

    VALUE, VARIABLE, EXPRESSION = 0, 1, 2
    ASSIGN_ID, ADDRESS, ADDRESS_EXPRESSION = 3, 4, 5

    def __init__(self, kind: str, operands: Iterable[Metadata]) -> None:
        self._kind = kind
        self._operands: tuple[Metadata, ...] | None = tuple(
            [check_metadata(operand, Value) for operand in operands]
        )
        self._text: str | None = None
        self._instruction: Instruction | None = None
        self._origin: int | None = None

    def __repr__(self) -> str:
        return show(self)

    def __reduce__(self) -> tuple[object, ...]:
        refuse_copy(self)

    @property
    def instruction(self) -> Instruction | None:
        """The instruction that it stands in front of."""
        return self._instruction

    @property
    def origin(self) -> int | None:
        """Its position among the function's records as they were read; None for a new one."""
        return self._origin

    @property
    def kind(self) -> str:
        """The word after the `#`, such as `dbg_value`."""
        self._open()
        return self._kind

    @property
    def operands(self) -> tuple[Metadata, ...]:
        """What stands between its parentheses."""
        return self._open()

    def set_operand(self, index: int, operand: Metadata) -> None:
        """Replace one operand."""
        self._refuse_if_stale()
        operands = list(self._open())
        operands[index] = check_metadata(operand, Value)
        self._assign(operands)

    def insert_before(self, instruction: Instruction) -> None:
        """Put this record directly in front of `instruction`."""
        self._insert(instruction, None)

    def insert_after(self, record: DebugRecord) -> None:
        """Put this record directly after another."""
        if record.instruction is None:
            raise IRError("cannot insert after a debug record that is in no block")
        if record is not self:
            self._insert(record.instruction, record)

    def erase(self) -> None:
        """Take the record out of its block. It may be inserted again."""
        self._refuse_if_stale()
        update_metadata_uses(self, values_in_metadata(self._open()), ())
        self._touch()
        if self.instruction is not None and self.instruction._records:
            self.instruction._records.remove(self)
        self._instruction = None

    def _refuse_if_stale(self) -> None:
        if self._instruction is not None:
            self._instruction._refuse_if_stale()

    def _insert(self, instruction: Instruction, after: DebugRecord | None) -> None:
        instruction._refuse_if_stale()
        self.erase()
        records = instruction._records = instruction._records or []
        records.insert(len(records) if after is None else records.index(after) + 1, self)
        self._instruction = instruction
        self._assign(self._open())

    def _open(self) -> tuple[Metadata, ...]:
        if self._operands is None:
            assert self.instruction is not None
            function = self.instruction.function
            assert function is not None
            assert function._loader is not None
            function._loader.open_record(self, function)
            assert self._operands is not None
        return self._operands

    def _assign(self, operands: Iterable[Metadata]) -> None:
        old, self._operands = self._open(), tuple(operands)
        update_metadata_uses(self, values_in_metadata(old), values_in_metadata(self._operands))
        self._touch()

    def _replace_metadata_use(self, old: Value, new: Value | None) -> None:
        self._assign([replace_in_location(operand, old, new) for operand in self._open()])

    def _touch(self) -> None:
        self._text = None
        if self.instruction is not None and self.instruction.parent is not None:
            self.instruction.parent._touch()
