"""What a call may do, from its attributes, its callee's, its bundles and the library.

Calls that say the same share one `CallEffects`, so the attributes are read once.

A `liveoncall` argument overrides all else: a runtime may follow it before the callee starts. Such
a call may read whatever its marked arguments lead to, and is no longer known as a library function
or an intrinsic, so that nothing removes or rewrites it.
"""

from __future__ import annotations

from optpy.analysis.library import (
    ALLOCATORS,
    DEALLOCATORS,
    DUPLICATORS,
    Library,
    disabled_builtins,
)
from optpy.ir import (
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
from optpy.ir.attributes import AttributeValue
from optpy.ir.types import VOID, ArrayType, VectorType

READ, WRITE = 1, 2
READ_WRITE = READ | WRITE
_ACCESS = {"none": 0, "read": READ, "write": WRITE, "readwrite": READ_WRITE}
_KINDS_OF_MEMORY = ("argmem", "errnomem", "other", "inaccessiblemem", "target_mem0", "target_mem1")

# What a call may do with a pointer's provenance. Its address alone gives no access to memory.
ESCAPES, IS_RETURNED = 1, 2

# What a bundle adds to the callee's effects. Any other tag may read and write.
_BUNDLE_ACCESS = dict.fromkeys(["convergencectrl", "deactivation-symbol", "kcfi", "ptrauth"], 0)
_BUNDLE_ACCESS.update(deopt=READ, funclet=READ)

# These claim effects only to stay where they are.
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
_BY_VALUE = ("byval", "inalloca", "preallocated")


class CallEffects:
    """Accesses are masks of `READ` and `WRITE`.

    - `name`: the library function, or the intrinsic without its type suffixes; else empty.
    - `operands`, `captures`: for each argument and bundle input, the access through it, and
      `ESCAPES` or `IS_RETURNED`. They mean something for pointers only.
    - `other`, `errno`, `hidden`: the access to memory that has escaped, to `errno`, and to memory
      that the module cannot name. `visible` joins all but `hidden`.
    - `destinations`: the arguments written through, if the call writes nothing else.
    - `same_address`, `same_object`, `freed`, `volatile`: an argument's index, or None.
    - `allocation`: the words of `allockind`.
    """

    __slots__ = (
        "allocation",
        "attributes",
        "captures",
        "destinations",
        "errno",
        "freed",
        "has_by_value",
        "hidden",
        "initializes",
        "is_intrinsic",
        "is_marked",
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
        "visible",
        "volatile",
        "will_return",
    )

    def __init__(self, call: CallBase, library: Library) -> None:
        # Held so that its `id`, which is part of the key of this object, stays its own.
        self.attributes = call.attributes
        intrinsic = _without_types(call.intrinsic)
        count = len(call.arguments)
        marked = [index for index in range(count) if call.is_live_on_call(index)]
        parameters = [call.argument_attributes(index) for index in range(count)]
        self.is_marked = bool(marked)
        self.is_intrinsic = bool(intrinsic)
        self.name = "" if marked else intrinsic or library.called_by(call)
        self.is_marker = self.name in _MARKERS
        self.is_pinned_only = self.name in _NO_ACCESS
        self.may_throw = not call.has_attribute("nounwind")
        self.will_return = call.has_attribute("willreturn")
        self.returns_twice = call.has_attribute("returns_twice")
        self.volatile = _VOLATILE_ARGUMENT.get(intrinsic)
        callee = call.called_function
        self.is_noalias = "noalias" in call.attributes.result or (
            callee is not None and "noalias" in callee.attributes.result
        )
        self.same_address = 0 if intrinsic in _SAME_ADDRESS else _first(parameters, "returned")
        self.same_object = 0 if intrinsic in _SAME_OBJECT else self.same_address
        self.initializes = not marked and _first(parameters, "initializes") is not None
        self.destinations: list[int] = []
        self._find_accesses(call, parameters)
        self._find_captures(call, parameters)
        self._find_allocation(call, parameters)
        for index in marked:
            self.operands[index] |= READ
            self.captures[index] |= ESCAPES
            self.other |= READ
            self.visible |= READ
            self.destinations = []

    def _find_accesses(self, call: CallBase, parameters: list[_Parameter]) -> None:
        by_bundles = 0
        if self.name != "llvm.assume":
            for tag, _ in call.bundle_sizes:
                by_bundles |= _BUNDLE_ACCESS.get(tag, READ_WRITE)
        callee = call.called_function
        declared = _accesses(None if callee is None else callee.attributes.function)
        if self.name in ("llvm.experimental.guard", "llvm.experimental.deoptimize"):
            declared = [READ, READ, READ, READ_WRITE, READ, READ]
        elif self.name == "llvm.invariant.start":
            declared = [READ, 0, 0, WRITE, 0, 0]
        through_operands, self.errno, self.other, *hidden = (
            here & (there | by_bundles)
            for here, there in zip(_accesses(call.attributes.function), declared, strict=True)
        )
        self.hidden = hidden[0] | hidden[1] | hidden[2]
        self.has_by_value = False
        self.operands: list[int] = []
        written = []
        for index, (here, there) in enumerate(parameters):
            access = through_operands & _allowed(here) & (_allowed(there) | by_bundles)
            if "byval" in here or "byval" in there:
                access = 0
            if any(name in here or name in there for name in _BY_VALUE):
                # The copy is made at the call, whatever the callee does with it.
                access |= READ
                self.has_by_value = True
            self.operands.append(access)
            if access & WRITE:
                written.append(index)
        for tag, count in call.bundle_sizes:
            self.operands += [through_operands & (READ if tag == "deopt" else READ_WRITE)] * count
        if any(
            isinstance(type, VectorType) and type.element.is_pointer
            for type in call.function_type.parameters
        ):
            self.other |= through_operands
        self.visible = through_operands | self.errno | self.other | READ * self.has_by_value
        writes_elsewhere = (self.errno | self.other | self.hidden) & WRITE or call.bundle_sizes
        self.destinations = [] if writes_elsewhere else written

    def _find_captures(self, call: CallBase, parameters: list[_Parameter]) -> None:
        self.captures = [
            0 if "byval" in here or "byval" in there else _captured(here) & _captured(there)
            for here, there in parameters
        ]
        for tag, count in call.bundle_sizes:
            self.captures += [
                0 if tag == "deopt" or self.name == "llvm.assume" else ESCAPES
            ] * count
        only_reads = not (self.visible | self.hidden) & WRITE
        if only_reads and call.type is VOID and self.will_return and not self.may_throw:
            self.captures = [0] * len(self.captures)
        if self.name in _SAME_ADDRESS or self.name in _SAME_OBJECT:
            self.captures[0] = IS_RETURNED
        elif self.same_object is not None:
            self.captures[self.same_object] |= IS_RETURNED

    def _find_allocation(self, call: CallBase, parameters: list[_Parameter]) -> None:
        kind = function_attribute(call, "allockind")
        if self.name in ALLOCATORS:
            kind = "alloc,uninitialized"
        elif self.name in DUPLICATORS:
            kind = "alloc"
        self.allocation = kind.split(",") if isinstance(kind, str) and not self.is_marked else []
        self.freed = _first(parameters, "allocptr") if "free" in self.allocation else None
        if self.name in DEALLOCATORS:
            self.freed = 0

    def is_volatile(self, call: CallBase) -> bool:
        if self.volatile is None:
            return False
        flag = call.operands[self.volatile]
        return not isinstance(flag, ConstantInt) or flag.value != 0


class CallTable:
    """The effects of the calls in those functions of a module that see the same library."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._effects: dict[tuple[object, ...], CallEffects] = {}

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
            effects = self._effects[key] = CallEffects(call, self.library)
        return effects


class CallTables:
    """A `CallTable` for each function of a module."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._by_attributes: dict[AttributeSet, CallTable] = {}
        self._by_disabled: dict[tuple[str, ...], CallTable] = {}

    def of(self, caller: Function) -> CallTable:
        attributes = caller.attributes.function
        table = self._by_attributes.get(attributes)
        if table is None:
            disabled = disabled_builtins(caller)
            table = self._by_disabled.get(disabled) or CallTable(Library(self._module, disabled))
            self._by_attributes[attributes] = self._by_disabled[disabled] = table
        return table


def function_attribute(call: CallBase, name: str) -> AttributeValue:
    """The argument of an attribute of the call, or else of its callee."""
    value = call.attributes.function.get(name)
    callee = call.called_function
    return callee.attributes.function.get(name) if value is None and callee else value


def terminator_may_throw(terminator: Instruction) -> bool:
    """Whether an exception can leave the function here, along no edge of the CFG."""
    if isinstance(terminator, Invoke):
        pad = terminator.unwind_destination.first
        while isinstance(pad, Phi):
            pad = pad.next
        if not isinstance(pad, LandingPad) or pad.is_cleanup:
            return False
        # The unwinder passes over a pad unless it has `catch ptr null` or an empty filter.
        return not any(
            clause.type.count == 0
            if isinstance(clause.type, ArrayType)
            else isinstance(clause, Null)
            for clause in pad.operands
        )
    if terminator.opcode in ("cleanupret", "catchswitch"):
        return getattr(terminator, "unwind_destination", None) is None
    return terminator.opcode == "resume"


_Parameter = tuple[AttributeSet, AttributeSet]


def _first(parameters: list[_Parameter], name: str) -> int | None:
    for index, (here, there) in enumerate(parameters):
        if name in here or name in there:
            return index
    return None


def _accesses(attributes: AttributeSet | None) -> list[int]:
    effects = None if attributes is None else attributes.get("memory")
    if not isinstance(effects, MemoryEffects):
        return [READ_WRITE] * len(_KINDS_OF_MEMORY)
    listed = dict(effects.locations)
    return [_ACCESS[listed.get(kind, effects.default)] for kind in _KINDS_OF_MEMORY]


def _allowed(attributes: AttributeSet) -> int:
    if "readnone" in attributes:
        return 0
    return READ if "readonly" in attributes else WRITE if "writeonly" in attributes else READ_WRITE


def _captured(attributes: AttributeSet) -> int:
    captures = attributes.get("captures")
    if not isinstance(captures, Captures):
        return ESCAPES | IS_RETURNED
    if not captures.other.isdisjoint(("provenance", "read_provenance")):
        return ESCAPES | IS_RETURNED
    return 0 if captures.returned.isdisjoint(("provenance", "read_provenance")) else IS_RETURNED


def _without_types(intrinsic: str) -> str:
    """`llvm.memset.inline` for `llvm.memset.inline.p0.i64`."""
    words = intrinsic.split(".")
    for index, word in enumerate(words):
        width = word.removeprefix("nx").removeprefix("b")
        if index > 1 and width[:1] in "pivfa" and width[1:2].isdigit():
            return ".".join(words[:index])
    return intrinsic
