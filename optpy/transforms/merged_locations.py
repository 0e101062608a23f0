"""Source locations for code that stands for several places, or for none."""

from __future__ import annotations

from typing import cast

from optpy.ir import DINode, MDNode
from optpy.ir.metadata import DIField


class Locations:
    """Makes `DILocation`s, each once, so that equal ones are the same object."""

    def __init__(self) -> None:
        self._made: dict[tuple[tuple[str, DIField], ...], DINode] = {}

    def line_zero(self, location: DINode) -> DINode:
        """No line, in the same scope."""
        return self._make(line=0, scope=location.get("scope"), inlinedAt=location.get("inlinedAt"))

    def merged(self, first: MDNode | None, second: MDNode | None) -> MDNode | None:
        """What the two have in common, as by LLVM's `getMergedLocation`."""
        if first is second:
            return first
        if not isinstance(first, DINode) or not isinstance(second, DINode):
            return None
        merged: DINode | None = None
        # From the outermost call inwards, for as long as both are in the same inlined function.
        for left, right in zip(_inlining(first), _inlining(second), strict=False):
            if left is right:
                merged = left
                continue
            scopes = set(_scopes(left))
            scope = next((each for each in _scopes(right) if each in scopes), None)
            if scope is None:
                break
            merged = self._merged_in(scope, left, right, merged)
        return merged or self._make(line=0, scope=first.get("scope"))

    def _merged_in(self, scope: DINode, left: DINode, right: DINode, call: DINode | None) -> DINode:
        def common(field: str) -> DIField:
            return left.get(field) if left.get(field) == right.get(field) else None

        files = {cast(DINode, each.get("scope")).get("file") for each in (left, right)}
        line = common("line") if files == {scope.get("file")} else None
        atom = {}
        if line is not None and call is left.get("inlinedAt") is right.get("inlinedAt"):
            atoms = [each for each in (left, right) if each.get("atomGroup")]
            if atoms:
                key = min(atoms, key=lambda a: (a.get("atomRank") or 8, a.get("atomGroup")))
                atom = {field: key.get(field) for field in ("atomGroup", "atomRank")}
        return self._make(
            line=line or 0,
            column=None if line is None else common("column"),
            scope=scope,
            inlinedAt=call,
            isImplicitCode=common("isImplicitCode"),
            **atom,
        )

    def _make(self, **fields: DIField) -> DINode:
        key = tuple([pair for pair in fields.items() if pair[1] is not None])
        if key not in self._made:
            self._made[key] = DINode("DILocation", dict(key))
        return self._made[key]


def _inlining(location: DINode) -> list[DINode]:
    """The calls through which it was inlined, outermost first, and then the location."""
    chain = [location]
    while isinstance(call := chain[-1].get("inlinedAt"), DINode):
        chain.append(call)
    return chain[::-1]


def _scopes(location: DINode) -> list[DINode]:
    """From the innermost block to the subprogram."""
    chain = [location]
    while chain[-1].kind != "DISubprogram" and isinstance(scope := chain[-1].get("scope"), DINode):
        chain.append(scope)
    return chain[1:]
