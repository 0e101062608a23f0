"""The steps from LLVM 22's text to an older LLVM's."""

from __future__ import annotations

import re

from optpy.asm.lexer import NAME, keyword
from optpy.dialect import Unwritable
from optpy.dialect.downgrade.constants import rewrite_constants
from optpy.dialect.downgrade.debug_info import rewrite_debug_info
from optpy.dialect.downgrade.facts import rewrite_facts
from optpy.dialect.downgrade.intrinsics import rewrite_intrinsics
from optpy.dialect.downgrade.layout import rewrite_layout
from optpy.dialect.downgrade.module_text import ModuleText
from optpy.dialect.text import SINCE, added_after

# New uses of old tokens: the version, the token, what to call the construct, and its pattern.
_CONSTRUCTS = (
    (16, "target", "a target extension type", r"target\((?<=[ (<]target\()"),
    (16, "!kcfi_type", "`!kcfi_type`", "!kcfi_type "),
    (16, "phi", "a `phi` without operands", r"= phi (?!.*\[ )"),
    (17, "vscale", "a struct of scalable vectors", r"(?:= type|alloca|load|store) \{ <vscale"),
    (18, "vscale", "an array of scalable vectors", r"\[\d+ x <vscale"),
    (18, "!coro.outside.frame", "`!coro.outside.frame`", r"!coro\.outside\.frame "),
    (19, "atomicrmw", "`atomicrmw` on a vector", r"atomicrmw .*, <\d+ x "),
    (18, "declare", "`llvm.lrint` on a vector", r"@llvm\.ll?rint\.(?:nx)?v"),
    (18, "declare", "`llvm.ptrmask` on a vector", r"@llvm\.ptrmask\.(?:nx)?v"),
    (19, "declare", "an inline copy or fill of variable size", r"@llvm\.mem\w+\.inline.*%\S+, i1 "),
    (20, "declare", "`llvm.lround` on a vector", r"@llvm\.ll?round\.(?:nx)?v"),
    (22, "atomic", "an atomic access to a vector", r" atomic (?:volatile )?<\d+ x "),
    (22, "!implicit.ref", "`!implicit.ref`", r"!implicit\.ref "),
    (22, "ptrauth", "`ptrauth` with a deactivation symbol", r"ptrauth \((?:[^,()\n]*,){4}"),
)
# An older LLVM would read these operand bundles, and ignore them or fail in its code generator.
_BUNDLES = {'"kcfi"': 16, '"convergencectrl"': 17, '"deactivation-symbol"': 22}


def downgrade(canonical: bytes, version: int, keeps_layout: bool = False) -> bytes:
    """Raises `Unwritable` if LLVM `version` has no equal for something in the module."""
    text = ModuleText(canonical, version)
    if not keeps_layout:
        rewrite_layout(text)
    rewrite_facts(text)
    rewrite_debug_info(text)
    rewrite_intrinsics(text)
    rewrite_constants(text)
    _refuse_the_rest(text)
    return text.result()


def _refuse_the_rest(text: ModuleText) -> None:
    refused = [(since, what, p) for since, token, what, p in _CONSTRUCTS if token in text.tokens]
    for word in added_after(text.version, "words"):
        if word in text.tokens:
            refused.append((SINCE[word], f"`{word}`", keyword(word)))
        elif word.startswith("DI") and f"!{word}" in text.tokens:
            refused.append((SINCE[word], f"`!{word}`", rf"!{word}\("))
    for tag, since in _BUNDLES.items():
        if text.has_string(tag):
            refused.append((since, f"the operand bundle {tag}", rf" {text.placeholder(tag)}\("))
    for since, what, pattern in refused:
        for part in (text.code, text.nodes) if since > text.version else ():
            if found := re.search(pattern, part):
                owner = text.with_strings(_owner(part, found.start()))
                raise Unwritable(f"{what} in {owner} needs LLVM {since}, not {text.version}")


def _owner(text: str, position: int) -> str:
    """The global, type, attribute group or node whose definition includes the position."""
    starts = ("define ", "declare ", "attributes ", "@", "%", "!")
    start = max(text.rfind(f"\n{each}", 0, position + 1) for each in starts)
    pattern = rf"\n(?:de[^@]*|attributes )?([@%!#]{NAME})"
    found = re.compile(pattern).match(text, start)
    return found[1] if found else "the module"
