"""Copying and pickling modules.

Pickle recurses, and a module is one long chain of objects. So each mutable object is first
written empty, and its attributes follow in a record of their own. What is still text stays text.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable, Sequence
from typing import Any

from optpy import __version__
from optpy.errors import InputError
from optpy.ir import constants, types
from optpy.ir.constants import CompoundConstant, ConstantExpr
from optpy.ir.debug_records import DebugRecord
from optpy.ir.metadata import MDNode
from optpy.ir.module import Module
from optpy.ir.types import NamedStructType, Type
from optpy.ir.values import Value

# For each interned class, the attributes from which its constructor finds the same object.
_ARGUMENTS: dict[type, tuple[str, ...]] = {
    types.PrimitiveType: ("_text",),
    types.FloatType: ("_text",),
    types.IntType: ("bits",),
    types.PointerType: ("address_space",),
    types.ArrayType: ("element", "count"),
    types.VectorType: ("element", "count", "is_scalable"),
    types.StructType: ("elements", "is_packed"),
    types.FunctionType: ("return_type", "parameters", "is_vararg"),
    types.TargetType: ("name", "types", "integers"),
    constants.ConstantInt: ("type", "value"),
    constants.ConstantFloat: ("type", "_literal"),
    constants.ConstantBytes: ("data",),
    constants.Null: ("type",),
    constants.Undef: ("type",),
    constants.Poison: ("type",),
    constants.InlineAsm: ("code", "constraints", "flags"),
    constants.ConstantAggregate: ("type", "operands"),
    constants.BlockAddress: ("type", "operands"),
    constants.ConstantExpr: ("type", "operands", "opcode", "flags", "source_type", "inrange"),
}

Reduced = tuple[Callable[..., object], tuple[Any, ...]]


def copy_module(module: Module, memo: dict[int, Any]) -> Module:
    """An independent module with the same types. `memo` learns the copy of each part."""
    # The two modules share their named structs, so neither may leave one to be read later.
    for struct in module.struct_types:
        struct._open()
    writer = _Writer(shares_structs=True)
    copies = _Reader(writer.write(module), writer.shared).read()
    memo.update(zip(map(id, writer.pending), copies, strict=True))
    copy: Module = copies[0]
    return copy


def reduce_module(module: Module) -> Reduced:
    return load_module, (__version__, _Writer(shares_structs=False).write(module))


def load_module(version: str, data: bytes) -> Module:
    if version != __version__:
        raise InputError(f"optpy {__version__} cannot load a module that optpy {version} pickled")
    module: Module = _Reader(data, []).read()[0]
    return module


def reduce_alone(part: Type | Value) -> Reduced:
    """How to pickle a type or a constant apart from a module."""
    if isinstance(part, NamedStructType):
        part._open()
        return _named_struct, (part._text, part._elements, part._is_packed)
    return _interned, (type(part), [getattr(part, name) for name in _ARGUMENTS[type(part)]])


class _Writer(pickle.Pickler):
    def __init__(self, shares_structs: bool) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, pickle.HIGHEST_PROTOCOL)
        self.pending: list[object] = []
        self.shared: list[NamedStructType] = []
        self._shares_structs = shares_structs
        self._seen: set[object] = set()

    def write(self, module: Module) -> bytes:
        self.dump(module)
        # The list grows as it is walked.
        for part in self.pending:
            self.dump((part, _attributes(part)))
        self.dump(None)
        return self._file.getvalue()

    def reducer_override(self, part: Any) -> Any:
        if type(part) in _ARGUMENTS:
            if isinstance(part, CompoundConstant) and part._users is not None:
                self.pending.append(part)
            return _after, (self._inner_first(part), *reduce_alone(part)[1])
        if isinstance(part, NamedStructType):
            if self._shares_structs:
                self.shared.append(part)
                return _shared_struct, (len(self.shared) - 1,)
            self.pending.append(part)
            return _named_struct, (part._text, None, False)
        if isinstance(part, Value | MDNode | DebugRecord | Module):
            self.pending.append(part)
            return _empty, (type(part),)
        return NotImplemented

    def _inner_first(self, root: object) -> list[object]:
        """The types and constants in `root` that are not yet written, each after its own parts."""
        order, work = [], [(root, False)]
        while work:
            part, is_done = work.pop()
            if is_done:
                order.append(part)
            elif type(part) in _ARGUMENTS and part not in self._seen:
                self._seen.add(part)
                work.append((part, True))
                if isinstance(part, Type):
                    work += [(inner, False) for inner in part.contained]
                elif isinstance(part, CompoundConstant):
                    work += [(inner, False) for inner in part.operands]
        return order[:-1]


class _Reader(pickle.Unpickler):
    def __init__(self, data: bytes, shared: list[NamedStructType]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._shared.__getitem__ if found is _shared_struct else found

    def read(self) -> list[Any]:
        self.load()
        parts = []
        for part, slots in iter(self.load, None):
            for name, value in slots.items():
                object.__setattr__(part, name, value)
            parts.append(part)
        return parts


def _attributes(part: object) -> dict[str, object]:
    if isinstance(part, CompoundConstant):
        return {"_users": part._users}
    state: Any = part.__getstate__()
    return state if isinstance(state, dict) else {**(state[0] or {}), **state[1]}


def _shared_struct(index: int) -> NamedStructType:
    raise AssertionError("the reader of a copy puts its own table in the place of this function")


def _named_struct(text: str, elements: Sequence[Type] | None, is_packed: bool) -> NamedStructType:
    struct = NamedStructType("unnamed", elements, is_packed)
    struct._text = text
    return struct


def _empty(cls: type) -> object:
    part: object = object.__new__(cls)
    if isinstance(part, Value):
        part._users = {}  # A constant over this value asks whether its uses are tracked.
    return part


def _interned(cls: type, arguments: list[Any]) -> object:
    if cls is ConstantExpr:
        type, operands, opcode, flags, source_type, inrange = arguments
        return ConstantExpr(
            opcode, type, operands, flags=flags, source_type=source_type, inrange=inrange
        )
    # The constructor of an aggregate checks the types of operands, which may still be empty.
    return cls._make(*arguments) if issubclass(cls, CompoundConstant) else cls(*arguments)


def _after(inner: list[object], cls: type, arguments: list[Any]) -> object:
    """`inner` is here only to be loaded first, which keeps deep nesting from recursing."""
    return _interned(cls, arguments)
