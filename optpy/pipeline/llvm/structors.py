"""Making constructors and destructors run, and in the right order.

llvmlite cannot set LLVM's `UseInitArray`. Without it LLVM emits each list backwards, and on ELF
into `.ctors` and `.dtors`, which never run after linking with lld. So on ELF

    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32 101, ptr @f, ptr null}]

becomes

    @init_array = private global [1 x ptr] [ptr @f], section ".init_array.101"

and for other formats whose lists run forwards, the list is reversed beforehand.
"""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from optpy.analysis.globals import is_defined_elsewhere, listed_globals
from optpy.ir import (
    I32,
    ArrayType,
    Comdat,
    Constant,
    ConstantAggregate,
    ConstantInt,
    GlobalValue,
    GlobalVariable,
    Module,
    Value,
    strip_pointer_casts,
)
from optpy.pipeline.llvm.dependencies import set_used_list

_CONSTRUCTORS, _DESTRUCTORS = STRUCTOR_LISTS = "llvm.global_ctors", "llvm.global_dtors"
_DEFAULT_PRIORITY = 65535
# These have ELF as their format, but run constructors in a way of their own.
_WITHOUT_INIT_ARRAY = ("amdgcn", "r600", "nvptx", "avr", "xcore")
# The runtimes of MinGW and Cygwin do use `.ctors`.
_WINDOWS_WITH_CTORS = ("-gnu", "-mingw", "-cyg")


class _Entry(NamedTuple):
    priority: int
    function: Value
    key: Value


def lower_structors(module: Module, triple: str, object_format: str) -> None:
    if object_format == "ELF" and not triple.startswith(_WITHOUT_INIT_ARRAY):
        _move_to_section(module, _CONSTRUCTORS, ".init_array")
        _move_to_section(module, _DESTRUCTORS, ".fini_array")
    elif object_format == "COFF" and not any(each in triple for each in _WINDOWS_WITH_CTORS):
        _reverse(module, _CONSTRUCTORS, keeps_priorities=True)
        _reverse(module, _DESTRUCTORS, keeps_priorities=True)
    elif object_format in ("MachO", "Wasm"):
        # LLVM gives their destructors to `__cxa_atexit`. Mach-O has one section for all priorities.
        _reverse(module, _CONSTRUCTORS, keeps_priorities=object_format == "Wasm")


def _entries(variable: GlobalVariable) -> list[_Entry]:
    """In order of priority. As in llc, a null function ends the list."""
    listed = variable.initializer
    rows = listed.operands if isinstance(listed, ConstantAggregate) else ()
    entries = []
    for row in rows:
        if not isinstance(row, ConstantAggregate):
            break
        priority, function, key = row.operands
        if isinstance(function, Constant) and function.is_zero:
            break
        if isinstance(priority, ConstantInt):
            entries.append(_Entry(min(priority.unsigned, _DEFAULT_PRIORITY), function, key))
    return sorted(entries, key=lambda entry: entry.priority)


def _reverse(module: Module, name: str, keeps_priorities: bool) -> None:
    variable = module.get_variable(name)
    if variable is None or not (entries := _entries(variable)):
        return
    assert isinstance(variable.value_type, ArrayType)
    row_type, rows = variable.value_type.element, []
    for priority, function, key in reversed(entries):
        number = ConstantInt(I32, priority if keeps_priorities else _DEFAULT_PRIORITY)
        rows.append(ConstantAggregate(row_type, [number, function, key]))
    variable.initializer = ConstantAggregate(ArrayType(row_type, len(rows)), rows)


def _move_to_section(module: Module, name: str, base: str) -> None:
    variable = module.get_variable(name)
    if variable is None:
        return
    entries = [entry for entry in _entries(variable) if not _is_left_to_another_file(entry)]
    variable.erase()
    used = {each: [*listed_globals(module, each)] for each in ("llvm.used", "llvm.compiler.used")}
    started: set[tuple[str, Comdat | None]] = set()
    runs = groupby(entries, key=lambda entry: (entry.priority, _comdat_of(entry, module)))
    for (priority, comdat), run in runs:
        section = base if priority == _DEFAULT_PRIORITY else f"{base}.{priority}"
        array = _add_array(module, section, [entry.function for entry in run])
        array.comdat = comdat
        # LLVM gives what `llvm.used` lists a section of its own. In the earlier section these would
        # precede the comdats between, and globals would run ahead of the inline variables they use.
        is_apart = comdat is None and (section, None) in started
        used["llvm.used" if is_apart else "llvm.compiler.used"].append(array)
        started.add((section, comdat))
    for list_name, members in used.items():
        set_used_list(module, list_name, members)


def _is_left_to_another_file(entry: _Entry) -> bool:
    key = strip_pointer_casts(entry.key)
    return isinstance(key, GlobalValue) and is_defined_elsewhere(key)


def _comdat_of(entry: _Entry, module: Module) -> Comdat | None:
    key = strip_pointer_casts(entry.key)
    if not isinstance(key, GlobalValue):
        return None
    # A local key is not shared with other files, so their comdat must not replace ours.
    return key.comdat or (None if key.has_local_linkage else module.comdat(key.name))


def _add_array(module: Module, section: str, functions: list[Value]) -> GlobalVariable:
    pointer = functions[0].type
    contents = ConstantAggregate(ArrayType(pointer, len(functions)), functions)
    array = GlobalVariable(f"optpy{section}", contents.type, contents, linkage="private")
    # With a larger alignment the linker would insert padding, which the loader would call.
    array.section, array.align = section, module.data_layout.alignment(pointer)
    return module.add(array)
