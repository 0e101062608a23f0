"""Reading the file of remarks that opt writes.

LLVM's writer has one fixed layout, so the little YAML that it uses is not worth a dependency.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.passapi.remarks import Phrase, Remark, SourceLocation

_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*\""""
_BLOCK = r"\|\n(?: {6}.*\n)*"
# A location may be wrapped after either comma.
_FIELD = re.compile(
    rf"^--- !(?P<kind>\w+)"
    rf"|^ *DebugLoc: +\{{ File: (?P<file>{_QUOTED}|.*?),\s+Line: (?P<line>\d+),\s+"
    rf"Column: (?P<column>\d+) \}}"
    rf"|^(?P<item>  - )?(?P<key>{_QUOTED}|\S.*?): +(?P<value>{_QUOTED}|{_BLOCK}|.*)",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\(?:x(..)|u(....)|U(.{8})|(.))")
_ESCAPED = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", strict=True))


def read_remarks(text: str) -> Iterator[Remark]:
    documents: list[list[re.Match[str]]] = []
    for field in _FIELD.finditer(text):
        if field["kind"]:
            documents.append([])
        documents[-1].append(field)
    return map(_remark, documents)


def _remark(fields: list[re.Match[str]]) -> Remark:
    header: dict[str, str] = {}
    location, phrases = None, list[Phrase]()
    for field in fields[1:]:
        if field["line"]:
            place = SourceLocation(_scalar(field["file"]), int(field["line"]), int(field["column"]))
            if phrases:
                phrases[-1] = phrases[-1]._replace(location=place)
            else:
                location = place
        elif field["item"]:
            phrases.append(Phrase(_scalar(field["key"]), _scalar(field["value"])))
        else:
            header[field["key"]] = _scalar(field["value"])
    kind, function = fields[0]["kind"], header["Function"]
    return Remark(kind, header["Pass"], header["Name"], function, location, tuple(phrases))


def _scalar(text: str) -> str:
    if text.startswith("'"):
        return text[1:-1].replace("''", "'")
    if text.startswith('"'):
        return _ESCAPE.sub(_unescaped, text[1:-1])
    return re.sub(r"(?m)^ {6}", "", text[2:]) if text.startswith("|\n") else text


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else _ESCAPED.get(escape[4], escape[4])
