"""The `; preds =` comments, in the order that they have after LLVM has parsed the text."""

from __future__ import annotations

import re
from collections import defaultdict

from optpy.asm.lexer import NAME

# Every block but the entry follows an empty line.
_LABEL = re.compile(rf"\n\n({NAME}): ++; (?:preds = %(.*, .*))?")
_FUNCTION = "\ndefine "


def with_predecessors_sorted(code: str) -> str:
    """Passes leave a block's predecessors in any order. After parsing, the last comes first."""
    return _FUNCTION.join(map(_sorted_in_function, code.split(_FUNCTION)))


def _sorted_in_function(text: str) -> str:
    labels = list(_LABEL.finditer(text))
    places = defaultdict(int, {found[1]: place for place, found in enumerate(labels, 1)})
    pieces, position = list[str](), 0
    for found in labels:
        if listed := found[2]:
            names = re.findall(f"%({NAME})", f"%{listed}") if '"' in listed else listed.split(", %")
            names.sort(key=places.__getitem__, reverse=True)
            pieces += text[position : found.start(2)], ", %".join(names)
            position = found.end()
    return "".join([*pieces, text[position:]])
