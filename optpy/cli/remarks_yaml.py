"""Remarks in the YAML that `llvm-remarkutil` and opt-viewer read.

It is written by hand because LLVM's reader takes only this layout, and the little quoting
that it needs is not worth a dependency.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from optpy.passapi import Remark, SourceLocation

_VALUE_COLUMN = 17
_RESERVED_WORDS = frozenset("null true false yes no on off y n".split())


def remarks_as_yaml(remarks: Iterable[Remark]) -> str:
    return "".join([f"{line}\n" for remark in remarks for line in _document(remark)])


def _document(remark: Remark) -> Iterator[str]:
    yield f"--- !{remark.kind}"
    yield _pair("Pass", _scalar(remark.pass_name))
    yield _pair("Name", _scalar(remark.name))
    if remark.location is not None:
        yield _pair("DebugLoc", _location(remark.location))
    yield _pair("Function", _scalar(remark.function or "<module>"))
    if remark.phrases:
        yield "Args:"
    for key, text, location in remark.phrases:
        yield "  - " + _pair(key, _scalar(text))
        if location is not None:
            yield "    " + _pair("DebugLoc", _location(location))
    yield "..."


def _pair(key: str, value: str) -> str:
    return f"{key}: ".ljust(_VALUE_COLUMN) + value


def _location(location: SourceLocation) -> str:
    return f"{{ File: {_scalar(location.file)}, Line: {location.line}, Column: {location.column} }}"


def _scalar(text: str) -> str:
    is_word = text.isascii() and text.replace("-", "_").isidentifier() and text[0] != "-"
    if is_word and text.lower() not in _RESERVED_WORDS:
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(char: str) -> str:
    if char.isprintable():
        return "\\" + char if char in '"\\' else char
    # A lone surrogate stands for a byte that was not UTF-8.
    code = ord(char) - 0xDC00 if 0xDC80 <= ord(char) <= 0xDCFF else ord(char)
    return f"\\x{code:02X}" if code < 256 else f"\\U{code:08X}"
