"""Tracing a pointer back to the object that it points into.

%a = alloca [8 x i32]                          ; the object
%e = getelementptr i32, ptr %a, i64 %i         ; the anchor: the last step that is not constant
%p = getelementptr i8, ptr %e, i64 4           ; %p is the anchor plus 4
"""

from __future__ import annotations

from typing import TypeAlias, cast

from optpy.analysis.calls import ALLOCATORS, IS_RETURNED, CallTable, function_attribute
from optpy.ir import (
    I8,
    Alloca,
    Argument,
    CallBase,
    ConstantInt,
    DataLayout,
    Function,
    GetElementPtr,
    GlobalAlias,
    GlobalValue,
    GlobalVariable,
    Null,
    Phi,
    PointerType,
    Select,
    StructType,
    Type,
    Undef,
    User,
    Value,
)

# A `phi` or `select` that is fed by more values than this may point anywhere.
MAX_MERGED_VALUES = 32

_UNMEASURED = -1
_SMALL_OFFSET = 1 << 12


class MemoryObject:
    """The underlying object of a pointer.

    - `is_identified`: it is distinct from every other identified object.
    - `is_local`: identified, and unknown outside the function until it escapes.
    - `is_foreign`: not derived from a local object, unless that has escaped by then.
    - `is_merge`: a `phi` or `select` of other pointers.
    - `is_nothing`: null or undefined, so any access through it is undefined.
    """

    __slots__ = (
        "_size",
        "is_foreign",
        "is_identified",
        "is_local",
        "is_merge",
        "is_nothing",
        "value",
    )

    def __init__(self, value: Value) -> None:
        self.value = value
        self.is_identified = self.is_local = self.is_foreign = False
        self.is_merge = self.is_nothing = False
        self._size: int | None = _UNMEASURED


# The object, the anchor, and the offset from the anchor.
Address: TypeAlias = tuple[MemoryObject, Value, int]


