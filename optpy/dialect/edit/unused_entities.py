"""Find the types, attribute groups and metadata nodes that only removed text used."""

from __future__ import annotations

import re

from optpy.asm.lexer import NAME, STRING
from optpy.dialect.text import normalize

# A local may be mistaken for a type of the same name, which only keeps that type.
_NAMES = re.compile(rf"[!#]\d++|%{NAME}|{STRING}", re.ASCII)
_NAMES_BUT_TYPES = re.compile(rf"[!#]\d++|{STRING}", re.ASCII)


def unused_keys(definitions: dict[str, str], kept: list[str], removed: list[str]) -> set[str]:
    """The keys of `definitions` that the `kept` text no longer needs.

    Definitions that were already unused in the input stay, like all that no pass touched.
    """
    has_types = any(key[0] == "%" for key in definitions)
    pattern = _NAMES if has_types else _NAMES_BUT_TYPES
    unreached = set(definitions)
    _reach(kept, unreached, definitions, pattern)
    dead = unreached.copy()
    _reach(removed, unreached, definitions, pattern)
    dead_names_globals = any(key[0] == "!" and "@" in definitions[key] for key in dead)
    # A node that was already unused could keep one that names an erased global, so then all go.
    strays = [key for key in unreached if key[0] != "!" or not dead_names_globals]
    dead.difference_update(strays)
    _reach([definitions[key] for key in strays], dead, definitions, pattern)
    return dead


def _reach(
    texts: list[str], unreached: set[str], definitions: dict[str, str], pattern: re.Pattern[str]
) -> None:
    """Remove from `unreached` every key that the texts use, directly or transitively."""
    text = "\n".join(texts)
    while text and unreached:
        named = set(pattern.findall(text))
        if pattern is _NAMES and ('%"' in text or "$" in text):
            named |= {normalize(name) for name in named.difference(definitions) if name[0] == "%"}
        named &= unreached
        unreached -= named
        text = "\n".join([definitions[key] for key in named])
