"""Which entries of `llvm.global_ctors` do nothing."""

from __future__ import annotations

from optpy.ir import Constant, ConstantAggregate, Function, GlobalVariable, Module, Return, Value


def constructor_list(module: Module) -> GlobalVariable | None:
    return module.get_variable("llvm.global_ctors")


def empty_constructors(module: Module) -> list[ConstantAggregate]:
    """The `{priority, function, data}` entries whose function returns at once."""
    variable = constructor_list(module)
    if variable is None or variable.is_externally_initialized:
        return []
    entries = variable.initializer
    if not isinstance(entries, ConstantAggregate):
        return []
    present = [entry for entry in entries.operands if isinstance(entry, ConstantAggregate)]
    # As in opt, a list with an entry that we do not understand is left alone.
    if not all(_is_understood(entry.operands[1]) for entry in present):
        return []
    return [entry for entry in present if _is_empty(entry.operands[1])]


def _is_understood(constructor: Value) -> bool:
    if isinstance(constructor, Function):
        return not constructor.arguments
    return isinstance(constructor, Constant) and constructor.is_zero


def _is_empty(constructor: Value) -> bool:
    # The linker may replace an empty `weak` constructor by one that does something, and
    # prologue data is code that runs before the body.
    if not isinstance(constructor, Function) or constructor.is_declaration:
        return False
    if constructor.is_interposable or constructor.prologue_data is not None:
        return False
    for instruction in constructor.entry:
        if getattr(instruction, "intrinsic", "") != "llvm.pseudoprobe":
            return isinstance(instruction, Return) and instruction.value is None
    return False
