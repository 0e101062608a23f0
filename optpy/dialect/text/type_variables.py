"""Types as the user's dialect has them, with unknowns where a pointee is not settled yet.

A term is a word (`i32`, `%struct.s`), an `Unknown`, or a tuple that starts with its kind:

    ("*", space, pointee)     ("ptr", space)     ("[", count, element)     ("<", lanes, element)
    ("{", *fields)            ("<{", *fields)    ("(", "..." or "", result, *parameters)
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

TypeTerm: TypeAlias = "str | Unknown | tuple[TypeTerm, ...]"


class Unknown:
    """`default` is what it becomes if nothing settles it."""

    __slots__ = ("default", "value")

    def __init__(self, default: str = "i8") -> None:
        self.default = default
        self.value: TypeTerm | None = None


def resolved(term: TypeTerm) -> TypeTerm:
    end = term
    while isinstance(end, Unknown) and end.value is not None:
        end = end.value
    return end


def structure(term: TypeTerm) -> tuple[TypeTerm, ...]:
    """The tuple that a term stands for; for any other, one whose kind is empty."""
    term = resolved(term)
    return term if isinstance(term, tuple) else ("", term)


def unify(first: TypeTerm, second: TypeTerm) -> bool:
    """Settle unknowns so that the two are one type. If that cannot be, nothing is settled."""
    pending, settled = [(first, second)], list[Unknown]()
    while pending:
        left, right = map(resolved, pending.pop())
        if left == right:
            continue
        # The unknown of a numbered struct has the better default, so it is the one to last.
        if isinstance(right, Unknown) and not (isinstance(left, Unknown) and left.default == "i8"):
            left, right = right, left
        if isinstance(left, Unknown) and not _occurs(left, right):
            left.value = right
            settled.append(left)
        elif isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
            pending += zip(left, right, strict=True)
        else:
            for unknown in settled:
                unknown.value = None
            return False
    return True


def _occurs(unknown: Unknown, term: TypeTerm) -> bool:
    term = resolved(term)
    if isinstance(term, tuple):
        return any(_occurs(unknown, part) for part in term)
    return term is unknown


def show(term: TypeTerm, spelled: Callable[[str], str] = str) -> str:
    """The text of a type, which settles what is still unknown. `spelled` is asked for words."""
    term = resolved(term)
    if isinstance(term, Unknown):
        term.value = term.default
        term = term.default
    if isinstance(term, str):
        return spelled(term)
    kind, *parts = [show(part, spelled) for part in term]
    if kind in ("*", "ptr"):
        space = f" addrspace({parts[0]})" if parts[0] != "0" else ""
        return f"{parts[1]}{space}*" if kind == "*" else f"ptr{space}"
    if kind in ("[", "<"):
        return f"{kind}{parts[0]} x {parts[1]}{']' if kind == '[' else '>'}"
    if kind == "(":
        return f"{parts[1]} ({', '.join(filter(None, [*parts[2:], parts[0]]))})"
    fields = f"{{ {', '.join(parts)} }}" if parts else "{}"
    return fields if kind == "{" else f"<{fields}>"


def result_of(written: TypeTerm) -> TypeTerm:
    """What a call yields, given the type that it is written with."""
    parts = structure(written)
    return parts[2] if parts[0] == "(" else written
