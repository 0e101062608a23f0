"""The values that may be dead, and which of them make which others live."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from optpy.ir import Argument, Function, Instruction, User
from optpy.transforms.direct_calls import Obstacle

# An aggregate result has two pseudo-fields, so that a use of the whole aggregate needs one
# dependency instead of one for each field.
SOME_FIELD, EVERY_FIELD = -1, -2


class Result(NamedTuple):
    """One field of what a function returns. A result that is no aggregate is field 0."""

    function: Function
    field: int


# An `insertvalue` is live if its aggregate is needed otherwise than by being returned. Any other
# instruction is a computation.
Slot: TypeAlias = Argument | Result | Instruction


class _Dependent(NamedTuple):
    """`slot` is live once what it depends on is, and `also` as well if there is one."""

    slot: Slot
    step: User | None
    also: Slot | None = None


class Reason(NamedTuple):
    """`cause` is what needs the value in the end. `step` is the first user that forwards it."""

    cause: Obstacle
    step: User | None = None


class Dependencies:
    """A slot is dead until it is marked live, or until one that it depends on is."""

    def __init__(self) -> None:
        self.live: dict[Slot, Reason] = {}
        self._dependents: dict[Slot, list[_Dependent]] = {}

    def depend(
        self, slot: Slot, receiver: Slot, step: User | None = None, also: Slot | None = None
    ) -> None:
        reason = self.live.get(receiver)
        if reason is None:
            self._dependents.setdefault(receiver, []).append(_Dependent(slot, step, also))
        elif also is not None:
            self.depend(slot, also, step)
        else:
            self.mark_live(slot, reason.cause, step or reason.step)

    def mark_live(self, slot: Slot, cause: Obstacle, step: User | None = None) -> None:
        pending = [(slot, step)]
        while pending:
            slot, step = pending.pop()
            if slot not in self.live:
                self.live[slot] = Reason(cause, step)
                for dependent, own_step, also in self._dependents.pop(slot, ()):
                    if also is None or also in self.live:
                        pending.append((dependent, own_step or step))
                    else:
                        self.depend(dependent, also, own_step)


def whole_result(function: Function) -> Result:
    return Result(function, EVERY_FIELD if function.return_type.is_aggregate else 0)


def returned_field(function: Function, field: int = SOME_FIELD) -> Result:
    """What a value depends on that is returned in this field, or as the whole result."""
    return Result(function, field if function.return_type.is_aggregate else 0)
