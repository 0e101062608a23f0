"""The older spellings of `splat`, `inrange` and `ptrtoaddr`."""

from __future__ import annotations

import re

from optpy.asm.lexer import WORD_END
from optpy.dialect.downgrade.module_text import GROUP, ModuleText, items
from optpy.dialect.text import SINCE
from optpy.ir import ArrayType, StructType

_VECTOR = r"<(vscale x )?(\d+) x [^<>]*>"


def rewrite_constants(text: ModuleText) -> None:
    if "ptrtoaddr" in text.tokens:
        # The bits are the same. `ptrtoint` also exposes the pointer's provenance.
        text.everywhere(rf" ptrtoaddr{WORD_END}", " ptrtoint")
    if "inrange" in text.tokens and text.version < SINCE["inrange("]:
        pattern = rf" inrange\((-?\d+), (-?\d+)\) ({GROUP})"
        text.everywhere(pattern, lambda found: _inrange(text, found))
        text.everywhere(r" inrange\([^()]*\)", "")
    if "splat" in text.tokens and text.version < SINCE["splat"]:
        text.everywhere(r" splat \(([^()]*)\)", _splat)


def _inrange(text: ModuleText, found: re.Match[str]) -> str:
    """The old keyword marks an index, and so can only give the range of a whole vtable."""
    operands = items(found[3][1:-1])
    indices = [operand.rpartition(" ")[2] for operand in operands[2:]]
    group = text.type(operands[0])
    if isinstance(group, StructType) and len(indices) == 3 and all(map(str.isdigit, indices)):
        vtable = group.elements[int(indices[1])]
        if isinstance(vtable, ArrayType):
            size = text.module.data_layout.alloc_size
            offset = int(indices[2]) * size(vtable.element)
            if (int(found[1]), int(found[2])) == (-offset, size(vtable) - offset):
                operands[3] = f"inrange {operands[3]}"
    return f" ({', '.join(operands)})"


def _splat(found: re.Match[str]) -> str:
    before = found.string[found.string.rfind("\n", 0, found.start()) : found.start()]
    vectors = list(re.finditer(_VECTOR, before))
    # In `add <2 x i8> %x, splat (i8 1)` and in a `phi`, the instruction states the type first.
    vector = vectors[0 if before[-1] in ",[" else -1]
    if not vector[1]:
        return f" <{', '.join([found[1]] * int(vector[2]))}>"
    type, mask = vector[0], f"<vscale x {vector[2]} x i32> zeroinitializer"
    first = f"insertelement ({type} poison, {found[1]}, i64 0)"
    return f" shufflevector ({type} {first}, {type} poison, {mask})"
