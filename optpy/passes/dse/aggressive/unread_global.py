"""Remove writes to an internal global, or to a field of one, that nothing reads.

    @stats = internal global { i32, i32 } zeroinitializer
    store i32 1, ptr @stats        ; goes, if all loads are of the second field

If the address never escapes, the uses in this module are all the accesses that there are, in any
thread or signal handler. A leak checker or a conservative collector reads globals without naming
them, so a write that may keep a heap block reachable stays.
"""

from __future__ import annotations

from math import gcd
from typing import NamedTuple, TypeAlias, cast

from optpy.analysis.calls import MAX_OFFSET, READ, WRITE, BodyFacts, CallTables
from optpy.analysis.globals import code_generator_may_call, named_symbols
from optpy.analysis.memory import MEMORY_INTRINSICS, MEMSETS, ModuleFacts, offset_parts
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
    Type,
    User,
    Value,
)
from optpy.passapi import Context
from optpy.passes.dse.state import Edit, State
from optpy.passes.dse.writes import Write

_COUNTER = "dse-unread-global"
_UNREAD = Edit("UnreadGlobal", "Number of stores to globals that nothing reads")

# `#pragma clang section` names a section in these attributes.
_SECTION_ATTRIBUTES = ("bss-section", "data-section", "relro-section", "rodata-section")

# The mask of the bytes that are read, and for each write its operands and the mask of its bytes.
_Accesses: TypeAlias = tuple[int, dict[User, tuple[tuple[Value, ...], int]]]


def remove_writes_to_unread_globals(state: State) -> None:
    context = state.context
    for group in state.groups.values():
        variable = group.writes[0].location.object.value
        if not isinstance(variable, GlobalVariable) or not variable.has_local_linkage:
            continue
        read, written = context.module_analysis(_Variables).accesses(variable, context)
        for write in group.writes:
            instruction = write.instruction
            # Another pass may have made or changed the write since the uses were followed.
            operands, touched = written.get(instruction, ((), -1))
            if (
                not touched & read
                and instruction.parent is not None
                and instruction.operands == operands
                and not instruction.is_used
                and not _may_be_root(state, write, variable)
                and variable not in context.module_analysis(named_symbols)
                and context.should_execute(_COUNTER)
            ):
                state.remove(write, _UNREAD, "nothing reads these bytes of ", variable)


def _may_be_root(state: State, write: Write, variable: GlobalVariable) -> bool:
    """Whether the write may leave the address of a heap block in the variable."""
    instruction = write.instruction
    if not isinstance(instruction, Store):
        return write.name not in MEMSETS and _has_pointer(variable.value_type)
    value, layout = instruction.value, state.memory.layout
    if isinstance(value, Constant):
        return False
    if _has_pointer(value.type) or value.opcode == "ptrtoint":
        return True
    is_wide = layout.size_in_bits(value.type) >= layout.pointer_bits(0)
    return is_wide and _has_pointer(variable.value_type)


def _has_pointer(type: Type) -> bool:
    types, seen = [type], {type}
    for each in types:
        if each.is_pointer:
            return True
        types += [part for part in dict.fromkeys(each.contained) if part not in seen]
        seen.update(each.contained)
    return False


class _Variables:
    """The accesses to each variable. No pass makes a program depend on unread bytes."""

    def __init__(self, module: Module) -> None:
        self._has_liveoncall = BodyFacts(module).has_marks
        self._found: dict[GlobalVariable, _Accesses] = {}

    def accesses(self, variable: GlobalVariable, context: Context) -> _Accesses:
        if variable not in self._found:
            is_known = not self._has_liveoncall and _is_private_to_module(variable)
            calls = context.module_analysis(ModuleFacts).calls
            found = _Uses(variable, context.module, calls).follow() if is_known else None
            self._found[variable] = found or (-1, {})
        return self._found[variable]


def _is_private_to_module(variable: GlobalVariable) -> bool:
    """`llvm.used` and aliases are uses, so they are found with the others."""
    return not (
        variable.section
        or variable.is_externally_initialized
        or variable.type.address_space
        or any(key in variable.attributes.strings for key in _SECTION_ATTRIBUTES)
        or code_generator_may_call(variable)
    )


class _Place(NamedTuple):
    """An address in the variable: `offset` plus any multiple of `stride`."""

    offset: int
    stride: int


_ANYWHERE = _Place(0, 1)


class _Uses:
    """Offsets are taken modulo `_period`, so all elements of a large array count as one."""

    def __init__(self, variable: GlobalVariable, module: Module, calls: CallTables) -> None:
        self._variable = variable
        self._layout = layout = module.data_layout
        self._calls = calls
        type = variable.value_type
        is_fixed = layout.is_sized(type) and not layout.is_scalable(type)
        while is_fixed and isinstance(type, ArrayType) and layout.alloc_size(type) > MAX_OFFSET:
            type = type.element
        size = layout.alloc_size(type) if is_fixed else 0
        self._period = size if 0 < size <= MAX_OFFSET else 1
        self._read = 0
        self._written: dict[User, tuple[tuple[Value, ...], int]] = {}

    def follow(self) -> _Accesses | None:
        """None if the address escapes, or an access is volatile."""
        pending: list[tuple[Value, _Place]] = [(self._variable, _Place(0, 0))]
        seen: set[Value] = set()
        for pointer, place in pending:
            for user in pointer.users():
                derived = self._derived(user, place)
                if derived is None:
                    if not self._add_access(user, pointer, place):
                        return None
                elif user not in seen:
                    seen.add(user)
                    pending.append((user, derived))
        return self._read, self._written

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
        parts = offset_parts(gep, self._layout)
        if parts is None:
            return _ANYWHERE
        offset, stride = place.offset + parts[0], place.stride
        for _, step in parts[1]:
            # A product that wraps is still a multiple of the power of two in its stride.
            stride = gcd(stride, step if "inbounds" in gep.flags else step & -step)
        may_wrap = abs(4 * offset) >> self._layout.index_bits(0)
        return _ANYWHERE if may_wrap else _Place(offset, stride)

    def _add_access(self, user: User, pointer: Value, place: _Place) -> bool:
        """Whether the user is an ordinary access that keeps no copy of the pointer."""
        if isinstance(user, Load):
            self._read |= self._mask(place, self._size(user.type))
            return not user.is_volatile
        if isinstance(user, Store):
            self._add_write(user, self._mask(place, self._size(user.value.type)))
            return not user.is_volatile and user.value is not pointer
        if isinstance(user, CallBase) and user.function is not None:
            return self._add_call(user, user.function, pointer, place)
        return isinstance(user, Instruction) and user.opcode == "icmp"

    def _add_call(self, call: CallBase, caller: Function, pointer: Value, place: _Place) -> bool:
        effects = self._calls.of(caller).effects(call)
        if call.callee is pointer or effects.is_volatile(call):
            return False
        length = call.operands[2] if effects.name in MEMORY_INTRINSICS else None
        if isinstance(length, ConstantInt):
            touched = self._mask(place, length.unsigned)
        else:
            touched = self._mask(_ANYWHERE, 1)
        for index, operand in enumerate(call.operands[: len(effects.operands)]):
            if operand is pointer:
                if effects.captures[index]:
                    return False
                if effects.operands[index] & READ:
                    self._read |= touched
                if effects.operands[index] & WRITE:
                    self._add_write(call, touched)
        return True

    def _add_write(self, write: User, touched: int) -> None:
        self._written[write] = write.operands, touched | self._written.get(write, ((), 0))[1]

    def _size(self, type: Type) -> int:
        layout = self._layout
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
