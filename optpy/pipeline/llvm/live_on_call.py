"""Keeping `liveoncall` arguments, and the stores behind them, through LLVM's passes.

    define internal i32 @f(ptr "liveoncall" readnone %this) memory(none) { ret i32 4 }

goes in as

    define linkonce_odr i32 @f(ptr "liveoncall" %this) { ret i32 4 }

An `_odr` definition may be inlined, but it is not exact: the linker may pick another that does read
its arguments. So LLVM infers no attribute from it, changes no signature and passes no poison. The
attributes that rule out reads ("claims") are removed too, so each remaining call keeps its argument
and the stores to all memory that is reachable from it, even if the call becomes direct later.

`liveoncall` on a call site does the same to its callee. An indirect callee is passed through an
opaque function, so that it stays indirect. A caller forwards its own pointers, so its claims are
false as well. They are removed in the same way, and so are those of its callers.

Functions get their linkage and claims back. Calls do not, since LLVM may have moved them.
"""

from __future__ import annotations

from optpy.analysis.calls import LiveOnCallReach, has_mark, module_has_marks
from optpy.errors import PassError
from optpy.ir import (
    Attributes,
    AttributeSet,
    Call,
    CallBase,
    Function,
    FunctionType,
    InlineAsm,
    Module,
    Type,
)
from optpy.ir.attributes import LIVE_ON_CALL, MemoryEffects
from optpy.ir.instructions.calls import function_behind
from optpy.pipeline.llvm.pass_guard import PassGuard, TemporaryLinkages, set_function_attributes

# `allockind` tells LLVM that what is freed is not read, and `builtin` that it knows the callee.
_FUNCTION_CLAIMS = ("memory", "speculatable", "allockind", "builtin")
_PARAMETER_CLAIMS = ("readnone", "writeonly", "initializes", "captures")
_ALIASING_CLAIMS = ("tbaa", "tbaa.struct", "alias.scope", "noalias")
_INEXACT_LINKAGES = {"internal": "linkonce_odr", "private": "linkonce_odr", "external": "weak_odr"}
# LLVM takes these for calls of an unknown function. Other intrinsics it rewrites at will.
_OPAQUE_INTRINSICS = ("llvm.experimental.gc.statepoint", "llvm.experimental.patchpoint")


class LiveOnCallGuard(PassGuard):
    def __init__(self) -> None:
        self._linkages = TemporaryLinkages("optpy.liveoncall")
        self._claims: dict[str, Attributes] = {}
        self._launderers: dict[Type, Function] = {}

    @staticmethod
    def is_needed(module: Module) -> bool:
        return module_has_marks(module)

    def apply(self, module: Module) -> None:
        reach = LiveOnCallReach(module)
        for function in reach.functions:
            if has_mark(function.attributes) or _has_claims(function.attributes):
                self._protect(function)
        has_stack = {function: _has_stack(function) for function in reach.functions}
        for call in reach.calls:
            target = function_behind(call.callee)
            if has_mark(call.attributes) or (target and has_mark(target.attributes)):
                self._protect_callee(call, module)
            elif target is not None and _has_claims(target.attributes):
                self._protect(target)  # It may call back a function that has a mark.
            assert call.function is not None
            _drop_claims(call, has_stack[call.function])

    def undo(self, module: Module) -> None:
        for sent in self._launderers.values():
            launderer = module.get_function(sent.name)
            if launderer is not None:
                for call in launderer.users():
                    assert isinstance(call, Call)
                    call.replace_all_uses_with(call.arguments[0])
                    call.erase()
                launderer.erase()
        for name, before in self._claims.items():
            function = module.get_function(name)
            if function is not None:
                function.attributes = _with_claims(function.attributes, before)
        self._linkages.remove(module)

    def _protect_callee(self, call: CallBase, module: Module) -> None:
        target = function_behind(call.callee)
        if target is not None and target.is_intrinsic:
            if not target.name.startswith(_OPAQUE_INTRINSICS):
                assert call.function is not None
                raise PassError(
                    f"{call.function.reference()} passes a '{LIVE_ON_CALL}' argument to the "
                    f"intrinsic {target.reference()}. LLVM's passes ignore the mark, and rewrite "
                    "intrinsics by rules of their own, so the argument could be lost"
                )
            return
        if target is not None:
            self._protect(target)
        # LLVM drops the extra arguments of a call through another type.
        is_direct = target is not None and target.function_type is call.function_type
        if not is_direct and not isinstance(call.callee, InlineAsm):
            laundered = Call(self._launderer(call.callee.type, module), [call.callee])
            laundered.insert_before(call)
            call.callee = laundered

    def _protect(self, function: Function) -> None:
        if function.name in self._claims or function.is_intrinsic:
            return
        linkage = function.linkage
        if not function.is_declaration:
            linkage = _INEXACT_LINKAGES.get(linkage, linkage)
        self._linkages.add(function, linkage)
        self._claims[function.name] = function.attributes
        function.attributes = _without_claims(function.attributes)

    def _launderer(self, type: Type, module: Module) -> Function:
        if type not in self._launderers:
            launderer = module.add(Function("optpy.callee", FunctionType(type, [type])))
            harmless = AttributeSet(["nounwind", "willreturn"]).adding("memory", MemoryEffects())
            set_function_attributes(launderer, harmless)
            self._launderers[type] = launderer
        return self._launderers[type]


def _drop_claims(call: CallBase, has_stack: bool) -> None:
    call.attributes = _without_claims(call.attributes)
    for kind in _ALIASING_CLAIMS:
        if call.get_metadata(kind) is not None:
            call.set_metadata(kind, None)
    # `tail` says that the caller's stack is not read.
    if isinstance(call, Call) and call.tail == "tail" and has_stack:
        call.tail = ""


def _has_stack(function: Function) -> bool:
    copies = ("byval" in each for each in function.attributes.parameters)
    return any(copies) or function.may_contain("alloca")


def _has_claims(attributes: Attributes) -> bool:
    return _without_claims(attributes) != attributes


def _without_claims(attributes: Attributes) -> Attributes:
    return attributes._replace(
        function=attributes.function.without(*_FUNCTION_CLAIMS),
        parameters=tuple(each.without(*_PARAMETER_CLAIMS) for each in attributes.parameters),
    )


def _with_claims(now: Attributes, before: Attributes) -> Attributes:
    now = now.with_function(_copied(before.function, now.function, _FUNCTION_CLAIMS))
    for index, old in enumerate(before.parameters):
        now = now.with_parameter(index, _copied(old, now.parameter(index), _PARAMETER_CLAIMS))
    return now


def _copied(source: AttributeSet, onto: AttributeSet, names: tuple[str, ...]) -> AttributeSet:
    for name in filter(source.__contains__, names):
        onto = onto.adding(name, source.get(name))
    return onto
