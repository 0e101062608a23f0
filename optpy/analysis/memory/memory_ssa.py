"""Memory as one variable in SSA form.

Each instruction that may write is a *definition* of all memory, each that only reads is a *use*,
and a *phi* stands where different definitions meet. Every access points at the definition or phi
before it, so a walk in either direction sees only instructions that touch memory. Unreachable
blocks are left out.
"""

from __future__ import annotations

from copy import copy
from typing import cast

from optpy.analysis.calls import READ, WRITE, CallEffects, terminator_may_throw
from optpy.analysis.memory.locations import ANYWHERE, Location
from optpy.analysis.memory.mod_ref import MemoryAnalysis
from optpy.ir import (
    AtomicRMW,
    Block,
    Call,
    CallBase,
    CallBr,
    CatchReturn,
    CatchSwitch,
    CleanupReturn,
    CmpXchg,
    Fence,
    FuncletPad,
    Instruction,
    Invoke,
    Load,
    Resume,
    Store,
    VAArg,
)

ENTRY, PHI, DEFINITION, USE, _NO_ACCESS = range(5)

# The `kind`, `reads`, `may_throw` and `effects` of an instruction's access.
_Description = tuple[int, bool, bool, CallEffects | None]

# Definitions and phis that `is_unchanged` passes before it gives up.
MAX_CLOBBER_STEPS = 100
_MAX_USERS_MOVED = 200

_MAY_ACCESS_OR_THROW = frozenset(
    [
        *(Load, Store, Call, Invoke, CallBr, AtomicRMW, CmpXchg, Fence, VAArg),
        *(FuncletPad, CatchReturn, CatchSwitch, CleanupReturn, Resume),
    ]
)


class Access:
    """`position` ascends in reverse post order. A phi has `incoming` and no `instruction`.

    `reads` is false if the instruction cannot see what memory holds. `effects` are a call's.
    """

    __slots__ = (
        "block",
        "defining",
        "effects",
        "incoming",
        "instruction",
        "kind",
        "may_throw",
        "position",
        "reads",
        "users",
    )
    # There is no `__init__`: calling one for each access would double the time that building takes.
    kind: int
    block: Block
    position: int
    reads: bool
    may_throw: bool
    effects: CallEffects | None
    defining: Access
    instruction: Instruction
    incoming: dict[Access, None]
    users: dict[Access, None]


