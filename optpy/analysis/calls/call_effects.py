"""What a call may do, from its attributes, its callee's, its bundles, the library and `BodyFacts`.

This is the one place that decodes `memory(...)`. Calls with the same callee and attributes share
one `CallEffects`, so the attributes are decoded once.

A `liveoncall` argument overrides all else: a runtime may follow it before the callee starts. Such
a call may read all memory reachable from its marked arguments. It counts as no library function or
intrinsic, so that nothing removes or rewrites it. If the callee may itself make such a call, every
operand counts as marked.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from optpy.analysis.calls.body_facts import BodyFacts
from optpy.analysis.calls.library_calls import (
    ALLOCATORS,
    DEALLOCATORS,
    DUPLICATORS,
    Library,
    disabled_builtins,
)
from optpy.analysis.calls.summary import Region, Summary
from optpy.ir import (
    Attributes,
    AttributeSet,
    CallBase,
    Captures,
    ConstantInt,
    Function,
    GlobalValue,
    Instruction,
    Invoke,
    LandingPad,
    MemoryEffects,
    Module,
    Null,
    Phi,
)
from optpy.ir.attributes import LIVE_ON_CALL, AttributeValue
from optpy.ir.types import VOID, ArrayType, VectorType

READ, WRITE = 1, 2
READ_WRITE = READ | WRITE
_ACCESS_BY_WORD = {"none": 0, "read": READ, "write": WRITE, "readwrite": READ_WRITE}
_KINDS_OF_MEMORY = ("argmem", "errnomem", "other", "inaccessiblemem", "target_mem0", "target_mem1")

# What a call may do with a pointer's provenance. Its address alone gives no access to memory.
ESCAPES, IS_RETURNED = 1, 2

# What a bundle adds to the callee's effects. Any other tag may read and write.
_BUNDLE_ACCESS = {
    "convergencectrl": 0,
    "deactivation-symbol": 0,
    "kcfi": 0,
    "ptrauth": 0,
    "deopt": READ,
    "funclet": READ,
}

# These declare memory effects only so that passes do not move or delete them.
_NO_ACCESS = frozenset(
    "llvm.assume llvm.allow.runtime.check llvm.allow.ubsan.check llvm.pseudoprobe "
    "llvm.experimental.noalias.scope.decl".split()
)
_MARKERS = frozenset(
    "llvm.lifetime.start llvm.lifetime.end llvm.invariant.end llvm.launder.invariant.group".split()
)
_SAME_ADDRESS = frozenset(["llvm.launder.invariant.group", "llvm.strip.invariant.group"])
_SAME_OBJECT = frozenset(
    "llvm.ptrmask llvm.threadlocal.address llvm.aarch64.irg llvm.aarch64.tagp "
    "llvm.amdgcn.make.buffer.rsrc".split()
)
_VOLATILE_ARGUMENT = {
    "llvm.memcpy": 3,
    "llvm.memcpy.inline": 3,
    "llvm.memmove": 3,
    "llvm.memset": 3,
    "llvm.memset.inline": 3,
    "llvm.experimental.memset.pattern": 3,
    "llvm.matrix.column.major.load": 2,
    "llvm.matrix.column.major.store": 3,
}

# What is known of a parameter. The lowest two bits are accesses that are ruled out, and the next
# two are captures that are ruled out.
_CAPTURE_SHIFT = 2
_COPIED, _BYVAL, _RETURNED, _INITIALIZES, _ALLOCPTR, _MARKED = (1 << bit for bit in range(4, 10))
_PARAMETER_FACTS = {
    "readnone": READ_WRITE,
    "readonly": WRITE,
    "writeonly": READ,
    "byval": _COPIED | _BYVAL | (ESCAPES | IS_RETURNED) << _CAPTURE_SHIFT,
    "inalloca": _COPIED,
    "preallocated": _COPIED,
    "returned": _RETURNED,
    "initializes": _INITIALIZES,
    "allocptr": _ALLOCPTR,
}
_PROVENANCE = ("provenance", "read_provenance")
_UNKNOWN = Attributes()

SummaryOf = Callable[[Function], Summary | None]


class CallEffects:
    """Accesses are masks of `READ` and `WRITE`.

    - `name`: the library function, or the intrinsic without its type suffixes; else empty.
    - `operands`, `captures`: for each argument and bundle input, the access through it, and
      `ESCAPES` or `IS_RETURNED`. They mean something for pointers only.
    - `other`, `errno`, `hidden`: the access to memory that has escaped, to `errno`, and to
      `inaccessiblemem`. `visible` is the union of all but `hidden`.
    - `destinations`: the arguments written through, if the call writes nothing else.
    - `same_address`, `same_object`, `freed`, `volatile`: an argument's index, or None.
    - `allocation`: the words of `allockind`.
    - `summary`: the callee's, if it has narrowed all this. Its `globals` are not part of `other`.
      With `fills`, it has bytes that the callee writes before it reads them.
    """

    __slots__ = (
        "allocation",
        "attributes",
        "captures",
        "destinations",
        "errno",
        "fills",
        "freed",
        "has_by_value",
        "has_liveoncall",
        "hidden",
        "initializes",
        "is_intrinsic",
        "is_marker",
        "is_noalias",
        "is_pinned_only",
        "may_throw",
        "name",
        "operands",
        "other",
        "returns_twice",
        "same_address",
        "same_object",
        "summary",
        "visible",
        "volatile",
        "will_return",
    )

    def __init__(self, call: CallBase, table: CallTable) -> None:
        # The cache key holds the `id` of the attributes, so they must be kept alive.
        self.attributes = here = call.attributes
        callee = call.called_function
        there = _UNKNOWN if callee is None else callee.attributes
        intrinsic = call.intrinsic and _without_types(call.intrinsic)
        count = len(call.arguments)
        at_call, declared = table.parameters(here, count), table.parameters(there, count)
        either = [a | b for a, b in zip(at_call, declared, strict=True)]
        marked = [
            index
            for index, facts in enumerate(either)
            if facts & _MARKED or (callee is None and call.is_live_on_call(index))
        ]
        if table.bodies.leads_to_liveoncall(call):
            marked = list(range(count + sum(size for _, size in call.bundle_sizes)))
            self.has_liveoncall = True
        else:
            self.has_liveoncall = bool(marked)
        self.is_intrinsic = bool(intrinsic)
        self.name = "" if self.has_liveoncall else intrinsic or table.library.called_by(call)
        self.is_marker = self.name in _MARKERS
        self.is_pinned_only = self.name in _NO_ACCESS
        words = {*here.function, *there.function}
        self.may_throw = "nounwind" not in words
        self.will_return = "willreturn" in words
        self.returns_twice = "returns_twice" in words or table.bodies.returns_twice(call)
        self.volatile = _VOLATILE_ARGUMENT.get(intrinsic)
        self.is_noalias = "noalias" in here.result or "noalias" in there.result
        self.same_address = 0 if intrinsic in _SAME_ADDRESS else _first(either, _RETURNED)
        self.same_object = 0 if intrinsic in _SAME_OBJECT else self.same_address
        self.initializes = not self.has_liveoncall and _first(either, _INITIALIZES) is not None
        self.destinations: list[int] = []
        self.summary: Summary | None = None
        self.fills = False
        self._find_accesses(call, at_call, declared, table.library)
        self._find_captures(call, either)
        self._find_allocation(call, either)
        for index in marked:
            self.operands[index] |= READ
            self.captures[index] |= ESCAPES
        if self.has_liveoncall:
            self.other |= READ
            self.visible |= READ
            self.destinations = []

    def _find_accesses(
        self, call: CallBase, at_call: list[int], declared: list[int], library: Library
    ) -> None:
        by_bundles = _bundle_access(call)
        through_operands, errno, other, self.hidden = claimed_accesses(call, call.called_function)
        if self.name in ("llvm.experimental.guard", "llvm.experimental.deoptimize"):
            # These declare that they write only so that passes do not move or delete them.
            through_operands, errno, other = through_operands & READ, errno & READ, other & READ
        if self.returns_twice:
            # Anything may have been written by the time of the second return.
            other |= WRITE
        if library.names_errno and not self.is_intrinsic:
            # LLVM says that `malloc`, `free` and their wrappers write inaccessible memory only,
            # but `saved = errno; p = malloc(n); errno = saved;` needs its store.
            errno |= self.hidden & WRITE
        self.errno, self.other = errno, other
        self.has_by_value = False
        self.operands: list[int] = []
        for here, there in zip(at_call, declared, strict=True):
            access = through_operands & ~here & (~there | by_bundles)
            if (here | there) & _COPIED:
                # The copy is made at the call, whatever the callee does with it.
                access = READ if (here | there) & _BYVAL else access | READ
                self.has_by_value = True
            self.operands.append(access)
        if not ((self.errno | self.other | self.hidden) & WRITE or call.bundle_sizes):
            self.destinations = [i for i, access in enumerate(self.operands) if access & WRITE]
        for tag, count in call.bundle_sizes:
            self.operands += [through_operands & (READ if tag == "deopt" else READ_WRITE)] * count
        if through_operands & ~self.other and any(
            isinstance(type, VectorType) and type.element.is_pointer
            for type in call.function_type.parameters
        ):
            self.other |= through_operands
            self.destinations = []
        self.visible = through_operands | self.errno | self.other | READ * self.has_by_value

    def _find_captures(self, call: CallBase, parameters: list[int]) -> None:
        self.captures = [~facts >> _CAPTURE_SHIFT & (ESCAPES | IS_RETURNED) for facts in parameters]
        for tag, count in call.bundle_sizes:
            is_harmless = tag == "deopt" or self.name == "llvm.assume"
            self.captures += [0 if is_harmless else ESCAPES] * count
        only_reads = not (self.visible | self.hidden) & WRITE
        if only_reads and call.type is VOID and self.will_return and not self.may_throw:
            self.captures = [0] * len(self.captures)
        if self.name in _SAME_ADDRESS or self.name in _SAME_OBJECT:
            self.captures[0] = IS_RETURNED
        elif self.same_object is not None:
            self.captures[self.same_object] |= IS_RETURNED

    def _find_allocation(self, call: CallBase, parameters: list[int]) -> None:
        kind = function_attribute(call, "allockind")
        if self.name in ALLOCATORS:
            kind = "alloc,uninitialized"
        elif self.name == "calloc":
            kind, self.is_noalias = kind or "zeroed", True
        elif self.name in DUPLICATORS:
            kind = "alloc"
        self.allocation = (
            kind.split(",") if isinstance(kind, str) and not self.has_liveoncall else []
        )
        self.freed = _first(parameters, _ALLOCPTR) if "free" in self.allocation else None
        if self.name in DEALLOCATORS or (self.name == "free" and "free" in self.allocation):
            self.freed = 0

    def narrowed(self, call: CallBase, summary: Summary) -> CallEffects:
        """What both these effects and the callee's summary allow."""
        new = copy(self)
        new.summary = summary
        new.may_throw &= summary.may_throw
        new.will_return |= summary.will_return
        new.other = (self.visible if may_synchronize(call, self) else self.other) & summary.other
        # What attributes call `errno` or inaccessible, a body may reach through a pointer.
        new.errno &= summary.errno | summary.other
        new.hidden &= summary.hidden | summary.other
        regions = summary.arguments
        new.operands = [old & _access_to(r) for old, r in zip(self.operands, regions, strict=True)]
        new.captures = [old * r.escapes for old, r in zip(self.captures, regions, strict=True)]
        if self.same_object is None and summary.same_object is not None:
            new.same_object, new.same_address = summary.same_object, summary.same_address
        for index in (new.same_object, summary.same_object):
            if index is not None:
                new.captures[index] |= IS_RETURNED
        new.visible = new.other | new.errno
        for region in summary.globals.values():
            new.visible |= _access_to(region)
        new.destinations = []
        if not (new.visible | new.hidden) & WRITE:
            new.destinations = [i for i, access in enumerate(new.operands) if access & WRITE]
        for access in new.operands:
            new.visible |= access
        new.fills = any(each.initializes for each in (*regions, *summary.globals.values()))
        return new

    def access(self, call: CallBase) -> int:
        """The access to any memory. A volatile call also orders the accesses around it."""
        return READ_WRITE if self.is_volatile(call) else self.visible | self.hidden

    def is_volatile(self, call: CallBase) -> bool:
        if self.volatile is None:
            return False
        flag = call.operands[self.volatile]
        return not isinstance(flag, ConstantInt) or flag.value != 0