class Pointers:
    """The pointers of one function, each traced once."""

    def __init__(self, function: Function, layout: DataLayout, calls: CallTable) -> None:
        self.function = function
        self.layout = layout
        self.calls = calls
        self._is_coroutine = "presplitcoroutine" in function.attributes.function
        self.addresses: dict[Value, Address] = {}
        self._origins: dict[MemoryObject, tuple[MemoryObject, ...] | None] = {}
        # Small offsets from a pointer of this type cannot wrap, so `trace` need not check them.
        self._wide_type = PointerType(0) if layout.index_bits(0) >= 16 else None

    def trace(self, pointer: Value) -> Address:
        addresses = self.addresses
        address = addresses.get(pointer)
        if address is not None:
            return address
        if type(pointer) is GetElementPtr and pointer.type is self._wide_type:
            # The usual case needs no work list: one more step from a pointer that is known.
            address = addresses.get(pointer.operands[0])
            if address is not None:
                offset = constant_offset(pointer, self.layout)
                if offset is None:
                    address = addresses[pointer] = (address[0], pointer, 0)
                    return address
                if 0 <= (offset := offset + address[2]) < _SMALL_OFFSET:
                    address = addresses[pointer] = (address[0], address[1], offset)
                    return address
                address = None
        steps: dict[Value, int | None] = {}
        while address is None:
            source, offset = self._step(pointer)
            # Unreachable code may say `%p = getelementptr i8, ptr %p, i64 1`.
            if source is None or source in steps or source is pointer:
                address = addresses[pointer] = (self._new_object(pointer), pointer, 0)
                break
            steps[pointer] = offset
            pointer = source
            address = addresses.get(pointer)
        while steps:
            pointer, offset = steps.popitem()
            if offset is not None:
                offset += address[2]
            # Start a new anchor if the difference of two offsets could wrap in the index type.
            if offset is None or (
                (abs(offset) >= _SMALL_OFFSET or pointer.type is not self._wide_type)
                and abs(4 * offset) >> self.index_bits(pointer)
            ):
                address = (address[0], pointer, 0)
            elif offset < 0 and self._may_have_header(address):
                # The allocator can reach its header, although the block has not escaped.
                address = (MemoryObject(pointer), pointer, 0)
            else:
                address = (address[0], address[1], offset)
            addresses[pointer] = address
        return address

    def index_bits(self, pointer: Value) -> int:
        return self.layout.index_bits(cast(PointerType, pointer.type).address_space)

    def origins(self, merge: MemoryObject) -> tuple[MemoryObject, ...] | None:
        """The objects that a `phi` or `select` chooses among. None if there are too many."""
        if merge in self._origins:
            return self._origins[merge]
        seen = {merge: None}
        pending = [merge]
        budget = MAX_MERGED_VALUES
        while pending and budget >= 0:
            values = merged_values(pending.pop().value)
            budget -= len(values)
            for value in values if budget >= 0 else ():
                found = self.trace(value)[0]
                if found not in seen:
                    seen[found] = None
                    if found.is_merge:
                        pending.append(found)
        origins = tuple(found for found in seen if not found.is_merge) if budget >= 0 else None
        self._origins[merge] = origins
        return origins

    def is_whole(self, target: MemoryObject) -> bool:
        """Whether the object's value is the start of an allocation whose extent is known here.

        `noalias` and `allocsize` do not say so: an allocator may keep a header before its result,
        and spare bytes after it. A symbol that another module defines may be an alias into a
        larger variable.
        """
        value = target.value
        if isinstance(value, Alloca):
            return True
        if isinstance(value, GlobalVariable):
            return not value.is_declaration and not value.is_interposable
        if isinstance(value, Argument):
            return "byval" in value.attributes
        if isinstance(value, CallBase):
            if self.is_own_allocator(value):
                return False
            effects = self.calls.effects(value)
            return target.is_identified and (bool(effects.allocation) or effects.name == "malloc")
        return False

    def is_own_allocator(self, call: CallBase) -> bool:
        """For a call that allocates or frees: whether the module defines its callee.

        `allockind` describes only the block. Code that is compiled with the allocator may also
        reach the header and the spare bytes around it.
        """
        callee = call.called_function
        return not (callee is None or callee.is_declaration or self.calls.effects(call).name)

    def size_of(self, target: MemoryObject) -> int | None:
        """In bytes, if the object is whole and its size is a constant."""
        if target._size == _UNMEASURED:
            target._size = self._measure(target.value) if self.is_whole(target) else None
        return target._size

    def _may_have_header(self, address: Address) -> bool:
        """Whether the anchor is a new block whose allocator may keep data before it."""
        target, anchor, _ = address
        return target.is_local and isinstance(anchor, CallBase) and not self.is_whole(target)

    def _step(self, pointer: Value) -> tuple[Value | None, int | None]:
        """The pointer that this one is derived from, and by how many bytes if that is constant."""
        opcode = pointer.opcode
        if opcode in ("load", "alloca"):
            return None, None
        if opcode == "getelementptr":
            gep = cast(GetElementPtr, pointer)
            if gep.type.is_pointer:
                return gep.operands[0], constant_offset(gep, self.layout)
        elif opcode in ("bitcast", "addrspacecast"):
            source = cast(User, pointer).operands[0]
            if source.type.is_pointer:
                return source, 0 if self.index_bits(source) == self.index_bits(pointer) else None
        elif opcode == "phi":
            operands = cast(Phi, pointer).operands
            if len(operands) == 2:
                return operands[0], 0
        elif isinstance(pointer, CallBase):
            effects = self.calls.effects(pointer)
            # A coroutine may resume on another thread, where the same variable is another object.
            may_change_thread = self._is_coroutine and effects.name == "llvm.threadlocal.address"
            if effects.same_object is not None and not may_change_thread:
                source = pointer.operands[effects.same_object]
                if source.type.is_pointer:
                    return source, None if effects.same_address is None else 0
        elif isinstance(pointer, GlobalAlias) and not pointer.is_interposable:
            # The alias keeps this module's definition if the linker chooses another for the name.
            target = pointer.aliased_object
            if target is not None and target.has_exact_definition:
                return pointer.aliasee, 0
        return None, None

    def _new_object(self, value: Value) -> MemoryObject:
        found = MemoryObject(value)
        opcode = value.opcode
        if opcode == "alloca":
            found.is_identified = found.is_local = True
        elif opcode in ("load", "inttoptr", "extractvalue", "extractelement"):
            # A pointer escapes when it is stored, made an integer, or put into an aggregate.
            found.is_foreign = True
        elif opcode in ("phi", "select"):
            found.is_merge = True
        elif isinstance(value, Argument):
            # While a coroutine is suspended, its caller may access what a `noalias` points to.
            is_noalias = "noalias" in value.attributes and not self._is_coroutine
            found.is_identified = found.is_local = is_noalias or "byval" in value.attributes
            found.is_foreign = True
        elif isinstance(value, CallBase):
            effects = self.calls.effects(value)
            found.is_identified = found.is_local = effects.is_noalias
            found.is_foreign = IS_RETURNED not in effects.captures
        elif isinstance(value, GlobalValue):
            found.is_identified = not isinstance(value, GlobalAlias)
            found.is_foreign = True
        elif isinstance(value, Null):
            attributes = self.function.attributes.function
            found.is_nothing = (
                value.type is PointerType(0)
                and "null_pointer_is_valid" not in attributes
                # This is how LLVM 7 to 10 spell it, and the parser does not upgrade it.
                and attributes.strings.get("null-pointer-is-valid") != "true"
            )
        else:
            found.is_nothing = isinstance(value, Undef)
        return found

    def _measure(self, value: Value) -> int | None:
        if isinstance(value, Alloca):
            size, count = fixed_size(value.allocated_type, self.layout), value.count
            if size is not None and isinstance(count, ConstantInt):
                return size * count.unsigned
        elif isinstance(value, GlobalVariable):
            return fixed_size(value.value_type, self.layout)
        elif isinstance(value, Argument):
            copied = value.attributes.get("byval")
            if isinstance(copied, Type):
                return fixed_size(copied, self.layout)
        elif isinstance(value, CallBase):
            indices = function_attribute(value, "allocsize")
            name = self.calls.effects(value).name
            if name in ALLOCATORS or name == "calloc":
                indices = (0, 1) if name == "calloc" else (0,)
            if isinstance(indices, tuple):
                size = 1
                for index in cast("tuple[int, ...]", indices):
                    factor = value.operands[index]
                    if not isinstance(factor, ConstantInt) or factor.value < 0:
                        return None
                    size *= factor.value
                return size
        return None


