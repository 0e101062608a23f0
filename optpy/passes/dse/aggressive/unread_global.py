"""Remove writes to an internal global, or to a field of one, that nothing reads.

    @stats = internal global { i32, i32 } zeroinitializer
    store i32 1, ptr @stats        ; goes, if all loads are of the second field

If the address never escapes, the uses in this module are all the accesses that there are, in any
thread or signal handler. A leak checker or a conservative collector reads globals without naming
them, so a write that may keep a heap block reachable stays.
"""

from __future__ import annotations

from math import gcd
from typing import NamedTuple, cast

from optpy.analysis.calls import MAX_OFFSET, READ, BodyFacts, CallTables
from optpy.analysis.globals import code_generator_may_call, named_symbols
from optpy.analysis.memory import (
    EXACT,
    MEMORY_INTRINSICS,
    MEMSETS,
    MemoryObject,
    ModuleFacts,
    offset_parts,
)
from optpy.ir import (
    ArrayType,
    CallBase,
    Constant,
    ConstantInt,
    Function,
    GetElementPtr,
    GlobalVariable,
    Instruction,
    Load,
    Module,
    Store,
    StructType,
    Type,
    User,
    Value,
)
from optpy.passapi import Context
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write
from optpy.support.caching import cached_property

_COUNTER = "dse-unread-global"
_UNREAD = Edit("UnreadGlobal", "Number of stores to globals that nothing reads")

# `#pragma clang section` names a section in these attributes.
_SECTION_ATTRIBUTES = ("bss-section", "data-section", "relro-section", "rodata-section")

# The code generator adds loads of these, for stack protectors, control flow checks and the like.
_READ_BY_NAME = frozenset(
    "__security_cookie __guard_local __ssp_canary_word __safestack_unsafe_stack_ptr _tls_index "
    "__guard_check_icall_fptr __guard_dispatch_icall_fptr llvm_gc_root_chain".split()
)


def remove_writes_to_unread_globals(state: State) -> None:
    context = state.context
    readers: dict[Value, set[Instruction]] | None = None
    for target, group in state.groups.items():
        variable = target.value if isinstance(target, MemoryObject) else None
        if not isinstance(variable, GlobalVariable) or not variable.has_local_linkage:
            continue
        uses = context.module_analysis(_Variables).uses(variable, context)
        unread = [write for write in group.writes if _is_unread(uses, write)] if uses else []
        if not uses or not unread or variable in context.module_analysis(named_symbols):
            continue
        # Another pass may have made this function load back what it stores.
        readers = _readers(state) if readers is None else readers
        if not uses.readers.issuperset(readers.get(variable, ())):
            continue
        for write in unread:
            if write.instruction.parent is not None and context.should_execute(_COUNTER):
                state.remove(write, _UNREAD, "nothing reads these bytes of ", variable)


def _is_unread(uses: _Uses, write: Write) -> bool:
    if write.instruction.parent is None or write.instruction.is_used:
        return False
    touched, read = uses.touched_by(write), uses.read
    return not touched & read and not _may_be_root(uses, write, touched)


def _readers(state: State) -> dict[Value, set[Instruction]]:
    """For each object, the instructions of the function that read it through an operand."""
    found: dict[Value, set[Instruction]] = {}
    pointers = state.memory.pointers
    for instruction, access in state.ssa.accesses.items():
        for source in state.memory.read_footprint(instruction)[0] if access.reads else ():
            target = source.object
            for origin in (target.is_merge and pointers.origins(target)) or (target,):
                found.setdefault(origin.value, set()).add(instruction)
    return found


def _may_be_root(uses: _Uses, write: Write, touched: int) -> bool:
    """Whether the write may leave the address of a heap block in the variable."""
    instruction = write.instruction
    if not isinstance(instruction, Store):
        return write.name not in MEMSETS and bool(touched & uses.pointer_bytes)
    value, layout = instruction.value, uses.layout
    if isinstance(value, Constant):
        return False
    if _has_pointer(value.type) or value.opcode == "ptrtoint":
        return True
    is_wide = layout.size_in_bits(value.type) >= layout.pointer_bits(0)
    return is_wide and bool(touched & uses.pointer_bytes)


def _has_pointer(type: Type) -> bool:
    types, seen = [type], {type}
    for each in types:
        if each.is_pointer:
            return True
        types += [part for part in dict.fromkeys(each.contained) if part not in seen]
        seen.update(each.contained)
    return False


class _Variables:
    """The uses of each variable. No pass makes one function depend on another's unread bytes."""

    def __init__(self, module: Module) -> None:
        self._has_liveoncall = BodyFacts(module).has_marks
        self._stack_guard = module.flag("stack-protector-guard-symbol")
        self._found: dict[GlobalVariable, _Uses | None] = {}

    def uses(self, variable: GlobalVariable, context: Context) -> _Uses | None:
        """None if something else may read the variable."""
        if variable not in self._found:
            self._found[variable] = None
            is_guard = variable.name == self._stack_guard
            if not self._has_liveoncall and not is_guard and _is_private_to_module(variable):
                uses = _Uses(variable, context.module, context.module_analysis(ModuleFacts).calls)
                self._found[variable] = uses if uses.follow() else None
        return self._found[variable]


def _is_private_to_module(variable: GlobalVariable) -> bool:
    """`llvm.used` and aliases are uses, so they are found with the others."""
    return not (
        variable.section
        or variable.is_externally_initialized
        or variable.type.address_space
        or any(key in variable.attributes.strings for key in _SECTION_ATTRIBUTES)
        or code_generator_may_call(variable)
        or variable.name in _READ_BY_NAME
    )


