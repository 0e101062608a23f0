"""Remove a write of what memory holds on every path to it.

    left:   store i32 7, ptr %p
            br label %join
    right:  %v = load i32, ptr %p
            %c = icmp eq i32 %v, 7
            br i1 %c, label %join, label %exit
    join:   store i32 7, ptr %p           ; goes

The search goes up from the write with the claim "this place holds this value". Each path must end
at a store or a load of the value, or at a fill (`enclosing_fill.py`), and pass nothing that may
change the place (`write_back.py`). On an edge, a `phi` is replaced by its incoming value, and an
integer that the branch found equal will do as well. Equal pointers may differ in provenance, and
equal floats in sign. A path that comes back to the same claim needs nothing more, by induction.

The writes that end the paths must stay as they are from then on. So this runs after the plain
rules have trimmed what they found overwritten, and later rules look at the function afresh.
"""

from __future__ import annotations

from typing import NamedTuple, cast

from optpy.analysis.memory import ANYWHERE, EXACT, Access, Location
from optpy.ir import Block, Constant, Instruction, IntType, Load, Null, Phi, Store, Value
from optpy.passes.dse import reasons
from optpy.passes.dse.aggressive import enclosing_fill, write_back
from optpy.passes.dse.aggressive.conditions import Conditions
from optpy.passes.dse.aggressive.known_candidates import Candidates, is_zeroed, written_value
from optpy.passes.dse.state import WALK_LIMIT, Edit, State
from optpy.passes.dse.writes import Write

_RULE = "dse-known-on-edges", Edit("KnownOnEdges", "Number of writes of a value known on each edge")
# A removal is counted for the last of these that it needs.
_RULES = (_RULE, enclosing_fill.RULE, write_back.RULE)
_ON_EDGES, _FILL, _WRITE_BACK = range(3)

# What an earlier write does to a claim.
_KEEPS, _PROVES, _BREAKS = range(3)

# The searches of a function share a budget, so that many long ones cannot take quadratic time.
_STEPS_FOR_ANY_FUNCTION, _STEPS_FOR_EACH_ACCESS = 100_000, 20


class _Claim(NamedTuple):
    """At the end of `block`, `location` holds `values`, which are all equal."""

    block: Block
    location: Location
    values: tuple[Value, ...]


def remove_known_values(state: State) -> None:
    writes = {
        write: value
        for write in state.writes.located.values()
        if (value := written_value(write)) is not None
    }
    if not writes:
        return
    conditions = Conditions(state.flow)
    candidates = Candidates(state, conditions, writes)
    wanted = [
        write
        for write, value in writes.items()
        if candidates.is_worth_a_search(write, value)
        and (write.name or not cast(Store, write.instruction).ordering)
    ]
    if wanted:
        _Remover(state, conditions, candidates).remove_among(wanted)


class _Remover:
    """What the searches of one function share."""

    def __init__(self, state: State, conditions: Conditions, candidates: Candidates) -> None:
        self.state = state
        self.conditions = conditions
        self.candidates = candidates
        self.steps_left = _STEPS_FOR_ANY_FUNCTION + _STEPS_FOR_EACH_ACCESS * len(state.ssa.accesses)
        # The rule that proved a claim, or None if it failed, for each kind of write.
        self.settled: dict[tuple[object, ...], dict[_Claim, int | None]] = {}
        # For each block, its last definition; and for each definition, the one before it there.
        self.last: dict[Block, Access] = {}
        self._before: dict[Access, Access | None] = {}
        for access in state.ssa.definitions:
            self._before[access] = self.last.get(access.block)
            self.last[access.block] = access
        self._locations: dict[tuple[object, ...], Location] = {}

    def remove_among(self, writes: list[Write]) -> None:
        state = self.state
        for write in writes:
            if write.instruction.parent is None:
                continue
            self.steps_left = max(self.steps_left, state.context.limit(WALK_LIMIT))
            search = _Search(self, write)
            if not search.succeeds():
                continue
            counter, edit = _RULES[search.rule]
            if state.context.should_execute(counter):
                for survivor in search.survivors:
                    state.memory.tags.generalize_type(survivor, write.instruction)
                search.settled.update(dict.fromkeys(search.reached_from, search.rule))
                shown = (", as ", search.witness, " shows") if search.witness else ()
                state.remove(write, edit, "the value is there on every path", *shown)

    def before(self, access: Access) -> Access | None:
        """The nearest earlier definition in the block that has not been erased."""
        found = self._before[access]
        while found is not None and found.instruction.parent is None:
            found = self._before[found]
        self._before[access] = found
        return found

    def shared(self, location: Location) -> Location:
        """One object for equal locations, without what holds for a single instruction only."""
        key = location.pointer, location.anchor, location.offset, location.extent, location.size
        if key not in self._locations:
            bare = self._locations[key] = location.without_type()
            bare.at = bare.scoped = None
        return self._locations[key]