class CallTable:
    """The effects of the calls in those functions of a module that see the same library."""

    def __init__(self, library: Library, bodies: BodyFacts) -> None:
        self.library = library
        self.bodies = bodies
        self._effects: dict[tuple[object, ...], CallEffects] = {}
        self._parameters: dict[int, tuple[int, AttributeSet]] = {}

    def effects(self, call: CallBase) -> CallEffects:
        operands = call.operands
        callee = operands[-1]
        key = (
            (callee, callee.revision) if isinstance(callee, GlobalValue) else None,
            id(call.attributes),
            call.function_type,
            call.bundle_sizes,
            len(operands),
            type(call),
        )
        effects = self._effects.get(key)
        if effects is None:
            effects = self._effects[key] = CallEffects(call, self)
        return effects

    def parameters(self, attributes: Attributes, count: int) -> list[int]:
        """What the attributes say of each of the first `count` arguments, as a mask."""
        found = [0] * count
        for index, given in enumerate(attributes.parameters[:count]):
            known = self._parameters.get(id(given))
            if known is None:
                known = self._parameters[id(given)] = _parameter_facts(given), given
            found[index] = known[0]
        return found


class _SummarizedCallTable(CallTable):
    def __init__(self, library: Library, bodies: BodyFacts, summary_of: SummaryOf) -> None:
        super().__init__(library, bodies)
        self._summary_of = summary_of
        self._narrowed: dict[CallEffects, CallEffects] = {}

    def effects(self, call: CallBase) -> CallEffects:
        declared = CallTable.effects(self, call)
        effects = self._narrowed.get(declared)
        if effects is None:
            callee = call.called_function
            if callee is None or not _runs_only_the_body(call, callee, declared):
                effects = declared
            elif summary := self._summary_of(callee):
                effects = declared.narrowed(call, summary)
            else:
                # A function in a cycle may have a summary later.
                return declared
            self._narrowed[declared] = effects
        return effects


