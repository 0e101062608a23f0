"""Whether an instruction may read or write a given location.

A call reaches memory in two ways: through its operands, whether or not it captures them, and
through all that has escaped by then. It cannot reach a local object in any other way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from optpy.analysis.calls import (
    ALLOCATORS,
    READ,
    WRITE,
    BodyFacts,
    CallEffects,
    CallTables,
    Summary,
    SummaryOf,
    may_synchronize,
    remembered_body_facts,
)
from optpy.analysis.memory.alias_tags import AliasTags
from optpy.analysis.memory.aliasing import Aliasing
from optpy.analysis.memory.escapes import Escapes
from optpy.analysis.memory.flow import Flow
from optpy.analysis.memory.locations import AFTER, AT_MOST, EXACT, Location, Locations
from optpy.analysis.memory.pointers import MemoryObject, Pointers
from optpy.errors import IRError
from optpy.ir import (
    Alloca,
    Argument,
    AtomicRMW,
    Call,
    CallBase,
    CmpXchg,
    Fence,
    Function,
    GlobalVariable,
    Instruction,
    Invoke,
    Load,
    Module,
    Store,
    VAArg,
)

# What an instruction reaches besides the locations behind its operands.
_NOTHING, ERRNO, ESCAPED, EVERYTHING = range(4)

_WEAK_ORDERINGS = ("", "unordered", "monotonic")

_JUMPS = "setjmp _setjmp sigsetjmp __sigsetjmp longjmp _longjmp siglongjmp __longjmp_chk".split()
_LOST_ON_LONGJMP = ("byval", "sret", "dead_on_unwind", "dead_on_return")

# The locations, what else is reached, and the effects if the instruction is a call.
_Footprint = tuple[Sequence[Location], int, CallEffects | None]
_NO_FOOTPRINT: _Footprint = ((), _NOTHING, None)
_BARRIER: _Footprint = ((), EVERYTHING, None)


class ModuleFacts:
    """What the memory analyses of a module's functions can share."""

    def __init__(
        self, module: Module, bodies: BodyFacts | None = None, summary_of: SummaryOf | None = None
    ) -> None:
        self.calls = CallTables(module, bodies, summary_of)
        self.tags = AliasTags()
        self.uses_longjmp = any(module.get(name) is not None for name in _JUMPS)


