"""The calls of a function, and what stands in the way of changing them all."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from optpy.analysis.globals import Naming, code_generator_may_call, tying_attribute
from optpy.ir import BlockAddress, Call, CallBase, Function, GlobalValue, Instruction, User, Value
from optpy.ir.attributes import LIVE_ON_CALL
from optpy.ir.use_scan import may_have_word

# `Value.users`, or `users_by_line` where that will do.
FindUsers = Callable[[Value], list[User]]

_DEOPTIMIZE = "llvm.experimental.deoptimize"
_TYPED_COROUTINE_IDS = ("llvm.coro.id.async", "llvm.coro.id.retcon", "llvm.coro.id.retcon.once")


class Obstacle(NamedTuple):
    """A reason why a change is illegal. `culprit`, if there is one, is printed after `words`."""

    words: str
    culprit: Value | None = None

    def __str__(self) -> str:
        culprit = self.culprit
        if isinstance(culprit, Instruction):
            return f"{self.words}`{culprit.summary()}`"
        return self.words + ("" if culprit is None else culprit.reference())


def direct_calls(function: Function, users: FindUsers = Value.users) -> list[CallBase]:
    """The calls that name the function as their callee, and agree with it on its type."""
    return [
        user
        for user in users(function)
        if isinstance(user, CallBase) and user.called_function is function
    ]


def header_obstacle(function: Function) -> Obstacle | None:
    """The part of `signature_obstacle` that needs neither the body nor the callers."""
    if function.is_declaration:
        return Obstacle("it is only declared")
    if not function.has_local_linkage:
        return Obstacle(f"its linkage is {function.linkage}, so other modules may call it")
    attributes = function.attributes
    if "naked" in attributes.function:
        return Obstacle("it is naked, so its assembly may read any argument")
    if function.calling_convention == "x86_intrcc":
        return Obstacle("it handles an interrupt, so the processor lays out its arguments")
    if key := tying_attribute(attributes.function):
        return Obstacle(f'its "{key}" attribute depends on its type')
    for parameter in attributes.parameters:
        if "inalloca" in parameter or "preallocated" in parameter:
            return Obstacle("an inalloca or preallocated argument fixes the layout of all")
    return None


def signature_obstacle(
    function: Function, named: Mapping[GlobalValue, list[Naming]], users: FindUsers = Value.users
) -> Obstacle | None:
    """Why no part of the function's type may change. `named` is from `named_symbols`."""
    obstacle = header_obstacle(function)
    if obstacle is not None:
        return obstacle
    if function in named:
        return Obstacle(f"it is named by {named[function][0]}")
    if code_generator_may_call(function):
        return Obstacle("the code generator may emit calls to it")
    if is_coroutine_with_fixed_type(function):
        return Obstacle("it is a coroutine, and splitting it depends on its type")
    calls = []
    for user in users(function):
        # The address of a block says nothing of the function's type.
        if isinstance(user, BlockAddress):
            continue
        if not isinstance(user, CallBase) or function in user.operands[:-1]:
            return Obstacle("its address is taken by ", _holder(user, users))
        if user.called_function is None:
            return Obstacle("it is called through another type by ", user)
        if key := tying_attribute(user.attributes.function):
            return Obstacle(f'its type matters to the "{key}" attribute of ', user)
        calls.append(user)
    return _musttail_obstacle(function, calls, users)


def is_coroutine_with_fixed_type(function: Function) -> bool:
    """An async coroutine names its context by argument index, and a returned-continuation one
    must return what its continuations do. Neither shows as a use before CoroSplit."""
    declared = (
        {*filter(None, map(function.module.get, _TYPED_COROUTINE_IDS))} if function.module else ()
    )
    return bool(declared) and any(each in declared for each in function.referenced_globals())


def result_obstacle(function: Function, calls: list[CallBase]) -> Obstacle | None:
    """Why the return type must stay, though the arguments may change."""
    for call in calls:
        for bundle in call.bundles:
            if bundle.tag == "clang.arc.attachedcall":
                return Obstacle("a bundle consumes the result of ", call)
    for block in function.blocks if may_have_word(function, _DEOPTIMIZE) else ():
        before = block.terminator.previous
        if isinstance(before, Call) and before.intrinsic.startswith(_DEOPTIMIZE):
            return Obstacle("its result must be that of ", before)
    return None


def is_va_start(callee: Value) -> bool:
    return isinstance(callee, Function) and callee.name.startswith("llvm.va_start")


def variadic_obstacle(function: Function, calls: list[CallBase]) -> Obstacle | None:
    """Why the `...` must stay, though the rest of the signature may change."""
    for instruction in function.instructions():
        if isinstance(instruction, Call) and is_va_start(instruction.callee):
            return Obstacle("the variadic arguments are read by ", instruction)
    for call in calls:
        for passed in call.attributes.parameters[len(function.arguments) :]:
            if LIVE_ON_CALL in passed.strings:
                return Obstacle(f"a variadic argument is marked {LIVE_ON_CALL} by ", call)
            if "inalloca" in passed or "preallocated" in passed:
                return Obstacle("a variadic argument is inalloca or preallocated in ", call)
    return None


def _musttail_obstacle(
    function: Function, calls: list[CallBase], users: FindUsers
) -> Obstacle | None:
    tails: list[Instruction | None] = [*calls]
    # Calls are listed in the order in which their bodies were opened, and remarks show that order.
    opens_body = users is Value.users or may_have_word(function, "musttail")
    for block in function.blocks if opens_body else ():
        before = block.terminator.previous
        tails.append(before.previous if before and before.opcode == "bitcast" else before)
    for call in tails:
        if isinstance(call, Call) and call.tail == "musttail":
            return Obstacle("its type is tied to another function's by ", call)
    return None


def _holder(user: User, users: FindUsers) -> User:
    """An instruction or a global that holds this user, which may be a constant."""
    while not isinstance(user, (Instruction, GlobalValue)) and (outer := users(user)):
        user = outer[0]
    return user
