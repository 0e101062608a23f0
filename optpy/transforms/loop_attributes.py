"""Add, replace and remove the attributes in a loop's `!llvm.loop` node.

A node may be shared by several loops, so it is never changed: each edit puts a new one on the
loop's latches. References to it in the old form, `!llvm.mem.parallel_loop_access`, are updated.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from optpy.analysis.calls import may_access_memory
from optpy.analysis.loops import (
    ACCESS_GROUP,
    LOOP,
    OLD_FORM,
    PARALLEL_ACCESSES,
    Loop,
    LoopInfo,
    access_groups,
    attribute_name,
    is_loop_id,
    latch_nodes,
    loop_attributes,
    loop_id,
    note_split_latch,
    old_form_ids,
    operands_of,
)
from optpy.errors import IRError
from optpy.ir import Block, Function, Instruction, MDNode, MDTuple, Metadata

_MUST_PROGRESS = "llvm.loop.mustprogress"
_PADS = ("catchpad", "catchswitch", "cleanuppad", "landingpad")


class LoopEditor:
    """Edits the `loops` of one function, and stays valid until something else edits its blocks.

    `set` and `unset` return whether they changed anything. A latch that also closes another loop
    is split first; if it cannot be, they raise `IRError` and leave the loop as it was.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self._info = LoopInfo(function)
        self.loops = self._info.loops.copy()
        self._named_by_old_form: set[MDNode] = set()
        if self.loops and function.may_attach(OLD_FORM):
            for instruction in function.instructions():
                self._named_by_old_form.update(old_form_ids(instruction))

    def get(self, loop: Loop, name: str) -> tuple[Metadata, ...] | None:
        """The attribute's values, which may be none at all; None if the loop lacks it."""
        return loop_attributes(self._own(loop)).get(name)

    def set(self, loop: Loop, name: str, *values: Metadata) -> bool:
        """Add or replace an attribute. `llvm.loop.parallel_accesses` is extended instead."""
        loop = self._own(loop)
        current = self.get(loop, name)
        if name == PARALLEL_ACCESSES:
            if not all(map(_is_access_group, values)):
                raise IRError(f"{name} lists access groups, which are empty distinct nodes")
            values = tuple(dict.fromkeys([*(current or ()), *values]))
        if current == values:
            return False
        entries = with_attribute(self._entries(loop), name, values)
        self._replace_id(loop, entries, keeps_old_form=True)
        return True

    def unset(self, loop: Loop, name: str) -> bool:
        """Remove an attribute. Removing `llvm.loop.parallel_accesses` removes the old form too."""
        loop = self._own(loop)
        ends_parallelism = name == PARALLEL_ACCESSES
        nodes = dict.fromkeys(latch_nodes(loop))
        is_set = any(attribute_name(entry) == name for node in nodes for entry in operands_of(node))
        if not is_set and not (ends_parallelism and self._old_form_accesses(loop)):
            return False
        kept = [entry for entry in self._entries(loop) if attribute_name(entry) != name]
        self._replace_id(loop, kept, keeps_old_form=not ends_parallelism)
        return True

    def make_parallel(self, loops: Sequence[Loop]) -> bool:
        """Promise that no iteration of these loops depends on another. Nothing checks that."""
        revision = self._function.revision
        groups: dict[Loop, list[MDNode]] = {}
        for loop in [*map(self._own, loops)]:
            for level in loop.nest:
                if level not in groups:
                    groups[level] = _group_accesses(level)
            self.set(loop, PARALLEL_ACCESSES, *(g for level in loop.nest for g in groups[level]))
        return self._function.revision != revision

    def _own(self, loop: Loop) -> Loop:
        """The same loop as this editor knows it: the caller's may be from another `LoopInfo`."""
        own = self._info.loop_of(loop.header)
        if own is None or own.header is not loop.header:
            header = loop.header.reference()
            raise IRError(f"the loop at {header} is not in {self._function.reference()}")
        return own

    def _entries(self, loop: Loop) -> list[Metadata]:
        identity = loop_id(loop)
        if identity is not None:
            return list(identity.operands[1:])
        # The node on a shared latch of a loop without an ID is the other loop's.
        own = [latch for latch in loop.latches if not self._closes_another(latch, loop)]
        nodes = [latch.terminator.get_metadata(LOOP) for latch in own]
        return _reconcile([operands_of(node)[1:] if is_loop_id(node) else () for node in nodes])

    def _replace_id(self, loop: Loop, entries: Iterable[Metadata], keeps_old_form: bool) -> None:
        shared = [latch for latch in loop.latches if self._closes_another(latch, loop)]
        for latch in shared:
            self._refuse_unless_splittable(latch, loop)
        old, new = loop_id(loop), new_loop_id(entries)
        accesses = self._old_form_accesses(loop)
        for latch in shared:
            self._split(latch, loop)
        for latch in loop.latches:
            latch.terminator.set_metadata(LOOP, new)
        for access in accesses:
            named = old_form_ids(access)
            if not self._is_in_loop_with(access, old):
                named = [node for node in named if node is not old]
            if keeps_old_form:
                named.append(new)
                self._named_by_old_form.add(new)
            access.set_metadata(OLD_FORM, MDTuple(named) if named else None)

    def _old_form_accesses(self, loop: Loop) -> list[Instruction]:
        identity = loop_id(loop)
        if identity not in self._named_by_old_form:
            return []
        return [each for block in loop.blocks for each in block if identity in old_form_ids(each)]

    def _is_in_loop_with(self, access: Instruction, identity: MDNode | None) -> bool:
        assert access.parent is not None
        loop = self._info.loop_of(access.parent)
        while loop is not None and loop_id(loop) is not identity:
            loop = loop.parent
        return loop is not None

    def _closes_another(self, latch: Block, loop: Loop) -> bool:
        for target in latch.successors:
            other = self._info.loop_of(target)
            if other and other is not loop and other.header is target and other.contains(latch):
                return True
        return False

    def _refuse_unless_splittable(self, latch: Block, loop: Loop) -> None:
        opcode = latch.terminator.opcode
        if opcode not in ("br", "invoke", "switch"):
            edge = f"an edge of `{opcode}`"
        elif any(instruction.opcode in _PADS for instruction in loop.header):
            edge = "an edge to an exception pad"
        else:
            return
        raise IRError(
            f"cannot edit the loop at {loop.header.reference()} in {self._function.reference()}: "
            f"its latch {latch.reference()} closes another loop too, and {edge} cannot be split"
        )

    def _split(self, latch: Block, loop: Loop) -> None:
        from optpy.transforms.cfg_edits import insert_block_on_edges

        block = insert_block_on_edges([latch], loop.header, f"{loop.header.name or 'loop'}.latch")
        note_split_latch(loop, latch, block)


