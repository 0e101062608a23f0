"""Return only some fields of an aggregate: the edits at each `ret` and at each call.

    %oldret = extractvalue { i8, i32 } %v, 1         %r = call i32 @f()
    ret i32 %oldret                                  %oldret = insertvalue { i8, i32 } poison,
                                                                           i32 %r, 1
The names are those that opt gives. `instcombine` folds all of it away.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from optpy.ir import (
    VOID,
    ArrayType,
    Branch,
    CallBase,
    ExtractValue,
    InsertValue,
    Instruction,
    Invoke,
    Poison,
    Return,
    StructType,
    Type,
    UnaryOp,
    Value,
)


def result_types(return_type: Type) -> Sequence[Type]:
    """The separately removable parts of a result: the fields of an aggregate, else the whole."""
    if isinstance(return_type, StructType):
        return return_type.elements
    if isinstance(return_type, ArrayType):
        return [return_type.element] * return_type.count
    return () if return_type is VOID else (return_type,)


def narrowed_type(return_type: Type, kept: Sequence[int]) -> Type:
    """The type that holds just these fields. A single field is returned bare."""
    fields = result_types(return_type)
    if len(kept) <= 1:
        return fields[kept[0]] if kept else VOID
    if isinstance(return_type, StructType):
        return StructType([fields[index] for index in kept], return_type.is_packed)
    return ArrayType(fields[0], len(kept))


def narrow_return(old: Return, new_type: Type, kept: Sequence[int]) -> None:
    value: Value | None = Poison(new_type) if kept else None
    for position, index in enumerate(kept):
        assert value is not None
        field = _insert(ExtractValue(old.operands[0], [index], name="oldret"), old)
        if len(kept) == 1:
            value = field
        else:
            value = _insert(InsertValue(value, field, [position], name="newret"), old)
    old.value = value
    for kind in [kind for kind in old.metadata if kind != "dbg"]:
        old.set_metadata(kind, None)


@contextmanager
def widening_result(call: CallBase, kept: Sequence[int]) -> Iterator[None]:
    """Detach the call's users while its type is narrowed, then rebuild the old type for them."""
    value: Value = Poison(call.type)
    placeholder = UnaryOp("freeze", value)
    call.replace_all_uses_with(placeholder)
    yield
    last: Instruction = call
    branch = _split_normal_edge(call) if isinstance(call, Invoke) else None

    def append(new: Instruction) -> Instruction:
        new.set_metadata("dbg", call.get_metadata("dbg"))
        if branch is None:
            new.insert_after(last)
        else:
            new.insert_before(branch)
        return new

    for position, index in enumerate(kept):
        field: Value = call
        if len(kept) > 1:
            field = last = append(ExtractValue(call, [position], name="newret"))
        value = last = append(InsertValue(value, field, [index], name="oldret"))
    placeholder.replace_all_uses_with(value)


def _split_normal_edge(invoke: Invoke) -> Instruction:
    """The code after an invoke needs its own block, since a `phi` may use the result directly."""
    source, target = invoke.parent, invoke.normal_destination
    assert source is not None
    assert source.parent is not None
    between = source.parent.add_block(f"{source.name}.{target.name}_crit_edge", after=source)
    branch = between.append(Branch(target))
    branch.set_metadata("dbg", invoke.get_metadata("dbg"))
    # If the edge closes a loop, the new block is now the latch. The other edge may be one too.
    branch.set_metadata("llvm.loop", invoke.get_metadata("llvm.loop"))
    invoke.replace_operand(target, between)
    for phi in target.phis():
        phi.replace_operand(source, between)
    return branch


def _insert(new: Instruction, before: Instruction) -> Instruction:
    new.set_metadata("dbg", before.get_metadata("dbg"))
    new.insert_before(before)
    return new
