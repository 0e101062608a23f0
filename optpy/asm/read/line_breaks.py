"""LLVM prints `invoke`, `landingpad` and `switch` on several lines. The reader wants one."""

from __future__ import annotations

import re

from optpy.asm.lexer import STRING

CONTINUATION = r"\n(?: {9}(?= )|   (?= i)| (?= \]))"
_INDENTS = {" i": "   ", " ]": " "}
# `CONTINUATION` but for the `]` of a switch. With three blanks first, it is tried on few lines.
_INDENTED = r"\n   (?:      (?= )|(?= i))"


def one_line_each(body: str, joint: str = "") -> str:
    """Join the lines of each instruction."""
    if "@llvm.experimental.gc.relocate" in body:  # LLVM adds a comment on its pointers.
        body = re.sub(rf"({STRING})| ; \(.*", r"\1", body)
    return re.sub(r"\n  \]", f"{joint} ]", re.sub(_INDENTED, joint, body))


def restore_line_breaks(text: str) -> str:
    """The text of an instruction has a carriage return where LLVM broke its line."""
    first, *continued = text.split("\r")
    return "\n".join([first, *(_INDENTS.get(each[:2], " " * 9) + each for each in continued)])
