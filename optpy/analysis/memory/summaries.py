"""Summaries of functions, computed on demand and bottom-up over the call graph.

    define void @fill(ptr %p) {     ; writes bytes 0-4 of %p before it reads them, captures
      store i32 1, ptr %p           ; nothing, touches no other memory, returns, does not unwind
      ret void
    }

Each argument and each global is described as if nothing aliased it. Whoever applies a summary to a
call must compare the actual pointers. A call that closes a cycle is known by its attributes only.

A summary is kept when its function is edited, although the edit may remove a store that it lists.
That is safe: a caller is correct with the old body, and the new body refines the old one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias, cast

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
from optpy.ir import (
    Alloca,
    Argument,
    Block,
    CallBase,
    Function,
    GlobalVariable,
    Instruction,
    Invoke,
    Load,
    Module,
    Return,
    Store,
    Undef,
    Unreachable,
    Value,
)
from optpy.ir.instructions.calls import calls_in

# A function that names more globals than this counts as accessing any.
MAX_GLOBALS = 32
# Each argument or global that is filled costs a walk over the blocks.
_MAX_FILLED = 32

_OPAQUE = ("naked", "optnone", "noipa", "presplitcoroutine")
_COPIED = ("byval", "inalloca", "preallocated")
_ORDERS_MEMORY = frozenset("fence atomicrmw cmpxchg va_arg catchpad catchret".split())
# What these return, or point to, depends on the place from which the function was called.
_SEE_CALL_SITE = frozenset(
    "llvm.returnaddress llvm.addressofreturnaddress llvm.frameaddress llvm.sponentry "
    "llvm.read_register".split()
)

# What is read, and then the mask of what is surely written.
_Event: TypeAlias = tuple[Bytes, int]


class Summaries:
    """`facts` gives a `MemoryAnalysis` the calls of a module with their callees' summaries.

    `is_wanted` is asked once for each summary, and may refuse it.
    """

    def __init__(self, module: Module) -> None:
        self.facts = ModuleFacts(module, summary_of=self.of)
        self.is_wanted: Callable[[], bool] = lambda: True
        self._found: dict[Function, Summary | None] = {}

    def of(self, function: Function) -> Summary | None:
        """None if it has none, or has none yet because it is part of a cycle."""
        stack: list[tuple[Function | None, Iterator[Function]]] = [(None, iter([function]))]
        while stack:
            for callee in stack[-1][1]:
                if callee not in self._found:
                    self._found[callee] = None
                    if _shows_all_it_does(callee):
                        stack.append((callee, _callees(callee)))
                        break
            else:
                finished = stack.pop()[0]
                if finished is not None:
                    summary = _Builder(finished, self.facts).build()
                    self._found[finished] = summary if summary and self.is_wanted() else None
        return self._found[function]


def _shows_all_it_does(function: Function) -> bool:
    """Another copy of an `_odr` function may have a read that was optimized out of this one."""
    return (
        function.has_exact_definition
        and not function.function_type.is_vararg
        and function.prologue_data is None
        and not any(name in function.attributes.function for name in _OPAQUE)
    )


def _callees(function: Function) -> Iterator[Function]:
    return filter(None, [call.called_function for call in calls_in(function)])


def _may_deopt(call: CallBase) -> bool:
    """A runtime may then finish the function with code that is not in its body."""
    return any(tag == "deopt" for tag, _ in call.bundle_sizes)


class _Root:
    """The accesses through one argument or global. `fills_on_return` is for an `invoke`."""

    __slots__ = ("escapes", "events", "fills_on_return", "has_fills", "writes")

    def __init__(self) -> None:
        self.events: dict[Block, list[_Event]] = {}
        self.fills_on_return: dict[Block, int] = {}
        self.writes = NO_BYTES
        self.escapes = self.has_fills = False


class _Builder:
    def __init__(self, function: Function, facts: ModuleFacts) -> None:
        self._function = function
        self._memory = MemoryAnalysis(function, facts, max_uses=1 << 62)
        self._trace = self._memory.pointers.trace
        self._arguments: dict[Value, _Root] = {
            argument: _Root()
            for argument in function.arguments
            if argument.type.is_pointer and "byval" not in argument.attributes
        }
        self._globals: dict[GlobalVariable, _Root] = {}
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
                        self._record(root, ALL_BYTES, ALL_BYTES)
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

    def _captures(self, same_object: int | None) -> dict[Instruction, list[_Root]]:
        """From each of these on, any bytes of the argument may be accessed through a copy."""
        captured: dict[Instruction, list[_Root]] = {}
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
            self._record(root, reads.moved(distance), writes.moved(distance))

    def _add_fill(self, pointer: Value, mask: int, *, on_return: bool = False) -> None:
        _, anchor, offset = self._trace(pointer)
        root = self._root(anchor)
        if root is not None and 0 <= offset < MAX_OFFSET:
            mask <<= offset
            if mask.bit_length() > MAX_OFFSET:
                mask &= (1 << MAX_OFFSET) - 1
            root.has_fills = True
            if on_return:
                root.fills_on_return[self._block] = root.fills_on_return.get(self._block, 0) | mask
            else:
                root.events.setdefault(self._block, []).append((NO_BYTES, mask))

    def _root(self, value: Value) -> _Root | None:
        if isinstance(value, GlobalVariable):
            return self._globals.get(value)
        return self._arguments.get(value)

    def _roots(self, target: MemoryObject, access: int) -> list[_Root]:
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
                return [self._globals.get(value) or self._globals.setdefault(value, _Root())]
        elif target.is_local and self._memory.pointers.is_whole(target):
            # The caller cannot have written a block that is allocated here.
            access &= WRITE
        self._other |= access
        # A loaded pointer leads to an argument only after a capture, which stands for its accesses.
        return [] if target.is_foreign or target.is_local else list(self._arguments.values())

    def _record(self, root: _Root, reads: Bytes, writes: Bytes) -> None:
        if reads:
            root.events.setdefault(self._block, []).append((reads, 0))
        if writes:
            root.writes = root.writes.united(writes)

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
                self._record(root, NO_BYTES, Bytes.first(end - start).moved(start))
            if "writable" in attributes and (
                "dead_on_return" in attributes
                or ("dead_on_unwind" in attributes and self._may_throw)
            ):
                self._record(root, NO_BYTES, Bytes.first(None))

    def _summary(self, same_object: int | None, same_address: int | None) -> Summary:
        roots: dict[Value, _Root] = {**self._arguments}
        if self._other != READ | WRITE:
            roots.update(self._globals.items())
        filled = [root for root in roots.values() if root.has_fills][:_MAX_FILLED]
        regions = {value: self._region(root, root in filled) for value, root in roots.items()}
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

    def _region(self, root: _Root, is_filled: bool) -> Region:
        if is_filled:
            found = self._follow_fills(root, trusts_loops=True)
            return found or cast(Region, self._follow_fills(root, trusts_loops=False))
        reads = NO_BYTES
        for events in root.events.values():
            for read, _ in events:
                reads = reads.united(read)
        return Region(reads, root.writes, 0, root.escapes)

    def _follow_fills(self, root: _Root, *, trusts_loops: bool) -> Region | None:
        """Find the bytes that all paths have written, in one walk in reverse post order.

        A back edge of a natural loop brings all that was written at its header. None means that
        `trusts_loops` met a cycle with a second entry, for which that does not hold.
        """
        flow = self._memory.flow
        order, cfg = flow.order, flow.cfg
        at_start = {self._function.entry: 0}
        exposed, has_earlier, at_return = 0, False, -1
        for block, number in order.items():
            if not trusts_loops and any(
                order.get(s, -1) >= number for s in cfg.predecessors[block]
            ):
                at_start[block] = 0
            written = at_start[block]
            for reads, fills in root.events.get(block, ()):
                exposed |= reads.mask & ~written
                has_earlier |= reads.has_earlier
                written |= fills
            if isinstance(block.last, Return):
                at_return &= written
            for index, target in enumerate(cfg.successors[block]):
                # The first successor of an `invoke` is its normal destination.
                brought = written if index else written | root.fills_on_return.get(block, 0)
                if order[target] > number:
                    at_start[target] = at_start.get(target, -1) & brought
                elif at_start[target] & ~brought:
                    return None
        return Region(Bytes(exposed, has_earlier), root.writes, max(at_return, 0), root.escapes)
