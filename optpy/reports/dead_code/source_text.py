"""The source files that debug info names, for what it leaves out, such as `constexpr`."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from pathlib import PurePath

from optpy.errors import InputError
from optpy.ir import DINode, Symbol
from optpy.reports.dead_code.definitions import Definition
from optpy.support.files import read_file

_LARGEST_FILE = 64 << 20
# Specifiers may stand on lines before the name, and parameters on lines after it.
_LINES_AROUND = 4
_HASHES = {"CSK_MD5": "md5", "CSK_SHA1": "sha1", "CSK_SHA256": "sha256"}
# Literals are matched so that the `/*` in "src/*.c" starts no comment.
_LITERAL_OR_COMMENT = re.compile(
    r""""(?:\\.|[^"\\\n])*"?|'\\?.'|(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))""", re.DOTALL
)
_DIRECTIVE = re.compile(r"\s*#\s*\w")


class SourceText:
    def __init__(self) -> None:
        self._files: dict[str, list[str]] = {}
        self._words: dict[str, dict[str, set[int]]] = {}

    def lines(self, definition: Definition) -> list[str]:
        """The lines of its file without comments, or none if the file cannot be found."""
        file = None if definition.node is None else definition.node.get("file")
        if definition.place is None or not isinstance(file, DINode):
            return []
        path = definition.place.path
        if path not in self._files:
            text = _text_as_compiled(file, path)
            self._files[path] = _without_comments(text).split("\n") if text else []
        return self._files[path]

    def declaration(self, definition: Definition) -> str | None:
        """From its specifiers to the `{` or `;`. It is empty if its line does not have its name."""
        lines, place = self.lines(definition), definition.place
        if place is None or place.line > len(lines):
            return None
        before, line, after = (
            "\n".join(each for each in lines[max(0, start) : end] if not _DIRECTIVE.match(each))
            for start, end in (
                (place.line - 1 - _LINES_AROUND, place.line - 1),
                (place.line - 1, place.line),
                (place.line, place.line + _LINES_AROUND),
            )
        )
        is_operator = re.search(r"\boperator\b", definition.stem)
        word = "operator" if is_operator else definition.last_word
        # One line may hold several definitions, as in `struct S { S() = default; int f(); };`.
        return "\n".join(
            re.split(r"[;{}]", f"{before}\n{line[: found.start()]}")[-1]
            + re.split(r"[;{]", f"{line[found.start() :]}\n{after}")[0]
            for found in re.finditer(rf"\b{word}\b", line)
        )

    def lines_naming(self, definition: Definition) -> set[int]:
        path = definition.place.path if definition.place else ""
        if path not in self._words:
            words = self._words[path] = {}
            for number, line in enumerate(self.lines(definition), 1):
                for word in re.findall(r"\b[^\W\d]\w*", line):
                    words.setdefault(word, set()).add(number)
        return self._words[path].get(definition.last_word, set())


def _text_as_compiled(file: DINode, path: str) -> str:
    """A checksum rejects a file that was edited since, and recognizes one in another checkout."""
    if embedded := file.get("source"):
        return str(embedded)
    kind, parts = file.get("checksumkind"), PurePath(path).parts
    algorithm = _HASHES.get(kind.text) if isinstance(kind, Symbol) else None
    tails = [os.path.join(*parts[start:]) for start in range(1, len(parts)) if algorithm]
    for candidate in filter(os.path.isfile, (path, *tails)):
        with suppress(InputError):
            data = read_file(candidate, _LARGEST_FILE)
            digest = algorithm and hashlib.new(algorithm, data, usedforsecurity=False).hexdigest()
            if not digest or digest == str(file.get("checksum")).lower():
                return data.decode("utf-8", "replace")
    return ""


def _without_comments(text: str) -> str:
    return _LITERAL_OR_COMMENT.sub(
        lambda found: " " + "\n" * found[0].count("\n") if found["comment"] else found[0], text
    )
