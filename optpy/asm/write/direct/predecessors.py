"""The `; preds =` comments, in the order that they have after LLVM has parsed the text."""

from __future__ import annotations

import re
from collections import defaultdict

from optpy.asm.lexer import NAME

_LABEL = re.compile(rf"\n(?:define |({NAME}): *+)(?:; preds = (.*, .*))?")


def with_predecessors_sorted(code: str) -> str:
    """Passes leave a block's predecessors in any order. After parsing, the last comes first."""
    pieces, position, names = [], 0, re.compile(f"%({NAME})")
    places: dict[str, int] = {}
    comments = []
    for found in _LABEL.finditer(code):
        label, listed = found.groups()
        if label is None:
            places = defaultdict(int)  # An entry block may have no label.
        else:
            places[label] = found.start()
            if listed:
                comments.append((found, places))
    for found, places in comments:
        ordered = sorted(names.findall(found[2]), key=places.__getitem__, reverse=True)
        pieces += [code[position : found.start(2)], "%", ", %".join(ordered)]
        position = found.end()
    return "".join([*pieces, code[position:]])
