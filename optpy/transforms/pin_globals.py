"""Pinning the globals that conditional entries name, for tools that ignore metadata."""

from __future__ import annotations

from collections.abc import Iterable

from optpy.analysis.globals import conditional_entries
from optpy.ir import PTR, ArrayType, ConstantAggregate, ConstantExpr, GlobalValue, Module


def named_by_entries(module: Module) -> tuple[dict[GlobalValue, None], dict[GlobalValue, None]]:
    """The targets and the dependencies, each once and in order."""
    entries = conditional_entries(module)
    lists = {entry.dependency_list: entry.dependencies for entry in entries}
    targets = dict.fromkeys(entry.target for entry in entries if entry.target is not None)
    return targets, dict.fromkeys(value for listed in lists.values() for value in listed)


def pointer_array(values: Iterable[GlobalValue]) -> ConstantAggregate:
    """An initializer in the form of `llvm.used`'s."""
    pointers = [
        value if value.type is PTR else ConstantExpr("addrspacecast", PTR, [value])
        for value in values
    ]
    return ConstantAggregate(ArrayType(PTR, len(pointers)), pointers)
