"""What a call may do, from its attributes, its callee's, its bundles, the library and `BodyFacts`.

A `liveoncall` argument overrides all else: a runtime may follow it before the callee starts. Such
a call may read all memory reachable from its marked arguments. It counts as no library function or
intrinsic, so that nothing removes or rewrites it. If the callee may itself make such a call, every
operand counts as marked.
"""

from __future__ import annotations

from copy import copy
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from optpy.analysis.calls.call_attributes import (
    ALLOCPTR,
    BYVAL,
    CAPTURE_SHIFT,
    COPIED,
    ESCAPES,
    INITIALIZES,
    IS_RETURNED,
    MARKED,
    NO_CALLEE,
    READ,
    READ_WRITE,
    RETURNED,
    WRITE,
    bundle_access,
    function_attribute,
)
from optpy.analysis.calls.library_calls import ALLOCATORS, DEALLOCATORS, DUPLICATORS
from optpy.analysis.calls.summary import Region, Summary
from optpy.ir import CallBase, ConstantInt, Function
from optpy.ir.instructions.instruction import form_of
from optpy.ir.types import VOID, VectorType

if TYPE_CHECKING:
    from optpy.analysis.calls.call_tables import CallTable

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
        "_form",
        "allocation",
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
        # The cache key holds the `id` of the form, so it must be kept alive.
        self._form = form_of(call)
        here, callee = call.attributes, call.called_function
        there = NO_CALLEE if callee is None else callee.attributes
        intrinsic = _without_types(call.intrinsic)
        count = len(call.arguments)
        at_call = table.decoder.parameters(here, count)
        declared = table.decoder.parameters(there, count)
        either = list(map(or_, at_call, declared))
        anywhere = reduce(or_, either, 0)
        marked = []
        if anywhere & MARKED or callee is None:
            marked = list(filter(call.is_live_on_call, range(count)))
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
        returned = _first(either, RETURNED) if anywhere & RETURNED else None
        self.same_address = 0 if intrinsic in _SAME_ADDRESS else returned
        self.same_object = 0 if intrinsic in _SAME_OBJECT else self.same_address
        self.initializes = not self.has_liveoncall and bool(anywhere & INITIALIZES)
        self.destinations: list[int] = []
        self.summary: Summary | None = None
        self.fills = False
        self._find_accesses(call, callee, at_call, declared, table)
        self._find_captures(call, either)
        kind = function_attribute(call, "allockind") if "allockind" in words else None
        self._find_allocation(kind, either)
        for index in marked:
            self.operands[index] |= READ
            self.captures[index] |= ESCAPES
        if self.has_liveoncall:
            self.other |= READ
            self.visible |= READ
            self.destinations = []

    def _find_accesses(
        self,
        call: CallBase,
        callee: Function | None,
        at_call: list[int],
        declared: list[int],
        table: CallTable,
    ) -> None:
        by_bundles = bundle_access(call)
        through_operands, errno, other, self.hidden = table.decoder.claimed_accesses(call, callee)
        if self.name in ("llvm.experimental.guard", "llvm.experimental.deoptimize"):
            # These declare that they write only so that passes do not move or delete them.
            through_operands, errno, other = through_operands & READ, errno & READ, other & READ
        if self.returns_twice:
            # Anything may have been written by the time of the second return.
            other |= WRITE
        if table.library.names_errno and not self.is_intrinsic:
            # LLVM says that `malloc`, `free` and their wrappers write inaccessible memory only,
            # but `saved = errno; p = malloc(n); errno = saved;` needs its store.
            errno |= self.hidden & WRITE
        self.errno, self.other = errno, other
        self.has_by_value = False
        self.operands: list[int] = []
        for here, there in zip(at_call, declared, strict=True):
            access = through_operands & ~here & (~there | by_bundles)
            if (here | there) & COPIED:
                # The copy is made at the call, whatever the callee does with it.
                access = READ if (here | there) & BYVAL else access | READ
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
        self.captures = [~facts >> CAPTURE_SHIFT & (ESCAPES | IS_RETURNED) for facts in parameters]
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

    def _find_allocation(self, kind: object, parameters: list[int]) -> None:
        if self.name in ALLOCATORS:
            kind = "alloc,uninitialized"
        elif self.name == "calloc":
            kind, self.is_noalias = kind or "zeroed", True
        elif self.name in DUPLICATORS:
            kind = "alloc"
        self.allocation = (
            kind.split(",") if isinstance(kind, str) and not self.has_liveoncall else []
        )
        self.freed = _first(parameters, ALLOCPTR) if "free" in self.allocation else None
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


def _access_to(region: Region) -> int:
    return READ * bool(region.reads) | WRITE * bool(region.writes)


def _first(parameters: list[int], fact: int) -> int | None:
    for index, facts in enumerate(parameters):
        if facts & fact:
            return index
    return None


def _without_types(intrinsic: str) -> str:
    """`llvm.memset.inline` for `llvm.memset.inline.p0.i64`."""
    words = intrinsic.split(".") if intrinsic else []
    for index, word in enumerate(words):
        width = word.removeprefix("nx").removeprefix("b")
        if index > 1 and width[:1] in "pivfa" and width[1:2].isdigit():
            return ".".join(words[:index])
    return intrinsic
