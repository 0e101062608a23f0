"""Dropping the types, attribute groups, nodes and old intrinsics that only removed text named."""

from __future__ import annotations

import re
from collections.abc import Iterable

from optpy.asm.lexer import NAME, STRING
from optpy.dialect.text import normal

# A local may pass for the type of the same name, which only keeps that type a little longer.
_NAMES = re.compile(rf"[!#]\d++|%{NAME}|{STRING}", re.ASCII)
_NAMES_BUT_TYPES = re.compile(rf"[!#]\d++|{STRING}", re.ASCII)


def garbage(definitions: dict[str, str], kept: Iterable[str], removed: Iterable[str]) -> set[str]:
    """The keys of `definitions` that the `kept` text no longer needs.

    What the input itself never needed stays, as anything else that no pass touched.
    """
    has_types = any(key[0] == "%" for key in definitions)
    pattern = _NAMES if has_types else _NAMES_BUT_TYPES
    unreached = set(definitions)
    _reach(kept, unreached, definitions, pattern)
    dead = unreached.copy()
    _reach(removed, unreached, definitions, pattern)
    dead_names_globals = any(key[0] == "!" and "@" in definitions[key] for key in dead)
    # A stray node could bring back one that names what is gone, so then none of them stays.
    strays = [key for key in unreached if key[0] != "!" or not dead_names_globals]
    dead.difference_update(strays)
    _reach([definitions[key] for key in strays], dead, definitions, pattern)
    return dead


def _reach(
    texts: Iterable[str], unreached: set[str], definitions: dict[str, str], pattern: re.Pattern[str]
) -> None:
    """Take out of `unreached` all that the texts name, and all that names in turn."""
    text = "\n".join(texts)
    while text and unreached:
        named = set(pattern.findall(text))
        if pattern is _NAMES and ('%"' in text or "$" in text):
            named.update([normal(name) for name in named.difference(definitions) if name[0] == "%"])
        named &= unreached
        unreached -= named
        text = "\n".join([definitions[key] for key in named])
