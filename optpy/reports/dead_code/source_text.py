"""The source files that debug info names, for what it leaves out, such as `constexpr`."""

from __future__ import annotations

import os
import re

from optpy.errors import InputError
from optpy.reports.dead_code.definitions import Definition
from optpy.support.files import read_file

_LARGEST_FILE = 64 << 20
# Specifiers may stand on lines before the name, and parameters on lines after it.
_LINES_AROUND = 4


class SourceText:
    def __init__(self) -> None:
        self._files: dict[str, list[str]] = {}

    def lines(self, definition: Definition) -> list[str]:
        """Those of its file, or none if that is not at hand."""
        if definition.place is None:
            return []
        path = definition.place.path
        if path not in self._files:
            try:
                data = read_file(path, _LARGEST_FILE) if os.path.isfile(path) else b""
            except InputError:
                data = b""
            self._files[path] = data.decode("utf-8", "replace").split("\n") if data else []
        return self._files[path]

    def declaration(self, definition: Definition) -> str | None:
        """From its specifiers to the `{` or `;`. It is empty if its line does not have its name."""
        lines, place = self.lines(definition), definition.place
        if place is None or place.line > len(lines):
            return None
        before, line, after = (
            "\n".join(re.sub(r"//.*", "", each) for each in lines[max(0, start) : end])
            for start, end in (
                (place.line - 1 - _LINES_AROUND, place.line - 1),
                (place.line - 1, place.line),
                (place.line, place.line + _LINES_AROUND),
            )
        )
        is_operator = re.search(r"\boperator\b", definition.stem)
        word = "operator" if is_operator else "".join(definition.words[-1:])
        # One line may hold several definitions, as in `struct S { S() = default; int f(); };`.
        return "\n".join(
            re.split(r"[;{}]", f"{before}\n{line[: found.start()]}")[-1]
            + re.split(r"[;{]", f"{line[found.start() :]}\n{after}")[0]
            for found in re.finditer(rf"\b{word}\b", line)
        )

    def lines_naming(self, definition: Definition) -> set[int]:
        word = re.compile(rf"\b{''.join(definition.words[-1:])}\b")
        return {n for n, line in enumerate(self.lines(definition), 1) if word.search(line)}
