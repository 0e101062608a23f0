"""Clone instructions, blocks and functions.

A *value map* is a dict from old values to new ones. An operand that is in it is replaced in the
copies, also inside constants and debug records, and each copy is added to it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias, TypeVar, cast

from optpy.analysis.loops import (
    LOOP,
    PARALLEL_ACCESSES,
    LoopInfo,
    access_groups,
    attribute_name,
    operands_of,
)
from optpy.errors import IRError
from optpy.ir import (
    TOKEN,
    Argument,
    Block,
    BlockAddress,
    Call,
    CallBase,
    CompoundConstant,
    Constant,
    DebugRecord,
    DIArgList,
    DINode,
    Function,
    Instruction,
    MDNode,
    Metadata,
    MetadataAsValue,
    Value,
)
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.building.insertion import line_zero
from optpy.ir.instructions.blank_copy import blank_copy, fill_operands
from optpy.transforms.cfg_edits import function_of
from optpy.transforms.metadata_mapper import MetadataMapper
from optpy.transforms.signature import SignatureChange

ValueMap: TypeAlias = dict[Value, Value]
AnyInstruction = TypeVar("AnyInstruction", bound=Instruction)

_SCOPE_DECLARATION = "llvm.experimental.noalias.scope.decl"
_HEADER_FIELDS = (
    "attributes calling_convention gc section partition align unnamed_addr "
    "personality prefix_data prologue_data"
).split()
# With these, the callee gets more than the value that the call passes.
_UNBINDABLE = ("byval", "inalloca", "preallocated", "swifterror")


def clone_instruction(
    instruction: AnyInstruction, value_map: ValueMap | None = None
) -> AnyInstruction:
    """A copy in no block, for the same function. It shares the attachments, and has no records."""
    cloner = _Cloner(value_map, MetadataMapper(()))
    copy = blank_copy(instruction, instruction.name)
    cloner.fill(copy, instruction)
    cloner.values[instruction] = copy
    return cast(AnyInstruction, copy)


def clone_blocks(
    blocks: Iterable[Block],
    value_map: ValueMap | None = None,
    *,
    suffix: str = ".clone",
    predecessors: Iterable[Block] | None = None,
    inlined_at: CallBase | None = None,
) -> list[Block]:
    """Copy blocks of one function, to just after the last of them, and return the copies.

    Edges among `blocks` become edges among the copies. An edge that leaves them is copied, with
    its entries in the target's phis. Other uses outside `blocks` still name the originals.

    `predecessors` are outside blocks that shall branch to the copies instead. If they are given,
    the phis on both sides are updated; if not, the copied phis keep all their entries.

    A loop whose header is copied gets a new ID, and an alias scope whose declaration is copied
    becomes a new scope. With `inlined_at`, the copies go after the block of that call, their debug
    locations are inlined at it, and they share no ID, scope or access group with the originals.
    """
    originals = list(dict.fromkeys(blocks))
    if not originals:
        return []
    function, region = function_of(originals[0]), set(originals)
    entering = dict.fromkeys(predecessors or ())
    if any(block.parent is not function for block in (*originals, *entering)):
        raise IRError("the blocks to clone and their predecessors must be in one function")
    for source in entering:
        if source in region or source.terminator.opcode == "indirectbr":
            raise IRError(f"cannot make {source.reference()} branch to the copies")
    for instruction in (instruction for block in originals for instruction in block):
        # The address of a block leads to the original, which a copied `indirectbr` would not list.
        jumps_inside = instruction.opcode == "indirectbr" and region & {*instruction.successors}
        is_tied = entering and _is_tied_to_its_paths(instruction, region)
        if jumps_inside or is_tied or _is_unique(instruction):
            raise IRError(f"`{instruction.summary()}` cannot be duplicated")
    if inlined_at is None:
        after, location = originals[-1], None
        cloner = _Cloner(value_map, MetadataMapper(_owned_by_region(originals, function)))
    elif inlined_at.parent is None:
        raise IRError(f"`{inlined_at.summary()}` is in no block")
    else:
        after, location = inlined_at.parent, _call_site_location(inlined_at)
        cloner = _Cloner(value_map, MetadataMapper(_owned_by_activation(originals), location))
        cloner.keeps_debug_info = location is not None
    copies = cloner.copy_blocks(originals, function_of(after), after, suffix, location)
    if inlined_at is None:
        _extend_phis_of_exits(originals, cloner)
    if predecessors is not None:
        for original, copy in zip(originals, copies, strict=True):
            _redirect(original, copy, entering.keys(), region)
    return copies


def can_clone_function(function: Function) -> bool:
    """Whether it has a body, and a copy of that would behave the same."""
    return _cloning_obstacle(function) is None


def clone_function(
    function: Function, value_map: ValueMap | None = None, *, name: str | None = None
) -> Function:
    """Add an internal copy of `function` to its module, named `name` or else `<name>.clone`.

    An argument that `value_map` binds to a constant is left out of the copy's signature. Recursive
    calls still call the original. The copy has its own subprogram, local variables, assignment
    IDs, alias scopes, access groups and loop IDs.
    """
    values = {} if value_map is None else value_map
    bound = [argument for argument in function.arguments if argument in values]
    obstacle = _cloning_obstacle(function) or _binding_obstacle(function, bound, values)
    if obstacle is not None or function.module is None:
        raise IRError(f"cannot clone {function.reference()}: {obstacle or 'it is in no module'}")
    name = f"{function.name}.clone" if name is None else name
    clone = Function(name, function.function_type, address_space=function.type.address_space)
    function.module.add(clone).linkage = "internal"
    for field in _HEADER_FIELDS:
        setattr(clone, field, getattr(function, field))
    blocks = function.blocks
    metadata = MetadataMapper({*_owned_by_activation(blocks), *function.all_metadata("dbg")})
    # A GUID identifies one function, and the other kinds describe its type to sanitizers.
    dropped = ("guid", "type", "kcfi_type", "func_sanitize") if bound else ("guid",)
    clone.attachments = tuple(
        (kind, metadata.map(node)) for kind, node in function.attachments if kind not in dropped
    )
    for old, new in zip(function.arguments, clone.arguments, strict=True):
        new.name = old.name
        values.setdefault(old, new)
    _Cloner(values, metadata).copy_blocks(blocks, clone, None, "", None)
    if bound:
        kept = [clone.arguments[old.index] for old in function.arguments if old not in bound]
        SignatureChange(clone, kept).update_function()
    if any(argument.type.scalar.is_pointer for argument in bound):
        # What the original reaches as `argmem`, the copy reaches through a constant.
        attributes = clone.attributes
        clone.attributes = attributes.with_function(attributes.function.without("memory"))
    return clone


class _Cloner:
    def __init__(self, values: ValueMap | None, metadata: MetadataMapper) -> None:
        self.values = {} if values is None else values
        self.keeps_debug_info = True
        self._metadata = metadata

    def copy_blocks(
        self,
        originals: Sequence[Block],
        function: Function,
        after: Block | None,
        suffix: str,
        location: MDNode | None,
    ) -> list[Block]:
        """`location` is for the copies of instructions that have none."""
        copies, pairs = [], []
        for block in originals:
            after = function.add_block(block.name and block.name + suffix, after=after)
            self.values[block] = after
            copies.append(after)
            for original in block:
                copy = blank_copy(original, original.name and original.name + suffix)
                self.values[original] = copy
                pairs.append((original, copy, after))
        for original, copy, block in pairs:
            self.fill(copy, original)
            block.append(copy)
            if not self.keeps_debug_info:
                copy.set_metadata("dbg", None)
                continue
            if location is not None and copy.get_metadata("dbg") is None:
                copy.set_metadata("dbg", location)
            for record in original.debug_records:
                DebugRecord(record.kind, map(self._map_metadata, record.operands)).insert_before(
                    copy
                )
        return copies

    def fill(self, copy: Instruction, original: Instruction) -> None:
        fill_operands(copy, map(self.map_value, original.operands))
        for kind, node in original.metadata.items():
            copy.set_metadata(kind, self._metadata.map(node))

    def map_value(self, value: Value) -> Value:
        if value in self.values:
            return self.values[value]
        if isinstance(value, MetadataAsValue):
            return MetadataAsValue(self._map_metadata(value.metadata))
        if isinstance(value, CompoundConstant) and not isinstance(value, BlockAddress):
            return value.with_operands(list(map(self.map_value, value.operands)))
        return value

    def _map_metadata(self, operand: Metadata) -> Metadata:
        if isinstance(operand, DIArgList):
            return DIArgList(map(self.map_value, operand.values))
        if isinstance(operand, MDNode):
            return self._metadata.map(operand)
        return self.map_value(operand) if isinstance(operand, Value) else operand


def _redirect(
    original: Block, copy: Block, entering: Collection[Block], region: set[Block]
) -> None:
    """Make `entering` branch to `copy`.

    A phi stays even without entries, since the caller may yet have to rewrite its uses.
    """
    for source in original.predecessors:
        if source in entering:
            source.terminator.replace_operand(original, copy)
    for old, new in zip(original.phis(), copy.phis(), strict=True):
        incoming = []
        for (value, source), (mapped, mapped_source) in zip(
            old.incoming, new.incoming, strict=True
        ):
            if source in region:
                incoming.append((mapped, mapped_source))
            elif source in entering:
                # This use is at the end of `source`, and so outside the copied blocks.
                is_copied = isinstance(value, Instruction) and value.parent in region
                incoming.append((value if is_copied else mapped, source))
        new.incoming = incoming
        old.incoming = [pair for pair in old.incoming if pair[1] not in entering]


def _extend_phis_of_exits(originals: Sequence[Block], cloner: _Cloner) -> None:
    region = set(originals)
    for target in dict.fromkeys(target for block in originals for target in block.successors):
        # The value map may send an edge elsewhere, and the phis there are the caller's to extend.
        if target not in cloner.values:
            for phi in target.phis():
                phi.incoming += [
                    (cloner.map_value(value), cast(Block, cloner.values[block]))
                    for value, block in phi.incoming
                    if block in region
                ]


def _call_site_location(call: CallBase) -> DINode | None:
    """It is distinct, so that two calls on one line have variables of their own."""
    caller = call.function
    if caller is None or caller.get_metadata("dbg") is None:
        return None
    location = cast(DINode, call.get_metadata("dbg") or line_zero(caller))
    return DINode(location.kind, location.fields, is_distinct=True)


def _owned_by_region(blocks: Sequence[Block], function: Function) -> set[MDNode]:
    """The nodes that a copy within the function must not share."""
    owned: list[Metadata] = [s for block in blocks for i in block for s in _declared_scopes(i)]
    region = set(blocks)
    if any(block.terminator.get_metadata(LOOP) for block in blocks):
        # The copy of a latch alone still closes the original loop, and so keeps its ID.
        loops = [loop for loop in LoopInfo(function).loops if loop.header in region]
        owned += [latch.terminator.get_metadata(LOOP) for loop in loops for latch in loop.latches]
    return {node for node in owned if isinstance(node, MDNode)}


def _owned_by_activation(blocks: Sequence[Block]) -> set[MDNode]:
    """The nodes whose claims hold only within one call of the function."""
    owned: list[Metadata] = []
    for instruction in (instruction for block in blocks for instruction in block):
        attached = instruction.metadata
        owned += [attached.get(LOOP), attached.get("DIAssignID"), *access_groups(instruction)]
        owned += [*operands_of(attached.get("alias.scope")), *operands_of(attached.get("noalias"))]
        owned += _declared_scopes(instruction)
        for entry in operands_of(attached.get(LOOP)):
            if attribute_name(entry) == PARALLEL_ACCESSES:
                owned += operands_of(entry)
        for record in instruction.debug_records:
            if record.kind == "dbg_assign":
                owned.append(record.operands[DebugRecord.ASSIGN_ID])
    return {node for node in owned if isinstance(node, MDNode)}


def _declared_scopes(instruction: Instruction) -> tuple[Metadata, ...]:
    if isinstance(instruction, Call) and instruction.intrinsic == _SCOPE_DECLARATION:
        return operands_of(cast(MetadataAsValue, instruction.arguments[0]).metadata)
    return ()


def _is_unique(call: Instruction) -> bool:
    return isinstance(call, CallBase) and (
        call.has_attribute("noduplicate") or call.intrinsic == "llvm.localescape"
    )


def _is_tied_to_its_paths(instruction: Instruction, region: set[Block]) -> bool:
    """Threads in two copies of a convergent call do not meet, and no phi can merge tokens."""
    if isinstance(instruction, CallBase) and instruction.has_attribute("convergent"):
        return True
    users = instruction.users() if instruction.type is TOKEN else ()
    return any(isinstance(user, Instruction) and user.parent not in region for user in users)


def _cloning_obstacle(function: Function) -> str | None:
    if function.is_declaration:
        return "it has no body"
    for attribute in ("naked", "presplitcoroutine"):
        if attribute in function.attributes.function:
            return f"it is {attribute}"
    if any(isinstance(user, BlockAddress) for user in function.users()):
        return "the address of one of its blocks is taken, and the copy would jump to the original"
    for call in filter(_is_unique, function.instructions()):
        return f"`{call.summary()}` cannot be duplicated"
    return None


def _binding_obstacle(function: Function, bound: list[Argument], values: ValueMap) -> str | None:
    for argument in bound:
        value, attributes = values[argument], argument.attributes
        if not isinstance(value, Constant) or value.type is not argument.type:
            return f"{argument.reference()} can be bound only to a constant of type {argument.type}"
        for name in (*_UNBINDABLE, LIVE_ON_CALL):
            if name in attributes or name in attributes.strings:
                return f"{argument.reference()} is {name}, and cannot be bound to a constant"
    if bound and any(isinstance(c, Call) and c.tail == "musttail" for c in function.instructions()):
        return "its `musttail` call needs the signature as it is"
    return None
