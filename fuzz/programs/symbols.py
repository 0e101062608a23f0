"""Functions whose names matter: those that assembly names, and those that look like a library's."""

from __future__ import annotations

from fuzz.parts import Part
from fuzz.programs import accesses
from fuzz.programs.builder import Builder

# It has the layout and the calling convention of x86-64 Linux, and a smaller C library.
PLAYSTATION = "x86_64-scei-ps4"
# The result and the parameters of library functions that a target lacks.
_NOT_ON_LINUX = {"memset_pattern16": ("void", "ptr", "ptr", "i64")}
_NOT_ON_PLAYSTATION = _NOT_ON_LINUX | {
    "strndup": ("ptr", "ptr", "i64"),
    "__strndup": ("ptr", "ptr", "i64"),
    "__strdup": ("ptr", "ptr"),
    "bcmp": ("i32", "ptr", "ptr", "i64"),
    "__memcpy_chk": ("ptr", "ptr", "ptr", "i64", "i64"),
}


def call_own_library_function(b: Builder) -> bool:
    """The target has no such function, so the program's may do anything."""
    triple = b.program.triple
    lacking = _NOT_ON_PLAYSTATION if triple == PLAYSTATION else _NOT_ON_LINUX
    pointer = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 8)
    if pointer is None or not b.signature.is_open or "apple" in triple:
        return False
    name = b.pick(list(lacking))
    result, *types = lacking[name]
    if name not in b.program.library_names:
        b.program.library_names.add(name)
        parameters = ", ".join(f"{type} %arg{index}" for index, type in enumerate(types))
        b.program.define(
            f"{result} @{name}({parameters})",
            "call void @show(ptr %arg0, i64 8)",
            "ret void" if result == "void" else f"ret {result} zeroinitializer",
        )
    arguments = ", ".join(f"{type} {pointer.name if type == 'ptr' else 8}" for type in types)
    accesses.store_constant(b, pointer, 4)
    b.do(f"call {result} @{name}({arguments})")
    accesses.store_constant(b, pointer, b.pick((4, 8)))
    return True


def call_through_assembly(b: Builder) -> bool:
    """Assembly reaches a public function or variable that the IR may never name."""
    if not (b.signature.is_open and b.program.is_x86_64):
        return False
    program, name = b.program, b.name(b.pick(("target", "on_signal.", "_handler")))
    if b.chance(0.25):
        program.parts.append(Part([f"@{name} = global i64 {b.random.getrandbits(32)}"]))
        b.use(b.value(f"load i64, ptr {_address_by_assembly(b, name)}"))
        return True
    program.define(f"i64 @{name}(i64 %unused, i64 %x)", "call void @note(i64 %x)", "ret i64 %x")
    if b.chance(0.5):
        callee = _address_by_assembly(b, name)
    else:
        callee = b.name("@trampoline")
        code = (".text", f".globl {callee[1:]}", f"{callee[1:]}: jmp {name}")
        lines = [f'module asm "{line}"' for line in code]
        program.parts.append(Part([*lines, f"declare i64 {callee}(i64, i64)"]))
    b.use(b.value(f"call i64 {callee}(i64 1, i64 {b.number()})"))
    if b.chance(0.3):
        b.do(f"call i64 @{name}(i64 2, i64 7)")
    return True


def _address_by_assembly(b: Builder, name: str) -> str:
    return b.value(f'call ptr asm "movabsq $${name}, $0", "=r"() nounwind')
