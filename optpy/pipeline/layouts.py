"""Whether a module means the same under another data layout.

A front end writes many sizes and offsets as constants, so they do not follow a change of layout.
Most changes are harmless. LLVM 18 raised the alignment of `i128` on x86, but clang had always
padded `__int128` explicitly. It had not padded `_BitInt(128)`, or a member under `#pragma pack(8)`.
"""

from __future__ import annotations

import re

from optpy.asm.exchange import text_for_llvm
from optpy.ir import PTR, DataLayout, IntType, Module, StructType, Type

_ADDED_BY_UPGRADE = "-i128:128"
# The size of a wide integer is also the stride of an array of them.
_INDEXED_INTEGER = rb"getelementptr [a-z ]*(?:\[\d+ x )*i(\d{3,})"


def laid_out_differently(module: Module, layout: str) -> str:
    """What the module's own data layout and this one disagree on, or the empty string."""
    if module.data_layout.text in ("", layout):
        return ""
    own, other = DataLayout(module.data_layout.text), DataLayout(layout)
    if own.is_big_endian != other.is_big_endian:
        return "the byte order"
    types = [PTR, *module.struct_types, *(variable.value_type for variable in module.variables)]
    types += (IntType(int(bits)) for bits in re.findall(_INDEXED_INTEGER, text_for_llvm(module)))
    for type in filter(own.is_sized, dict.fromkeys(types)):
        if _size_and_offsets(type, own) != _size_and_offsets(type, other):
            return f"the type {type}"
    return ""


def moved_by_upgrade(module: Module, bitcode: bytes) -> str:
    """LLVM changes the data layout of old bitcode as it reads it. The harm, or the empty string."""
    old = module.data_layout.text.replace(_ADDED_BY_UPGRADE, "")
    if old == module.data_layout.text or not _has_string_record(bitcode, old):
        return ""
    subject = laid_out_differently(module, old)
    return subject and (
        f"LLVM 22 aligns i128 to 16 bytes, unlike the compiler that wrote this bitcode, which "
        f"changes the layout of {subject}; use a newer compiler, or give optpy text and compile "
        "the result of -output-syntax=input with the old one"
    )


def _has_string_record(bitcode: bytes, text: str) -> bool:
    """A printable character is two 6-bit chunks of a VBR, and a record may start at any bit."""
    chunks = (32 | code & 31 | code >> 5 << 6 for code in text.encode())
    bits = sum(chunk << 12 * index for index, chunk in enumerate(chunks))
    size = 12 * len(text) // 8
    shifted = ((bits << shift).to_bytes(size + 2, "little") for shift in range(8))
    return size > 1 and any(pattern[1:size] in bitcode for pattern in shifted)


def _size_and_offsets(type: Type, layout: DataLayout) -> tuple[int, ...]:
    offsets = layout.field_offsets(type) if isinstance(type, StructType) else ()
    return layout.alloc_size(type), *offsets
