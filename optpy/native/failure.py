"""How a native operation fails."""

from __future__ import annotations


class NativeError(Exception):
    """`stage` is `parse`, `verify`, `crash`, or a word of the operation's own."""

    def __init__(self, stage: str, message: str) -> None:
        super().__init__(stage, message)
        self.stage = stage
        self.message = message

    def __str__(self) -> str:
        return self.message
