"""LLVM's patterns for symbol names: `*`, `?`, `[a-z]`, `[^a]` or `[!a]`, and `\\` to escape.

They match bytes, so `?` is not enough for an accented letter.
"""

from __future__ import annotations

from optpy.errors import PipelineError

_ANY_BYTE = frozenset(range(256))


class GlobError(PipelineError):
    """A pattern is malformed."""


class Glob:
    """`literal` is the one name that matches, if the pattern has no wildcard."""

    __slots__ = ("_steps", "literal")

    def __init__(self, pattern: str) -> None:
        self.literal = None if any(char in pattern for char in "*?[\\") else pattern
        # The bytes that each step accepts; None is a `*`.
        self._steps = [] if self.literal is not None else _parse(_encode(pattern))

    def matches(self, name: str) -> bool:
        if self.literal is not None:
            return name == self.literal
        steps, text = self._steps, _encode(name)
        step = index = 0
        # On a mismatch, only the latest `*` need take one byte more.
        after_star = star_end = -1
        while index < len(text):
            accepted = steps[step] if step < len(steps) else ()
            if accepted is None:
                step += 1
                if step == len(steps):
                    return True
                after_star, star_end = step, index
            elif text[index] in accepted:
                step += 1
                index += 1
            elif after_star < 0:
                return False
            else:
                star_end += 1
                step, index = after_star, star_end
        return all(accepted is None for accepted in steps[step:])


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _parse(pattern: bytes) -> list[frozenset[int] | None]:
    steps: list[frozenset[int] | None] = []
    index = 0
    while index < len(pattern):
        char = chr(pattern[index])
        if char == "[":
            end = pattern.find(b"]", index + 2)  # A `]` in first position is a member.
            if end < 0:
                raise GlobError("a '[' is not closed")
            steps.append(_members(pattern[index + 1 : end]))
            index = end
        elif char in "*?":
            steps.append(None if char == "*" else _ANY_BYTE)
        else:
            index += char == "\\"
            if index == len(pattern):
                raise GlobError("it ends in a '\\'")
            steps.append(frozenset(pattern[index : index + 1]))
        index += 1
    return steps


def _members(listed: bytes) -> frozenset[int]:
    is_inverted = listed.startswith((b"^", b"!"))
    listed = listed[is_inverted:]
    members: set[int] = set()
    while listed:
        is_range = len(listed) >= 3 and listed[1:2] == b"-"
        low, high = listed[0], listed[2 if is_range else 0]
        if low > high:
            raise GlobError("a range runs backwards")
        members.update(range(low, high + 1))
        listed = listed[3 if is_range else 1 :]
    return _ANY_BYTE - members if is_inverted else frozenset(members)
