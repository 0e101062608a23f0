"""Finding and replacing `!7`, `#7`, `@7` and `%7` in text."""

from __future__ import annotations

import re
from collections.abc import Mapping

from optpy.asm.lexer import STRING, inside_strings


def split_outside_strings(number: re.Pattern[str], text: str) -> list[str]:
    """As `number.split`, but not in strings. The pattern has one group."""
    # Stepping over strings takes several times as long, and few hold anything like a number.
    if not number.search(inside_strings(text)):
        return number.split(text)
    pieces, position = list[str](), 0
    for found in re.finditer(f"{number.pattern}|{STRING}", text):
        if found[1]:
            pieces += text[position : found.start()], found[1]
            position = found.end()
    return [*pieces, text[position:]]


def renumbered(pieces: list[str], numbers: Mapping[str, str]) -> str:
    old = pieces[1::2]
    pieces[1::2] = map(numbers.get, old, old)
    return "".join(pieces)
