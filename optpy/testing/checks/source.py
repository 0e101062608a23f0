"""A test file without its checks, and the places where new ones go."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import mode

from optpy.asm.lexer import NAME
from optpy.errors import OptpyError

NOTE = "The checks in this file are written by optpy-test --update."
FORMAT_VERSION = 2

# The note of version 1 does not state its version.
_NOTE = re.compile(rf"{re.escape(NOTE)}(?: Format version (\d+)\.)?")
_CURRENT_NOTE = f"{NOTE} Format version {FORMAT_VERSION}."
_LEADER = r"(?:;+|//+|#+)"
_RUN = re.compile(rf"\s*({_LEADER})?\s*RUN:")
_FUNCTION = re.compile(rf'\s*(define|declare)\b(?:"[^"]*"|[^@";])*(@{NAME})\s*\(')
_OPENS_BODY = re.compile(r'(?:"[^"]*"|[^";])*\{\s*(;.*\s*)?$')
_BYTE_ORDER_MARK = "\ufeff"


class Source:
    """A place is the index of the line that the checks go before."""

    def __init__(self, text: str, prefixes: Sequence[str]) -> None:
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        text = text.removeprefix(self._mark)
        self._line_end = mode(re.findall(r"\r\n?|\n", text) or ["\n"])
        self._is_closed = text.endswith(("\r", "\n"))
        lines = io.StringIO(text if self._is_closed else text + self._line_end, newline="")
        self._lines = [_NOTE.sub(_renewed_note, each) for each in _without_checks(lines, prefixes)]
        run = next(filter(None, map(_RUN.match, self._lines)), None)
        self._leader = f"{run[1]} " if run and run[1] else "; "
        if not any(NOTE in line for line in self._lines):
            self._lines.insert(text.startswith("#!"), self._comment(_CURRENT_NOTE))
        self.end = len(self._lines)
        self.head = self.end
        self._functions: dict[str, int] = {}
        for index, line in enumerate(self._lines):
            if found := _FUNCTION.match(line):
                if not self._functions:
                    self.head = self._above_comments(index)
                last = self._end_of_header(index) if found[1] == "define" else index
                self._functions[found[2].replace('"', "")] = last + 1

    def place_of(self, function: str) -> int | None:
        return self._functions.get(function.replace('"', ""))

    def with_checks(self, checks: Mapping[int, Sequence[str]]) -> str:
        lines = [self._mark]
        for index, line in enumerate([*self._lines, ""]):
            lines += [*map(self._comment, checks.get(index, ())), line]
        text = "".join(lines)
        return text if self._is_closed else text.removesuffix("\n").removesuffix("\r")

    def _comment(self, text: str) -> str:
        return f"{self._leader}{text}{self._line_end}"

    def _above_comments(self, index: int) -> int:
        """A comment stays with the function below it."""
        while index and self._lines[index - 1].lstrip().startswith(";"):
            if _RUN.match(self._lines[index - 1]) or NOTE in self._lines[index - 1]:
                break
            index -= 1
        return index

    def _end_of_header(self, start: int) -> int:
        for index in range(start, self.end):
            line = self._lines[index]
            if _OPENS_BODY.match(line):
                return index
            if line.rstrip().endswith("}") or (index > start and _FUNCTION.match(line)):
                break
        return start


def _renewed_note(found: re.Match[str]) -> str:
    if int(found[1] or 1) > FORMAT_VERSION:
        raise OptpyError(
            f"its checks are of format version {found[1]}, and this optpy-test writes version"
            f" {FORMAT_VERSION}"
        )
    return _CURRENT_NOTE


def _without_checks(lines: Iterable[str], prefixes: Sequence[str]) -> list[str]:
    names = "|".join(map(re.escape, prefixes))
    directive = rf"(?:{names})(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?:\{{LITERAL\}})?:"
    whole = re.compile(rf"\s*{_LEADER}?\s*{directive}")
    trailing = re.compile(rf'((?:"[^"]*"|[^";])*?)\s*;+\s*{directive}[^\r\n]*')
    kept = []
    for line in lines:
        if not whole.match(line):
            found = trailing.match(line)
            kept.append(found[1] + line[found.end() :] if found else line)
    return kept
