"""What the attributes and the operand bundles of a call claim, as masks.

This is the one place that decodes `memory(...)` and `captures(...)`.
"""

from __future__ import annotations

from operator import and_

from optpy.ir import Attributes, AttributeSet, CallBase, Captures, Function, MemoryEffects
from optpy.ir.attributes import LIVE_ON_CALL, AttributeValue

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

# What is known of a parameter. The lowest two bits are accesses that are ruled out, and the next
# two are captures that are ruled out.
CAPTURE_SHIFT = 2
COPIED, BYVAL, RETURNED, INITIALIZES, ALLOCPTR, MARKED = (1 << bit for bit in range(4, 10))
_PARAMETER_FACTS = {
    "readnone": READ_WRITE,
    "readonly": WRITE,
    "writeonly": READ,
    "byval": COPIED | BYVAL | (ESCAPES | IS_RETURNED) << CAPTURE_SHIFT,
    "inalloca": COPIED,
    "preallocated": COPIED,
    "returned": RETURNED,
    "initializes": INITIALIZES,
    "allocptr": ALLOCPTR,
}
_PROVENANCE = ("provenance", "read_provenance")
NO_CALLEE = Attributes()


class AttributeDecoder:
    """Decodes each set of attributes once. It keeps them, so that their `id`s stay theirs."""

    def __init__(self) -> None:
        self._parameters: dict[int, tuple[int, AttributeSet]] = {}
        self._accesses: dict[int, tuple[tuple[int, ...], AttributeSet]] = {}

    def parameters(self, attributes: Attributes, count: int) -> list[int]:
        """What the attributes say of each of the first `count` arguments."""
        found = [0] * count
        for index, given in enumerate(attributes.parameters[:count]):
            known = self._parameters.get(id(given))
            if known is None:
                known = self._parameters[id(given)] = _parameter_facts(given), given
            found[index] = known[0]
        return found

    def claimed_accesses(self, call: CallBase, callee: Function | None) -> list[int]:
        """The access to `argmem`, to `errnomem`, to other memory, and to inaccessible memory.

        It is what `memory(...)` allows both at the call and on `callee`.
        """
        at_call = self._accesses_of(call.attributes.function)
        declared = self._accesses_of((NO_CALLEE if callee is None else callee.attributes).function)
        if by_bundles := bundle_access(call):
            declared = tuple(access | by_bundles for access in declared)
        return list(map(and_, at_call, declared))

    def _accesses_of(self, attributes: AttributeSet) -> tuple[int, ...]:
        known = self._accesses.get(id(attributes))
        if known is None:
            known = self._accesses[id(attributes)] = _accesses(attributes), attributes
        return known[0]


def function_attribute(call: CallBase, name: str) -> AttributeValue:
    """The argument of an attribute of the call, or else of its callee."""
    value = call.attributes.function.get(name)
    callee = call.called_function
    return callee.attributes.function.get(name) if value is None and callee else value


def bundle_access(call: CallBase) -> int:
    access = 0
    for tag, _ in call.bundle_sizes:
        access |= _BUNDLE_ACCESS.get(tag, READ_WRITE)
    return 0 if access and call.intrinsic == "llvm.assume" else access


def writes_only_arguments(callee: Function) -> bool:
    """Whether its `memory(...)` lets it write through its arguments, and nowhere else."""
    arguments, errno, other, inaccessible = _accesses(callee.attributes.function)
    return bool(arguments & ~(errno | other | inaccessible) & WRITE)


def _accesses(attributes: AttributeSet) -> tuple[int, ...]:
    effects = attributes.get("memory")
    if not isinstance(effects, MemoryEffects):
        return (READ_WRITE,) * 4
    listed = dict(effects.locations)
    found = [_ACCESS_BY_WORD[listed.get(kind, effects.default)] for kind in _KINDS_OF_MEMORY]
    return (*found[:3], found[3] | found[4] | found[5])


def _parameter_facts(attributes: AttributeSet) -> int:
    facts = MARKED if LIVE_ON_CALL in attributes.strings else 0
    for name in attributes:
        facts |= _PARAMETER_FACTS.get(name, 0)
    captures = attributes.get("captures")
    if isinstance(captures, Captures) and captures.other.isdisjoint(_PROVENANCE):
        ruled_out = ESCAPES | IS_RETURNED * captures.returned.isdisjoint(_PROVENANCE)
        facts |= ruled_out << CAPTURE_SHIFT
    return facts
