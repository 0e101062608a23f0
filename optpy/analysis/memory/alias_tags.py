"""What a front end promises about aliasing: `!tbaa`, and `!alias.scope` with `!noalias`."""

from __future__ import annotations

from optpy.ir import ConstantInt, Instruction, MDNode, MDTuple, Metadata


class AliasTags:
    """Compares the tags of two instructions, and caches the result for each pair of tags."""

    def __init__(self) -> None:
        self._types: dict[tuple[MDNode, MDNode], bool] = {}
        self._scopes: dict[tuple[MDNode, MDNode], bool] = {}

    def types_differ(self, a: Instruction, b: Instruction) -> bool:
        """Whether `!tbaa` says that the two cannot touch the same memory."""
        second = b.get_metadata("tbaa")
        if second is None:
            return False
        first = a.get_metadata("tbaa")
        if first is None or first is second:
            return False
        differ = self._types.get((first, second))
        if differ is None:
            differ = self._types[first, second] = _tags_differ(first, second)
        return differ

    def has_same_type(self, a: Instruction, b: Instruction) -> bool:
        """Whether `!tbaa` gives both the same access type, or neither any."""
        first, second = (_operands(each.get_metadata("tbaa"))[1:2] for each in (a, b))
        return first == second

    def generalize_type(self, survivor: Instruction, erased: Instruction) -> None:
        """Drop the `!tbaa` of a write that takes over from another, unless it covers both.

        An `int` store may not stand for a `char` store, which a later `float` load depends on.
        """
        own, other = (_operands(each.get_metadata("tbaa")) for each in (survivor, erased))
        is_ancestor = min(len(own), len(other)) >= 3 and own[1] in _ancestors(other[1])
        if own and (not is_ancestor or self.types_differ(survivor, erased)):
            survivor.set_metadata("tbaa", None)

    def scopes_differ(self, a: Instruction, b: Instruction) -> bool:
        """Whether one of the two is declared not to alias the scopes of the other."""
        scopes = a.get_metadata("alias.scope")
        if scopes is not None and self._excludes(b, scopes):
            return True
        scopes = b.get_metadata("alias.scope")
        return scopes is not None and self._excludes(a, scopes)

    def has_scopes(self, access: Instruction) -> bool:
        return bool(access.get_metadata("alias.scope") or access.get_metadata("noalias"))

    def _excludes(self, access: Instruction, scopes: MDNode) -> bool:
        excluded = access.get_metadata("noalias")
        if excluded is None:
            return False
        differ = self._scopes.get((scopes, excluded))
        if differ is None:
            differ = self._scopes[scopes, excluded] = _covers_a_domain(scopes, excluded)
        return differ


def _operands(node: Metadata) -> tuple[Metadata, ...]:
    return node.operands if isinstance(node, MDTuple) else ()


def _number(operand: Metadata) -> int:
    return operand.unsigned if isinstance(operand, ConstantInt) else 0


def _covers_a_domain(scopes: MDNode, excluded: MDNode) -> bool:
    """Whether, in some domain, every one of the `scopes` is excluded."""
    listed = set(_operands(excluded))
    if listed.isdisjoint(_operands(scopes)):
        return False
    covered: dict[Metadata, bool] = {}
    for scope in _operands(scopes):
        for domain in _operands(scope)[1:2]:
            covered[domain] = covered.get(domain, True) and scope in listed
    return any(covered.values())


def _tags_differ(a: MDNode, b: MDNode) -> bool:
    """A tag is the type of the outer object, the type accessed, and the offset of the access."""
    first, second = _operands(a), _operands(b)
    if min(len(first), len(second)) < 3:
        return False
    above_second = _ancestors(second[1])
    common = next((type for type in _ancestors(first[1]) if type in above_second), None)
    if common is None:
        return False  # Tags with different roots belong to unrelated type systems.
    overlap = _overlap_within(first, second, common)
    if overlap is None:
        overlap = _overlap_within(second, first, common)
    return not overlap


def _overlap_within(
    outer: tuple[Metadata, ...], inner: tuple[Metadata, ...], common: Metadata
) -> bool | None:
    """Whether the accesses overlap. None if the object of `inner` cannot be part of `outer`'s."""
    type, accessed, offset = outer[0], outer[1], _number(outer[2])
    if type is accessed and accessed is common:
        return True
    seen = set()
    while type is not None and type not in seen:
        seen.add(type)
        if type is inner[0]:
            return offset == _number(inner[2]) or type is accessed or inner[0] is inner[1]
        if type is accessed and _is_new_format(type):
            return True if _has_field(type, inner[0]) else None
        type, start = _field_at(type, offset)
        offset -= start
    return None


def _is_new_format(type: Metadata) -> bool:
    """A new-format type node starts with its parent and size, an old one with its name."""
    operands = _operands(type)
    return len(operands) >= 3 and isinstance(operands[0], MDNode)


def _field_indices(type: Metadata) -> range:
    """Where each field's type stands, before its offset.

    In the old format, a scalar's parent is its one field.
    """
    first, step = (3, 3) if _is_new_format(type) else (1, 2)
    return range(first, len(_operands(type)), step)


def _field_at(type: Metadata, offset: int) -> tuple[Metadata, int]:
    """The type and the start of the last field that starts at `offset` or before."""
    operands = _operands(type)
    for index in reversed(_field_indices(type)):
        start = _number(operands[index + 1]) if index + 1 < len(operands) else 0
        if start <= offset:
            return operands[index], start
    return None, 0


def _has_field(type: Metadata, wanted: Metadata) -> bool:
    seen = {type}
    pending = [type]
    while pending:
        outer = pending.pop()
        for index in _field_indices(outer):
            field = _operands(outer)[index]
            if field is wanted:
                return True
            if field not in seen:
                seen.add(field)
                pending.append(field)
    return False


def _ancestors(type: Metadata) -> dict[Metadata, None]:
    """The type, its parent, and so on up to the root."""
    found: dict[Metadata, None] = {}
    while isinstance(type, MDNode) and type not in found:
        found[type] = None
        operands = _operands(type)
        type = operands[0] if _is_new_format(type) else operands[1] if len(operands) > 1 else None
    return found
