"""The data layout of an older LLVM, whose code generator puts its own in place of the module's.

%pair = type { i64, i128 }      ; on x86, 24 bytes for LLVM 17 and 32 for LLVM 18
"""

from __future__ import annotations

import re

from optpy.asm.lexer import NAME
from optpy.dialect import Unwritable
from optpy.dialect.downgrade.module_text import GROUP, ModuleText
from optpy.ir import DataLayout, StructType, Type

# A version, a pattern for the triples whose layout it changed, and how to undo the change.
_CHANGES = (
    (16, "riscv64", "-n32:64", "-n64"),
    (16, "s390x|systemz", "-v128:64", ""),
    (17, "powerpc|ppc", r"-F[in]\d+", ""),
    (17, "amdgcn", r"-p[78]:[^-]*|(?<=-ni:7):8", ""),
    (18, r"x86|i\d86|amd64", "-i128:128", ""),
    (18, "amdgcn", r"-p9:[^-]*|:9$", ""),
    (19, "aarch64|arm64", "-Fn32", ""),
    (19, "loongarch64", "-n32:64", "-n64"),
    (20, "aarch64|arm64", r"-p27\d:[^-]*", ""),
    (20, "mips|powerpc|ppc|sparc|wasm", "-i128:128", ""),
    (21, "amdgcn", "(?<=-p8:128:128):128:48", ""),
    (21, "nvptx", "-p6:32:32", ""),
    (22, "amdgcn|r600", "-m:e", ""),
    (22, "avr", "-n8:16", "-n8"),
    (22, "nvptx", "-i256:256", ""),
    (22, ".*-aix", "-f64:32:64", ""),
    (22, "", r"(?<=-p)[ue]+(?=\d*:)", ""),
)
_TYPE = rf"(%{NAME}|i\d+|{GROUP})"
_FLAGS = r"(?: (?:atomic|volatile|inalloca|swifterror|inbounds|nusw|nuw|inrange\([^()]*\)))*+"
# A type that is only ever in registers, as the result of `llvm.sadd.with.overflow`, has no layout.
_IN_MEMORY = (
    rf" (?:(?:alloca|load|store|getelementptr|global|constant){_FLAGS} \(?+"
    rf"|(?:byval|byref|sret|inalloca|preallocated)\(){_TYPE}"
)


def rewrite_layout(text: ModuleText) -> None:
    current = text.module.data_layout
    layout = current.text
    for since, triples, pattern, replacement in reversed(_CHANGES):
        if since > text.version and re.match(triples, text.module.triple):
            layout = re.sub(pattern, replacement, layout)
    if layout == current.text:
        return
    older = DataLayout(layout)
    seen: set[Type] = set()
    for spelling in dict.fromkeys(re.findall(_IN_MEMORY, text.code)):
        pending = [text.type(spelling)]
        while pending:
            if (type := pending.pop()) not in seen:
                seen.add(type)
                pending += type.contained
                if current.is_sized(type) and _places(current, type) != _places(older, type):
                    raise _refusal(text, f"layout of {type}", layout)

    def changed_alignment(spelling: str) -> int | None:
        type = text.type(spelling)
        if current.is_sized(type) and current.alignment(type) != older.alignment(type):
            return current.alignment(type)
        return None

    def aligned(found: re.Match[str]) -> str:
        alignment = None if ", align " in found[0] else changed_alignment(found[1])
        return found[0] if alignment is None else f"{found[2]}, align {alignment}{found[3] or ''}"

    # The loads and stores state the alignment that LLVM 22 gives a variable by default.
    text.in_code(rf"(?=\n@[^\n]*? (?:global|constant) {_TYPE})(\n.*?)( #\d+)?(?=\n|$)", aligned)
    for spelling in dict.fromkeys(re.findall(rf" byval\({_TYPE}\)(?! align)", text.code)):
        if changed_alignment(spelling):
            raise _refusal(text, f"alignment of `byval({text.type(spelling)})`", layout)
    stated = text.placeholder(f'"{layout}"')
    text.in_code(r"\ntarget datalayout = .*", f"\ntarget datalayout = {stated}")


def _places(layout: DataLayout, type: Type) -> tuple[int, ...]:
    offsets = layout.field_offsets(type) if isinstance(type, StructType) else ()
    return layout.alloc_size(type), *offsets


def _refusal(text: ModuleText, what: str, layout: str) -> Unwritable:
    return Unwritable(f'the {what} differs in LLVM {text.version}, whose data layout is "{layout}"')
