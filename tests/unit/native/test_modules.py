"""Bitcode is verified a second time unless LLVM's reader has accepted all of it."""

import pytest

from optpy.native import modules
from optpy.native.binding import ParsedModule
from optpy.native.failure import NativeError

DEBUG_INFO = b"""
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "m.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
"""


def disassemble(text):
    bitcode = ParsedModule(text).bitcode()
    return next(modules.convert(bitcode, True, True, "text"))


def test_valid_debug_info_shows_that_the_reader_has_verified(monkeypatch):
    monkeypatch.delattr(ParsedModule, "verify")
    assert b"DICompileUnit" in disassemble(DEBUG_INFO)


def test_invalid_code_without_debug_info():
    with pytest.raises(NativeError) as failure:
        disassemble(b"define void @f() {\n %a = add i8 %a, 1\n ret void\n}")
    assert "Only PHI nodes may reference their own value" in failure.value.message


def test_a_fault_that_stripping_the_debug_info_does_not_remove():
    with pytest.raises(NativeError) as failure:
        disassemble(DEBUG_INFO + b"!named = !{!3}\n!3 = !DIBasicType(tag: DW_TAG_member)")
    assert "invalid tag" in failure.value.message
