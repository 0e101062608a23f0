"""Names and strings, as Python sees them and as LLVM spells them.

LLVM's names are bytes. We decode them as UTF-8 and keep other bytes as lone surrogates.
"""

from __future__ import annotations

_PLAIN = "-._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_HEX_DIGITS = "0123456789abcdefABCDEF"
_ESCAPES = {code: f"\\{code:02X}" for code in range(256) if not 32 <= code < 127 or code == 34}
_ESCAPES[ord("\\")] = "\\\\"


def quote_bytes(data: bytes) -> str:
    return f'"{data.decode("latin-1").translate(_ESCAPES)}"'


def quote(text: str) -> str:
    return quote_bytes(text.encode("utf-8", "surrogateescape"))


def unescape_bytes(body: str) -> bytes:
    parts = []
    for run in body.split("\\\\"):
        first, *escaped = run.split("\\")
        parts.append(first + "".join(map(_after_backslash, escaped)))
    return "\\".join(parts).encode("latin-1")


def _after_backslash(part: str) -> str:
    # A backslash that starts no escape is itself. LLVM prints such, in the key of an attribute.
    is_escape = len(part) >= 2 and not part[:2].strip(_HEX_DIGITS)
    return chr(int(part[:2], 16)) + part[2:] if is_escape else "\\" + part


def unescape(body: str) -> str:
    if body.isascii() and "\\" not in body:
        return body
    return unescape_bytes(body).decode("utf-8", "surrogateescape")


def unquote(literal: str) -> str:
    return unescape(literal[1:-1])


def spell(sigil: str, name: str) -> str:
    """`spell("@", "a b")` is `@"a b"`."""
    is_plain = name and not name.strip(_PLAIN) and not name[0].isdigit()
    return sigil + (name if is_plain else quote(name))


def spell_metadata_name(name: str) -> str:
    """Names of attachments and of named metadata are escaped, never quoted."""
    if not name.strip(_PLAIN + "$") and not name[:1].isdigit():
        return "!" + name
    data = name.encode("utf-8", "surrogateescape").decode("latin-1")
    return "!" + "".join(
        char if char in _PLAIN + "$" and (index or not char.isdigit()) else f"\\{ord(char):02X}"
        for index, char in enumerate(data)
    )


def name_of(spelling: str) -> str:
    """The inverse of `spell`. A numbered value such as `%7` has the empty name."""
    if not spelling or spelling[1].isdigit():
        return ""
    return unquote(spelling[1:]) if spelling[1] == '"' else spelling[1:]
