"""Spelling suggestions, for messages about a name that does not exist."""

from __future__ import annotations

from collections.abc import Iterable

_SHORTEST_FRAGMENT = 3


def did_you_mean(word: str, known: Iterable[str], prefix: str = "", most: int = 1) -> str:
    """Return `; did you mean ...?` for the end of a message, or "" if no name is close.

    Names with a similar spelling come first, then names that contain the word, as mangled ones do.
    """
    from difflib import get_close_matches

    names = list(known)
    found = get_close_matches(word, names, most)
    if len(word) >= _SHORTEST_FRAGMENT:
        found += sorted((name for name in names if word.lower() in name.lower()), key=len)
    quoted = [f"'{prefix}{name}'" for name in dict.fromkeys(found)][:most]
    return f"; did you mean {' or '.join(quoted)}?" if quoted else ""
