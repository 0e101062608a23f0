"""Finding and replacing `!7`, `#7`, `@7` and `%7` in text."""

from __future__ import annotations

import re
from collections.abc import Mapping

from optpy.asm.lexer import STRING


def number_pattern(sigil: str, text: str) -> re.Pattern[str]:
    """A pattern that splits `text` so that its numbers are among the odd pieces."""
    number = f"{sigil}[0-9]++"
    # Stepping over strings takes several times as long, and few hold anything like a number.
    is_in_string = re.search(number, "".join(text.split('"')[1::2]))
    return re.compile(f"({number}|{STRING})" if is_in_string else f"({number})")


def split_at_numbers(sigil: str, text: str) -> list[str]:
    return number_pattern(sigil, text).split(text)


def renumbered(pieces: list[str], numbers: Mapping[str, str]) -> str:
    old = pieces[1::2]
    pieces[1::2] = map(numbers.get, old, old)
    return "".join(pieces)
