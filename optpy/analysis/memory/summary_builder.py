"""The summary of one function, from its instructions and the summaries of its callees.

Each access goes to its *root*: the pointer argument or the global that its address is based on.
An access without one counts as an access to `other` memory, and one to a stack slot not at all.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import (
    ALL_BYTES,
    MAX_OFFSET,
    NO_BYTES,
    READ,
    UNWINDING_OPCODES,
    WRITE,
    Bytes,
    CallEffects,
    Region,
    Summary,
    terminator_may_throw,
)
from optpy.analysis.memory.locations import ANYWHERE, EXACT, MEMORY_INTRINSICS, Location
from optpy.analysis.memory.mod_ref import MemoryAnalysis, ModuleFacts
from optpy.analysis.memory.pointers import MemoryObject
from optpy.analysis.memory.root_accesses import RootAccesses
from optpy.ir import (
    Alloca,
    Argument,
    CallBase,
    Function,
    GlobalVariable,
    Instruction,
    Invoke,
    Load,
    Return,
    Store,
    Undef,
    Unreachable,
    Value,
)

# A function that names more globals than this counts as accessing any.
MAX_GLOBALS = 32
# Each argument or global that is filled costs a walk over the blocks.
_MAX_FILLED = 32

_COPIED = ("byval", "inalloca", "preallocated")
_ORDERS_MEMORY = frozenset("fence atomicrmw cmpxchg va_arg catchpad catchret".split())
# What these return, or point to, depends on the place from which the function was called.
_SEE_CALL_SITE = frozenset(
    "llvm.returnaddress llvm.addressofreturnaddress llvm.frameaddress llvm.sponentry "
    "llvm.read_register".split()
)


class SummaryBuilder:
    def __init__(self, function: Function, facts: ModuleFacts) -> None:
        self._function = function
        self._memory = MemoryAnalysis(function, facts, max_uses=1 << 62)
        self._trace = self._memory.pointers.trace
        self._arguments: dict[Value, RootAccesses] = {
            argument: RootAccesses()
            for argument in function.arguments
            if argument.type.is_pointer and "byval" not in argument.attributes
        }
        self._globals: dict[GlobalVariable, RootAccesses] = {}
        self._other = self._errno = self._hidden = 0
        self._may_throw, self._will_return = False, True
        self._block = function.entry
        blocks = self._memory.flow.order
        self._returns = [each.last for each in blocks if isinstance(each.last, Return)]

    def build(self) -> Summary | None:
        same_object, same_address = self._returned_argument()
        captured = self._captures(same_object)
        for block in self._memory.flow.order:
            self._block = block
            instruction = block.first
            while instruction is not None:
                # A callee's summary says what it has written by the time that it captures.
                if instruction in captured and not self._has_summary(instruction):
                    for root in captured[instruction]:
                        root.add(self._block, ALL_BYTES, ALL_BYTES)
                if type(instruction) is Load or type(instruction) is Store:
                    self._add_load_or_store(instruction)
                elif isinstance(instruction, CallBase):
                    effects = self._memory.calls.effects(instruction)
                    if effects.has_liveoncall or effects.returns_twice or _may_deopt(instruction):
                        return None
                    self._add_call(instruction, effects)
                elif instruction.opcode in _ORDERS_MEMORY:
                    self._add_ordered(instruction)
                elif instruction.opcode in UNWINDING_OPCODES:
                    self._may_throw |= terminator_may_throw(instruction)
                instruction = instruction.next
        self._add_cycles()
        self._add_implied_writes()
        return self._summary(same_object, same_address)

    def _has_summary(self, call: Instruction) -> bool:
        return isinstance(call, CallBase) and self._memory.calls.effects(call).summary is not None

    def _returned_argument(self) -> tuple[int | None, int | None]:
        function = self._function
        if not function.return_type.is_pointer or "noalias" in function.attributes.result:
            return None, None
        results = {each.operands[0] for each in self._returns}
        objects = {self._trace(result)[0].value for result in results}
        source = objects.pop() if len(objects) == 1 else None
        if not isinstance(source, Argument) or source not in self._arguments:
            return None, None
        if source.type is not function.return_type:
            return None, None
        return source.index, source.index if results == {source} else None

    def _captures(self, same_object: int | None) -> dict[Instruction, list[RootAccesses]]:
        """From each of these on, any bytes of the argument may be accessed through a copy."""
        captured: dict[Instruction, list[RootAccesses]] = {}
        for argument, root in self._arguments.items():
            escape = self._memory.escapes.of(self._trace(argument)[0])
            places = escape.captures
            if escape.is_returned and cast(Argument, argument).index != same_object:
                places = [*places, *self._returns]
            root.escapes = bool(places)
            for place in places:
                captured.setdefault(place, []).append(root)
        return captured

    def _add_load_or_store(self, access: Load | Store) -> None:
        if access.is_volatile or access.ordering:
            self._add_ordered(access)
            return
        if type(self._trace(access.address)[0].value) is Alloca:
            return
        location = cast(Location, self._memory.location(access))
        if isinstance(access, Load):
            self._add_location(location, READ)
            return
        # These may leave some bits as they were: `i1`, padding, and an undefined value.
        value = access.value
        is_whole = (
            location.extent == EXACT
            and not (value.type.is_aggregate or isinstance(value, Undef))
            and not self._memory.layout.size_in_bits(value.type) % 8
        )
        self._add_location(location, WRITE, is_sure=is_whole)

    def _add_ordered(self, instruction: Instruction) -> None:
        """Another thread, a device or a signal handler may act here."""
        self._other = self._hidden = READ | WRITE
        self._will_return = False
        for operand in instruction.operands:
            if operand.type.is_pointer:
                self._add(operand, ALL_BYTES, ALL_BYTES)

    def _add_call(self, call: CallBase, effects: CallEffects) -> None:
        if effects.is_pinned_only:
            return
        if effects.is_marker and type(self._trace(call.operands[0])[0].value) is Alloca:
            return
        if effects.is_volatile(call):
            self._add_ordered(call)
            return
        self._may_throw |= effects.may_throw and (
            not call.is_terminator or terminator_may_throw(call)
        )
        self._will_return &= effects.will_return
        self._other |= self._memory.other_access(call, effects)
        self._errno |= effects.errno
        self._hidden |= effects.hidden
        if effects.summary is not None:
            # Attributes may hide that the callee has an atomic write.
            self._other |= effects.summary.other
            self._add_summarized(call, effects, effects.summary)
            return
        if effects.name in _SEE_CALL_SITE or call.has_attribute("convergent"):
            # Two calls of the function with the same arguments need not write the same values.
            self._hidden |= WRITE
        if not effects.will_return:
            # After `llvm.trap`, a signal handler may look at memory.
            self._other |= READ
        accesses = [
            (self._memory.locations.of_operand(call, effects.name, index), allowed)
            for index, allowed in enumerate(effects.operands)
            if allowed and call.operands[index].type.is_pointer
        ]
        # `memmove(p, p + 1, n)` reads before it writes.
        for access in (READ, WRITE):
            is_sure = access == WRITE and effects.name in MEMORY_INTRINSICS
            for location, allowed in accesses:
                if allowed & access:
                    self._add_location(location, access, is_sure=is_sure)

    def _add_summarized(self, call: CallBase, effects: CallEffects, summary: Summary) -> None:
        regions: list[tuple[Value, Region]] = [*summary.globals.items()]
        for index, region in enumerate(summary.arguments):
            if call.operands[index].type.is_pointer:
                allowed = effects.operands[index]
                # `readnone` says nothing of a copy, even one that only leaves in the result.
                if region.escapes and effects.captures[index]:
                    allowed = READ | WRITE
                reads = region.reads if allowed & READ else NO_BYTES
                writes = region.writes if allowed & WRITE else NO_BYTES
                regions.append((call.operands[index], Region(reads, writes, region.fills)))
        # Two of the pointers may be the same, so all reads come first.
        for pointer, region in regions:
            self._add(pointer, region.reads, region.writes)
        for pointer, region in regions:
            if region.fills:
                self._add_fill(pointer, region.fills, on_return=isinstance(call, Invoke))

    def _add_location(self, location: Location, access: int, *, is_sure: bool = False) -> None:
        size = location.size
        touched = ALL_BYTES if location.extent == ANYWHERE else Bytes.first(size)
        if access == READ:
            self._add(location.pointer, touched, NO_BYTES)
            return
        self._add(location.pointer, NO_BYTES, touched)
        if is_sure and size:
            self._add_fill(location.pointer, (1 << min(size, MAX_OFFSET)) - 1)

    def _add(self, pointer: Value, reads: Bytes, writes: Bytes) -> None:
        access = READ * bool(reads) | WRITE * bool(writes)
        if not access:
            return
        target, anchor, offset = self._trace(pointer)
        if target.is_merge:
            origins = self._memory.pointers.origins(target)
            roots = [root for each in origins or [target] for root in self._roots(each, access)]
        else:
            roots = self._roots(target, access)
        for root in roots:
            distance = offset if self._root(anchor) is root else None
            root.add(self._block, reads.moved(distance), writes.moved(distance))

    def _add_fill(self, pointer: Value, mask: int, *, on_return: bool = False) -> None:
        _, anchor, offset = self._trace(pointer)
        root = self._root(anchor)
        if root is not None and 0 <= offset < MAX_OFFSET:
            mask <<= offset
            if mask.bit_length() > MAX_OFFSET:
                mask &= (1 << MAX_OFFSET) - 1
            root.add_fill(self._block, mask, on_return=on_return)

    def _root(self, value: Value) -> RootAccesses | None:
        if isinstance(value, GlobalVariable):
            return self._globals.get(value)
        return self._arguments.get(value)

    def _roots(self, target: MemoryObject, access: int) -> list[RootAccesses]:
        """The arguments and globals that an object may be. All else is added to `other`."""
        value = target.value
        if isinstance(value, Argument):
            return [self._arguments[value]] if value in self._arguments else []
        if isinstance(value, Alloca):
            return []
        if isinstance(value, GlobalVariable):
            if value.is_constant and access == READ:
                return []
            if value in self._globals or len(self._globals) < MAX_GLOBALS:
                return [self._globals.get(value) or self._globals.setdefault(value, RootAccesses())]
        elif target.is_local and self._memory.pointers.is_whole(target):
            # The caller cannot have written a block that is allocated here.
            access &= WRITE
        self._other |= access
        # A loaded pointer leads to an argument only after a capture, which stands for its accesses.
        return [] if target.is_foreign or target.is_local else list(self._arguments.values())

    def _add_cycles(self) -> None:
        flow = self._memory.flow
        order, cfg = flow.order, flow.cfg
        latches = [
            block for block in order for to in cfg.successors[block] if order[to] <= order[block]
        ]
        if not latches:
            return
        self._will_return = False
        ending = [
            block
            for block in order
            if not cfg.successors[block] and not isinstance(block.last, Unreachable)
        ]
        seen = set(ending)
        for block in ending:
            sources = [each for each in cfg.predecessors[block] if each not in seen]
            seen.update(sources)
            ending += sources
        if not seen.issuperset(latches):
            # Whoever interrupts an endless loop may look at memory.
            self._other |= READ

    def _add_implied_writes(self) -> None:
        """Attributes write where the body does not, and later passes rely on that.

        A return makes undefined what `initializes` names and no store has reached. `writable`
        counts as a store, which `dead_on_return` and `dead_on_unwind` turn into poison.
        """
        for argument, root in self._arguments.items():
            attributes = cast(Argument, argument).attributes
            ranges = cast("tuple[tuple[int, int], ...]", attributes.get("initializes") or ())
            for start, end in ranges:
                root.add(self._block, NO_BYTES, Bytes.first(end - start).moved(start))
            if "writable" in attributes and (
                "dead_on_return" in attributes
                or ("dead_on_unwind" in attributes and self._may_throw)
            ):
                root.add(self._block, NO_BYTES, Bytes.first(None))

    def _summary(self, same_object: int | None, same_address: int | None) -> Summary:
        roots: dict[Value, RootAccesses] = {**self._arguments}
        if self._other != READ | WRITE:
            roots.update(self._globals.items())
        filled = [root for root in roots.values() if root.has_fills][:_MAX_FILLED]
        regions = {
            value: root.region(self._memory.flow) if root in filled else root.region_without_fills()
            for value, root in roots.items()
        }
        # A copy is made at the call, whatever the callee does with it.
        for argument in self._function.arguments:
            if any(name in argument.attributes for name in _COPIED):
                is_own = "byval" in argument.attributes
                regions[argument] = Region(
                    ALL_BYTES, NO_BYTES if is_own else ALL_BYTES, 0, not is_own
                )
        return Summary(
            tuple(regions.get(argument, Region()) for argument in self._function.arguments),
            {value: regions[value] for value in self._globals if value in regions},
            self._other,
            self._errno,
            self._hidden,
            self._may_throw,
            self._will_return,
            same_object,
            same_address,
        )


def _may_deopt(call: CallBase) -> bool:
    """A runtime may then finish the function with code that is not in its body."""
    return any(tag == "deopt" for tag, _ in call.bundle_sizes)
