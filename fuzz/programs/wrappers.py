"""Chains of callers above a `liveoncall` argument.

They have the attributes that `function-attrs` infers before the mark is added, so each claims that
the pointer is never followed. A runtime follows it all the same.
"""

from __future__ import annotations

from fuzz.parts import Part
from fuzz.programs import accesses, objects
from fuzz.programs.builder import Builder
from fuzz.programs.calls import MARK
from fuzz.programs.observers import WATCHED

_UNUSED = "readnone captures(none) "
_PURE = "nounwind willreturn memory(none)"


def call_through_wrappers(b: Builder) -> bool:
    if not b.signature.observes:
        return False
    pointer = b.pointer(lambda each: each.may_read and each.may_write and each.room >= 8)
    if pointer is None or b.chance(0.4):
        pointer = objects.stack_object(b)
    is_marked_at_call = b.chance(0.3)
    callee = b.name("@plain" if is_marked_at_call else WATCHED)
    parameter = f"ptr {MARK * (not is_marked_at_call)}{_UNUSED}%this"
    b.program.define(f"{_linkage(b)} i64 {callee}({parameter}) noinline {_PURE}", "ret i64 3")
    for _ in range(b.pick((0, 1, 1, 2, 3)) or is_marked_at_call):
        lines = _call(b, callee, "%this", "%r", is_marked=is_marked_at_call)
        callee, is_marked_at_call = b.name("@wrapper"), False
        attributes = b.pick(("noinline ", "")) + b.pick((_PURE, _PURE, "nounwind willreturn"))
        header = f"{_linkage(b)} i64 {callee}(ptr {b.pick((_UNUSED, _UNUSED, ''))}%this)"
        b.program.define(f"{header} {attributes}", *lines, "ret i64 %r")
    accesses.store_constant(b, pointer, 4)
    result = b.name("%r")
    with b.part():
        for line in _call(b, callee, pointer.name, result):
            b.must(line)
        # A call that claims to do nothing might rightly go if its result were unused.
        b.must(f"call void @note(i64 {result})")
    if b.chance(0.6):
        accesses.store_constant(b, pointer, 4)
    return True


def _linkage(b: Builder) -> str:
    return b.pick(("internal", "internal", "", "linkonce_odr"))


def _call(
    b: Builder, callee: str, pointer: str, result: str, *, is_marked: bool = False
) -> list[str]:
    """A call that is direct, or goes through an alias or a pointer."""
    lines, parts = [], b.program.parts
    match b.pick(range(5)):
        case 0:
            parts.append(Part([f"{callee}.alias = internal alias i64 (ptr), ptr {callee}"]))
            callee += ".alias"
        case 1:
            parts.append(Part([f"{callee}.cell = internal constant ptr {callee}"]))
            lines.append(f"{result}.callee = load ptr, ptr {callee}.cell")
            callee = f"{result}.callee"
    claims = b.chance(0.7 if lines else 0.3)
    argument = f"ptr {MARK * is_marked}{_UNUSED * claims}{pointer}"
    return [*lines, f"{result} = call i64 {callee}({argument}) {_PURE * claims}"]
