"""`!llvm.used.conditional`, and the lists of used globals that it qualifies.

    !llvm.used.conditional = !{!0}
    !0 = !{ptr @record, i32 1, !{ptr @type, ptr @protocol}}

`llvm.used` holds `@record` only while all (mode 1) or any (mode 0) of the dependencies are live.
"""

from __future__ import annotations

from typing import NamedTuple

from optpy.errors import VerifyError
from optpy.ir import (
    I32,
    ConstantAggregate,
    ConstantInt,
    GlobalValue,
    MDNode,
    MDTuple,
    Metadata,
    Module,
    Value,
    strip_pointer_casts,
)

CONDITIONAL_LIST = "llvm.used.conditional"


class ConditionalEntry(NamedTuple):
    """Other tools leave `null` for a global that they removed: a `target` of None, and no item
    in `dependencies`. Entries with the same `dependency_list` share one `dependencies`."""

    node: MDTuple
    target: GlobalValue | None
    needs_all: bool
    dependency_list: MDTuple
    dependencies: tuple[GlobalValue, ...]


def conditional_entries(module: Module) -> list[ConditionalEntry]:
    """Raises `VerifyError` for a malformed entry."""
    lists: dict[MDTuple, tuple[GlobalValue, ...]] = {}
    return [_entry(node, lists) for node in module.named_metadata.get(CONDITIONAL_LIST, ())]


def listed_globals(module: Module, list_name: str) -> list[GlobalValue]:
    """The members of `llvm.used` or `llvm.compiler.used`, in order."""
    variable = module.get_variable(list_name)
    members = variable.initializer if variable is not None else None
    if not isinstance(members, ConstantAggregate):
        return []
    return [found for found in map(named_global, members.operands) if found is not None]


def named_global(operand: Metadata) -> GlobalValue | None:
    """The global that a metadata operand names, looking through casts."""
    stripped = strip_pointer_casts(operand) if isinstance(operand, Value) else None
    return stripped if isinstance(stripped, GlobalValue) else None


def is_defined_elsewhere(dependency: GlobalValue) -> bool:
    """Such a dependency counts as live: we cannot see who uses its definition."""
    return dependency.is_declaration or dependency.linkage == "available_externally"


def _entry(node: MDNode, lists: dict[MDTuple, tuple[GlobalValue, ...]]) -> ConditionalEntry:
    if not isinstance(node, MDTuple) or len(node.operands) != 3:
        raise _malformed(node, "it must have three operands")
    target, mode, listed = node.operands
    if target is not None and named_global(target) is None:
        raise _malformed(node, "its target must be a global or null")
    if not isinstance(mode, ConstantInt) or mode.type is not I32 or mode.value not in (0, 1):
        raise _malformed(node, "its mode must be i32 0 (any) or i32 1 (all)")
    if not isinstance(listed, MDTuple):
        raise _malformed(node, "its dependencies must be a list")
    if listed not in lists:
        found = [named_global(operand) for operand in listed.operands if operand is not None]
        if None in found:
            raise _malformed(node, "each dependency must be a global or null", listed)
        lists[listed] = tuple(dict.fromkeys(filter(None, found)))
    return ConditionalEntry(node, named_global(target), mode.value == 1, listed, lists[listed])


def _malformed(node: MDNode, cause: str, *more: MDNode) -> VerifyError:
    shown = "\n".join(map(repr, (node, *more)))
    return VerifyError(
        f"an entry of !{CONDITIONAL_LIST} is not "
        f"!{{target, i32 mode, !{{dependencies}}}}: {cause}\n{shown}"
    )
