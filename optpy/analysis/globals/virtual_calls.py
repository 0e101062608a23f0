"""Which virtual functions each function may call.

A vtable normally keeps every function in it alive. But if `!vcall_visibility` says that all
calls through it are in this module, each is a `llvm.type.checked.load` that names a type and an
offset, and so one slot of each vtable of that type. Then the callers keep the slots alive.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from optpy.ir import (
    ArrayType,
    CallBase,
    CompoundConstant,
    ConstantAggregate,
    ConstantExpr,
    ConstantInt,
    DataLayout,
    Function,
    GlobalValue,
    GlobalVariable,
    MDTuple,
    Metadata,
    MetadataAsValue,
    Module,
    StructType,
    Value,
    strip_pointer_casts,
)

_CHECKED_LOADS = ("llvm.type.checked.load", "llvm.type.checked.load.relative")
_LINKAGE_UNIT, _TRANSLATION_UNIT = 1, 2

# A type identifier, and an offset into the vtables of that type, or None if that varies.
Slot: TypeAlias = tuple[Metadata, int | None]


class VirtualCalls:
    """`calls` maps a function to the slots that it calls, and `targets` a slot to the functions
    that may be in it, each with the vtables that hold it.

    `sees_linkage_unit` says that the module is all that will be linked, as after LTO. A call whose
    slot cannot be found makes a vtable keep all its functions, as in opt, even if the caller is
    dead. With `is_exact`, they are that call's targets instead.
    """

    def __init__(self, module: Module, sees_linkage_unit: bool, is_exact: bool = False) -> None:
        self._is_exact = is_exact
        self.calls: dict[GlobalValue, dict[Slot, None]] = {}
        self._layout = module.data_layout
        # For each vtable whose calls are all known, the bytes that hold its virtual functions.
        self._closed: dict[GlobalValue, range | None] = {}
        self._tables: dict[Metadata, list[tuple[GlobalVariable, int]]] = {}
        self.targets: dict[Slot, dict[Function, list[GlobalVariable]]] = {}
        is_enabled = module.flag("Virtual Function Elim")
        if not isinstance(is_enabled, ConstantInt) or is_enabled.is_zero:
            return
        for variable in module.variables:
            self._add_table(variable, sees_linkage_unit)
        if self._closed:
            for intrinsic in filter(None, map(module.get_function, _CHECKED_LOADS)):
                for call in intrinsic.users():
                    if isinstance(call, CallBase) and call.function is not None:
                        self.calls.setdefault(call.function, {})[self._slot(call)] = None

    def held_by(self, value: GlobalValue) -> list[GlobalValue]:
        """What `value` keeps alive by naming it: all that it names, except virtual functions."""
        named = value.referenced_globals()
        if value not in self._closed:
            return named
        span = self._closed[value]
        outside = set() if span is None else set(self._named_outside(value.operands[0], 0, span))
        return [each for each in named if not isinstance(each, Function) or each in outside]

    def _add_table(self, variable: GlobalVariable, sees_linkage_unit: bool) -> None:
        types = [] if variable.is_declaration else variable.all_metadata("type")
        is_understood = bool(types) and self._layout.is_sized(variable.value_type)
        for node in types:
            pair = node.operands if isinstance(node, MDTuple) else ()
            if len(pair) >= 2 and isinstance(pair[0], ConstantInt):
                self._tables.setdefault(pair[1], []).append((variable, pair[0].unsigned))
            else:
                is_understood = False
        visibility = variable.get_metadata("vcall_visibility") if is_understood else None
        if not isinstance(visibility, MDTuple):
            return
        operands = visibility.operands
        numbers = [operand.unsigned for operand in operands if isinstance(operand, ConstantInt)]
        if len(numbers) != len(operands) or len(numbers) not in (1, 3):
            return
        if numbers[0] == _TRANSLATION_UNIT or (numbers[0] == _LINKAGE_UNIT and sees_linkage_unit):
            self._closed[variable] = range(*numbers[1:]) if numbers[1:] else None

    def _slot(self, call: CallBase) -> Slot:
        _, offset, identifier = call.arguments
        assert isinstance(identifier, MetadataAsValue)
        distance = offset.unsigned if isinstance(offset, ConstantInt) else None
        key = (identifier.metadata, distance)
        if key not in self.targets:
            targets = self.targets[key] = {}
            for table, start in self._tables.get(identifier.metadata, ()):
                slot = None
                if distance is not None:
                    slot = _pointer_at(table.operands[0], start + distance, table, self._layout)
                callee = None if slot is None else strip_pointer_casts(slot)
                if isinstance(callee, Function):
                    targets.setdefault(callee, []).append(table)
                elif self._is_exact:
                    for each in table.referenced_globals():
                        if isinstance(each, Function):
                            targets.setdefault(each, []).append(table)
                else:
                    self._closed.pop(table, None)  # We cannot tell what this call may reach.
        return key

    def _named_outside(self, constant: Value, offset: int, span: range) -> Iterator[Value]:
        if isinstance(constant, ConstantAggregate) and constant.type.is_aggregate:
            offsets = _element_offsets(constant, self._layout)
            for element, start in zip(constant.operands, offsets, strict=True):
                yield from self._named_outside(element, offset + start, span)
        elif offset not in span or offset + self._layout.store_size(constant.type) > span.stop:
            yield from (
                constant.referenced_globals()
                if isinstance(constant, CompoundConstant)
                else [constant]
            )


def _element_offsets(aggregate: ConstantAggregate, layout: DataLayout) -> Sequence[int]:
    if isinstance(aggregate.type, StructType):
        return layout.field_offsets(aggregate.type)
    assert isinstance(aggregate.type, ArrayType)
    count, stride = aggregate.type.count, layout.alloc_size(aggregate.type.element)
    return range(0, count * stride, stride) if stride else [0] * count


def _pointer_at(
    constant: Value, offset: int, table: GlobalVariable, layout: DataLayout
) -> Value | None:
    """The pointer in a slot, which may be stored as its distance from the vtable."""
    while isinstance(constant, ConstantAggregate) and constant.type.is_aggregate:
        if not layout.is_sized(constant.type) or not 0 <= offset < layout.alloc_size(constant.type):
            return None
        offsets = _element_offsets(constant, layout)
        index = bisect_right(offsets, offset) - 1
        constant, offset = constant.operands[index], offset - offsets[index]
    constant = _without_conversions(constant)
    if isinstance(constant, ConstantExpr) and constant.opcode == "sub":
        constant, base = map(_without_conversions, constant.operands)
        if isinstance(base, ConstantExpr) and base.opcode == "getelementptr":
            base = base.operands[0]
        if base is not table:
            return None
    return constant if constant.type.is_pointer and not offset else None


def _without_conversions(constant: Value) -> Value:
    while isinstance(constant, ConstantExpr):
        if constant.opcode not in ("trunc", "ptrtoint", "dso_local_equivalent"):
            break
        constant = constant.operands[0]
    return constant
