"""The lexical definition of IR text, in any LLVM's dialect. All other patterns are built from it.

The patterns are for text that is decoded as Latin-1, one character to a byte.
"""

from __future__ import annotations

import re

# A quote inside a string is written `\22`, so the next quote always ends it.
STRING = r'"[^"]*+"'
COMMENT = r";[^\r\n]*+|/\*(?s:.*?)\*/"
# Put this first in a search through the user's text, and ignore what it matches.
STRING_OR_COMMENT = f"{STRING}|{COMMENT}"

# What goes inside `[...]`. Only the name of a kind of metadata can have the backslash.
NAME_CHARACTERS = r"-a-zA-Z0-9_$.\\"
BARE_NAME = rf"[{NAME_CHARACTERS}]++"
# What follows the `@`, `%` or `$`.
NAME = f"(?:{BARE_NAME}|{STRING})"
WORD_END = rf"(?![{NAME_CHARACTERS}])"

# The second choice ends the count in `[4x i8]`.
TOKEN = re.compile(rf"[%@$!c]?{STRING}|\d++(?=x\b)|[%@$!#]?[{NAME_CHARACTERS}+]+|\S", re.ASCII)
# It follows the last token, and no token looks like it.
END = "\n"
OPENERS, CLOSERS = frozenset("([{<"), frozenset(")]}>")

TARGET_DIRECTIVE = r'(?:target\s+(triple|datalayout)|(source_filename))\s*=\s*"([^"]*)"'


def keyword(word: str) -> str:
    """A pattern for a whole word. It starts with the letters, which makes the search quick."""
    return rf"{word}(?<![{NAME_CHARACTERS}%@!#]{word})(?![{NAME_CHARACTERS}:])"
