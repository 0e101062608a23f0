"""Which bytes of each write may be observed: a backward liveness analysis over `Cells`.

A cell is live where some path leads to an observer of it before the cell is overwritten or its
object ends. All paths and all objects are solved together, so nothing needs a search limit.
"""

from __future__ import annotations

from typing import TypeAlias, cast

from optpy.analysis.calls import UNWINDING_OPCODES, terminator_may_throw
from optpy.analysis.cfg import strong_components
from optpy.analysis.memory import ANYWHERE, ERRNO, ESCAPED, EVERYTHING, EXACT, Access, Location
from optpy.ir import Block, CallBase, Instruction, Return, Store
from optpy.passes.dse.aggressive.across_calls import filled_locations
from optpy.passes.dse.aggressive.cells import Cells
from optpy.passes.dse.aggressive.observers import Observers
from optpy.passes.dse.coverage import (
    ends_object,
    is_volatile_or_atomic,
    may_write_atomically,
    needs_plain_first_write,
)
from optpy.passes.dse.initializes import initialized_locations
from optpy.passes.dse.plain_calls import is_plain_call
from optpy.passes.dse.publication import may_publish
from optpy.passes.dse.state import State
from optpy.passes.dse.writes import Write

COPIES = ("llvm.memcpy", "llvm.memmove")

# What an instruction overwrites, what it observes, and the candidate that it is, if any.
_Step: TypeAlias = tuple[int, int, Write | None]


