"""The triple and the data layout. They are set before parsing, as default alignments need them."""

from __future__ import annotations

import re

from optpy.asm.lexer import COMMENT, TARGET_DIRECTIVE
from optpy.asm.prepare.rewrites import Rewrite
from optpy.asm.prepare.triples import normalize_triple, triple_parts
from optpy.errors import InputError
from optpy.native import helpers

_SPIR = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
# llvmlite gets a layout from the target's back end, and it has no back end for these.
_LAYOUTS_WITHOUT_BACK_END = {
    "arc": "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32",
    "csky": "e-m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32-v64:32:32-v128:32:32-a:0:32"
    "-Fi32-n32",
    "dxil": "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
    "-v48:16:16-v96:32:32-v192:64:64",
    "m68k": "E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16",
    "spir": f"{_SPIR}-n8:16:32:64-G1",
    "spir64": f"{_SPIR}-n8:16:32:64-G1",
    "xtensa": "e-m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
}
_DIRECTIVE = re.compile(rf"(?:\s+|{COMMENT})*+{TARGET_DIRECTIVE}".encode())


def stated_target(data: bytes) -> tuple[dict[bytes | None, bytes], int]:
    """The `triple` and the `datalayout` that the text opens with, and where those lines end."""
    stated: dict[bytes | None, bytes] = {}
    end = 0
    while found := _DIRECTIVE.match(data, end):
        stated[found[1]], end = found[3], found.end()
    return stated, end


def target_rewrites(
    name: str, data: bytes, triple: str | None, data_layout: str | None
) -> list[Rewrite]:
    """Lines that override the text's own, and that infer a missing layout, as opt does."""
    stated, end = stated_target(data)
    lines = {}
    if triple:
        triple = normalize_triple(triple)
        lines["triple"] = triple
    target = triple.encode() if triple else stated.get(b"triple")
    if not data_layout and not stated.get(b"datalayout") and target:
        data_layout = infer_data_layout(name, target)
    elif target and triple:
        # This refuses a mistyped `-mtriple`. A module's own triple may name a vendor's back end.
        infer_data_layout(name, target)
    if data_layout:
        lines["datalayout"] = data_layout
    if not lines:
        return []
    from optpy.ir.names import quote  # Most text goes to LLVM before the IR is imported.

    text = "".join(f"\ntarget {what} = {quote(value)}\n" for what, value in lines.items())
    return [Rewrite(end, end, text.encode())]


def infer_data_layout(name: str, triple: bytes) -> str:
    """Empty if opt has no layout for the triple either."""
    layout: bytes = helpers.call("targets.data_layout", triple).value
    spelled, dash, rest = triple.partition(b"-")
    if layout or spelled in (b"", b"unknown"):
        return layout.decode()
    architecture = triple_parts(spelled)[0]
    if architecture == "unknown":
        shown = spelled.decode("utf-8", "replace")
        message = f"unrecognized architecture '{shown}' in the triple"
        hint = "a module for a vendor's back end must state its layout, or get one by -data-layout"
        raise InputError(f"{message}; {hint}", path=name)
    if architecture in ("tce", "tcele"):  # opt gives them the layout of 32-bit x86.
        return infer_data_layout(name, b"i386" + dash + rest + b"-elf")
    return _LAYOUTS_WITHOUT_BACK_END.get(architecture, "")
