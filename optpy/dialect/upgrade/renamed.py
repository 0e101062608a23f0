"""Keywords, debug fields and debug constants that LLVM has renamed or dropped."""

from __future__ import annotations

from collections.abc import Iterator

from optpy.asm.lexer import STRING, keyword
from optpy.dialect.text import Edit, in_code

_WORDS = {
    "x86_mmx": "<1 x i64>",
    "noduplicates": "nodeduplicate",
    "DW_CC_LLVM_OpenCLKernel": "DW_CC_LLVM_DeviceKernel",
    "DIFlagFixedEnum": "DIFlagEnumClass",
    # Without these, the debug info says less, but nothing false.
    "DIFlagArgumentNotModified": "0",
    "DIFlagBlockByrefStruct": "0",
    "DIFlagMainSubprogram": "0",
    "DIFlagTrivial": "0",
}
_FIELDS = rf'\((?:[^")]|{STRING})*?'
# Each pattern's last group, or else its whole match, is replaced.
_PATTERNS = {keyword(old): new for old, new in _WORDS.items()} | {
    r"deplibs\s*=\s*\[[^\]]*\]": "",
    rf"!DISubprogram{_FIELDS}\b(variables):": "retainedNodes",
    # `dllexport` overrode `hidden`. Like it, `protected` makes the symbol `dso_local`.
    rf"{keyword('hidden')}(?=\s+dllexport\b)": "protected",
    r"gnuPubnames:\s*true": "nameTableKind: GNU",
    r"gnuPubnames:\s*false": "nameTableKind: Default",
    r"!DIGlobalVariableExpression\(var:\s*!\d+()\)": ", expr: !DIExpression()",
    rf"!DIModule{_FIELDS}(,\s*i?sysroot:\s*{STRING})": "",
    rf"!DINamespace{_FIELDS}(,\s*file:\s*!\d+(?:,\s*line:\s*\d+)?)": "",
}


def rename(text: str) -> Iterator[Edit]:
    for pattern, new in _PATTERNS.items():
        for found in in_code(pattern, text):
            yield *found.span(found.lastindex or 0), new
