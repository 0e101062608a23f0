"""Putting constructors and destructors in ELF's `.init_array` and `.fini_array`.

    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32 101, ptr @f, ptr null}]

becomes

    @init_array = private global [1 x ptr] [ptr @f], section ".init_array.101"

llvmlite cannot set LLVM's `UseInitArray`, so it would emit `.ctors` and `.dtors`. GNU ld converts
those, but after other linkers they never run.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from optpy.analysis.globals import is_defined_elsewhere, listed_globals
from optpy.ir import (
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
from optpy.pipeline.llvm.dependencies import set_compiler_used

STRUCTOR_SECTIONS = {"llvm.global_ctors": ".init_array", "llvm.global_dtors": ".fini_array"}
_DEFAULT_PRIORITY = 65535


def lower_structors(module: Module) -> None:
    arrays: list[GlobalValue] = []
    for name, base in STRUCTOR_SECTIONS.items():
        variable = module.get_variable(name)
        if variable is None or variable.is_used:
            continue
        entries = sorted(_entries(variable, module), key=lambda entry: entry[0])
        variable.erase()
        started = set()
        for (priority, comdat), run in groupby(entries, key=lambda entry: entry[:2]):
            section = base if priority == _DEFAULT_PRIORITY else f"{base}.{priority}"
            array = _add_array(module, section, [function for _, _, function in run])
            if comdat is not None:
                array.comdat = comdat
            elif section in started:
                # Joining the earlier section would put these before the comdats between them, and
                # a file's globals would be initialized before the inline variables that they use.
                array.comdat = module.comdat(array.name)
                array.comdat.selection = "nodeduplicate"
            else:
                started.add(section)
            arrays.append(array)
    set_compiler_used(module, [*listed_globals(module, "llvm.compiler.used"), *arrays])


def _entries(
    variable: GlobalVariable, module: Module
) -> Iterator[tuple[int, Comdat | None, Value]]:
    """The priority, the comdat and the function of each entry that this object file must run."""
    listed = variable.initializer
    for entry in listed.operands if isinstance(listed, ConstantAggregate) else ():
        if not isinstance(entry, ConstantAggregate):
            return
        priority, function, data = entry.operands
        if isinstance(function, Constant) and function.is_zero:
            return  # As in llc, a null function ends the list.
        key, comdat = strip_pointer_casts(data), None
        if isinstance(key, GlobalValue):
            if is_defined_elsewhere(key):
                continue  # The file that defines the key initializes it.
            # A local key is not shared with other files, so their comdat must not replace ours.
            comdat = key.comdat or (None if key.has_local_linkage else module.comdat(key.name))
        if isinstance(priority, ConstantInt):
            yield min(priority.unsigned, _DEFAULT_PRIORITY), comdat, function


def _add_array(module: Module, section: str, functions: list[Value]) -> GlobalVariable:
    pointer = functions[0].type
    contents = ConstantAggregate(ArrayType(pointer, len(functions)), functions)
    array = module.add(
        GlobalVariable(f"optpy{section}", contents.type, contents, linkage="private")
    )
    # With a larger alignment the linker would insert padding, which the loader would call.
    array.section, array.align = section, module.data_layout.alignment(pointer)
    return array
