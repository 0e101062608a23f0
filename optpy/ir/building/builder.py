"""`Builder`, which makes instructions and inserts them, as LLVM's `IRBuilder` does."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeAlias, cast

from optpy.errors import IRError
from optpy.ir.block import Block
from optpy.ir.building.insertion import _Inserter, enclosing_funclet
from optpy.ir.constants import NONE, ConstantExpr, ConstantFloat, ConstantInt
from optpy.ir.function import Function
from optpy.ir.instructions.calls import Call, CallBr, Invoke, OperandBundle
from optpy.ir.instructions.control import (
    Branch,
    CatchReturn,
    CatchSwitch,
    CleanupReturn,
    FuncletPad,
    IndirectBranch,
    LandingPad,
    Resume,
    Return,
    Switch,
    Unreachable,
)
from optpy.ir.instructions.memory import (
    Alloca,
    AtomicRMW,
    CmpXchg,
    Fence,
    GetElementPtr,
    Load,
    Store,
    VAArg,
)
from optpy.ir.instructions.operations import (
    BinaryOp,
    Cast,
    Compare,
    ExtractElement,
    ExtractValue,
    InsertElement,
    InsertValue,
    Phi,
    Select,
    ShuffleVector,
    UnaryOp,
    field_type,
)
from optpy.ir.types import I32, I64, VOID, FloatType, FunctionType, IntType, Type, VectorType
from optpy.ir.values import Value

Operand: TypeAlias = Value | int | float


class _BinaryMethod(Protocol):
    def __call__(
        self, left: Operand, right: Operand, *, flags: Iterable[str] = (), name: str = ""
    ) -> BinaryOp: ...


class _CastMethod(Protocol):
    def __call__(self, value: Value, type: Type, *, name: str = "") -> Cast: ...


def _binary(opcode: str) -> _BinaryMethod:
    def method(
        self: Builder, left: Operand, right: Operand, *, flags: Iterable[str] = (), name: str = ""
    ) -> BinaryOp:
        return self.insert(BinaryOp(opcode, *_alike(left, right), flags=flags, name=name))

    method.__name__, method.__doc__ = opcode, f"Insert `{opcode}`."
    return cast(_BinaryMethod, method)


def _conversion(opcode: str) -> _CastMethod:
    def method(self: Builder, value: Value, type: Type, *, name: str = "") -> Cast:
        return self.insert(Cast(opcode, value, type, name=name))

    method.__name__, method.__doc__ = opcode, f"Insert `{opcode}` of `value` to `type`."
    return cast(_CastMethod, method)


class Builder(_Inserter):
    """Makes instructions at an insertion point. Each method returns the new one, and folds nothing.

    A Python number stands for a constant wherever its type follows from the other operands.
    New instructions get `debug_location`, which may be assigned. Without one, a call in a function
    with debug info gets line 0. A call in a funclet gets its `funclet` bundle.
    """

    add, sub, mul = _binary("add"), _binary("sub"), _binary("mul")
    udiv, sdiv, urem, srem = _binary("udiv"), _binary("sdiv"), _binary("urem"), _binary("srem")
    shl, lshr, ashr = _binary("shl"), _binary("lshr"), _binary("ashr")
    and_, or_, xor = _binary("and"), _binary("or"), _binary("xor")
    fadd, fsub, fmul = _binary("fadd"), _binary("fsub"), _binary("fmul")
    fdiv, frem = _binary("fdiv"), _binary("frem")

    trunc, zext, sext = _conversion("trunc"), _conversion("zext"), _conversion("sext")
    fptrunc, fpext = _conversion("fptrunc"), _conversion("fpext")
    fptoui, fptosi = _conversion("fptoui"), _conversion("fptosi")
    uitofp, sitofp = _conversion("uitofp"), _conversion("sitofp")
    ptrtoint, ptrtoaddr = _conversion("ptrtoint"), _conversion("ptrtoaddr")
    inttoptr, bitcast = _conversion("inttoptr"), _conversion("bitcast")
    addrspacecast = _conversion("addrspacecast")

    def fneg(self, value: Value, *, name: str = "") -> UnaryOp:
        """Insert `fneg`."""
        return self.insert(UnaryOp("fneg", value, name=name))

    def freeze(self, value: Value, *, name: str = "") -> UnaryOp:
        """Insert `freeze`."""
        return self.insert(UnaryOp("freeze", value, name=name))

    def icmp(self, predicate: str, left: Operand, right: Operand, *, name: str = "") -> Compare:
        """Insert `icmp`, with a predicate such as `eq` or `slt`."""
        return self._compare("icmp", predicate, *_alike(left, right), name)

    def fcmp(self, predicate: str, left: Operand, right: Operand, *, name: str = "") -> Compare:
        """Insert `fcmp`, with a predicate such as `oeq` or `ult`."""
        return self._compare("fcmp", predicate, *_alike(left, right), name)

    def select(
        self, condition: Value, if_true: Operand, if_false: Operand, *, name: str = ""
    ) -> Select:
        """Insert `select`."""
        return self.insert(Select(condition, *_alike(if_true, if_false), name=name))

    def phi(
        self, type: Type, incoming: Iterable[tuple[Operand, Block]] = (), *, name: str = ""
    ) -> Phi:
        """Insert `phi`, with (value, block) pairs. `Phi.add_incoming` adds more."""
        return self.insert(Phi(type, [(_typed(v, type), b) for v, b in incoming], name=name))

    def extractvalue(self, aggregate: Value, *indices: int, name: str = "") -> ExtractValue:
        """Insert `extractvalue`."""
        return self.insert(ExtractValue(aggregate, indices, name=name))

    def insertvalue(
        self, aggregate: Value, value: Operand, *indices: int, name: str = ""
    ) -> InsertValue:
        """Insert `insertvalue`."""
        value = _typed(value, field_type(aggregate.type, indices))
        return self.insert(InsertValue(aggregate, value, indices, name=name))

    def extractelement(
        self, vector: Value, index: Value | int, *, name: str = ""
    ) -> ExtractElement:
        """Insert `extractelement`."""
        return self.insert(ExtractElement(vector, _index(index), name=name))

    def insertelement(
        self, vector: Value, value: Operand, index: Value | int, *, name: str = ""
    ) -> InsertElement:
        """Insert `insertelement`."""
        value = _typed(value, vector.type.scalar)
        return self.insert(InsertElement(vector, value, _index(index), name=name))

    def shufflevector(
        self, first: Value, second: Value, mask: Value, *, name: str = ""
    ) -> ShuffleVector:
        """Insert `shufflevector`. `mask` is a constant vector of `i32`."""
        return self.insert(ShuffleVector(*_alike(first, second), mask, name=name))

    def alloca(
        self, type: Type, count: Value | int = 1, *, align: int = 0, name: str = ""
    ) -> Alloca:
        """Insert `alloca`. Outside the entry block, it takes more stack each time that it runs."""
        space = self.module.data_layout.alloca_address_space
        return self.insert(Alloca(type, _index(count), align=align, address_space=space, name=name))

    def load(self, type: Type, address: Value, *, align: int = 0, name: str = "") -> Load:
        """Insert `load`. Assign to its `ordering` or `is_volatile` for the other kinds."""
        return self.insert(Load(type, address, align=align, name=name))

    def store(self, value: Value, address: Value, *, align: int = 0) -> Store:
        """Insert `store`. Assign to its `ordering` or `is_volatile` for the other kinds."""
        return self.insert(Store(value, address, align=align))

    def getelementptr(
        self,
        source_type: Type,
        base: Value,
        *indices: Value | int,
        flags: Iterable[str] = (),
        name: str = "",
    ) -> GetElementPtr:
        """Insert `getelementptr`, with `flags` such as `["inbounds"]`."""
        offsets = list(map(_index, indices))
        return self.insert(GetElementPtr(source_type, base, offsets, flags=flags, name=name))

    def atomicrmw(
        self, operation: str, address: Value, value: Value, ordering: str, *, name: str = ""
    ) -> AtomicRMW:
        """Insert `atomicrmw`, with an operation such as `add` and an ordering such as `seq_cst`."""
        return self.insert(AtomicRMW(operation, address, value, ordering, name=name))

    def cmpxchg(
        self,
        address: Value,
        expected: Operand,
        value: Operand,
        ordering: str,
        failure_ordering: str,
        *,
        name: str = "",
    ) -> CmpXchg:
        """Insert `cmpxchg`."""
        values = _alike(expected, value)
        return self.insert(CmpXchg(address, *values, ordering, failure_ordering, name=name))

    def fence(self, ordering: str) -> Fence:
        """Insert `fence`."""
        return self.insert(Fence(ordering))

    def va_arg(self, type: Type, address: Value, *, name: str = "") -> VAArg:
        """Insert `va_arg`."""
        return self.insert(VAArg(type, address, name=name))

    def call(
        self,
        callee: Value,
        arguments: Iterable[Operand] = (),
        *,
        function_type: FunctionType | None = None,
        bundles: Sequence[OperandBundle] = (),
        name: str = "",
    ) -> Call:
        """Insert `call`, with the callee's convention. An indirect call needs `function_type`."""
        values = _call_arguments(callee, function_type, arguments)
        # Of the intrinsics, only those that become calls of the Objective-C runtime need a funclet.
        is_intrinsic = isinstance(callee, Function) and callee.is_intrinsic
        if not is_intrinsic or cast(Function, callee).name.startswith("llvm.objc."):
            bundles = self._with_funclet(bundles)
        call = Call(callee, values, function_type=function_type, bundles=bundles, name=name)
        return self.insert(call)

    def invoke(
        self,
        callee: Value,
        arguments: Iterable[Operand],
        normal: Block,
        unwind: Block,
        *,
        function_type: FunctionType | None = None,
        bundles: Sequence[OperandBundle] = (),
        name: str = "",
    ) -> Invoke:
        """Insert `invoke`, as `call` does."""
        values = _call_arguments(callee, function_type, arguments)
        bundles = self._with_funclet(bundles)
        invoke = Invoke(
            callee, values, normal, unwind, function_type=function_type, bundles=bundles, name=name
        )
        return self.insert(invoke)

    def callbr(
        self,
        callee: Value,
        arguments: Iterable[Operand],
        destinations: Iterable[Block],
        *,
        function_type: FunctionType | None = None,
        name: str = "",
    ) -> CallBr:
        """Insert `callbr`. It falls through to the first of `destinations`."""
        values = _call_arguments(callee, function_type, arguments)
        call = CallBr(callee, values, destinations, function_type=function_type, name=name)
        return self.insert(call)

    def ret(self, value: Operand | None = None) -> Return:
        """Insert `ret`, with a value of the function's return type unless that is `void`."""
        type = self.function.return_type
        if value is None and type is not VOID:
            raise IRError(f"{self.function.reference()} must return a value of type {type}")
        return self.insert(Return(None if value is None else _typed(value, type)))

    def br(self, target: Block) -> Branch:
        """Insert an unconditional `br`."""
        return self.insert(Branch(target))

    def cond_br(self, condition: Value, if_true: Block, if_false: Block) -> Branch:
        """Insert a conditional `br`."""
        return self.insert(Branch(_typed(condition, IntType(1)), if_true, if_false))

    def switch(
        self, condition: Value, default: Block, cases: Iterable[tuple[Value | int, Block]] = ()
    ) -> Switch:
        """Insert `switch`, with (constant, block) pairs."""
        pairs = [(_typed(value, condition.type), block) for value, block in cases]
        return self.insert(Switch(condition, default, pairs))

    def indirectbr(self, address: Value, targets: Iterable[Block]) -> IndirectBranch:
        """Insert `indirectbr`."""
        return self.insert(IndirectBranch(address, targets))

    def unreachable(self) -> Unreachable:
        """Insert `unreachable`."""
        return self.insert(Unreachable())

    def landingpad(
        self, type: Type, clauses: Iterable[Value] = (), *, is_cleanup: bool = False, name: str = ""
    ) -> LandingPad:
        """Insert `landingpad`. A clause of array type is a `filter`, and any other a `catch`."""
        return self.insert(LandingPad(type, clauses, is_cleanup=is_cleanup, name=name))

    def resume(self, exception: Value) -> Resume:
        """Insert `resume`."""
        return self.insert(Resume(exception))

    def catchswitch(
        self,
        within: Value | None,
        handlers: Iterable[Block],
        unwind: Block | None = None,
        *,
        name: str = "",
    ) -> CatchSwitch:
        """Insert `catchswitch`, within a pad or None. Without `unwind` it unwinds to the caller."""
        return self.insert(CatchSwitch(within or NONE, handlers, unwind, name=name))

    def catchpad(
        self, within: CatchSwitch, arguments: Iterable[Value] = (), *, name: str = ""
    ) -> FuncletPad:
        """Insert `catchpad`."""
        return self.insert(FuncletPad("catchpad", within, arguments, name=name))

    def cleanuppad(
        self, within: Value | None = None, arguments: Iterable[Value] = (), *, name: str = ""
    ) -> FuncletPad:
        """Insert `cleanuppad`, within a pad or None."""
        return self.insert(FuncletPad("cleanuppad", within or NONE, arguments, name=name))

    def catchret(self, pad: FuncletPad, target: Block) -> CatchReturn:
        """Insert `catchret`."""
        return self.insert(CatchReturn(pad, target))

    def cleanupret(self, pad: FuncletPad, unwind: Block | None = None) -> CleanupReturn:
        """Insert `cleanupret`. Without `unwind` it unwinds to the caller."""
        return self.insert(CleanupReturn(pad, unwind))

    def _compare(
        self, opcode: str, predicate: str, left: Value, right: Value, name: str
    ) -> Compare:
        if isinstance(left.type.scalar, FloatType) != (opcode == "fcmp"):
            raise IRError(f"`{opcode}` cannot compare values of type {left.type}")
        return self.insert(Compare(predicate, left, right, name=name))

    def _with_funclet(self, bundles: Sequence[OperandBundle]) -> Sequence[OperandBundle]:
        """The code generator turns a call in a funclet into `unreachable` if it lacks this."""
        pad = None if "funclet" in dict(bundles) else enclosing_funclet(self.block)
        return bundles if pad is None else [*bundles, OperandBundle("funclet", (pad,))]


