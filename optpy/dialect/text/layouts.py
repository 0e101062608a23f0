"""The data layouts under which an older LLVM may compile text that states none.

    %pair = type { i64, i128 }      ; on x86, 24 bytes for LLVM 17 and 32 for LLVM 18

Stating LLVM 22's layout in the output would not help: `llc` and clang replace it with their own.
"""

from __future__ import annotations

import re

from optpy.asm.prepare import names_architecture

# For each pattern of triples, the specifications that are missing or different before LLVM 22.
_CHANGED = {
    r"": r"i128|i256",
    r"aarch64|arm64|nvptx|s390x": r"p\d+",
    r"amdgcn": r"p[789]",
    r"s390x|systemz": r"v128",
    r".*-aix": r"f64",
}
# What opt infers for these is not what their own compilers use.
_UNRELIABLE = r"tce|spir(?!v)|dxil"
# Without a triple, `lli` and `llc` take the host's: x86-64 or AArch64, before and since LLVM 18.
_HOSTS = ["i64:64", "i64:64-i128:128"]


def older_layouts(triple: str, inferred: str) -> list[str] | None:
    """The layouts that may apply instead of the one that LLVM 22 infers. None if unknown."""
    if not names_architecture(triple):
        return _HOSTS
    if re.match(_UNRELIABLE, triple):
        return None
    changed = "|".join(heads for target, heads in _CHANGED.items() if re.match(target, triple))
    return [re.sub(rf"-(?:{changed}):[^-]*", "", inferred)]
