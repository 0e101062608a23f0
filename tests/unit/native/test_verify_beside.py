"""Verifying while printing must change nothing but the time."""

import pytest

from optpy import native
from optpy.native import NativeError, binding, helpers
from optpy.native.passes import set_flags

VERSION = b'!llvm.module.flags = !{!2}\n!2 = !{i32 2, !"Debug Info Version", i32 3}\n'
UNIT = b"""!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "m.c", directory: "")
"""
INVALID_CODE = b"define void @f() {\n %a = add i8 %a, 1\n ret void\n}\n"
INVALID_NODE = b"!named = !{!3}\n!3 = !DIBasicType(tag: DW_TAG_member)\n"
CASES = {
    "valid": (b"", True),
    "valid with debug info": (UNIT + VERSION, True),
    "invalid code": (INVALID_CODE, False),
    "invalid code with debug info": (INVALID_CODE + UNIT + VERSION, False),
    "invalid debug info": (UNIT + VERSION + INVALID_NODE, False),
    "old debug info": (UNIT + VERSION.replace(b"i32 3", b"i32 2"), False),
    "debug info without a version": (UNIT, False),
}


@pytest.fixture
def operations(monkeypatch):
    called, call = [], helpers.call
    monkeypatch.setattr(native, "_SMALLEST_OVERLAPPED_BYTES", 0)
    monkeypatch.setattr(helpers, "call", lambda *a, **k: called.append(a[0]) or call(*a, **k))
    return called


def outcome(cores, data, is_bitcode, monkeypatch):
    monkeypatch.setattr(helpers, "cores", cores)
    calls = []
    try:
        result = native.convert(data, is_bitcode=is_bitcode, meanwhile=lambda: calls.append(1))
    except NativeError as error:
        result = error.stage, error.message
    assert calls == [1]
    return result


def as_bitcode(text):
    set_flags(["-disable-auto-upgrade-debug-info"])
    try:
        return binding.ParsedModule(text).bitcode()
    finally:
        set_flags(["-disable-auto-upgrade-debug-info=false"])


@pytest.mark.parametrize("is_bitcode", [False, True])
@pytest.mark.parametrize(("text", "is_used"), CASES.values(), ids=CASES)
def test_the_reply_is_that_of_the_plain_route(text, is_used, is_bitcode, operations, monkeypatch):
    text = b"@g = global i8 0\n" + text
    data = as_bitcode(text) if is_bitcode else text
    expected = outcome(1, data, is_bitcode, monkeypatch)
    assert outcome(2, data, is_bitcode, monkeypatch) == expected
    assert operations[1:] == ["verify_beside.convert", *([] if is_used else ["modules.convert"])]


def test_a_syntax_error_is_not_parsed_for_twice(operations, monkeypatch):
    assert outcome(2, b"no IR", False, monkeypatch) == outcome(1, b"no IR", False, monkeypatch)
    assert operations == ["verify_beside.convert", "modules.convert"]
