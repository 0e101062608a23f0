"""Respell a generated program for LLVM 14, 16 or 19. It uses nothing of optpy."""

from __future__ import annotations

import re

from fuzz.dialects.typed_pointers import with_typed_pointers

_INACCESSIBLE = "inaccessiblemem: readwrite"
_OLD_EFFECTS = {
    "none": "readnone",
    "read": "readonly",
    "argmem: read": "argmemonly readonly",
    "argmem: write": "argmemonly writeonly",
    "argmem: readwrite": "argmemonly",
    _INACCESSIBLE: "inaccessiblememonly",
    f"argmem: read, {_INACCESSIBLE}": "inaccessiblemem_or_argmemonly",
    f"argmem: readwrite, {_INACCESSIBLE}": "inaccessiblemem_or_argmemonly",
}
# The first version that is left alone, what an older one cannot read, and what it gets instead.
_RESPELLINGS = (
    (22, r"captures\(none\)", "nocapture"),
    (22, r"captures\([^)]*\)|dead_on_return", ""),
    (22, r"(@llvm\.lifetime\.\w+\()", r"\1i64 -1, "),
    (22, r"(@llvm\.masked\.\w+\(.*?ptr [%@][\w.]+, )", r"\1i32 1, "),
    (19, r"initializes\(\([^)]*\)\)|writable dead_on_unwind| nneg| disjoint", ""),
    (19, r"inbounds nuw", "inbounds"),
    (
        19,
        r"  #dbg_(\w+)\((.*), (!\d+), (!DIExpression\(\)), (!\d+)\)",
        r"call void @llvm.dbg.\1(metadata \2, metadata \3, metadata \4), !dbg \5",
    ),
    (16, r'allockind\("[^"]*"\)|"alloc-variant-zeroed"="[^"]*"|allocptr|sret\([^)]*\)', ""),
    (
        16,
        r"  (%\w+) = atomicrmw xchg (ptr \S+) (ptr \S+)",
        r"  \1.bits = ptrtoint \3 to i64\n  \1 = atomicrmw xchg \2 i64 \1.bits",
    ),
)
# The result, the suffix and the parameters. `{p}` is a pointer's suffix, and `{new}` one that
# only LLVM 19 has.
_INTRINSICS = {
    "memset": ("void", ".{p}.i64", "ptr, i8, i64, i1"),
    "memcpy": ("void", ".{p}.{p}.i64", "ptr, ptr, i64, i1"),
    "memmove": ("void", ".{p}.{p}.i64", "ptr, ptr, i64, i1"),
    "lifetime.start": ("void", ".{p}", "i64, ptr"),
    "lifetime.end": ("void", ".{p}", "i64, ptr"),
    "masked.store": ("void", ".v4i32.{vector}", "<4 x i32>, ptr, i32, <4 x i1>"),
    "masked.load": ("<4 x i32>", ".v4i32.{vector}", "ptr, i32, <4 x i1>, <4 x i32>"),
    "ptrmask": ("ptr", ".{p}.i64", "ptr, i64"),
    "assume": ("void", "", "i1"),
    "va_start": ("void", "{new}", "ptr"),
    "va_end": ("void", "{new}", "ptr"),
    "stacksave": ("ptr", "{new}", ""),
    "frameaddress": ("ptr", ".{p}", "i32"),
    "eh.sjlj.setjmp": ("i32", "", "ptr"),
    "experimental.noalias.scope.decl": ("void", "", "metadata"),
    "type.checked.load": ("{ ptr, i1 }", "", "ptr, i32, metadata"),
    "dbg.value": ("void", "", "metadata, metadata, metadata"),
    "dbg.declare": ("void", "", "metadata, metadata, metadata"),
}
_SPLAT = re.compile(r"<(\d+) x i64> splat \((i64 \d+)\)")


def lowered(text: str, version: int) -> str:
    for since, pattern, replacement in _RESPELLINGS:
        if version < since:
            text = re.sub(pattern, replacement, text)
    text = _SPLAT.sub(lambda m: f"<{m[1]} x i64> <{', '.join([m[2]] * int(m[1]))}>", text)
    is_typed = version < 16
    suffixes = {
        "p": "p0i8" if is_typed else "p0",
        "vector": "p0v4i32" if is_typed else "p0",
        "new": ".p0" * (version >= 19),
    }
    for name, (result, suffix, parameters) in _INTRINSICS.items():
        if f"@llvm.{name}(" in text:
            text += f"declare {result} @llvm.{name}({parameters})\n"
            text = text.replace(f"@llvm.{name}(", f"@llvm.{name}{suffix.format(**suffixes)}(")
    if not is_typed:
        return text
    return with_typed_pointers(
        re.sub(r"\bmemory\(([^)]*)\)", lambda m: _OLD_EFFECTS.get(m[1], ""), text)
    )
