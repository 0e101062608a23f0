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

ENTRY, PHI, DEFINITION, USE = range(4)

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
    defining: Access
    instruction: Instruction
    incoming: dict[Access, None]
    users: dict[Access, None]

    def __init__(self, kind: int, block: Block, position: int, reads: bool) -> None:
        self.kind = kind
        self.block = block
        self.position = position
        self.reads = reads
        self.may_throw = False
        self.effects: CallEffects | None = None


class MemorySSA:
    """`definitions` are in reverse post order.

    `unseen_throws` has, by block, an instruction that may unwind to the caller and has no access.
    """

    def __init__(self, memory: MemoryAnalysis) -> None:
        self._memory = memory
        self.entry = Access(ENTRY, memory.function.entry, 0, False)
        self.entry.users = {}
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
        for block in flow.cfg.reverse_post_order:
            sources = predecessors[block]
            if len(sources) == 1:
                current = at_end[sources[0]]
            elif sources:
                incoming = {at_end.get(source): None for source in sources if source in reachable}
                if len(incoming) == 1:
                    current = cast(Access, next(iter(incoming)))
                else:
                    position += 1
                    current = Access(PHI, block, position, False)
                    current.users = {}
                    if None in incoming:
                        headers.append(current)
                    else:
                        _connect(current, cast("dict[Access, None]", incoming))
            instruction = block.first
            while instruction is not None:
                if type(instruction) in _MAY_ACCESS_OR_THROW:
                    position += 1
                    access: Access | None
                    if type(instruction) is Load:
                        kind = USE if instruction.is_unordered else DEFINITION
                        access = Access(kind, block, position, True)
                    elif type(instruction) is Store:
                        publishes = instruction.ordering in ("release", "seq_cst")
                        access = Access(DEFINITION, block, position, publishes)
                    else:
                        access = self._other_access(instruction, block, position)
                    if access is not None:
                        accesses[instruction] = access
                        access.instruction = instruction
                        access.defining = current
                        current.users[access] = None
                        if access.kind == DEFINITION:
                            access.users = {}
                            definitions.append(access)
                            current = access
                instruction = instruction.next
            at_end[block] = current
        for phi in headers:
            _connect(phi, {at_end[s]: None for s in predecessors[phi.block] if s in reachable})
        _drop_trivial_phis(headers)

    def _other_access(self, instruction: Instruction, block: Block, position: int) -> Access | None:
        if isinstance(instruction, CallBase):
            effects = self._memory.calls.effects(instruction)
            if effects.returns_twice:
                self._memory.escapes.returns_twice = True
            may_throw = effects.may_throw
            if may_throw and instruction.is_terminator:
                may_throw = terminator_may_throw(instruction)
            touched = effects.visible | effects.hidden
            if touched and not effects.is_pinned_only:
                writes = touched & WRITE or effects.is_volatile(instruction)
                reads = bool(effects.visible & READ) and not effects.is_marker
                access = Access(DEFINITION if writes else USE, block, position, reads)
                access.effects = effects
                access.may_throw = may_throw
                return access
        elif instruction.opcode in ("cleanuppad", "cleanupret", "catchswitch", "resume"):
            may_throw = terminator_may_throw(instruction)
        else:
            return Access(DEFINITION, block, position, True)
        if may_throw:
            self.unseen_throws.setdefault(block, instruction)
        return None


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