def merged_values(merge: Value) -> tuple[Value, ...]:
    return merge.values if isinstance(merge, Phi) else cast(Select, merge).operands[1:]


def fixed_size(type: Type, layout: DataLayout) -> int | None:
    """The allocation size of a type in bytes. None if it is scalable or unsized."""
    if layout.is_sized(type) and not layout.is_scalable(type):
        return layout.alloc_size(type)
    return None


def constant_offset(gep: GetElementPtr, layout: DataLayout) -> int | None:
    """How far a `getelementptr`, or the constant expression, goes, if that is a constant."""
    operands = gep.operands
    if gep.source_type is I8 and len(operands) == 2:
        index = operands[1]
        return index.value if isinstance(index, ConstantInt) else None
    for index in operands[:0:-1]:
        if not isinstance(index, ConstantInt):
            return None
    parts = offset_parts(gep, layout)
    return None if parts is None else parts[0]


def offset_parts(
    gep: GetElementPtr, layout: DataLayout
) -> tuple[int, list[tuple[Value, int]]] | None:
    """The constant part of the offset, and each variable index with its stride."""
    offset = 0
    variable = []
    current: Type | None = None
    for index in gep.operands[1:]:
        if isinstance(current, StructType):
            if not isinstance(index, ConstantInt):
                return None
            if index.value:
                if not layout.is_sized(current) or layout.is_scalable(current):
                    return None
                offset += layout.field_offsets(current)[index.value]
            current = current.elements[index.value]
            continue
        outer, current = current, gep.source_type if current is None else current.contained[0]
        if isinstance(index, ConstantInt) and not index.value:
            continue
        stride = fixed_size(current, layout)
        if stride is None:
            return None
        # The elements of a vector are packed, whatever their alignment.
        if (
            outer is not None
            and not outer.is_aggregate
            and layout.size_in_bits(current) != 8 * stride
        ):
            return None
        if isinstance(index, ConstantInt):
            offset += stride * index.value
        else:
            variable.append((index, stride))
    return offset, variable
