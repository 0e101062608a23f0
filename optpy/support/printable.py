"""Users' text, made safe to print. A name can hold any byte, and a terminal would obey some."""

from __future__ import annotations

# They are escaped as in LLVM's quoted names. A lone surrogate stands for a byte that is not UTF-8.
_ESCAPES = {
    code: f"\\{code & 0xFF:02X}" for code in (*range(32), *range(127, 160), *range(0xDC80, 0xDD00))
}
_ESCAPES_IN_LINES = {code: escape for code, escape in _ESCAPES.items() if chr(code) not in "\t\n"}


def printable(name: str) -> str:
    return name.translate(_ESCAPES)


def printable_lines(text: str) -> str:
    """As `printable`, but tabs and line breaks stay."""
    return text.translate(_ESCAPES_IN_LINES)