class ByteLiveness:
    """`live` has, for each of the `candidates`, its bits that may be observed."""

    def __init__(self, state: State, candidates: list[Write]) -> None:
        self._state = state
        self._memory = state.memory
        self._candidates = {write.instruction: write for write in candidates}
        self._writes = {write.instruction: write for write in state.writes.in_order}
        self._initialized: dict[Instruction, list[Location]] = {}
        self._filled: dict[Instruction, list[Location]] = {}
        self.cells = Cells(
            state.memory.pointers, (write.location for write in candidates), self._locations()
        )
        self._observers = Observers(state, self.cells)
        self._needs_plain_first_write = sum(
            bits
            for target, bits in self.cells.of_object.items()
            if needs_plain_first_write(state.memory, target)
        )
        self._steps: dict[Block, list[_Step]] = {}
        self._on_back_edge: dict[Block, int] = {}
        self._overwritten_on_return: dict[Block, int] = {}
        self._never_leaves: set[Block] = set()
        self.live: dict[Write, int] = {}
        self._describe_blocks()
        self._solve()

    def _locations(self) -> list[Location]:
        """All that is written or read. Each of these must start and end at the edge of a cell."""
        state = self._state
        found = [write.location for write in state.writes.located.values()]
        for instruction, access in state.ssa.accesses.items():
            if access.reads:
                found += self._memory.read_footprint(instruction)[0]
            if access.effects is not None and access.effects.initializes:
                written = initialized_locations(state, cast(CallBase, instruction), access.effects)
                if state.context.flag("enable-dse-initializes-attr-improvement"):
                    self._initialized[instruction] = written
                    found += written
            if access.effects is not None and access.effects.fills:
                call = cast(CallBase, instruction)
                self._filled[call] = filled_locations(state, call, access.effects)
                found += self._filled[call]
        return found

    def _describe_blocks(self) -> None:
        flow, captured = self._state.flow, self._observers.captured
        successors, predecessors = flow.cfg.successors, flow.cfg.predecessors
        components = strong_components([self._state.function.entry], successors)
        cyclic: set[Block] = set()
        leaving: set[Block] = set()
        for blocks in components:
            if len(blocks) > 1 or blocks[0] in successors[blocks[0]]:
                cyclic.update(blocks)
            if any(_leaves(each) or not leaving.isdisjoint(successors[each]) for each in blocks):
                leaving.update(blocks)
            else:
                self._never_leaves.update(blocks)
        captured_in: dict[Block | None, int] = {}
        for capture, bits in captured.items():
            if capture.parent in cyclic:
                captured_in[capture.parent] = captured_in.get(capture.parent, 0) | bits
        escaped_after: dict[Block, int] = {}
        for blocks in reversed(components):
            escaped = self._observers.at_entry
            for block in blocks:
                for source in predecessors[block]:
                    escaped |= escaped_after.get(source, 0)
                # In a cycle, a capture also comes before the instructions above it.
                if block in captured_in:
                    escaped |= captured_in[block]
            for block in blocks:
                escaped_after[block] = self._describe(block, escaped)
        if cyclic:
            self._find_varying(cyclic)

    def _describe(self, block: Block, escaped: int) -> int:
        """List the steps of a block, from last to first. Returns what has escaped by its end."""
        observers, accesses = self._observers, self._state.ssa.accesses
        captured, never_leaves = observers.captured, block in self._never_leaves
        is_irregular = never_leaves or block in self._state.ssa.unseen_throws
        steps = self._steps[block] = []
        instruction = block.first
        while instruction is not None:
            if instruction in captured:
                escaped |= captured[instruction]
            access = accesses.get(instruction)
            if is_irregular or (access is not None and access.may_throw):
                steps.append((0, self._seen_if_it_stops(instruction, never_leaves, escaped), None))
            if access is not None:
                step = self._step(access, escaped)
                if any(step):
                    steps.append(step)
            instruction = instruction.next
        if isinstance(block.last, Return):
            steps.append((0, observers.after_return, None))
        steps.reverse()
        return escaped

    def _seen_if_it_stops(self, instruction: Instruction, never_leaves: bool, escaped: int) -> int:
        """What is observed if control does not pass on along an edge of the CFG."""
        observers = self._observers
        if isinstance(instruction, CallBase):
            effects = self._memory.calls.effects(instruction)
            may_throw = effects.may_throw and (
                not instruction.is_terminator or terminator_may_throw(instruction)
            )
            may_stop = not effects.will_return or effects.is_volatile(instruction)
        else:
            may_throw = instruction.opcode in UNWINDING_OPCODES and terminator_may_throw(
                instruction
            )
            may_stop = getattr(instruction, "is_volatile", False)
        seen = observers.after_unwind(escaped) if may_throw else 0
        # The `unreachable` after `llvm.trap` is not reached, and a signal handler may look.
        return seen | observers.after_return if may_stop and never_leaves else seen

    def _step(self, access: Access, escaped: int) -> _Step:
        instruction, effects = access.instruction, access.effects
        observed = self._observed(instruction, escaped) if access.reads else 0
        # A local object may have been released before it escaped.
        if_atomic = escaped if escaped and may_publish(access) else 0
        if self._needs_plain_first_write and may_write_atomically(access):
            if_atomic |= self._first_written_by(access, escaped)
        if if_atomic & ~observed and not is_plain_call(self._state, access):
            observed |= if_atomic
        write = self._writes.get(instruction)
        if write is None and effects is None:
            return 0, observed, None
        # These bytes are gone before the instruction can read them.
        unread = 0
        for location in self._initialized.get(instruction, ()):
            unread |= self._overwritten(location)
        overwritten = 0
        if access in self._state.writes.located:
            assert write is not None
            if self._hides_earlier_writes(write):
                overwritten = self._overwritten(write.location)
        elif write and write.ends_object and ends_object(self._memory, access, write.location):
            unread |= self.cells.of_object.get(write.location.object, 0)
        filled = 0
        for location in self._filled.get(instruction, ()):
            filled |= self._overwritten(location)
        if filled and instruction.is_terminator:
            self._overwritten_on_return[access.block] = filled
            observed &= ~filled
        else:
            unread |= filled
        if unread:
            overwritten, observed = overwritten | unread, observed & ~unread
        return overwritten, observed, self._candidates.get(instruction)

    def _first_written_by(self, access: Access, escaped: int) -> int:
        """The bytes of `initializes` arguments that a volatile or atomic write may touch."""
        write = self._state.writes.located.get(access)
        touched = self._observers.through(write.location, escaped) if write else self.cells.all
        return touched & self._needs_plain_first_write

    def _hides_earlier_writes(self, write: Write) -> bool:
        """Whether nothing can find the old value in any byte of the write's location.

        A thread that races with an atomic write may read the old value.
        """
        if write.location.extent != EXACT or is_volatile_or_atomic(write.access):
            return False
        store = write.instruction
        # A store of an `i1` or an `i17` need not overwrite the other bits of its last byte.
        return not (
            isinstance(store, Store) and self._memory.layout.size_in_bits(store.value.type) % 8
        )

    def _overwritten(self, location: Location) -> int:
        target = location.object
        if target.is_identified and location.size == self._memory.pointers.size_of(target):
            return self.cells.of_object.get(target, 0)
        return self.cells.within(location)

    def _observed(self, reader: Instruction, escaped: int) -> int:
        observers = self._observers
        sources, rest, effects = self._memory.read_footprint(reader)
        observed = 0
        if rest == ESCAPED:
            observed = observers.unknown_code(effects, escaped)
        elif rest == ERRNO:
            observed = observers.errno()
        elif rest == EVERYTHING:
            observed = observers.other_threads()
            # An atomic operation also reads its own address, which need not have escaped.
            if own := self._memory.location(reader):
                own.extent, own.size = ANYWHERE, None
                sources = (own,)
        for source in sources:
            observed |= observers.through(source, escaped)
        return observed

    def _find_varying(self, cyclic: set[Block]) -> None:
        """Find what each back edge makes live, because an address may be computed anew past it.

        The next iteration may read as `a[i - 1]` what this one wrote as `a[i]`, and its own store
        to `a[i]` overwrites nothing. All that an address is computed from dominates it. So only an
        edge to its block, or to one that is earlier in reverse post order, can change it.
        """
        cells, observers = self.cells, self._observers
        defined_in: dict[Block, int] = {}
        objects = ((target.value, bits) for target, bits in cells.of_object.items())
        for value, bits in (*cells.of_anchor.items(), *objects):
            if isinstance(value, Instruction) and value.parent in cyclic:
                defined_in[value.parent] = defined_in.get(value.parent, 0) | bits
        varying = 0
        for block in self._state.flow.cfg.post_order:
            if block in defined_in:
                varying |= defined_in[block]
            self._on_back_edge[block] = varying
            # Whoever interrupts an endless loop may look at memory.
            if block in self._never_leaves:
                self._on_back_edge[block] |= observers.after_return

    def _solve(self) -> None:
        cfg, order = self._state.flow.cfg, self._state.flow.order
        blocks = list(cfg.post_order)
        live_in = dict.fromkeys(blocks, 0)
        pending = set(blocks)
        while pending:
            for block in filter(pending.__contains__, blocks):
                pending.remove(block)
                live = 0
                for target in cfg.successors[block]:
                    live |= live_in[target]
                    # The first successor of an `invoke` is its normal destination.
                    if block in self._overwritten_on_return and target is cfg.successors[block][0]:
                        live &= ~self._overwritten_on_return[block]
                    if order[target] <= order[block]:
                        live |= self._on_back_edge[target]
                live = self._walk(block, live)
                if live != live_in[block]:
                    live_in[block] = live
                    pending.update(each for each in cfg.predecessors[block] if each in order)
            # In one direction only, a chain of back edges would take a sweep for each of them.
            blocks.reverse()

    def _walk(self, block: Block, live: int) -> int:
        """What is live at the start of a block, given what is live at its end."""
        cells = self.cells
        for overwritten, observed, write in self._steps[block]:
            if write is not None:
                location = write.location
                own = cells.summary(location.object) & live
                if own and location.size:
                    own = cells.within(location) & live
                self.live[write] = own
                if write.name in COPIES:
                    observed = self._observed_by_copy(write, own, observed)
            if overwritten:
                live &= ~overwritten
            if observed:
                live |= observed
        return live

    def _observed_by_copy(self, copy: Write, live: int, observed: int) -> int:
        """A copy observes only the bytes that it moves to `live` ones: it may move any junk."""
        if not live or not observed or not copy.location.size:
            return live and observed
        cells, pointers = self.cells, self._memory.pointers
        _, anchor, offset = pointers.trace(copy.instruction.operands[1])
        if anchor in cells.of_anchor:
            observed &= ~cells.of_anchor[anchor]
            for start, end in cells.ranges(copy.location, live):
                observed |= cells.overlapping(anchor, offset + start, end - start)
        return observed


def _leaves(block: Block) -> bool:
    """Whether the block's terminator returns, or passes an exception on to the caller."""
    last = cast(Instruction, block.last)
    return isinstance(last, Return) or (
        last.opcode in UNWINDING_OPCODES and terminator_may_throw(last)
    )