class CallTables:
    """A `CallTable` for each function of a module. `summary_of` narrows their effects."""

    def __init__(
        self, module: Module, bodies: BodyFacts | None = None, summary_of: SummaryOf | None = None
    ) -> None:
        self._module = module
        self._summary_of = summary_of
        self._bodies = bodies or BodyFacts(module)
        self._by_attributes: dict[AttributeSet, CallTable] = {}
        self._by_disabled: dict[tuple[str, ...], CallTable] = {}

    def of(self, caller: Function) -> CallTable:
        attributes = caller.attributes.function
        table = self._by_attributes.get(attributes)
        if table is None:
            disabled = disabled_builtins(caller)
            table = self._by_disabled.get(disabled) or self._new(Library(self._module, disabled))
            self._by_attributes[attributes] = self._by_disabled[disabled] = table
        return table

    def _new(self, library: Library) -> CallTable:
        if self._summary_of is None:
            return CallTable(library, self._bodies)
        return _SummarizedCallTable(library, self._bodies, self._summary_of)


def may_synchronize(call: CallBase, effects: CallEffects) -> bool:
    """Whether other threads may access any shared memory, although the attributes deny it.

    LLVM infers `memory(argmem: readwrite)` for a function that locks or unlocks its argument.
    """
    callee = call.called_function
    return (
        effects.visible == READ_WRITE
        and callee is not None
        and not callee.is_declaration
        and not call.has_attribute("nosync")
    )


