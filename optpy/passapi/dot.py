"""Graphviz files in which users' names stay text."""

from __future__ import annotations

from collections.abc import Iterable
from textwrap import wrap

from optpy.passapi.context import Context
from optpy.passapi.readable_names import demangled

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_RECORD_ESCAPES = str.maketrans({char: "\\" + char for char in "{}<>| "})
_SAFE_IN_FILE_NAMES = frozenset("-_.$+@")
_LONGEST_FILE_NAME = 200


def readable(text: str, context: Context, is_ir: bool = False) -> str:
    """Text that names globals, as `-demangle` asks. It is not escaped yet."""
    return demangled(text, is_ir) if context._session.listener.demangles_files else text


def escape(text: str) -> str:
    """Escape text for use inside a quoted DOT string."""
    return "".join(char if char.isprintable() else "?" for char in text).translate(_ESCAPES)


def record_lines(lines: Iterable[str], width: int) -> str:
    """Left-aligned lines for a field of a `shape=record` label."""
    pieces = [piece for line in lines for piece in wrap(line, width, subsequent_indent="    ")]
    return "".join(escape(piece).translate(_RECORD_ESCAPES) + "\\l" for piece in pieces)


def centred_lines(text: str, width: int) -> str:
    return "\\n".join(map(escape, wrap(text, width)))


def file_name_part(name: str) -> str:
    """A name that cannot leave the folder, is short enough, and differs for different names."""
    safe = "".join(
        char if char.isascii() and (char.isalnum() or char in _SAFE_IN_FILE_NAMES) else "_"
        for char in name
    )
    if safe == name and len(safe) <= _LONGEST_FILE_NAME:
        return safe
    from hashlib import sha256

    digest = sha256(name.encode("utf-8", "surrogateescape")).hexdigest()[:12]
    return f"{safe[:_LONGEST_FILE_NAME]}-{digest}"


def write_graph(path: str, title: str, statements: Iterable[str], context: Context) -> None:
    context.report(f"Writing '{path}'...")
    body = "".join(f"\t{statement};\n" for statement in statements)
    head = f'digraph "{escape(title)}" {{\n\tlabel="{centred_lines(title, 100)}";\n\n'
    context._session.listener.file(path, f"{head}{body}}}\n".encode())
