"""Give the declarations of library functions the attributes that the library promises.

    declare i64 @strlen(ptr)    ; gets nounwind, memory(argmem: read), captures(none), ...

Nothing is said of a function whose name is the library's but whose type is not, or that the target
lacks. Any declaration also gets what its own attributes imply, such as `nofree` if it only reads.
"""

from __future__ import annotations

from collections.abc import Iterator

from optpy.analysis.calls import CallTables, LiveOnCallReach, names_errno
from optpy.ir import Attributes, AttributeSet, Function, MemoryEffects, Module
from optpy.ir.instructions.calls import function_behind
from optpy.passapi import Context, module_pass
from optpy.passes.inferattrs.table import HEAP_FUNCTIONS, TABLE, Promises
from optpy.transforms.attribute_order import FUNCTION_ATTRIBUTES, PARAMETER_ATTRIBUTES, in_order

# The verifier allows a parameter only one of the first three, and no `writable` with `readonly`.
_ACCESSES = ("readnone", "readonly", "writeonly", "writable")


@module_pass("inferattrs", parameters=())
def run(module: Module, context: Context) -> bool:
    """Give declarations of library functions their attributes."""
    reach = LiveOnCallReach(module)
    # A runtime may read through a `liveoncall` argument, whatever the library promises.
    marked = {*reach.functions, *(function_behind(call.callee) for call in reach.calls)}
    changed = False
    for function in module.functions:
        if not function.is_declaration or function.is_intrinsic or function in marked:
            continue
        new = old = function.attributes
        if "optnone" in old.function:
            continue
        if promises := _promises_of(function, context):
            promises = _true_in(module, function.name, promises)
            new = _with_promises(old, _expressible(promises, function, context))
            if module.flag("RtLibUseGOT") is not None:
                new = new.with_function(new.function.adding("nonlazybind"))
        implied = [
            name
            for name in _implied(new.function)
            if context.may_create(f"attribute={name}", function)
        ]
        united = _united(new.function, AttributeSet(implied))
        new = new.with_function(in_order(united, FUNCTION_ATTRIBUTES))
        if new != old:
            context.remark("Inferred", function, "inferred attributes of ", function)
            context.count("Number of declarations given attributes")
            function.attributes, changed = new, True
    return changed


def _promises_of(function: Function, context: Context) -> Promises | None:
    promises = TABLE.get(function.name)
    if promises is None or "nobuiltin" in function.attributes.function:
        return None
    library = context.module_analysis(CallTables).of(function).library
    is_library = library.has(function.name, function.function_type, promises.prototype)
    return promises if is_library else None


def _true_in(module: Module, name: str, promises: Promises) -> Promises:
    """LLVM's `memory` is too narrow for a program that replaces `malloc`, or looks at `errno`."""
    attributes = promises.function
    memory = attributes.get("memory")
    if not isinstance(memory, MemoryEffects):
        return promises
    uses_heap = name in HEAP_FUNCTIONS
    heap = map(module.get_function, HEAP_FUNCTIONS if uses_heap else ())
    if any(each and not each.is_declaration for each in heap):
        # `strdup` calls the program's `malloc`, which may access any global.
        attributes = attributes.without("memory")
    elif (uses_heap or name == "strcoll") and names_errno(module):
        # In `saved = errno; free(p); errno = saved;` the store is needed.
        locations = (*memory.locations, ("errnomem", "readwrite"))
        attributes = attributes.adding("memory", MemoryEffects(memory.default, locations))
    return promises._replace(function=attributes)


def _expressible(promises: Promises, function: Function, context: Context) -> Promises:
    """Without what the output's syntax lacks. `memory` and `captures` have older spellings."""

    def kept(attributes: AttributeSet) -> AttributeSet:
        words = {name: name for name in attributes if name not in ("memory", "captures")}
        memory = attributes.get("memory")
        if isinstance(memory, MemoryEffects) and "errnomem" in dict(memory.locations):
            words["memory"] = "errnomem"
        may_create = context.may_create
        return attributes.without(
            *(name for name, word in words.items() if not may_create(f"attribute={word}", function))
        )

    return Promises(promises.prototype, kept(promises.function), tuple(map(kept, promises.values)))


def _with_promises(attributes: Attributes, promises: Promises) -> Attributes:
    function = _united(attributes.function, promises.function)
    stated, promised = attributes.function.get("memory"), promises.function.get("memory")
    if isinstance(stated, MemoryEffects) and isinstance(promised, MemoryEffects):
        function = function.adding("memory", _intersection(stated, promised))
    if any("writable" in each for each in attributes.parameters):
        # The verifier wants `memory` to allow the write.
        function = function.adding("memory", stated) if stated else function.without("memory")
    attributes = attributes.with_function(function)
    for index, added in enumerate(promises.values, -1):
        old = attributes.result if index < 0 else attributes.parameter(index)
        if any(name in old for name in _ACCESSES):
            added = added.without(*_ACCESSES)
        if any("returned" in each for each in attributes.parameters):
            added = added.without("returned")
        new = in_order(_united(old, added), PARAMETER_ATTRIBUTES)
        if new != old:
            is_result = index < 0
            attributes = (
                attributes.with_result(new) if is_result else attributes.with_parameter(index, new)
            )
    return attributes


def _united(stated: AttributeSet, added: AttributeSet) -> AttributeSet:
    """Where both have an attribute, the argument that was stated stays."""
    values = {name: each.get(name) for each in (added, stated) for name in each}
    return AttributeSet(values, {**added.strings, **stated.strings})


def _intersection(first: MemoryEffects, second: MemoryEffects) -> MemoryEffects:
    def both(a: str, b: str) -> str:
        return "".join(word for word in ("read", "write") if word in a and word in b) or "none"

    default = both(first.default, second.default)
    places = sorted({place for place, _ in first.locations + second.locations}, key=_place_order)
    accesses = ((place, both(first.access(place), second.access(place))) for place in places)
    return MemoryEffects(default, tuple(pair for pair in accesses if pair[1] != default))


def _place_order(place: str) -> tuple[bool, bool, str]:
    return place != "argmem", place != "inaccessiblemem", place


def _implied(attributes: AttributeSet) -> Iterator[str]:
    memory = attributes.get("memory")
    if isinstance(memory, MemoryEffects):
        accesses = {memory.default, *dict(memory.locations).values()}
        if accesses == {"none"} and "convergent" not in attributes:
            yield "nosync"
        if accesses <= {"none", "read"}:
            yield "nofree"
    if "willreturn" in attributes:
        yield "mustprogress"