class _Place(NamedTuple):
    """An address in the variable: `offset` plus any multiple of `stride`."""

    offset: int
    stride: int


_ANYWHERE = _Place(0, 1)


class _Uses:
    """Offsets are taken modulo `_period`, so all elements of a large array count as one.

    `read` is the mask of the bytes that the `readers` may read.
    """

    def __init__(self, variable: GlobalVariable, module: Module, calls: CallTables) -> None:
        self._variable = variable
        self.layout = layout = module.data_layout
        self._calls = calls
        type = variable.value_type
        is_fixed = layout.is_sized(type) and not layout.is_scalable(type)
        while is_fixed and isinstance(type, ArrayType) and layout.alloc_size(type) > MAX_OFFSET:
            type = type.element
        size = layout.alloc_size(type) if is_fixed else 0
        self._period = min(size, MAX_OFFSET) or 1
        self._places: dict[Value, _Place] = {variable: _Place(0, 0)}
        self.read = 0
        self.readers: set[User] = set()

    def follow(self) -> bool:
        """False if the address escapes, or an access is volatile."""
        pending = list(self._places.items())
        for pointer, place in pending:
            for user in pointer.users():
                derived = self._derived(user, place)
                if derived is None:
                    if not self._add_access(user, pointer, place):
                        return False
                elif user not in self._places:
                    self._places[user] = derived
                    pending.append((user, derived))
        return True

    def touched_by(self, write: Write) -> int:
        """The write may have been made or changed since the uses were followed."""
        location = write.location
        is_at_pointer = isinstance(write.instruction, Store) or write.name in MEMORY_INTRINSICS
        if not is_at_pointer or location.extent != EXACT or location.size is None:
            return self._mask(_ANYWHERE, 1)
        return self._mask(self._places.get(location.pointer, _ANYWHERE), location.size)

    @cached_property
    def pointer_bytes(self) -> int:
        """The mask of the outermost fields that have a pointer in them."""
        type, layout = self._variable.value_type, self.layout
        while isinstance(type, ArrayType):
            type = type.element
        if not _has_pointer(type):
            return 0
        if not isinstance(type, StructType) or self._period == 1:
            return -1
        mask, stride = 0, layout.alloc_size(type)
        for field, offset in zip(type.elements, layout.field_offsets(type), strict=False):
            if _has_pointer(field):
                mask |= self._mask(_Place(offset, stride), self._size(field))
        return mask

    def _derived(self, user: User, place: _Place) -> _Place | None:
        """Where the user's result points, if it does nothing but compute a pointer."""
        if not user.type.is_pointer:
            return None
        if user.opcode in ("phi", "select"):
            return _ANYWHERE
        if user.opcode == "bitcast" or (
            isinstance(user, CallBase) and user.intrinsic.startswith("llvm.threadlocal.address.")
        ):
            return place
        if user.opcode != "getelementptr":
            return None
        gep = cast(GetElementPtr, user)
        parts = offset_parts(gep, self.layout)
        if parts is None:
            return _ANYWHERE
        offset, stride = place.offset + parts[0], place.stride
        for _, step in parts[1]:
            # A product that wraps is still a multiple of the power of two in its stride.
            stride = gcd(stride, step if "inbounds" in gep.flags else step & -step)
        may_wrap = abs(4 * offset) >> self.layout.index_bits(0)
        return _ANYWHERE if may_wrap else _Place(offset, stride)

    def _add_access(self, user: User, pointer: Value, place: _Place) -> bool:
        """Whether the user is an ordinary access that keeps no copy of the pointer."""
        if isinstance(user, Load):
            self._add_read(user, place, self._size(user.type))
            return not user.is_volatile
        if isinstance(user, Store):
            return not user.is_volatile and user.value is not pointer
        if isinstance(user, CallBase) and user.function is not None:
            return self._add_call(user, user.function, pointer, place)
        return isinstance(user, Instruction) and user.opcode == "icmp"

    def _add_call(self, call: CallBase, caller: Function, pointer: Value, place: _Place) -> bool:
        effects = self._calls.of(caller).effects(call)
        if call.callee is pointer or effects.is_volatile(call):
            return False
        length = call.operands[2] if effects.name in MEMORY_INTRINSICS else None
        # The length does not bound what is read through the operand of a bundle.
        if isinstance(length, ConstantInt) and not call.bundle_sizes:
            size = length.unsigned
        else:
            place, size = _ANYWHERE, 1
        for index, operand in enumerate(call.operands[: len(effects.operands)]):
            if operand is pointer:
                if effects.captures[index]:
                    return False
                if effects.operands[index] & READ:
                    self._add_read(call, place, size)
        return True

    def _add_read(self, reader: User, place: _Place, size: int) -> None:
        self.readers.add(reader)
        self.read |= self._mask(place, size)

    def _size(self, type: Type) -> int:
        layout = self.layout
        is_fixed = layout.is_sized(type) and not layout.is_scalable(type)
        return layout.store_size(type) if is_fixed else self._period

    def _mask(self, place: _Place, size: int) -> int:
        step = gcd(place.stride, self._period)
        mask = (1 << min(size, step)) - 1 << place.offset % step
        mask |= mask >> step
        while step < self._period:
            mask |= mask << step
            step *= 2
        return mask & (1 << self._period) - 1