class MemorySSA:
    """`definitions` are in reverse post order.

    `unseen_throws` has, by block, an instruction that may unwind to the caller and has no access.
    """

    def __init__(self, memory: MemoryAnalysis) -> None:
        self._memory = memory
        self.entry = _without_instruction(ENTRY, memory.function.entry, 0)
        self.accesses: dict[Instruction, Access] = {}
        self.definitions: list[Access] = []
        self.unseen_throws: dict[Block, Instruction] = {}
        memory.escapes.returns_twice = False
        self._build()

    def remove(self, instruction: Instruction) -> Access | None:
        """Take out the access of an instruction that is about to be erased, if it has one."""
        access = self.accesses.pop(instruction, None)
        if access is None:
            return None
        if access.kind == DEFINITION and len(access.users) > _MAX_USERS_MOVED:
            # Keep it as a phi with one input. Otherwise, erasing a chain of definitions from its
            # end would move the same users again and again.
            access.kind, access.incoming = PHI, {access.defining: None}
            access.reads = access.may_throw = False
            access.effects = None
            return access
        del access.defining.users[access]
        if access.kind == DEFINITION:
            _replace(access, access.defining)
        return access

    def is_unchanged(self, location: Location, since: Access, until: Access) -> bool:
        """Whether nothing but `until` itself may write `location` after `since` and before `until`.

        `since` must dominate `until`. If the address is computed after `since`, in a loop, the
        whole of its object has to be unchanged.
        """
        memory, location = self._memory, location.without_type()
        seen = {until, since}
        pending = [until.defining]
        for _ in range(MAX_CLOBBER_STEPS):
            while pending and pending[-1] in seen:
                pending.pop()
            if not pending:
                return True
            access = pending.pop()
            seen.add(access)
            if access.kind == DEFINITION:
                if memory.may_write(access.instruction, location):
                    return False
                pending.append(access.defining)
            elif access.kind == ENTRY or len(access.incoming) > MAX_CLOBBER_STEPS:
                return False
            else:
                if any(source.position >= access.position for source in access.incoming):
                    wider = self._across_iterations(location, since, access)
                    if wider is not location:
                        return self.is_unchanged(wider, since, until)
                pending += access.incoming
        return False

    def _across_iterations(self, location: Location, since: Access, phi: Access) -> Location:
        """A location that stands for this one in any iteration of the loop of `phi`."""
        anchor, flow = location.anchor, self._memory.flow
        place = flow.order[cast(Block, anchor.parent)] if isinstance(anchor, Instruction) else -1
        # An address that is computed after the loop may use the last value of its counter, and
        # then `a[i]` is what an earlier iteration wrote as `a[i - 1]`.
        varies = (
            location.extent != ANYWHERE
            and place > flow.order[since.block]
            and (place >= flow.order[phi.block] or not flow.is_loop_invariant(anchor))
        )
        # Drop `!alias.scope` and `!noalias` too: they may be valid for one iteration only.
        if not varies and location.scoped is None:
            return location
        wider = copy(location)
        wider.scoped = None
        if varies:
            wider.extent, wider.size = ANYWHERE, None
        return wider

    def _build(self) -> None:
        flow = self._memory.flow
        predecessors, reachable = flow.cfg.predecessors, flow.order
        accesses, definitions = self.accesses, self.definitions
        at_end: dict[Block, Access] = {}
        headers = []
        current = self.entry
        position = 0
        for block in reachable:
            sources = predecessors[block]
            if len(sources) == 1:
                current = at_end[sources[0]]
            elif sources:
                incoming = {at_end.get(source): None for source in sources if source in reachable}
                if len(incoming) == 1:
                    (current,) = incoming  # type: ignore[assignment]
                else:
                    position += 1
                    current = _without_instruction(PHI, block, position)
                    if None in incoming:
                        headers.append(current)
                    else:
                        _connect(current, incoming)  # type: ignore[arg-type]
            following = block.first
            while following is not None:
                instruction, following = following, following.next
                if type(instruction) not in _MAY_ACCESS_OR_THROW:
                    continue
                position += 1
                if type(instruction) is Load:
                    kind = USE if instruction.is_unordered else DEFINITION
                    reads, may_throw, effects = True, False, None
                elif type(instruction) is Store:
                    kind, reads = DEFINITION, instruction.ordering in ("release", "seq_cst")
                    may_throw, effects = False, None
                else:
                    kind, reads, may_throw, effects = self._describe(instruction)
                    if kind == _NO_ACCESS:
                        if may_throw:
                            self.unseen_throws.setdefault(block, instruction)
                        continue
                access = accesses[instruction] = Access()
                access.kind, access.block, access.position = kind, block, position
                access.reads, access.may_throw, access.effects = reads, may_throw, effects
                access.instruction, access.defining = instruction, current
                current.users[access] = None
                if kind == DEFINITION:
                    access.users = {}
                    definitions.append(access)
                    current = access
            at_end[block] = current
        for phi in headers:
            _connect(phi, {at_end[s]: None for s in predecessors[phi.block] if s in reachable})
        _drop_trivial_phis(headers)

    def _describe(self, instruction: Instruction) -> _Description:
        if not isinstance(instruction, CallBase):
            if instruction.opcode in ("cleanuppad", "cleanupret", "catchswitch", "resume"):
                return _NO_ACCESS, False, terminator_may_throw(instruction), None
            return DEFINITION, True, False, None
        effects = self._memory.calls.effects(instruction)
        if effects.returns_twice:
            self._memory.escapes.returns_twice = True
        may_throw = effects.may_throw
        if may_throw and instruction.is_terminator:
            may_throw = terminator_may_throw(instruction)
        touched = effects.visible | effects.hidden
        if not touched or effects.is_pinned_only:
            return _NO_ACCESS, False, may_throw, None
        kind = DEFINITION if touched & WRITE or effects.is_volatile(instruction) else USE
        return kind, not effects.is_marker and effects.visible & READ != 0, may_throw, effects


def _without_instruction(kind: int, block: Block, position: int) -> Access:
    access = Access()
    access.kind, access.block, access.position = kind, block, position
    access.reads = access.may_throw = False
    access.effects, access.users = None, {}
    return access


def _connect(phi: Access, incoming: dict[Access, None]) -> None:
    phi.incoming = incoming
    for source in incoming:
        source.users[phi] = None


def _replace(old: Access, new: Access) -> None:
    for user in old.users:
        if user.kind == PHI:
            del user.incoming[old]
            user.incoming[new] = None
        else:
            user.defining = new
    new.users.update(old.users)
    old.users = {}


def _drop_trivial_phis(pending: list[Access]) -> None:
    """Remove the phis of loops that write nothing, which were made before that was known."""
    pending.reverse()
    while pending:
        phi = pending.pop()
        if len(phi.incoming) - (phi in phi.incoming) == 1:
            phi.users.pop(phi, None)
            (source,) = (source for source in phi.incoming if source is not phi)
            phi.incoming = {}
            del source.users[phi]
            pending += [user for user in phi.users if user.kind == PHI]
            _replace(phi, source)
