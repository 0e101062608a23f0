"""Support for the IR of older LLVMs. `loading` reads any input, and `syntax` writes output.

They import the packages `text`, `upgrade` and `edit` only for an input that needs them.
"""

from __future__ import annotations


class Unwritable(Exception):
    """The result cannot be written in the input's dialect. The message says why."""
