"""The part of `Builder` that adds to the module: declarations, strings and constructors."""

from __future__ import annotations

from collections.abc import Iterable

from optpy.errors import IRError
from optpy.ir.constants import ConstantAggregate, ConstantBytes, ConstantInt, Null
from optpy.ir.function import Function
from optpy.ir.global_data import GlobalVariable
from optpy.ir.module import Module
from optpy.ir.types import (
    I32,
    PTR,
    VOID,
    ArrayType,
    FloatType,
    FunctionType,
    NamedStructType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)
from optpy.ir.values import Value

_MANGLED_WORDS = {
    "bfloat": "bf16",
    "ppc_fp128": "ppcf128",
    "x86_amx": "x86amx",
    "void": "isVoid",
    "metadata": "Metadata",
}


class _Declarer:
    @property
    def module(self) -> Module:
        raise NotImplementedError

    def declare_function(self, name: str, function_type: FunctionType) -> Function:
        """The function of this name, declared if the module has none.

        Raises `IRError` if the name belongs to another kind of global, or has another type.
        """
        module = self.module
        found = module.get(name)
        if found is None:
            space = module.data_layout.program_address_space
            return module.add(Function(name, function_type, address_space=space))
        if not isinstance(found, Function):
            raise IRError(f"cannot declare {found.reference()}: it exists, and is not a function")
        if found.function_type is not function_type:
            raise IRError(
                f"cannot declare {found.reference()} as `{function_type}`: "
                f"it exists as `{found.function_type}`"
            )
        return found

    def declare_intrinsic(
        self, name: str, function_type: FunctionType, overloads: Iterable[Type] = ()
    ) -> Function:
        """As `declare_function`, with the overloaded types mangled into the name.

        `llvm.memset` with `overloads=[PTR, I64]` is `@llvm.memset.p0.i64`.
        """
        if not name.startswith("llvm."):
            raise IRError(f"the name of an intrinsic starts with 'llvm.', and {name!r} does not")
        return self.declare_function(".".join([name, *map(_mangled, overloads)]), function_type)

    def c_string(self, text: str | bytes, *, name: str = ".str") -> GlobalVariable:
        """A new private constant that holds `text` and a final NUL. A `str` is encoded as UTF-8."""
        data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
        content = ConstantBytes(data + b"\0")
        space = self.module.data_layout.globals_address_space
        string = GlobalVariable(name, content.type, content, is_constant=True, address_space=space)
        string.linkage, string.unnamed_addr, string.align = "private", "unnamed_addr", 1
        return self.module.add(string)

    def append_constructor(self, function: Function, priority: int = 65535) -> None:
        """List `function` in `llvm.global_ctors`. It runs before `main`, lowest priority first."""
        self._append_entry("llvm.global_ctors", function, priority)

    def append_destructor(self, function: Function, priority: int = 65535) -> None:
        """List `function` in `llvm.global_dtors`. It runs at exit, highest priority first."""
        self._append_entry("llvm.global_dtors", function, priority)

    def _append_entry(self, list_name: str, function: Function, priority: int) -> None:
        if function.function_type is not FunctionType(VOID):
            raise IRError(f"{function.reference()} must have type `void ()` to be in {list_name}")
        module = self.module
        variable = module.get_variable(list_name)
        entry_type: Type = StructType([I32, function.type, PTR])
        entries: tuple[Value, ...] = ()
        if variable is not None:
            (entry_type,) = variable.value_type.contained
            if isinstance(variable.initializer, ConstantAggregate):
                entries = variable.initializer.operands
        fields = [ConstantInt(I32, priority), function, Null(entry_type.contained[2])]
        entries += (ConstantAggregate(entry_type, fields),)
        array = ConstantAggregate(ArrayType(entry_type, len(entries)), entries)
        if variable is None:
            module.add(GlobalVariable(list_name, array.type, array, linkage="appending"))
        else:
            variable.initializer = array


def _mangled(type: Type) -> str:
    """How a type is spelled in the name of an overloaded intrinsic."""
    if isinstance(type, PointerType):
        return f"p{type.address_space}"
    if isinstance(type, NamedStructType):
        return f"s_{type.name}s"
    parts = list(map(_mangled, type.contained))
    if isinstance(type, VectorType):
        return f"{'nx' * type.is_scalable}v{type.count}{parts[0]}"
    if isinstance(type, ArrayType):
        return f"a{type.count}{parts[0]}"
    if isinstance(type, StructType):
        return f"sl_{''.join(parts)}s"
    if isinstance(type, FunctionType):
        return f"f_{''.join(parts)}{'vararg' * type.is_vararg}f"
    if isinstance(type, TargetType):
        return f"t{'_'.join([type.name, *parts, *map(str, type.integers)])}t"
    plain = f"f{type.bits}" if isinstance(type, FloatType) else str(type)
    return _MANGLED_WORDS.get(str(type), plain)
