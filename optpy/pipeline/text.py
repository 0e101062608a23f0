"""The syntax of `-passes=`: `a,function(b,c<x;y=1>)`."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from optpy.errors import PipelineError

_MAX_DEPTH = 100


class Element(NamedTuple):
    """`children` is None unless the name is followed by parentheses."""

    name: str
    parameters: tuple[str, ...] = ()
    children: list[Element] | None = None

    def __str__(self) -> str:
        return f"{self.name}<{';'.join(self.parameters)}>" if self.parameters else self.name

    @property
    def text(self) -> str:
        """The element with all that is in its parentheses."""
        if self.children is None:
            return str(self)
        return f"{self}({','.join(child.text for child in self.children)})"


def parse_pipeline(text: str) -> list[Element]:
    if not text.strip():
        return []
    open_lists: list[list[Element]] = [[]]
    after_parenthesis = False
    for word, separator in _words(text):
        if after_parenthesis:
            if word or separator == "(":
                raise _malformed(text, "a comma must follow ')'")
        elif word:
            children: list[Element] | None = [] if separator == "(" else None
            open_lists[-1].append(_element(word, children, text))
            if children is not None:
                open_lists.append(children)
        elif separator != ")" or open_lists[-1]:
            raise _malformed(text, "a pass name is missing")
        after_parenthesis = separator == ")"
        if after_parenthesis:
            open_lists.pop()
        if not open_lists:
            raise _malformed(text, "')' closes nothing")
        if len(open_lists) > _MAX_DEPTH:
            raise _malformed(text, f"it nests more than {_MAX_DEPTH} deep")
    if len(open_lists) > 1:
        raise _malformed(text, "')' is missing")
    return open_lists[0]


def check_parameters(element: Element, allowed: Collection[str] | None) -> None:
    """In `allowed`, `b=` stands for `b` with any value. None allows anything."""
    for parameter in element.parameters:
        key = "".join(parameter.partition("=")[:2])
        if allowed is not None and key not in allowed:
            choice = f"it takes {', '.join(allowed)}" if allowed else "it takes none"
            raise PipelineError(f"'{element.name}' has no parameter '{parameter}': {choice}")


def _words(text: str) -> list[tuple[str, str]]:
    """Each word with the separator after it. Within `<...>` nothing separates."""
    words, start, depth = [], 0, 0
    for index, char in enumerate(text):
        depth += (char == "<") - (char == ">")
        if char in ",()" and not depth:
            words.append((text[start:index].strip(), char))
            start = index + 1
    if depth:
        raise _malformed(text, "'<' and '>' do not match")
    return [*words, (text[start:].strip(), "")]


def _element(word: str, children: list[Element] | None, text: str) -> Element:
    name, bracket, rest = word.partition("<")
    if bracket and not rest.endswith(">"):
        raise _malformed(text, f"a comma must follow the '>' in '{word}'")
    return Element(name, tuple(filter(None, rest[:-1].split(";"))), children)


def _malformed(text: str, cause: str) -> PipelineError:
    return PipelineError(f"cannot read the pipeline '{text}': {cause}")