class _Search:
    """`survivors` are the writes that a later load may depend on once `write` is gone."""

    def __init__(self, remover: _Remover, write: Write) -> None:
        self._remover = remover
        self._state = remover.state
        self._write = write
        self._pattern = remover.candidates.pattern
        instruction = write.instruction
        store = instruction if isinstance(instruction, Store) else None
        self._tag = instruction.get_metadata("tbaa")
        kind = self._tag, store and (store.align, store.address.type), write.location.size
        self.settled = remover.settled.setdefault(kind, {})
        self.reached_from: dict[_Claim, _Claim | None] = {}
        self.survivors: list[Instruction] = []
        self.witness: Instruction | None = None
        self.rule = _ON_EDGES

    def succeeds(self) -> bool:
        write, remover = self._write, self._remover
        values = (cast(Value, written_value(write)),)
        start = _Claim(write.access.block, write.location.without_type(), values)
        above = self._follow(start, remover.before(write.access))
        if above is None:
            return False
        pending: list[tuple[_Claim, _Claim | None]] = [(claim, None) for claim in above]
        while pending:
            claim, below = pending.pop()
            if claim in self.reached_from:
                continue
            self.reached_from[claim] = below
            if claim in self.settled:
                rule = self.settled[claim]
                self.rule = max(self.rule, rule or 0)
                above = None if rule is None else []
            else:
                above = self._follow(claim, remover.last.get(claim.block))
            if above is None:
                failed: _Claim | None = claim
                while failed is not None:
                    self.settled[failed] = None
                    failed = self.reached_from[failed]
                return False
            pending += [(each, claim) for each in above]
        return True

    def _follow(self, claim: _Claim, access: Access | None) -> list[_Claim] | None:
        """Go up through a block. Returns the claims that remain to be shown, or None on failure."""
        remover = self._remover
        block, location, values = claim
        load = self._load_in(claim)
        floor = self._state.ssa.accesses[load].position if load else 0
        while access is not None and access.position > floor and remover.steps_left > 0:
            remover.steps_left -= 1
            if access.instruction.parent is not None:
                effect = self._effect(access, location, values)
                if effect != _KEEPS:
                    return [] if effect == _PROVES else None
            access = remover.before(access)
        sources = self._state.flow.cfg.predecessors[block]
        if remover.steps_left <= 0:
            self._state.reasons.keep(self._write, reasons.limit_reached(WALK_LIMIT))
            return None
        if load is not None:
            self.witness = load
            return []
        remover.steps_left -= len(sources)
        above = []
        for source in sources:
            if source in self._state.flow.order:
                moved = self._location_from(source, block, location)
                equal = moved and self._values_from(source, block, moved, values)
                if moved is None or not equal:
                    return None
                above.append(_Claim(source, moved, equal))
        return above or None

    def _load_in(self, claim: _Claim) -> Load | None:
        """One of the values that is loaded from the location in this block."""
        memory, location = self._state.memory, claim.location
        for value in claim.values:
            if (
                isinstance(value, Load)
                and value.parent is claim.block
                and value.is_unordered
                # With another tag the store may change the type, and no write can take that over.
                and value.get_metadata("tbaa") is self._tag
            ):
                loaded = cast(Location, memory.location(value))
                if self._is_same_place(loaded, location):
                    return value
        return None

    def _is_same_place(self, other: Location, location: Location) -> bool:
        return (
            location.extent == EXACT
            and other.size == location.size
            and self._state.memory.aliasing.distance(other, location) == 0
        )

    def _effect(self, access: Access, location: Location, values: tuple[Value, ...]) -> int:
        state, instruction = self._state, access.instruction
        if instruction is location.object.value:
            is_zero = any(self._pattern(value) == b"\0" for value in values)
            if not is_zero or not is_zeroed(state, location.object):
                return _BREAKS
            self.rule, self.witness = max(self.rule, _FILL), instruction
            return _PROVES
        if not state.memory.may_write(instruction, location):
            return _KEEPS
        earlier = state.writes.located.get(access)
        value = written_value(earlier) if earlier else None
        if earlier is None or value is None:
            return _BREAKS
        if state.memory.tags.types_differ(instruction, self._write.instruction):
            return _BREAKS
        effect, rule = self._compare(earlier, value, location, values)
        self.rule = max(self.rule, rule)
        self.survivors.append(instruction)
        if effect == _PROVES and earlier is not self._write:
            self.witness = instruction
        return effect

    def _compare(
        self, earlier: Write, value: Value, location: Location, values: tuple[Value, ...]
    ) -> tuple[int, int]:
        """The effect of a write of `value` that may overlap the location, and the rule for it."""
        memory, written = self._state.memory, earlier.location
        is_same_value = value in values
        if is_same_value and self._is_same_place(written, location):
            return _PROVES, _ON_EDGES
        start = memory.aliasing.distance(written, location) if location.extent == EXACT else None
        size, fill_size = location.size or 0, written.size or 0
        encloses = written.extent == EXACT and (
            0 <= start <= fill_size - size
            if start is not None
            else written.object is location.object
            and fill_size == memory.pointers.size_of(written.object)
        )
        fill = self._pattern(value)
        wanted = next(filter(None, map(self._pattern, values)), None)
        if fill and wanted and start is not None and written.extent == EXACT:
            agree = enclosing_fill.agree(fill, fill_size, wanted, size, start)
        elif fill and wanted:
            agree = len(fill) == 1 and fill == wanted
        else:
            agree = is_same_value and bool(earlier.name)
        if agree:
            return _PROVES if encloses else _KEEPS, _FILL
        if is_same_value and write_back.are_equal_or_disjoint(
            earlier.instruction, self._write.instruction, self._write.location.size
        ):
            return _KEEPS, _WRITE_BACK
        return _BREAKS, _ON_EDGES

    def _location_from(self, source: Block, block: Block, location: Location) -> Location | None:
        """The same bytes, as they are addressed at the end of a predecessor."""
        memory, order = self._state.memory, self._state.flow.order
        anchor, base = location.anchor, location.object.value
        is_back_edge = order[source] >= order[block]
        if isinstance(base, Instruction) and base.parent is block:
            offset = location.offset
            if anchor is not base or not isinstance(base, Phi) or location.extent != EXACT:
                return None
            # A pointer that advances in a loop would give a new claim for each iteration.
            if is_back_edge and offset != self._write.location.offset:
                return None
            if offset < 0 or 8 * offset >> memory.pointers.index_bits(base):
                return None
            location = memory.aliasing.moved(location, base.value_from(source))
        elif (
            is_back_edge
            and isinstance(anchor, Instruction)
            and order[cast(Block, anchor.parent)] >= order[block]
        ):
            # In an earlier iteration `a[i - 1]` may be this `a[i]`, so only the object is known.
            location = Location(memory.pointers, base, ANYWHERE)
        return self._remover.shared(location)

    def _values_from(
        self, source: Block, block: Block, location: Location, values: tuple[Value, ...]
    ) -> tuple[Value, ...]:
        """The values, at the end of a predecessor, that are equal to these and may be in memory."""
        candidates = self._remover.candidates
        equal: dict[Value, None] = {}
        for value in values:
            if not isinstance(value, Instruction) or value.parent is not block:
                equal[value] = None
            elif isinstance(value, Phi):
                equal[value.value_from(source)] = None
        is_compared = any(candidates.is_compared(location, value) for value in equal)
        facts = self._remover.conditions.on_edge(source, block) if is_compared else ()
        for predicate, left, right in facts:
            for known, other in ((left, right), (right, left)) if predicate == "eq" else ():
                if (
                    known in equal
                    and self._is_replaceable(known)
                    and (
                        isinstance(other, Constant) or candidates.is_tested(location, known, other)
                    )
                ):
                    equal[other] = None
        return tuple(value for value in equal if candidates.may_be_at(location, value, source))

    def _is_replaceable(self, value: Value) -> bool:
        """Whether any equal value will do in its place.

        Any provenance will do for a null that may not be accessed. The reverse is not so: `p - n`
        may equal null, and still lead back to the object of `p`.
        """
        trace = self._state.memory.pointers.trace
        return isinstance(value.type, IntType) or (
            isinstance(value, Null) and trace(value)[0].is_nothing
        )
