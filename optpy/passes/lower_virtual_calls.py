"""Lower the intrinsics that only link-time optimization understands, so that llc takes the module.

    %pair = call {ptr, i1} @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"A")
    %callee = extractvalue {ptr, i1} %pair, 0

becomes

    %slot = getelementptr i8, ptr %vtable, i32 8
    %callee = load ptr, ptr %slot

A type test that only feeds `llvm.assume` is a hint for devirtualization, and is removed. One whose
result decides anything checks control-flow integrity. We cannot build the tables that such a check
needs, and making it `true` would silently remove the protection, so the module is refused.
"""

from __future__ import annotations

from optpy.errors import PassError
from optpy.ir import (
    I1,
    I8,
    I32,
    PTR,
    Call,
    ConstantInt,
    ExtractValue,
    Function,
    FunctionType,
    GetElementPtr,
    InsertValue,
    Instruction,
    Load,
    MDTuple,
    Module,
    Poison,
)
from optpy.passapi import Context, module_pass

_RELATIVE_LOAD = "llvm.type.checked.load.relative"
_CHECKED_LOADS = ("llvm.type.checked.load", _RELATIVE_LOAD)
TYPE_INTRINSICS = (*_CHECKED_LOADS, "llvm.type.test", "llvm.public.type.test")
_POINTER, _IS_MEMBER = (0,), (1,)
# The optimizer leaves these between a test and its `llvm.assume` when it merges two paths.
_FORWARDING = frozenset({"phi", "select", "freeze"})
_LOGIC = _FORWARDING | {"and", "or", "xor"}
_VFE_FLAG, _OVERRIDE = "Virtual Function Elim", 4


@module_pass("lower-virtual-calls", parameters=(), required=True)
def run(module: Module, context: Context) -> bool:
    """Turn checked vtable loads into plain loads, and remove type tests that are only assumed."""
    is_cross_dso = module.flag("Cross-DSO CFI")
    if isinstance(is_cross_dso, ConstantInt) and not is_cross_dso.is_zero:
        raise _refusal(module.name, "it has the module flag 'Cross-DSO CFI'")
    intrinsics = list(filter(None, map(module.get_function, TYPE_INTRINSICS)))
    calls = [call for each in intrinsics for call in each.users() if isinstance(call, Call)]
    loads = [call for call in calls if call.intrinsic in _CHECKED_LOADS]
    # All that can refuse the module comes before the first edit.
    hints: dict[Instruction, None] = {}
    for call in calls:
        _collect_hints(call, hints)

    for hint in hints:
        if hint.is_used:
            hint.replace_all_uses_with(Poison(hint.type))
        hint.erase()
    for call in loads:
        context.remark("VirtualCallLowered", call, "lowering ", call, " to a plain load")
        _lower(call, module)
    if loads:
        _disable_virtual_function_elimination(module)
    for intrinsic in intrinsics:
        if not intrinsic.is_used:
            intrinsic.erase()
    context.count("Number of checked loads lowered", len(loads))
    context.count("Number of type tests removed", len(calls) - len(loads))
    return bool(intrinsics)


def _collect_hints(call: Call, hints: dict[Instruction, None]) -> None:
    """Add the test that `call` makes, and all that depends on it, to `hints`."""
    pending: list[Instruction] = _tests_of(call) if call.intrinsic in _CHECKED_LOADS else [call]
    while pending:
        hint = pending.pop()
        if hint not in hints:
            hints[hint] = None
            for user in _users(hint):
                is_assume = isinstance(user, Call) and user.intrinsic == "llvm.assume"
                if not is_assume and user.opcode not in _LOGIC:
                    raise _checked(call, user)
                pending.append(user)


def _tests_of(call: Call) -> list[Instruction]:
    """The instructions that extract the second result of a checked load."""
    tests: list[Instruction] = []
    pending: list[Instruction] = [call]
    seen = set(pending)
    while pending:
        for user in _users(pending.pop()):
            if isinstance(user, ExtractValue):
                tests += [user] if user.indices == _IS_MEMBER else []
            elif user.opcode not in _FORWARDING:
                raise _checked(call, user)
            elif user not in seen:
                seen.add(user)
                pending.append(user)
    return tests


def _lower(call: Call, module: Module) -> None:
    vtable, offset, _ = call.arguments

    def insert(instruction: Instruction) -> Instruction:
        instruction.set_metadata("dbg", call.get_metadata("dbg"))
        instruction.insert_before(call)
        return instruction

    if call.intrinsic == _RELATIVE_LOAD:
        name = "llvm.load.relative.i32"
        load = module.get_function(name) or module.add(
            Function(name, FunctionType(PTR, [PTR, I32]))
        )
        pointer = insert(Call(load, [vtable, offset]))
    else:
        slot = insert(GetElementPtr(I8, vtable, [offset]))
        pointer = insert(Load(PTR, slot, align=module.data_layout.alignment(PTR)))
    for user in _users(call):
        if isinstance(user, ExtractValue):
            user.replace_all_uses_with(pointer)
            name = user.name
            user.erase()
            pointer.name = pointer.name or name
    if call.is_used:
        pair = insert(InsertValue(Poison(call.type), pointer, _POINTER))
        call.replace_all_uses_with(insert(InsertValue(pair, ConstantInt(I1, 1), _IS_MEMBER)))
    call.erase()


def _disable_virtual_function_elimination(module: Module) -> None:
    """globaldce cannot see which slots plain loads read, so it must keep them all.

    The flag overrides, or linking with a module that still has it set would turn it on again.
    """
    flags = module.named_metadata.get("llvm.module.flags", [])
    for index, flag in enumerate(flags):
        if isinstance(flag, MDTuple) and flag.operands[1:2] == (_VFE_FLAG,):
            flags[index] = MDTuple([ConstantInt(I32, _OVERRIDE), _VFE_FLAG, ConstantInt(I32, 0)])


def _users(instruction: Instruction) -> list[Instruction]:
    return [user for user in instruction.users() if isinstance(user, Instruction)]


def _checked(call: Call, user: Instruction) -> PassError:
    assert call.function is not None
    cause = f"the result of {call.intrinsic} reaches `{user.summary()}`"
    return _refusal(call.function.reference(), cause)


def _refusal(subject: str, cause: str) -> PassError:
    return PassError(
        f"{subject} checks control-flow integrity: {cause}. Only LLVM's link-time optimizer can "
        "lower such a check, so write bitcode and link it with `clang -flto`, or compile without "
        "-fsanitize=cfi"
    )
