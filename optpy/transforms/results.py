"""Return only some fields of an aggregate: the edits at each `ret` and at each call.

    %oldret = extractvalue { i8, i32 } %v, 1         %r = call i32 @f()
    ret i32 %oldret                                  %oldret = insertvalue { i8, i32 } poison,
                                                                           i32 %r, 1
The names are those that opt gives. `instcombine` folds all of it away.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from optpy import ir
from optpy.ir import (
    VOID,
    ArrayType,
    CallBase,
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
    value: Value | None = None
    if kept:
        builder, value = ir.Builder(old), Poison(new_type)
        for position, index in enumerate(kept):
            field = builder.extractvalue(old.operands[0], index, name="oldret")
            if len(kept) == 1:
                value = field
            else:
                value = builder.insertvalue(value, field, position, name="newret")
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
    builder = (
        ir.Builder(_split_normal_edge(call)) if isinstance(call, Invoke) else ir.Builder.after(call)
    )
    for position, index in enumerate(kept):
        field = builder.extractvalue(call, position, name="newret") if len(kept) > 1 else call
        value = builder.insertvalue(value, field, index, name="oldret")
    placeholder.replace_all_uses_with(value)


def _split_normal_edge(invoke: Invoke) -> Instruction:
    """The code after an invoke needs its own block, since a `phi` may use the result directly."""
    from optpy.transforms.cfg_edits import insert_block_on_edges

    source, target = invoke.parent, invoke.normal_destination
    assert source is not None
    between = insert_block_on_edges([source], target, f"{source.name}.{target.name}_crit_edge")
    # If the edge closes a loop, the new block is now the latch. The other edge may be one too.
    between.terminator.set_metadata("llvm.loop", invoke.get_metadata("llvm.loop"))
    return between.terminator
