"""Finding and replacing `!7`, `#7`, `@7` and `%7` in text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from optpy.asm.lexer import STRING


def splitter(number: str, texts: Iterable[str]) -> Callable[[str], list[str]]:
    """As `re.compile(number).split`, but not in strings. It may split only lines of `texts`."""
    pattern = re.compile(number)
    # Stepping over strings takes several times as long, and few hold anything like a number.
    if any('"' in text and pattern.search("".join(text.split('"')[1::2])) for text in texts):
        return partial(_split_outside_strings, re.compile(f"{number}|{STRING}"))
    return pattern.split


def _split_outside_strings(pattern: re.Pattern[str], text: str) -> list[str]:
    pieces, position = list[str](), 0
    for found in pattern.finditer(text):
        if found[1]:
            pieces += text[position : found.start()], found[1]
            position = found.end()
    return [*pieces, text[position:]]


def split_at_numbers(sigil: str, text: str) -> list[str]:
    """The odd pieces are the numbers, with their sigil."""
    return splitter(f"({sigil}[0-9]++)", [text])(text) if sigil in text else [text]


def renumbered(pieces: list[str], numbers: Mapping[str, str]) -> str:
    old = pieces[1::2]
    pieces[1::2] = map(numbers.get, old, old)
    return "".join(pieces)