def claimed_accesses(call: CallBase, callee: Function | None) -> list[int]:
    """What `memory(...)` allows both at the call and on `callee`, in the order of `_accesses`."""
    declared = _accesses((_UNKNOWN if callee is None else callee.attributes).function)
    by_bundles = _bundle_access(call)
    return [
        here & (there | by_bundles)
        for here, there in zip(_accesses(call.attributes.function), declared, strict=True)
    ]


def function_attribute(call: CallBase, name: str) -> AttributeValue:
    """The argument of an attribute of the call, or else of its callee."""
    value = call.attributes.function.get(name)
    callee = call.called_function
    return callee.attributes.function.get(name) if value is None and callee else value


# Besides `invoke`, these are the terminators for which `terminator_may_throw` can be true.
UNWINDING_OPCODES = frozenset(["resume", "cleanupret", "catchswitch"])


def terminator_may_throw(terminator: Instruction) -> bool:
    """Whether an exception can leave the function here, along no edge of the CFG."""
    if isinstance(terminator, Invoke):
        pad = terminator.unwind_destination.first
        while isinstance(pad, Phi):
            pad = pad.next
        if not isinstance(pad, LandingPad) or pad.is_cleanup:
            return False
        # The unwinder may skip a pad unless it has `catch ptr null` or an empty filter.
        return not any(
            clause.type.count == 0
            if isinstance(clause.type, ArrayType)
            else isinstance(clause, Null)
            for clause in pad.operands
        )
    if terminator.opcode in ("cleanupret", "catchswitch"):
        return getattr(terminator, "unwind_destination", None) is None
    return terminator.opcode == "resume"