class MemoryAnalysis:
    """All the memory analyses of one function. They hold while its control flow stays as it is.

    Call `forget_erased` for each instruction that is erased, and `forget` if its operands change.

    `non_readers` has, by object, the instructions that `may_read` has found to read no part of it.
    A walk that passes the same instructions for each field of an object looks there first.
    """

    def __init__(
        self,
        function: Function,
        shared: ModuleFacts | None = None,
        *,
        tracks_earliest_escape: bool = True,
        max_uses: int = 100,
    ) -> None:
        module = function.module
        if module is None or function.is_declaration:
            raise IRError(f"{function.reference()} must have a body and be in a module")
        shared = shared or ModuleFacts(module, remembered_body_facts(module))
        self.function = function
        self.layout = module.data_layout
        self.flow = Flow(function)
        self.calls = shared.calls.of(function)
        self.tags = shared.tags
        self._uses_longjmp = shared.uses_longjmp
        self.pointers = Pointers(function, self.layout, self.calls)
        self.locations = Locations(self.pointers)
        self.escapes = Escapes(
            self.flow, self.calls, tracks_earliest=tracks_earliest_escape, max_uses=max_uses
        )
        self.aliasing = Aliasing(self.flow, self.pointers, self.escapes, self.tags)
        self.non_readers: defaultdict[MemoryObject, set[Instruction]] = defaultdict(set)
        self._reads: dict[Instruction, _Footprint] = {}
        self._writes: dict[Instruction, _Footprint] = {}

    def location(self, instruction: Instruction) -> Location | None:
        """What a load, a store or an atomic operation touches, or all that a call writes."""
        if isinstance(instruction, Store):
            value, address = instruction.operands
            return self.locations.of_value(instruction, address, value.type)
        if isinstance(instruction, Load):
            return self.locations.of_value(instruction, instruction.operands[0], instruction.type)
        if isinstance(instruction, (AtomicRMW, CmpXchg)):
            return self.locations.of_value(instruction, instruction.address, instruction.value.type)
        if isinstance(instruction, CallBase):
            return self.destination(instruction, self.calls.effects(instruction))
        return None

    def destination(self, call: CallBase, effects: CallEffects) -> Location | None:
        """The one location that a call writes, if it writes nothing else."""
        if self.other_access(call, effects) & WRITE:
            return None
        operands = call.operands
        written = [index for index in effects.destinations if operands[index].type.is_pointer]
        if len(written) != 1:
            if len({operands[index] for index in written}) != 1:
                return None
            return Location(self.pointers, operands[written[0]], tagged=call)
        if effects.summary is not None:
            writes = effects.summary.arguments[written[0]].writes
            return self.locations.around(call, operands[written[0]], writes)
        location = self.locations.of_operand(call, effects.name, written[0])
        if effects.may_throw and isinstance(call, Invoke) and location.extent == EXACT:
            location.extent = AT_MOST
        return location

    def other_access(self, call: CallBase, effects: CallEffects) -> int:
        """How a call may access escaped memory that none of its pointer operands points to."""
        if effects.other == effects.visible or effects.summary is not None:
            return effects.other
        # `effects` is shared by calls whose variadic arguments have different types.
        has_pointer_vector = call.function_type.is_vararg and any(
            not each.type.is_pointer and each.type.scalar.is_pointer for each in call.arguments
        )
        if has_pointer_vector or may_synchronize(call, effects):
            return effects.visible
        return effects.other

    def is_seen_after_longjmp(self, target: MemoryObject, effects: CallEffects) -> bool:
        """Whether a call may `longjmp` to a caller that then reads a `noalias` argument.

        C compilers mark every call `nounwind`. Like opt, we take that to rule out a `longjmp`,
        but only in a module that shows no use of one.
        """
        return (
            self._uses_longjmp
            and not effects.will_return
            and isinstance(target.value, Argument)
            and not any(name in target.value.attributes for name in _LOST_ON_LONGJMP)
        )

    def read_footprint(self, instruction: Instruction) -> _Footprint:
        """The locations that it may read, what else it may read, and a call's effects."""
        footprint = self._reads.get(instruction)
        if footprint is None:
            footprint = self._reads[instruction] = self._footprint(instruction, READ)
        return footprint

    def may_read(self, instruction: Instruction, location: Location) -> bool:
        """An instruction that synchronizes counts: it lets another thread read."""
        target, aliasing = location.object, self.aliasing
        footprint = self._reads.get(instruction)
        if footprint is None:
            # Most loads are from another object, and never need a location of their own.
            if type(instruction) is Load and not instruction.ordering:
                other = self.pointers.trace(instruction.operands[0])[0]
                if not aliasing.may_be_same_object(other, target):
                    self.non_readers[target].add(instruction)
                    return False
            footprint = self._reads[instruction] = self._footprint(instruction, READ)
        sources, rest, effects = footprint
        is_apart = True
        # Ask about the object itself first: about any other, the answer may need its escapes.
        for source in sources:
            if source.object is target:
                is_apart = False
                if aliasing.alias(source, location):
                    return effects is None or not _outlives_frame(instruction, effects, target)
        for source in sources:
            other = source.object
            if other is not target and aliasing.may_be_same_object(other, target):
                is_apart = False
                if aliasing.alias(source, location):
                    if effects is None:
                        return not self._reads_constant(instruction, other)
                    return not _outlives_frame(instruction, effects, target)
        if rest != _NOTHING and self._reaches_object(instruction, READ, footprint, target):
            return self._reaches_location(instruction, READ, footprint, location)
        if is_apart:
            self.non_readers[target].add(instruction)
        return False

    def may_write(self, instruction: Instruction, location: Location) -> bool:
        """An instruction that synchronizes counts: it lets another thread's writes show."""
        footprint = self._writes.get(instruction)
        if footprint is None:
            footprint = self._writes[instruction] = self._footprint(instruction, WRITE)
        targets, rest, effects = footprint
        for target in targets:
            if self.aliasing.alias(target, location):
                return effects is None or not _outlives_frame(instruction, effects, location.object)
        return (
            rest != _NOTHING
            and self._reaches_object(instruction, WRITE, footprint, location.object)
            and self._reaches_location(instruction, WRITE, footprint, location)
        )

    def synchronizes(self, instruction: Instruction) -> bool:
        """Whether it is a fence, or an atomic operation that orders other accesses."""
        if isinstance(instruction, (Load, Store, AtomicRMW, Fence)):
            return instruction.ordering not in _WEAK_ORDERINGS
        return isinstance(instruction, CmpXchg) and (
            instruction.ordering not in _WEAK_ORDERINGS
            or instruction.failure_ordering not in _WEAK_ORDERINGS
        )

    def reads_through_escape(self, instruction: Instruction, location: Location) -> bool:
        """Whether an instruction that may read a local object can do so only because it escaped."""
        sources, rest, _ = self._footprint(instruction, READ)
        target = location.object
        return (
            target.is_local
            and rest != EVERYTHING
            and self.escapes.of(target).happens
            and not any(
                target is source.object
                or (
                    source.object.is_merge
                    and target in (self.pointers.origins(source.object) or ())
                )
                for source in sources
            )
        )

    def forget(self, instruction: Instruction) -> None:
        """Drop what is known of an instruction that has changed, and so may read other objects."""
        self.non_readers.clear()
        self.forget_erased(instruction)

    def forget_erased(self, instruction: Instruction) -> list[MemoryObject]:
        """Returns the objects that it let escape. Fewer escapes give no object a new reader."""
        self._reads.pop(instruction, None)
        self._writes.pop(instruction, None)
        return self.escapes.forget(instruction)

    def _footprint(self, instruction: Instruction, access: int) -> _Footprint:
        if isinstance(instruction, CallBase):
            return self._call_footprint(instruction, access)
        if isinstance(instruction, (Load, Store)):
            if instruction.ordering not in ("", "unordered"):
                return _BARRIER
            if isinstance(instruction, Load) != (access == READ):
                return _NO_FOOTPRINT
            return (cast(Location, self.location(instruction)),), _NOTHING, None
        if isinstance(instruction, (AtomicRMW, CmpXchg)):
            if self.synchronizes(instruction):
                return _BARRIER
            return (cast(Location, self.location(instruction)),), _NOTHING, None
        if isinstance(instruction, VAArg):
            # The `va_list` points at the arguments, which the program may have stored itself.
            area = Location(self.pointers, instruction.address, AFTER)
            return (area,), ESCAPED if access == READ else _NOTHING, None
        is_barrier = instruction.opcode in ("fence", "catchpad", "catchret")
        return _BARRIER if is_barrier else _NO_FOOTPRINT

    def _call_footprint(self, call: CallBase, access: int) -> _Footprint:
        effects = self.calls.effects(call)
        if effects.is_pinned_only:
            return _NO_FOOTPRINT
        if access == WRITE and (effects.returns_twice or effects.name == "llvm.stackrestore"):
            return _BARRIER
        operands = call.operands
        if effects.summary is not None:
            locations = self._summarized(call, effects, effects.summary, access)
        else:
            locations = []
            for index, allowed in enumerate(effects.operands):
                if allowed & access and operands[index].type.is_pointer:
                    locations.append(self.locations.of_operand(call, effects.name, index))
        if effects.has_liveoncall:
            for location in locations:
                location.tagged = location.scoped = None
        if self.other_access(call, effects) & access:
            return locations, ESCAPED, effects
        return locations, ERRNO if effects.errno & access else _NOTHING, effects

    def _summarized(
        self, call: CallBase, effects: CallEffects, summary: Summary, access: int
    ) -> list[Location]:
        passed = zip(call.operands, summary.arguments, effects.operands, strict=False)
        regions = [(operand, region) for operand, region, allowed in passed if allowed & access]
        return [
            location
            for pointer, region in (*regions, *summary.globals.items())
            for location in self.locations.of_bytes(
                call, pointer, region.reads if access == READ else region.writes
            )
        ]

    def _reaches_object(
        self, instruction: Instruction, access: int, footprint: _Footprint, target: MemoryObject
    ) -> bool:
        """Whether the instruction may access the object other than through its operands."""
        _, rest, effects = footprint
        if rest == EVERYTHING:
            return True
        if target.is_local:
            if rest == ERRNO:
                return False
            # An unknown callee may capture its argument and then access it through the copy.
            # Intrinsics and library functions do not.
            is_unknown = effects is None or not effects.name
            if target.value is not instruction and not self.escapes.has_escaped(
                target, instruction, or_at=is_unknown
            ):
                return (
                    access == READ
                    and effects is not None
                    and self.is_seen_after_longjmp(target, effects)
                )
        if effects is None or effects.has_liveoncall:
            return True
        # A replaced `operator new` or a new handler may count calls in a variable, or read one.
        # Like opt, we assume that one from another module does not read the caller's locals, if
        # its result is `noalias`. `-fno-assume-sane-operator-new` leaves that attribute out.
        if (
            effects.name in ALLOCATORS
            and effects.is_noalias
            and access == READ
            and target.is_local
            and cast(Function, instruction.operands[-1]).is_declaration
        ):
            return False
        return not _outlives_frame(instruction, effects, target)

    def _reaches_location(
        self, instruction: Instruction, access: int, footprint: _Footprint, location: Location
    ) -> bool:
        """For an instruction that reaches the object: whether it may access this part of it."""
        _, rest, effects = footprint
        bits = 8 * (location.size or 0) if location.extent == EXACT else 0
        if rest == ERRNO and bits > self.calls.library.int_bits:
            return False
        if effects is None or effects.has_liveoncall:
            return True
        # After a `longjmp` it is a caller that reads, of which the call's metadata says nothing.
        return not self.aliasing.tags_differ(instruction, instruction, location) or (
            access == READ and self.is_seen_after_longjmp(location.object, effects)
        )

    def _reads_constant(self, instruction: Instruction, source: MemoryObject) -> bool:
        """Whether a load reads memory that no store of a valid program changes."""
        if not isinstance(instruction, Load):
            return False
        if isinstance(source.value, GlobalVariable) and source.value.is_constant:
            return True
        return instruction.get_metadata("invariant.load") is not None


def _outlives_frame(call: Instruction, effects: CallEffects, target: MemoryObject) -> bool:
    """A tail call may run after the caller's stack slots are gone, so it cannot use them."""
    return (
        isinstance(call, Call)
        and call.tail in ("tail", "musttail")
        and isinstance(target.value, Alloca)
        and not (effects.has_by_value or effects.has_liveoncall)
    )
