"""The IR of older LLVMs. `loading` is the way in for any input, and `syntax` the way out.

They import the packages `text`, `upgrade` and `edit` only for an input that needs them.
"""

from __future__ import annotations


class Unwritable(Exception):
    """The result cannot be written in the input's dialect. The message says why."""
