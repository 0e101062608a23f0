"""Where a local object escapes: where its address first becomes usable by other code.

    %a = alloca i32
    store i32 1, ptr %a
    call void @unknown()          ; cannot read %a: nobody has its address yet
    call void @keep(ptr %a)       ; the earliest escape

Only provenance counts. Comparing a pointer, or `ptrtoaddr`, gives no right to access the object.
Returning a pointer is recorded separately, since nothing in the function runs after that.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import ESCAPES, IS_RETURNED, CallTable
from optpy.analysis.memory.flow import Flow
from optpy.analysis.memory.pointers import MemoryObject
from optpy.ir import (
    Alloca,
    AtomicRMW,
    Block,
    CallBase,
    CmpXchg,
    GetElementPtr,
    Instruction,
    Load,
    MDTuple,
    Store,
    Value,
)

_DERIVES_POINTER = frozenset(["bitcast", "addrspacecast", "phi", "select"])
_NEVER_CAPTURES = frozenset(["icmp", "ptrtoaddr", "va_arg"])


class Escape:
    """`captures` are the reachable instructions that let the object escape.

    If there were too many uses to follow, `is_untracked` is set and the list is incomplete.
    """

    __slots__ = ("captures", "earliest", "is_returned", "is_untracked")

    def __init__(self) -> None:
        self.captures: list[Instruction] = []
        self.earliest: Instruction | None = None
        self.is_returned = self.is_untracked = False

    @property
    def happens(self) -> bool:
        return bool(self.captures) or self.is_untracked


class Escapes:
    """The escapes of one function's local objects. Tell `forget` of each erased instruction.

    Without `tracks_earliest`, an object that escapes anywhere has escaped everywhere.
    """

    def __init__(
        self, flow: Flow, calls: CallTable, *, tracks_earliest: bool = True, max_uses: int = 100
    ) -> None:
        self._flow = flow
        self._calls = calls
        self._tracks_earliest = tracks_earliest
        self._max_uses = max_uses
        self._escapes: dict[MemoryObject, Escape] = {}
        self._captured_by: dict[Instruction, dict[MemoryObject, None]] = {}
        # Whether any call may return twice. `MemorySSA` sets this; otherwise it is found lazily.
        self.returns_twice: bool | None = None

    def of(self, local: MemoryObject) -> Escape:
        escape = self._escapes.get(local)
        if escape is None:
            escape = self._escapes[local] = self._follow(local.value)
            for capture in escape.captures:
                self._captured_by.setdefault(capture, {})[local] = None
        return escape

    def earliest(self, local: MemoryObject) -> Instruction | None:
        """A point that comes before or at every capture, on every path. None if there is none."""
        escape = self.of(local)
        if escape.earliest is None and escape.happens:
            if self._is_at_entry(escape):
                return self._flow.function.entry.first
            firsts: dict[Block, Instruction] = {}
            for capture in escape.captures:
                first = firsts.setdefault(capture.parent, capture)  # type: ignore[arg-type]
                if first is not capture and capture.comes_before(first):
                    firsts[capture.parent] = capture  # type: ignore[index]
            block, *others = firsts
            if others:
                block = self._flow.common_dominator(firsts)
            escape.earliest = firsts.get(block) or block.terminator
        return escape.earliest

    def has_escaped(self, local: MemoryObject, at: Value, *, or_at: bool = True) -> bool:
        """Whether the object may have escaped before `at` runs, or with `or_at`, at `at` itself."""
        escape = self._escapes.get(local) or self.of(local)
        earliest = escape.earliest
        if earliest is None:
            if not escape.happens:
                # Any call may `longjmp` back to code of this function that reads the object. Only
                # an `alloca` is allowed to lose what was stored since the `setjmp`.
                return not isinstance(local.value, Alloca) and self._has_second_returns()
            if self._is_at_entry(escape):
                return True
            earliest = cast(Instruction, self.earliest(local))
        if (or_at and at is earliest) or not isinstance(at, Instruction):
            return True
        return at.parent in self._flow.order and self._flow.reaches(earliest, at)

    def forget(self, erased: Instruction) -> list[MemoryObject]:
        """Drop the cached escapes of the objects that an instruction captured, and return them."""
        captured = list(self._captured_by.pop(erased, ()))
        for local in captured:
            self._escapes.pop(local, None)
        return captured

    def _is_at_entry(self, escape: Escape) -> bool:
        # A `longjmp` leads from any escape back to the `setjmp`, along no edge of the CFG.
        return escape.is_untracked or not self._tracks_earliest or self._has_second_returns()

    def _has_second_returns(self) -> bool:
        if self.returns_twice is None:
            self.returns_twice = any(
                isinstance(each, CallBase) and self._calls.effects(each).returns_twice
                for each in self._flow.function.instructions()
            )
        return self.returns_twice

    def _follow(self, start: Value) -> Escape:
        escape = Escape()
        reachable = self._flow.order
        budget = self._max_uses
        seen = {start}
        pending = [start]
        while pending:
            pointer = pending.pop()
            users = cast("list[Instruction]", pointer.users())
            budget -= len(users)
            if budget < 0:
                escape.is_untracked = True
                break
            for user in users:
                if user.parent not in reachable:
                    continue
                effect = self._effect(user, pointer)
                if effect & ESCAPES:
                    if user.opcode == "ret":
                        escape.is_returned = True
                    else:
                        escape.captures.append(user)
                elif effect and user not in seen:
                    seen.add(user)
                    pending.append(user)
        return escape

    def _effect(self, user: Instruction, pointer: Value) -> int:
        """`ESCAPES`, or `IS_RETURNED` if the user's result is based on the pointer, or 0."""
        # The address of a volatile access is observable, so the access captures it.
        if isinstance(user, Load):
            return ESCAPES if user.is_volatile else 0
        if isinstance(user, Store):
            if user.operands[0] is pointer and not _stores_address_only(user):
                return ESCAPES
            return ESCAPES if user.is_volatile and user.operands[1] is pointer else 0
        if isinstance(user, GetElementPtr):
            return IS_RETURNED if user.type.is_pointer else ESCAPES
        if isinstance(user, CallBase):
            effects = self._calls.effects(user)
            # Calling a buffer runs the code that was stored in it.
            effect = ESCAPES if effects.is_volatile(user) or user.callee is pointer else 0
            for operand, captured in zip(user.operands, effects.captures, strict=False):
                if operand is pointer:
                    effect |= captured
            return ESCAPES if effect and not user.type.is_pointer else effect
        if isinstance(user, (AtomicRMW, CmpXchg)):
            return ESCAPES if user.is_volatile or pointer in user.operands[1:] else 0
        opcode = user.opcode
        if opcode in _DERIVES_POINTER and user.type.is_pointer:
            return IS_RETURNED
        return 0 if opcode in _NEVER_CAPTURES else ESCAPES


def _stores_address_only(store: Store) -> bool:
    parts = store.get_metadata("captures")
    return isinstance(parts, MDTuple) and all(
        part in ("address", "address_is_null") for part in parts.operands
    )
