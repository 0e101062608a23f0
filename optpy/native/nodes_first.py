"""Moving the numbered metadata nodes to the top of a module's text, so that LLVM parses it sooner.

LLVM prints them last. Each `!dbg !7` is then a forward reference, for which its parser makes a
temporary node, tracks the uses, and replaces them later. That is a third of its time with `-g`.
"""

from __future__ import annotations

import re

_SMALLEST_BYTES = 1 << 16
# With fewer nodes than this, searching and copying the text costs more than LLVM saves.
_BYTES_PER_BYTE_OF_NODES = 8
# Only `target` lines must come before the nodes. Ending there, the header is in no string.
_HEADER = rb'(?:(?:;[^\r\n]*|(?:source_filename|target \w+) = "[^"]*"|)\n)*+'
_ASSIGN_ID = b" = distinct !DIAssignID()"
_OTHER_LINE = rb"\n(?!![0-9]|\n|\Z)"
# Binary data in a string often holds `!{`, but seldom after a space.
_INLINE_TUPLE = rb"!\{(?<=[^=] !\{)"


def with_nodes_first(text: bytes) -> bytes | None:
    """None unless the text is large and ends in many nodes, as when LLVM printed debug info."""
    if len(text) < _SMALLEST_BYTES:
        return None
    line = text.rfind(b"\n", 0, len(text) - len(text) // _BYTES_PER_BYTE_OF_NODES)
    start = text.find(b"\n!0 = ") if text.startswith(b"\n!", line) else -1
    if start < 0 or re.compile(_OTHER_LINE).search(text, start) or _order_matters(text, start):
        return None
    header = re.compile(_HEADER).match(text, 0, start)
    assert header is not None
    # The parser drops a `!DIAssignID !7` that is no forward reference, so these nodes stay last.
    first_id = text.find(b"DIAssignID", start)
    ids_start = len(text) if first_id < 0 else text.rfind(b"\n", start, first_id)
    *pieces, last = text[ids_start:].split(_ASSIGN_ID)
    nodes, ids = list[bytes](), list[bytes]()
    for piece in pieces:
        others, _, name = piece.rpartition(b"\n")
        nodes.append(others)
        ids.append(b"\n" + name + _ASSIGN_ID)
    nodes.append(last)
    if any(b"DIAssignID" in piece for piece in nodes):  # It is not spelled as LLVM spells it.
        return None
    code, first_nodes = memoryview(text)[header.end() : start], memoryview(text)[start:ids_start]
    return b"".join([header[0], first_nodes, *nodes, b"\n", code, *ids])


def _order_matters(text: bytes, nodes_start: int) -> bool:
    """Whether LLVM could build another module from the new order, or accept an invalid one."""
    return (
        # It may name a numbered block only before its function. It is also a use of the block,
        # and the order of those shows in `; preds =`.
        text.find(b"blockaddress", nodes_start) >= 0
        # Before its function, its type is not checked, and a wrong one aborts LLVM.
        or text.find(b"dso_local_equivalent", nodes_start) >= 0
        # It lists the uses that were parsed so far, and a constant in a node can be one.
        or text.find(b"uselistorder", 0, nodes_start) >= 0
        # `!{!0}` in the code is the node `!0 = !{!0}` only if it comes first.
        or re.compile(_INLINE_TUPLE).search(text, 0, nodes_start) is not None
    )
