"""Moving the numbered metadata nodes to the top of a module's text, so that LLVM parses it sooner.

LLVM prints them last. Each `!dbg !7` is then a forward reference, for which its parser makes a
temporary node, tracks the uses, and replaces them later. That is a third of its time with `-g`.
"""

from __future__ import annotations

import re

_SMALLEST_BYTES = 1 << 16
# Only `target` lines must come before the nodes. Ending there, the header is in no string.
_HEADER = rb'(?:(?:;[^\r\n]*|(?:source_filename|target \w+) = "[^"]*"|)\n)*+'
_ASSIGN_ID = b" = distinct !DIAssignID()"
_OTHER_LINE = rb"\n(?!![0-9]|\n|\Z)"


def with_nodes_first(text: bytes) -> bytes | None:
    """None unless the text is large and ends in its nodes, as when LLVM printed it."""
    start = text.find(b"\n!0 = ") if len(text) >= _SMALLEST_BYTES else -1
    if start < 0 or re.compile(_OTHER_LINE).search(text, start):
        return None
    # A `blockaddress` may name a numbered block only before its function, so LLVM would accept
    # more. It is also a use of the block, and the order of those shows in `; preds =`.
    if text.find(b"blockaddress", start) >= 0:
        return None
    header = re.compile(_HEADER).match(text, 0, start)
    assert header is not None
    # The parser drops a `!DIAssignID !7` that is no forward reference, so these nodes stay last.
    *before_ids, rest = text[start:].split(_ASSIGN_ID)
    cuts = [piece.rpartition(b"\n") for piece in before_ids]
    nodes = [*(cut[0] for cut in cuts), rest]
    if any(b"DIAssignID" in piece for piece in nodes):
        return None
    ids = (b"\n" + cut[2] + _ASSIGN_ID for cut in cuts)
    code = memoryview(text)[header.end() : start]
    return b"".join([header[0], *nodes, b"\n", code, *ids])
