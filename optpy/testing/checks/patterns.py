"""One line of output as a FileCheck pattern, which LLVM's and PyPI's FileCheck read alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from optpy.asm.lexer import NAME

_TOKEN = re.compile(
    rf'(?P<address>blockaddress\(@{NAME}, )(?P<block>%{NAME})|@?"[^"]*"'
    rf"|(?P<local>%{NAME})|(?P<number>[@!#]\d+\b)|(?P<comment>\s*;.*)"
)
_LABEL = re.compile(rf"({NAME}):")
_GLOBAL_STEMS = {"@": "GLOB", "!": "META", "#": "ATTR"}
# lit finds these anywhere in a line, and PyPI's filecheck takes COM and RUN for comments anywhere.
_KEYWORDS = r"RUN|COM|(?:XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE):|END\."
# Paths differ between machines, and line numbers move when checks are written.
# A CR would end the check's line.
_WILDCARDS = {"folder": ".*", "line": "[0-9]+", "cr": "."}
# Within a line, LLVM's FileCheck can refer back to the first nine groups only.
_LAST_BACK_REFERENCE = 9


class Style(NamedTuple):
    """`prefixes` are all of the file's, and `folders` the paths that differ between machines."""

    prefixes: Sequence[str]
    folders: Sequence[str] = ()
    full_lines: bool = False
    scoped_variables: bool = False


class Regex(NamedTuple):
    text: str


class _Value(NamedTuple):
    """`name` is as in the IR, and `regex` matches what would stand in its place."""

    name: str
    regex: str


Piece = str | Regex | _Value


class Patterns:
    """Remembers which values have been captured, so lines must come in the output's order."""

    def __init__(self, style: Style, types: Iterable[str]) -> None:
        self._style = style
        self._types = frozenset(types)
        self._globals: dict[str, str] = {}
        self._locals: dict[str, str] = {}
        self._labels: set[str] = set()
        self._taken: set[str] = set()
        prefixes = "|".join(map(re.escape, style.prefixes))
        self._directive = re.compile(rf"{_KEYWORDS}|(?<![A-Za-z_-])(?:{prefixes})(?=[-_:{{])")
        folders = "|".join(map(re.escape, sorted(style.folders, key=len, reverse=True))) or "(?!)"
        self._special = re.compile(
            rf"(?P<folder>(?:{folders})[/\\])|(?P<line>(?:(?<=<stdin>:)|(?<=\.ll:))\d+)"
            rf"|(?P<cr>\r)|(?P<open>\[\[+|\{{\{{+)|(?={self._directive.pattern})(?P<letter>.)"
        )

    def enter_function(self, lines: Sequence[str]) -> None:
        self._locals, self._taken = {}, set()
        self._labels = {f"%{found[1]}" for found in map(_LABEL.match, lines) if found}

    def text(self, line: str) -> str:
        return self._joined([line.strip()])

    def ir(self, line: str, *, captures: bool = True, start: str = "", end: str = "") -> str:
        """`start` and `end` are regular expressions to put around it."""
        pieces: list[Piece] = [Regex(start)] if start else []
        if label := _LABEL.match(line):
            # Without `^`, PyPI's filecheck would capture only the last letter.
            pieces = [Regex("^"), self._local(f"%{label[1]}")[-1], ":"]
            pieces += self._pieces(line[label.end() :])
        else:
            pieces += self._pieces(line.strip())
        if end and not any(found["comment"] for found in _TOKEN.finditer(line)):
            pieces.append(Regex(end))
        if not captures:
            pieces = [Regex(each.regex) if isinstance(each, _Value) else each for each in pieces]
        return self._joined(pieces)

    def _pieces(self, line: str) -> Iterator[Piece]:
        done = 0
        for found in _TOKEN.finditer(line):
            yield line[done : found.start()]
            done = found.end()
            if found["address"]:  # The block is another function's.
                yield found["address"]
                yield Regex("%[0-9]+") if found["block"][1:].isdigit() else found["block"]
            elif found["local"]:
                is_result = found.start() == 0 and line.startswith(" = ", done)
                yield from self._local(found[0], is_result)
            elif found["number"]:
                sign = found[0][0]
                yield from [_Value(found[0], "![0-9]+")] if sign == "!" else _numbered(found[0])
            elif found["comment"]:
                yield from [Regex(".*")] * self._style.full_lines
            else:
                yield found[0]
        yield line[done:]

    def _local(self, name: str, is_result: bool = False) -> list[Piece]:
        # `.*` would let one argument stand for several.
        regex = '"[^"]*"' if name[1] == '"' else "[^ ,]+"
        if name in self._types:
            # A value may have a type's name, and then the text does not tell which is meant.
            return [Regex("%[0-9]+")] if name[1:].isdigit() else [name]
        if name in self._labels:
            return ["%", _Value(name, regex)]
        return [_Value(name, "%.*" if is_result and name[1] != '"' else f"%{regex}")]

    def _joined(self, pieces: Iterable[Piece]) -> str:
        parts: list[str] = []
        group_of: dict[str, int] = {}
        groups = 0
        for piece in self._escaped(pieces):
            if isinstance(piece, str):
                parts.append(piece)
                continue
            if isinstance(piece, _Value) and group_of.get(piece.name, 0) > _LAST_BACK_REFERENCE:
                piece = Regex(piece.regex)
            # A bracket just before the pattern's own would be read as its start.
            if parts and parts[-1].endswith("{" if isinstance(piece, Regex) else "["):
                parts[-1] = _without_last_bracket(parts[-1])
                groups += 1
            if isinstance(piece, Regex):
                parts.append("{{" + piece.text + "}}")
                groups += 1
                continue
            known = self._locals if piece.name[0] == "%" else self._globals
            if piece.name in known:
                parts.append(f"[[{known[piece.name]}]]")
            else:
                known[piece.name] = self._new_variable(piece.name)
                parts.append(f"[[{known[piece.name]}:{piece.regex}]]")
                groups += 1
                group_of[piece.name] = groups
        return "".join(parts)

    def _escaped(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        literal = ""
        for piece in [*pieces, None]:
            if isinstance(piece, str):
                literal += piece
                continue
            done = 0
            for found in self._special.finditer(literal):
                regex = _WILDCARDS.get(found.lastgroup or "", re.escape(found[0]))
                yield from filter(None, [literal[done : found.start()], Regex(regex)])
                done = found.end()
            yield from filter(None, [literal[done:], piece])
            literal = ""

    def _new_variable(self, name: str) -> str:
        if name[0] in _GLOBAL_STEMS:
            variable = "$" * self._style.scoped_variables + _GLOBAL_STEMS[name[0]] + name[1:]
            return variable + "_" * bool(self._directive.search(f"{variable}:"))
        stem = re.sub(r"[^A-Za-z0-9]", "_", name[1:].strip('"')).upper()
        if not stem[:1].isalpha():
            stem = ("BB" if name in self._labels else "TMP") + stem
        if self._directive.search(f"{stem}:"):
            stem = f"V_{stem.lower()}"
        while stem in self._taken or re.fullmatch(r"(GLOB|META|ATTR)\d+_?", stem):
            stem += "_"
        self._taken.add(stem)
        return stem


def _numbered(name: str) -> list[Piece]:
    return [name[0], _Value(name, "[0-9]+")]


def _without_last_bracket(literal: str) -> str:
    """The same literal, with the brackets at its end written as a regular expression."""
    bare = literal.rstrip("[{")
    return bare + "{{" + re.escape(literal[len(bare) :]) + "}}"
