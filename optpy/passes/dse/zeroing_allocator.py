"""The function that allocates as a given call does, but returns zeroed memory.

It must be sure to exist when the program is linked, and be called as the target expects. The call
of the allocator shows how: both come from one library, and take arguments of the same types.
"""

from __future__ import annotations

from typing import cast

from optpy.analysis.calls import CallTable, has_mark
from optpy.ir import (
    Attributes,
    AttributeSet,
    Call,
    ConstantInt,
    Function,
    FunctionType,
    GlobalValue,
    MemoryEffects,
    Module,
)
from optpy.passapi import Context

_ZEROED_VARIANT = "alloc-variant-zeroed"
# These say where and how wide a value is passed, so a call and its callee must agree on them.
_PASSING = ("inreg", "signext", "zeroext", "noext", "byval", "byref", "sret", "inalloca", "nest")

_CALLOC_ATTRIBUTES = AttributeSet(
    {
        "nofree": None,
        "nounwind": None,
        "willreturn": None,
        "allockind": "alloc,zeroed",
        "allocsize": (0, 1),
        "memory": MemoryEffects("none", (("inaccessiblemem", "readwrite"),)),
    },
    {"alloc-family": "malloc"},
)


def zeroing_allocator(call: Call, calls: CallTable, context: Context) -> Function | None:
    """A function of the module, or a declaration that is yet to be added to it."""
    module = context.module
    allocator, caller = cast(Function, call.called_function), cast(Function, call.function)
    is_malloc = calls.effects(call).name == "malloc"
    wanted = _calloc(call, allocator, module) if is_malloc else _variant(call, allocator)
    if wanted is None or (is_malloc and not calls.library.has("calloc", wanted.function_type)):
        return None
    if caller.name in ("calloc", wanted.name):
        return None
    existing = module.get(wanted.name)
    if existing is None:
        # If the module defines the allocator or imports it by name, no library has the variant.
        is_imported = any(
            key.startswith("wasm-import") for key in allocator.attributes.function.strings
        )
        return wanted if allocator.is_declaration and not is_imported else None
    if not existing.is_declaration:
        # What `_may_call` finds depends on which functions are done already; see `Row.is_local`.
        context.notes["reads other bodies"] = True
    if (
        not isinstance(existing, Function)
        or existing.function_type is not wanted.function_type
        or passing_attributes(existing) != passing_attributes(wanted)
        or existing.linkage == "extern_weak"
        or has_mark(existing.attributes)
        or _may_call(existing, caller)
    ):
        return None
    # The program's own `free` would not know what to do with memory from the library's `calloc`.
    is_foreign = existing.has_local_linkage or existing.is_declaration > allocator.is_declaration
    return None if is_malloc and is_foreign else existing


def passing_attributes(function: Function) -> Attributes:
    """The function's ABI attributes, which every call of it must repeat."""
    attributes = Attributes(result=_only_passing(function.attributes.result))
    for index, given in enumerate(function.attributes.parameters):
        attributes = attributes.with_parameter(index, _only_passing(given))
    return attributes


def _calloc(call: Call, malloc: Function, module: Module) -> Function | None:
    size = call.arguments[0].type
    first = _only_passing(*call.argument_attributes(0)).adding("noundef")
    # With `-mregparm=N`, the library takes its first N arguments in registers.
    flag = module.flag("NumRegisterParameters")
    registers = flag.value if isinstance(flag, ConstantInt) else 0
    if ("inreg" in first) != (registers > 0):
        return None
    result = _only_passing(call.attributes.result, malloc.attributes.result)
    attributes = Attributes(
        _CALLOC_ATTRIBUTES,
        result.adding("noalias").adding("noundef"),
        (first, first if registers > 1 else first.without("inreg")),
    )
    return _declaration("calloc", FunctionType(call.type, [size, size]), attributes, call)


def _variant(call: Call, allocator: Function) -> Function | None:
    here, there = call.attributes.function, allocator.attributes.function
    name = here.strings.get(_ZEROED_VARIANT) or there.strings.get(_ZEROED_VARIANT)
    if not name or allocator.function_type.is_vararg:
        return None
    kinds = str(there.get("allockind") or "alloc").split(",")
    zeroed = dict.fromkeys(kind for kind in [*kinds, "zeroed"] if kind != "uninitialized")
    attributes = allocator.attributes.with_function(
        there.adding("allockind", ",".join(zeroed)).without_string(_ZEROED_VARIANT)
    )
    return _declaration(name, allocator.function_type, attributes, call)


def _declaration(name: str, type: FunctionType, attributes: Attributes, like: Call) -> Function:
    function = Function(name, type, address_space=cast(Function, like.callee).type.address_space)
    function.attributes = attributes
    function.calling_convention = like.calling_convention
    return function


def _only_passing(*sets: AttributeSet) -> AttributeSet:
    return AttributeSet(
        {name: each.get(name) for each in sets for name in each if name in _PASSING}
    )


def _may_call(function: Function, callee: Function) -> bool:
    """Whether `function` may reach `callee`, as a `calloc` built on `malloc` and `memset` does."""
    reached: list[GlobalValue] = [function]
    seen = set(reached)
    for value in reached:
        fresh = [each for each in value.referenced_globals() if each not in seen]
        seen.update(fresh)
        reached += fresh
    return callee in seen