def _typed(operand: Operand, type: Type) -> Value:
    if isinstance(operand, Value):
        if operand.type is not type:
            raise IRError(f"expected a value of type {type}, and got one of type {operand.type}")
        return operand
    if isinstance(type, VectorType):
        return ConstantExpr("splat", type, [_typed(operand, type.element)])
    if isinstance(type, IntType) and isinstance(operand, int):
        if not -(1 << type.bits - 1) <= operand < 1 << type.bits:
            raise IRError(f"{operand} does not fit in {type}")
        return ConstantInt(type, operand)
    if isinstance(type, FloatType) and isinstance(operand, (int, float)):
        return ConstantFloat(type, float(operand))
    raise IRError(f"expected a value of type {type}, and got {operand!r}")


def _alike(left: Operand, right: Operand) -> tuple[Value, Value]:
    model = left if isinstance(left, Value) else right
    if not isinstance(model, Value):
        raise IRError(f"neither {left!r} nor {right!r} has a type: make one an IR constant")
    return _typed(left, model.type), _typed(right, model.type)


def _index(index: Value | int) -> Value:
    """An index into a struct must be an `i32`, so a number is one if it fits."""
    if isinstance(index, Value):
        return index
    return _typed(index, I32 if -(2**31) <= index < 2**31 else I64)


def _call_arguments(
    callee: Value, function_type: FunctionType | None, arguments: Iterable[Operand]
) -> list[Value]:
    if function_type is None:
        if not isinstance(callee, Function):
            raise IRError("an indirect call needs a function_type")
        function_type = callee.function_type
    given, types = list(arguments), function_type.parameters
    if len(given) < len(types) or (len(given) > len(types) and not function_type.is_vararg):
        raise IRError(f"cannot call `{function_type}` with {len(given)} arguments")
    values = list(map(_typed, given, types))
    for extra in given[len(types) :]:
        if not isinstance(extra, Value):
            raise IRError(f"the variadic argument {extra!r} has no type: make it an IR constant")
        values.append(extra)
    return values
