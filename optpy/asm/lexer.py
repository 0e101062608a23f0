"""The lexical definition of IR text, in any LLVM's dialect. All other patterns are built from it.

The patterns are for text that is decoded as Latin-1, one character to a byte.
"""

from __future__ import annotations

import re

# A quote inside a string is written `\22`, so the next quote always ends it.
STRING = r'"[^"]*+"'
COMMENT = r";[^\r\n]*+|/\*(?s:.*?)\*/"
# Make this the first alternative of a search through the user's text, and ignore its matches.
STRING_OR_COMMENT = f"{STRING}|{COMMENT}"

# The body of a character class. Only the name of a metadata kind can contain a backslash.
NAME_CHARACTERS = r"-a-zA-Z0-9_$.\\"
BARE_NAME = rf"[{NAME_CHARACTERS}]++"
# What follows the `@`, `%` or `$`.
NAME = f"(?:{BARE_NAME}|{STRING})"
WORD_END = rf"(?![{NAME_CHARACTERS}])"

# The second alternative separates the count from the `x` in `[4x i8]`.
TOKEN = re.compile(rf"[%@$!c]?{STRING}|\d++(?=x\b)|[%@$!#]?[{NAME_CHARACTERS}+]+|\S", re.ASCII)
# This sentinel follows the last token, and equals no real token.
END = "\n"
OPENERS, CLOSERS = frozenset("([{<"), frozenset(")]}>")

TARGET_DIRECTIVE = r'(?:target\s+(triple|datalayout)|(source_filename))\s*=\s*"([^"]*)"'


def keyword(word: str) -> str:
    """A pattern for a whole word. It starts with the letters, which makes the search quick."""
    return rf"{word}(?<![{NAME_CHARACTERS}%@!#]{word})(?![{NAME_CHARACTERS}:])"


def inside_strings(text: str) -> str:
    """What stands between quotes, with a quote between one string and the next."""
    return '"'.join(text.split('"')[1::2]) if '"' in text else ""
