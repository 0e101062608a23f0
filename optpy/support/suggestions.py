"""Near misses, for messages about a name that does not exist."""

from __future__ import annotations

from collections.abc import Iterable

_SHORTEST_FRAGMENT = 3


def nearest(word: str, known: Iterable[str], most: int = 1) -> list[str]:
    """Names that are spelled nearly alike, then names that hold the word, as mangled ones do."""
    from difflib import get_close_matches

    names = list(known)
    found = get_close_matches(word, names, most)
    if len(word) >= _SHORTEST_FRAGMENT:
        found += sorted((name for name in names if word.lower() in name.lower()), key=len)
    return list(dict.fromkeys(found))[:most]


def did_you_mean(word: str, known: Iterable[str], prefix: str = "", most: int = 1) -> str:
    """The end of a message; empty if nothing is near."""
    names = [f"'{prefix}{name}'" for name in nearest(word, known, most)]
    return f"; did you mean {' or '.join(names)}?" if names else ""