def new_loop_id(entries: Iterable[Metadata]) -> MDTuple:
    node = MDTuple(is_distinct=True)
    node.operands = (node, *entries)
    return node


def with_attribute(
    entries: Sequence[Metadata], name: str, values: Iterable[Metadata]
) -> list[Metadata]:
    """`entries` with one attribute of this name, where the first one stood, or else last."""
    names = [*map(attribute_name, entries), name]
    result = [entry for entry in entries if attribute_name(entry) != name]
    result.insert(names.index(name), MDTuple([name, *values]))
    return result


def join_groups(access: Instruction, groups: Iterable[MDNode]) -> None:
    """Put `access` in these groups, beside those that it is in."""
    joined = [*access_groups(access), *groups]
    if joined:  # An empty list would read as a group.
        access.set_metadata(ACCESS_GROUP, joined[0] if len(joined) == 1 else MDTuple(joined))


def _is_access_group(node: Metadata) -> bool:
    return isinstance(node, MDTuple) and node.is_distinct and not node.operands


def _group_accesses(level: Loop) -> list[MDNode]:
    """Put the accesses outside inner loops in one group, if there are any, and return it."""
    accesses = [access for block in level.own_blocks for access in filter(may_access_memory, block)]
    if not accesses:
        return []
    for group in access_groups(accesses[0]):
        if _is_access_group(group) and all(group in access_groups(each) for each in accesses):
            return [group]
    group = MDTuple(is_distinct=True)
    for access in accesses:
        join_groups(access, [group])
    return [group]


def _reconcile(lists: Sequence[Sequence[Metadata]]) -> list[Metadata]:
    """Merge the IDs of latches that disagree: keep hints, but no guarantee that did not hold.

    Such a loop is often two source loops that share a header. If the outer is `for (;;)`,
    the inner one's `mustprogress` is false of the whole.
    """
    dropped = [PARALLEL_ACCESSES]
    if not all(_MUST_PROGRESS in map(attribute_name, entries) for entries in lists):
        dropped.append(_MUST_PROGRESS)
    locations: list[Metadata] = []
    attributes: dict[str, Metadata] = {}
    for entries in lists:
        locations = locations or [entry for entry in entries if attribute_name(entry) is None]
        for entry in entries:
            name = attribute_name(entry)
            if name is not None and name not in dropped:
                attributes.setdefault(name, entry)
    return [*locations, *attributes.values()]
