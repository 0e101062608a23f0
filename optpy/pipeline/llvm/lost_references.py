"""Find the dependencies of `!llvm.used.conditional` whose references LLVM's passes have removed.

    define internal i32 @type() alwaysinline { ret i32 1 }
    define i32 @main() { %r = call i32 @type() ... }      ; afterwards `ret i32 1`

`@main` kept `@type` live before, and does not afterwards. Comparing reachability covers inlining,
folding and constructor evaluation alike. It is compared separately for each global that is or could
become a root, because a later `internalize` or link may leave that one as the only root.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from optpy.analysis.globals import (
    USED_LISTS,
    GlobalLiveness,
    comdats_of,
    conditional_entries,
    listed_globals,
    named_global,
)
from optpy.ir import Block, Branch, ConstantInt, Function, GlobalValue, Instruction, Module


class References:
    """Which dependencies each possible root keeps live. A set of them is a bit mask of indices."""

    def __init__(self, module: Module) -> None:
        self._roots = _roots(module)
        reachable = _ReachableBlocks()
        self._dependencies = [
            None if value is None or _is_only_in_dead_blocks(value, reachable) else value
            for value in _dependencies(module)
        ]
        self._masks = _masks(module, self._dependencies)

    def lost_in(self, result: Module) -> list[GlobalValue]:
        """The dependencies in `result` that some root kept live before, and keeps no longer."""
        dependencies, lost = _dependencies(result), 0
        for before, after in zip(self._masks, _masks(result, dependencies), strict=True):
            unnamed = 0  # Unnamed roots cannot be matched up, so they count as one.
            for root in _roots(result):
                unnamed |= 0 if root.name else after.get(root, 0)
            for root, is_discardable in self._roots.items():
                survivor = result.get(root.name) if root.name else None
                if survivor is not None and not survivor.is_declaration:
                    lost |= before.get(root, 0) & ~after.get(survivor, 0)
                elif not is_discardable:
                    lost |= before.get(root, 0) & ~(0 if root.name else unnamed)
        return [value for index, value in enumerate(dependencies) if value and lost >> index & 1]


def _roots(module: Module) -> dict[GlobalValue, bool]:
    """The possible roots, each with whether LLVM may delete it once nothing uses it."""
    shared = (value for value in module if not (value.has_local_linkage or value.is_declaration))
    listed = {value: False for name in USED_LISTS for value in listed_globals(module, name)}
    return {value: value.is_discardable_if_unused for value in shared} | listed


def _dependencies(module: Module) -> list[GlobalValue | None]:
    """They are matched by index, not by name, because LLVM may replace one global by another."""
    entries = conditional_entries(module)
    return [named_global(each) for entry in entries for each in entry.dependency_list.operands]


def _masks(module: Module, dependencies: Sequence[GlobalValue | None]) -> list[dict[object, int]]:
    """The dependencies that each global reaches, in both modes of virtual function elimination."""
    found = []
    for sees_linkage_unit in (False, True):
        liveness = GlobalLiveness(module, sees_linkage_unit=sees_linkage_unit)
        holders: dict[object, list[object]] = {}
        for value in module:
            for held, _ in liveness.edges(value):
                holders.setdefault(held, []).append(value)
        for value, comdat in comdats_of(module).items():
            if comdat is not None:
                holders.setdefault(value, []).append(comdat)
                holders.setdefault(comdat, []).append(value)
        masks: dict[object, int] = {}
        for index, dependency in enumerate(dependencies):
            if dependency is not None:
                masks[dependency] = masks.get(dependency, 0) | 1 << index
        queue, queued = deque(masks), set(masks)
        while queue:
            node = queue.popleft()
            queued.remove(node)
            for holder in holders.get(node, ()):
                old = masks.get(holder, 0)
                masks[holder] = old | masks[node]
                if masks[holder] != old and holder not in queued:
                    queue.append(holder)
                    queued.add(holder)
        found.append(masks)
    return found


class _ReachableBlocks(dict[Function, set[Block]]):
    """The blocks of a function that are not cut off by a branch on `true` or `false`."""

    def __missing__(self, function: Function) -> set[Block]:
        pending, seen = [function.entry], {function.entry}
        for block in pending:
            last, successors = block.terminator, list(block.successors)
            if isinstance(last, Branch) and isinstance(last.condition, ConstantInt):
                successors = [successors[0 if last.condition.value else 1]]
            pending += [each for each in dict.fromkeys(successors) if each not in seen]
            seen.update(successors)
        self[function] = seen
        return seen


def _is_only_in_dead_blocks(value: GlobalValue, reachable: _ReachableBlocks) -> bool:
    return (
        value.comdat is None
        and value.is_used
        and all(
            isinstance(user, Instruction)
            and user.function is not None
            and user.parent not in reachable[user.function]
            for user in value.users()
        )
    )
