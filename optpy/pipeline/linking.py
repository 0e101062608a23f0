"""`-link`: LLVM's linker, corrected for `liveoncall` and `!llvm.used.conditional`.

The linker copies a declaration or a discardable definition only if code refers to it, and leaves
`null` in metadata that names the others, so we add references to the inputs. It keeps only one
set of attributes for each name, and it concatenates lists, so that one module's conditional entry
would weaken another's `llvm.used`. We fix those two in the result.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence

from optpy.analysis.globals import (
    CONDITIONAL_LIST,
    conditional_entries,
    is_defined_elsewhere,
    listed_globals,
    named_symbols,
)
from optpy.asm.exchange import (
    LINKED_NAME,
    inherit_inputs,
    module_from_llvm,
    scratch_copy,
    text_for_llvm,
)
from optpy.asm.read import text_has_string_attribute
from optpy.errors import InputError
from optpy.ir import CallBase, ConstantInt, Function, GlobalValue, GlobalVariable, MDTuple, Module
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.instructions.calls import function_behind
from optpy.native import NativeError, helpers
from optpy.transforms.pin_globals import named_by_entries, pointer_array

_HOLDER = "optpy.held"
# An input with this variable refers to all that it could lose. See `program.py`.
PINNED = "optpy.pinned"
_SPLIT_FLAG = "EnableSplitLTOUnit"
# The linker leaves such a definition behind unless something that it has seen refers to it.
_LAZY_LINKAGES = ("linkonce", "linkonce_odr", "available_externally")
# (linkage in the result, linkage of the same name in an input) -> the correct linkage.
_STRONGER = {
    ("linkonce", "weak"): "weak",
    ("linkonce", "weak_odr"): "weak",
    ("linkonce_odr", "weak"): "weak_odr",
    ("linkonce_odr", "weak_odr"): "weak_odr",
    **{
        (weaker, "external"): "external"
        for weaker in ("linkonce", "linkonce_odr", "weak", "weak_odr")
    },
}


def link_modules(
    files: Sequence[Sequence[Module]],
    verify: bool,
    warn: Callable[[str], object],
    only_needed: bool = False,
) -> Module:
    """A new module. A file is one module, or the members of an archive. All stay as they are."""
    files = _agree_on_split_lto_unit(files)
    modules = [module for members in files for module in members]
    _compare_targets(modules, warn)
    _warn_of_renamed_symbols(modules, warn)
    if only_needed and files[1:]:
        whole = _link_only_needed(files, verify)
    else:
        declared = Counter(v.name for module in modules for v in module if is_defined_elsewhere(v))
        whole = _call_linker(modules, [_prepared(module, declared) for module in modules], verify)
    inherit_inputs(whole, modules)
    holder = whole.get(_HOLDER)
    if holder is not None:
        holder.erase()
    if CONDITIONAL_LIST in whole.named_metadata:
        _keep_unconditional_uses(whole, modules)
    for module in modules:
        if not only_needed:
            _strengthen_linkages(whole, module)
        _copy_liveoncall(whole, module)
    return whole


def _link_only_needed(files: Sequence[Sequence[Module]], verify: bool) -> Module:
    """As in llvm-link, an archive is first linked by itself, so its members' order is no matter."""
    from optpy.pipeline.only_needed import made_lazy, restore_linkages

    first, *others = (
        members[0] if len(members) == 1 else link_modules([members], verify, lambda _: None)
        for members in files
    )
    modules = [first, *map(made_lazy, others)]
    texts = [_prepared(module, Counter()) for module in modules]
    whole = _call_linker(modules, texts, verify, in_order=True)
    restore_linkages(whole)
    return whole


def _agree_on_split_lto_unit(files: Sequence[Sequence[Module]]) -> Sequence[Sequence[Module]]:
    """`-flto` sets this flag to 1, `-flto=thin` to 0, and LLVM refuses to merge them. 0 wins."""

    def is_split(module: Module) -> bool | None:
        value = module.flag(_SPLIT_FLAG)
        return not value.is_zero if isinstance(value, ConstantInt) else None

    def without_flag(module: Module) -> Module:
        copy = scratch_copy(module)
        inherit_inputs(copy, [module])
        flags = copy.named_metadata["llvm.module.flags"]
        flags[:] = [f for f in flags if isinstance(f, MDTuple) and f.operands[1] != _SPLIT_FLAG]
        return copy

    if not any(is_split(module) is False for members in files for module in members):
        return files
    return [[without_flag(m) if is_split(m) else m for m in members] for members in files]


def _compare_targets(modules: Sequence[Module], warn: Callable[[str], object]) -> None:
    for what, stated in (
        ("target triples", [module.triple for module in modules]),
        ("data layouts", [module.data_layout.text for module in modules]),
    ):
        pairs = [pair for pair in zip(modules, stated, strict=True) if pair[1]]
        for module, value in pairs:
            first, usual = pairs[0]
            if value != usual:
                warn(
                    f"linking modules of different {what}: "
                    f"{first.name} has '{usual}', and {module.name} has '{value}'"
                )


