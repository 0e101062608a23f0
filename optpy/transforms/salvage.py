"""Keep debug records meaningful when the instruction that they name is erased.

    %q = getelementptr i8, ptr %p, i64 4
    #dbg_value(ptr %q, !var, !DIExpression())

becomes `#dbg_value(ptr %p, !var, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value))`.
What DWARF cannot compute becomes poison, which a debugger shows as "optimized out".
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias, cast

from optpy.analysis.memory import offset_parts
from optpy.ir import (
    BinaryOp,
    Cast,
    Compare,
    ConstantInt,
    DataLayout,
    DebugRecord,
    DIArgList,
    DIExpression,
    GetElementPtr,
    Instruction,
    Metadata,
    Poison,
    Value,
    VectorType,
)

# A larger expression is not worth its compile time, so the value is given up.
MAX_VALUES = 16
MAX_ELEMENTS = 128

# An operation with its arguments, such as `("DW_OP_constu", 4)`.
Operation: TypeAlias = tuple[str | int, ...]

ARGUMENT, FRAGMENT = "DW_OP_LLVM_arg", "DW_OP_LLVM_fragment"
_STACK_VALUE, _CONSTANT = "DW_OP_stack_value", "DW_OP_constu"
_PLUS, _MINUS, _TIMES = ("DW_OP_plus",), ("DW_OP_minus",), ("DW_OP_mul",)
_ZERO = ("DW_OP_lit0",)
_WORD = (1 << 64) - 1

_BINARY = {"add": "plus", "sub": "minus", "sdiv": "div", "srem": "mod", "lshr": "shr"}
_BINARY |= {"ashr": "shra", "mul": "mul", "or": "or", "and": "and", "xor": "xor", "shl": "shl"}
_NEUTRAL = {"DW_OP_plus": 0, "DW_OP_minus": 0, "DW_OP_shl": 0, "DW_OP_shr": 0}
_NEUTRAL |= {"DW_OP_mul": 1, "DW_OP_div": 1}


class _Recipe(NamedTuple):
    """How to get a result from its first operand. An `ARGUMENT` step indexes `extra`."""

    steps: list[Operation]
    extra: list[Value]


def salvage_debug_info(
    instruction: Instruction, may_create: Callable[[str, Value], bool] = lambda what, subject: True
) -> None:
    """Rewrite the records that name `instruction` in terms of its operands."""
    records = instruction.debug_users()
    if not records:
        return
    function = instruction.function
    layout = function.module.data_layout if function and function.module else DataLayout()
    recipe = _recipe(instruction, layout)
    what = "debug-comparison" if isinstance(instruction, Compare) else "debug-expression"
    if recipe and recipe.steps and not may_create(what, instruction):
        recipe = None
    for record in records:
        if record.kind == "dbg_assign" and record.operands[DebugRecord.ADDRESS] is instruction:
            _salvage_address(record, instruction, recipe)
        values = _values(record.operands[DebugRecord.VALUE])
        if instruction in values and not (recipe and _rewrite(record, instruction, values, recipe)):
            forget_value(record)


def forget_value(record: DebugRecord) -> None:
    location = record.operands[DebugRecord.VALUE]
    poisons = [Poison(value.type) for value in _values(location)]
    if poisons:
        is_list = isinstance(location, DIArgList)
        record.set_operand(DebugRecord.VALUE, DIArgList(poisons) if is_list else poisons[0])


def operations_of(expression: Metadata) -> list[Operation]:
    found: list[Operation] = []
    for element in expression.elements if isinstance(expression, DIExpression) else ():
        if not found or (isinstance(element, str) and element.startswith("DW_OP_")):
            found.append((element,))
        else:
            found[-1] += (element,)
    return found


def expression_of(operations: list[Operation]) -> DIExpression:
    return DIExpression(element for operation in operations for element in operation)


def _values(location: Metadata) -> list[Value]:
    if isinstance(location, DIArgList):
        return list(location.values)
    return [location] if isinstance(location, Value) else []


def _salvage_address(record: DebugRecord, instruction: Instruction, recipe: _Recipe | None) -> None:
    if recipe is None or recipe.extra or not instruction.operands[0].type.is_pointer:
        record.set_operand(DebugRecord.ADDRESS, Poison(instruction.type))
        return
    operations = recipe.steps + operations_of(record.operands[DebugRecord.ADDRESS_EXPRESSION])
    record.set_operand(DebugRecord.ADDRESS, instruction.operands[0])
    record.set_operand(DebugRecord.ADDRESS_EXPRESSION, expression_of(_folded(operations)))


def _rewrite(
    record: DebugRecord, instruction: Instruction, values: list[Value], recipe: _Recipe
) -> bool:
    is_address = record.kind.startswith("dbg_declare")
    old = operations_of(record.operands[DebugRecord.EXPRESSION])
    if (recipe.extra and is_address) or any(each[0] == "DW_OP_LLVM_entry_value" for each in old):
        return False
    has_arguments = any(operation[0] == ARGUMENT for operation in old)
    operations = old if has_arguments else [(ARGUMENT, 0), *old]
    for index, value in enumerate(values.copy()):
        if value is instruction:
            steps = [
                (ARGUMENT, len(values) + cast(int, step[1])) if step[0] == ARGUMENT else step
                for step in recipe.steps
            ]
            operations = [
                part
                for operation in operations
                for part in ([operation, *steps] if operation == (ARGUMENT, index) else [operation])
            ]
            values[index] = instruction.operands[0]
            values += recipe.extra
    if not has_arguments and not recipe.extra:
        del operations[0]
    if (recipe.steps or has_arguments) and not is_address and (_STACK_VALUE,) not in operations:
        has_fragment = bool(operations) and operations[-1][0] == FRAGMENT
        operations.insert(len(operations) - has_fragment, (_STACK_VALUE,))
    expression = expression_of(_folded(operations))
    if len(values) > MAX_VALUES or len(expression.elements) > MAX_ELEMENTS:
        return False
    is_list = recipe.extra or isinstance(record.operands[DebugRecord.VALUE], DIArgList)
    record.set_operand(DebugRecord.VALUE, DIArgList(values) if is_list else values[0])
    record.set_operand(DebugRecord.EXPRESSION, expression)
    return True


def _recipe(instruction: Instruction, layout: DataLayout) -> _Recipe | None:
    if instruction.opcode == "bitcast":
        return _Recipe([], [])
    # DWARF would treat a vector as one wide integer, and carry from lane to lane.
    if isinstance(instruction.type, VectorType):
        return None
    if isinstance(instruction, Cast):
        return _cast_recipe(instruction, layout)
    if isinstance(instruction, GetElementPtr):
        return _address_recipe(instruction, layout)
    if isinstance(instruction, BinaryOp) and instruction.opcode in _BINARY:
        operator, is_signed = _BINARY[instruction.opcode], False
    elif isinstance(instruction, Compare) and instruction.opcode == "icmp":
        operator, is_signed = instruction.predicate[-2:], instruction.predicate[0] == "s"
    else:
        return None
    right = instruction.operands[1]
    if not isinstance(right, ConstantInt):
        return _Recipe([(ARGUMENT, 0), (f"DW_OP_{operator}",)], [right])
    if right.type.bits > 64:
        return None
    if operator in ("plus", "minus"):
        return _Recipe(_add(right.value if operator == "plus" else -right.value), [])
    constant = ("DW_OP_consts" if is_signed else _CONSTANT, right.value & _WORD)
    return _Recipe([constant, (f"DW_OP_{operator}",)], [])


def _cast_recipe(conversion: Cast, layout: DataLayout) -> _Recipe | None:
    if conversion.opcode not in ("trunc", "zext", "sext", "ptrtoint", "ptrtoaddr", "inttoptr"):
        return None
    types = conversion.operands[0].type, conversion.type
    if any(type.is_pointer and not layout.is_sized(type) for type in types):
        return None
    widths = list(map(layout.size_in_bits, types))
    if widths[0] == widths[1]:
        return _Recipe([], [])
    encoding = "DW_ATE_signed" if conversion.opcode == "sext" else "DW_ATE_unsigned"
    return _Recipe([("DW_OP_LLVM_convert", width, encoding) for width in widths], [])


def _address_recipe(gep: GetElementPtr, layout: DataLayout) -> _Recipe | None:
    parts = offset_parts(gep, layout)
    if parts is None:
        return None
    strides: dict[Value, int] = {}
    for index, stride in parts[1]:
        if stride:
            strides[index] = strides.get(index, 0) + stride
    steps: list[Operation] = []
    for number, stride in enumerate(strides.values()):
        steps += [(ARGUMENT, number), (_CONSTANT, stride), _TIMES, _PLUS]
    return _Recipe(steps + _add(parts[0]), list(strides))


def _add(offset: int) -> list[Operation]:
    return [(_CONSTANT, abs(offset) & _WORD), _PLUS if offset > 0 else _MINUS] if offset else []


def _folded(operations: list[Operation]) -> list[Operation]:
    """Drop `+ 0` and `* 1`, and fold `+ 4 + 8` into `+ 12`."""
    done: list[Operation] = []
    for operation in operations:
        if operation == _ZERO:
            operation = (_CONSTANT, 0)
        elif operation[0] == "DW_OP_plus_uconst":
            done.append((_CONSTANT, operation[1]))
            operation = _PLUS
        if not done or done[-1][0] != _CONSTANT:
            done.append(operation)
        elif _NEUTRAL.get(cast(str, operation[0])) == done[-1][1]:
            done.pop()
        elif not _join_constants(done, operation):
            done.append(operation)
    short: list[Operation] = []
    for operation in done:
        if operation == _PLUS and short and short[-1][0] == _CONSTANT:
            short[-1] = ("DW_OP_plus_uconst", short[-1][1])
        else:
            short.append(_ZERO if operation == (_CONSTANT, 0) else operation)
    return short


def _join_constants(done: list[Operation], operation: Operation) -> bool:
    """Fold the constant that ends `done` into an earlier one that meets the same `operation`."""
    if operation not in (_PLUS, _TIMES) or len(done) < 3 or done[-2] != operation:
        return False
    passes_argument = len(done) >= 5 and done[-3][0] == ARGUMENT and done[-4] == operation
    earlier = -5 if passes_argument else -3
    if done[earlier][0] != _CONSTANT:
        return False
    first, second = cast(int, done[earlier][1]), cast(int, done[-1][1])
    result = first + second if operation == _PLUS else first * second
    if result > _WORD:
        return False
    done[earlier] = (_CONSTANT, result)
    done.pop()
    return True