def _runs_only_the_body(call: CallBase, callee: Function, effects: CallEffects) -> bool:
    """A runtime, a bundle or the library's meaning of a name may add to what the body does."""
    if callee.is_declaration or effects.has_liveoncall or effects.returns_twice:
        return False
    if call.bundle_sizes or effects.name or effects.allocation:
        return False
    pairs = map(call.argument_attributes, range(len(call.arguments)))
    return not effects.has_by_value or all(
        here.get(name) in (None, there.get(name))
        for here, there in pairs
        for name in ("byval", "inalloca", "preallocated")
    )


def _access_to(region: Region) -> int:
    return READ * bool(region.reads) | WRITE * bool(region.writes)


def _first(parameters: list[int], fact: int) -> int | None:
    for index, facts in enumerate(parameters):
        if facts & fact:
            return index
    return None


def _bundle_access(call: CallBase) -> int:
    access = 0
    for tag, _ in call.bundle_sizes:
        access |= _BUNDLE_ACCESS.get(tag, READ_WRITE)
    return 0 if access and call.intrinsic == "llvm.assume" else access


def _accesses(attributes: AttributeSet) -> tuple[int, ...]:
    """The access to `argmem`, to `errnomem`, to other memory, and to inaccessible memory."""
    effects = attributes.get("memory")
    if not isinstance(effects, MemoryEffects):
        return (READ_WRITE,) * 4
    listed = dict(effects.locations)
    found = [_ACCESS_BY_WORD[listed.get(kind, effects.default)] for kind in _KINDS_OF_MEMORY]
    return (*found[:3], found[3] | found[4] | found[5])


def _parameter_facts(attributes: AttributeSet) -> int:
    facts = _MARKED if LIVE_ON_CALL in attributes.strings else 0
    for name in attributes:
        facts |= _PARAMETER_FACTS.get(name, 0)
    captures = attributes.get("captures")
    if isinstance(captures, Captures) and captures.other.isdisjoint(_PROVENANCE):
        ruled_out = ESCAPES | IS_RETURNED * captures.returned.isdisjoint(_PROVENANCE)
        facts |= ruled_out << _CAPTURE_SHIFT
    return facts


def _without_types(intrinsic: str) -> str:
    """`llvm.memset.inline` for `llvm.memset.inline.p0.i64`."""
    words = intrinsic.split(".")
    for index, word in enumerate(words):
        width = word.removeprefix("nx").removeprefix("b")
        if index > 1 and width[:1] in "pivfa" and width[1:2].isdigit():
            return ".".join(words[:index])
    return intrinsic