def _warn_of_renamed_symbols(modules: Sequence[Module], warn: Callable[[str], object]) -> None:
    """The linker renames a local symbol that clashes, but not the assembly that refers to it."""
    names = Counter(value.name for module in modules for value in module)
    for module in modules:
        for value, namings in named_symbols(module).items():
            if value.has_local_linkage and names[value.name] > 1:
                warn(
                    f"{module.name}: {namings[0]} names the local symbol {value.reference()}, but "
                    "another input has that name too, so it may reach the wrong one once linked"
                )


def _prepared(module: Module, declared: Counter[str]) -> bytes:
    """The text, with a reference to each global that must not be left behind."""
    has_entries = CONDITIONAL_LIST in module.named_metadata
    if not has_entries and (PINNED in module or not _needed_without_uses(module, declared)):
        return text_for_llvm(module)
    copy = scratch_copy(module)
    targets, dependencies = named_by_entries(copy)
    held = {**targets, **dependencies, **_needed_without_uses(copy, declared)}
    if held:
        array = pointer_array(held)
        copy.add(GlobalVariable(_HOLDER, array.type, array, linkage="appending"))
    return text_for_llvm(copy)


def _needed_without_uses(module: Module, declared: Counter[str]) -> dict[GlobalValue, None]:
    """What LLVM would drop as unused, although assembly names it or another input declares it."""
    lazy = (value for value in module if value.linkage in _LAZY_LINKAGES and value.name)
    wanted = [value for value in lazy if declared[value.name] > is_defined_elsewhere(value)]
    return dict.fromkeys(
        [*wanted, *(v for v in named_symbols(module) if v.is_discardable_if_unused)]
    )


def _call_linker(
    modules: Sequence[Module], texts: list[bytes], verify: bool, in_order: bool = False
) -> Module:
    names = [module.name for module in modules]
    parts = list(zip(map(os.fsencode, names), texts, strict=True))
    try:
        text, clashing = helpers.call("linking.link", parts, verify, in_order).value
    except NativeError as failure:
        from optpy.asm.diagnostics import abridge

        what = "the result is not valid" if failure.stage == "result" else "LLVM failed"
        cause = f"{what}: {abridge(failure.message)}"
        raise InputError(f"cannot link {_listed(names)}: {cause}") from None
    if clashing:
        culprits = [names[index] for index in clashing]
        if len(culprits) == 1:
            culprits[:0] = names[: clashing[0]]
        raise InputError(f"cannot link {_listed(culprits)}: {_last_error(text, culprits[0])}")
    return module_from_llvm(text, LINKED_NAME, verify)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _last_error(message: bytes, earlier: str) -> str:
    """LLVM's message without its warnings about targets, which have been given already."""
    text = message.decode("utf-8", "replace").strip().split("\n")[-1]
    return text.replace("<string>", earlier)


def _keep_unconditional_uses(whole: Module, modules: Sequence[Module]) -> None:
    """A symbol that one module lists in `llvm.used` without an entry loses all its entries."""
    held: set[str] = set()
    for module in modules:
        conditional, _ = named_by_entries(module)
        listed = listed_globals(module, "llvm.used")
        held.update(each.name for each in filter(_links_by_name, listed) if each not in conditional)
    kept = [
        entry.node
        for entry in conditional_entries(whole)
        if not (entry.target and _links_by_name(entry.target) and entry.target.name in held)
    ]
    whole.named_metadata[CONDITIONAL_LIST] = list(dict.fromkeys(kept))
    if not kept:
        del whole.named_metadata[CONDITIONAL_LIST]


def _strengthen_linkages(whole: Module, module: Module) -> None:
    """Of two comdats or declarations LLVM keeps the first, even if its linkage is the weaker."""
    for value in filter(_links_by_name, module):
        linked = whole.get(value.name)
        if linked is None or linked.linkage == value.linkage:
            continue
        if not value.is_declaration:
            if stronger := _STRONGER.get((linked.linkage, value.linkage)):
                linked.linkage = stronger
        elif linked.linkage == "extern_weak" and value.is_used:
            linked.linkage = "external"


def _copy_liveoncall(whole: Module, module: Module) -> None:
    """`liveoncall` on any declaration or definition of a name holds for every call of that name."""
    was_read_with_marks = text_has_string_attribute(module, LIVE_ON_CALL)
    for value in module:
        function = function_behind(value)
        if function and (was_read_with_marks or function.revision or function.origin is None):
            linked = whole.get(value.name) if _links_by_name(value) else None
            for index, attributes in enumerate(function.attributes.parameters):
                if linked and _links_by_name(linked) and LIVE_ON_CALL in attributes.strings:
                    _mark(linked, index)


def _mark(value: GlobalValue, index: int) -> None:
    function = function_behind(value)
    owners: Sequence[Function | CallBase]
    if function is not None and index < len(function.arguments):
        owners = [function]
    else:  # The name now means an ifunc, or a function that takes this argument through `...`.
        calls = [user for user in value.users() if isinstance(user, CallBase)]
        owners = [call for call in calls if call.callee is value and index < len(call.arguments)]
    for owner in owners:
        found = owner.attributes.parameter(index)
        if LIVE_ON_CALL not in found.strings:
            marked = found.adding_string(LIVE_ON_CALL)
            owner.attributes = owner.attributes.with_parameter(index, marked)


def _links_by_name(value: GlobalValue) -> bool:
    return bool(value.name) and not value.has_local_linkage
