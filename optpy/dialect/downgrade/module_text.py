"""Canonical text while it is being rewritten, and the patterns for its parts."""

from __future__ import annotations

import re
from collections.abc import Callable

from optpy.asm.lexer import BARE_NAME, STRING
from optpy.asm.read import parse_type, read_canonical, source_of
from optpy.ir import Module, Type
from optpy.support.caching import cached_property

_INSIDE = r"[^()\[\]{}<>\n]++"
# Brackets of any kind, with all that is between them.
GROUP = rf"[(\[{{<](?:{_INSIDE})*+[)\]}}>]"
for _ in range(24):
    GROUP = rf"[(\[{{<](?:{_INSIDE}|{GROUP})*+[)\]}}>]"
_ITEM = re.compile(rf"(?:[^,(\[{{<]++|{GROUP})++")
_WORD = re.compile(rf"(?:[^ (\[{{<]++|{GROUP})++")
_SEPARATORS = bytes.maketrans(b"()[]{}<>,=|", b" " * 11)

Replacement = str | Callable[[re.Match[str]], str]


def items(listed: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    return [item.strip() for item in _ITEM.findall(listed)]


def words(text: str) -> list[str]:
    """Split at the spaces that are outside brackets."""
    return _WORD.findall(text)


class ModuleText:
    """The text has no comments, and each string is a number in quotes, so no pattern looks inside.

    `code` is all that comes before the metadata, and `nodes` is the metadata.
    """

    def __init__(self, canonical: bytes, version: int) -> None:
        self.version = version
        self._canonical = text = canonical.decode("latin-1")
        self._title = text[: text.index("\n") + 1] if text.startswith("; ModuleID") else ""
        self._placeholders: dict[str, str] = {}
        pieces = re.split(f"({STRING})", text[len(self._title) :])
        pieces[1::2] = map(self.placeholder, pieces[1::2])
        text = re.sub(r"\n; .*", "", "\n" + "".join(pieces))
        text = re.sub(r": +; .*", ":", text)
        start = text.find("\n!")
        self.code, self.nodes = (text, "") if start < 0 else (text[:start], text[start:])
        # The tokens before any rewriting, which tell the steps whether they have anything to do.
        tokens = set(text.encode("latin-1").translate(_SEPARATORS).split())
        self.tokens = {token.decode("latin-1") for token in tokens}
        self.new_functions: dict[str, str] = {}
        self._temporaries = 0

    def placeholder(self, string: str) -> str:
        return self._placeholders.setdefault(string, f'"{len(self._placeholders)}"')

    def has_string(self, string: str) -> bool:
        return string in self._placeholders

    def with_strings(self, text: str) -> str:
        pieces = text.split('"')
        if len(pieces) > 1:
            strings = list(self._placeholders)
            pieces[1::2] = [strings[int(number)] for number in pieces[1::2]]
        return "".join(pieces)

    @cached_property
    def module(self) -> Module:
        """The module before any rewriting, for its types and its layout."""
        return read_canonical(self._canonical, "")

    def type(self, text: str) -> Type:
        source = source_of(self.module)
        assert source is not None
        return parse_type(source, self.with_strings(text))

    def in_code(self, pattern: str, replacement: Replacement) -> None:
        self.code = re.sub(pattern, replacement, self.code)

    def in_nodes(self, pattern: str, replacement: Replacement) -> None:
        self.nodes = re.sub(pattern, replacement, self.nodes)

    def everywhere(self, pattern: str, replacement: Replacement) -> None:
        self.in_code(pattern, replacement)
        self.in_nodes(pattern, replacement)

    def fresh_name(self) -> str:
        """A new value needs a name, because a number would shift those of the later values."""
        while True:
            self._temporaries += 1
            if (name := f"%.t{self._temporaries}") not in self.tokens:
                return name

    def declare(self, result: str, name: str, parameters: str) -> None:
        self.new_functions.setdefault(name, f"declare {result} {name}({parameters})")

    def result(self) -> bytes:
        present = set(re.findall(rf"\n(?:de(?:clare|fine) [^@\n]*)?(@{BARE_NAME})", self.code))
        added = "".join(f"\n{t}\n" for name, t in self.new_functions.items() if name not in present)
        end = self.code.find("\nattributes #")
        code = self.code + added if end < 0 else self.code[:end] + added + self.code[end:]
        return (self._title + self.with_strings(code + self.nodes)[1:]).encode("latin-1")


def line_of(found: re.Match[str]) -> str:
    text = found.string
    end = text.find("\n", found.end())
    return text[text.rfind("\n", 0, found.start() + 1) + 1 : None if end < 0 else end]
