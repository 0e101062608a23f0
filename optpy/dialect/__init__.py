"""Support for the IR of older LLVMs. `loading` reads any input, and `syntax` writes output.

They import the sub-packages only for an input or an output that needs them.
"""

from __future__ import annotations

LAST_TYPED, CURRENT = 14, 22


class Unwritable(Exception):
    """The result cannot be written in an older dialect. The message says why."""
