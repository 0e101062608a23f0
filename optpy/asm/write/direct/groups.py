"""The attribute groups that are still in use, numbered as LLVM numbers them."""

from __future__ import annotations

import re
from collections.abc import Mapping

from optpy.asm.write.direct.numbers import renumbered, split_outside_strings

# The blank rules out the `{closure#0}` in many of Rust's names.
_GROUP = re.compile("(#(?<= #)[0-9]++)")


def groups_in(text: str) -> list[str]:
    return split_outside_strings(_GROUP, text)[1::2]


class GroupNumbers:
    """`groups` maps `#7` to its text in braces. Groups with the same text get one number.

    LLVM numbers the groups in `headers`, the first lines of all globals, before those of calls.
    """

    def __init__(self, groups: Mapping[str, str], headers: str) -> None:
        self._groups = groups
        self._numbers: dict[str, str] = {}
        self.renumber(headers)

    def renumber(self, text: str) -> str:
        """Call this with all of the code, in its order."""
        pieces, numbers = split_outside_strings(_GROUP, text), self._numbers
        new = {
            name: numbers.setdefault(self._groups[name], f"#{len(numbers)}")
            for name in dict.fromkeys(pieces[1::2])
            if name in self._groups
        }
        return renumbered(pieces, new)

    def definitions(self) -> list[str]:
        return [f"attributes {name} = {group}" for group, name in self._numbers.items()]
