"""Split text of any dialect and any formatting into top-level entities and statements.

The text is valid IR, decoded as Latin-1. Pieces keep the white space in front of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from optpy.asm.lexer import COMMENT, NAME, NAME_CHARACTERS, STRING, WORD_END
from optpy.ir.instructions.operations import BINARY_OPCODES, CAST_OPCODES
from optpy.ir.names import spell, unescape

EXPRESSION_OPCODES = (BINARY_OPCODES | CAST_OPCODES).union(
    "getelementptr extractelement insertelement shufflevector extractvalue insertvalue".split(),
    "select icmp fcmp fneg".split(),
)
_OTHER_OPCODES = (
    "store load call br ret tail alloca phi invoke switch unreachable landingpad resume musttail "
    "notail callbr indirectbr freeze fence cmpxchg atomicrmw va_arg catchswitch catchpad catchret "
    "cleanuppad cleanupret uselistorder"
).split()
_EXPRESSION_FLAG = "inbounds|inrange|nusw|nuw|nsw|exact|eq|ne|true|false|ord|uno|[osu][egln][qte]"


def _nested(opener: str, closer: str, depth: int) -> str:
    """A pattern for brackets that nest up to `depth` deep. Deeper ones match token by token."""
    inner = f"|{_nested(opener, closer, depth - 1)}" if depth > 1 else ""
    return rf'\{opener}(?:[^\{opener}\{closer}"]++|{STRING}{inner})*+\{closer}'


_WORD = rf"[{NAME_CHARACTERS}%@!#^]++|{STRING}|{_nested('(', ')', 5)}"
_ENTITY_START = (
    rf"[@%$!^]{NAME}\s*+=|(?:define|declare|source_filename|deplibs|uselistorder(?:_bb)?"
    rf"|target\s++(?:triple|datalayout)|module\s++asm){WORD_END}|attributes\s*+#"
)
_ENTITY_REST = rf"(?:\s*+(?!{_ENTITY_START})(?:!{_nested('{', '}', 2)}|{_WORD}|[^\s{{]))*+"
_ENTITY = re.compile(
    rf"\s*+(?:([@%$!^]{NAME})\s*+=|attributes\s*+(#\d+)|(?:target|module)\s++(\w+)|(\w+))"
    + _ENTITY_REST,
    re.ASCII,
)
# A fast path for debug info: a node alone on its line, followed by another node.
_NODE_LINE = re.compile(r'\s*+(!\d++) =(?:[^"\n=]++|"[^"\n]*+")*+(?<=[)}])(?=\n!\d++ =)')
_MORE_OF_ENTITY = re.compile(_ENTITY_REST, re.ASCII)
_COMMENT = re.compile(COMMENT)
_OPEN_BRACE = re.compile(r"\s*+\{")
_TO_BRACE = re.compile(rf'(?:[^{{}}"]++|{STRING}|{_nested("{", "}", 1)})*+([{{}}])')
_GLOBAL_OR_STRING = re.compile(rf"(@{NAME})|{STRING}", re.ASCII)

_STATEMENT_START = (
    rf"%{NAME}\s*+=|{NAME}:|#dbg_|(?=[a-z]{{2}})(?:(?:{'|'.join(_OTHER_OPCODES)}){WORD_END}"
    rf"|(?:{'|'.join(sorted(EXPRESSION_OPCODES))}){WORD_END}"
    rf"(?!(?:\s+(?:{_EXPRESSION_FLAG}))*\s*\())"
)
_STATEMENT = re.compile(
    rf"(\s*+)(({NAME}):|(?:(%{NAME})\s*+=\s*+)?(?:(?:must|no)?tail\s++)?(#?\w++)"
    rf"(?:(?<=atomicrmw)(?:\s++volatile)?\s++\w++)?"
    rf"(?:\s*+(?!{_STATEMENT_START})(?:{_WORD}|\S),?)*+)",
    re.ASCII,
)
# A statement's leading white space, text, label, result name and opcode.
Statement = tuple[str, str, str, str, str]
# The start and the end of a span of text, and its replacement.
Edit = tuple[int, int, str]


class Entity(NamedTuple):
    """`key` is the name that it defines, or a keyword. `body` is where a function's `{` is."""

    key: str
    text: str
    body: int = 0


_make_entity = partial(tuple.__new__, Entity)


def entities(text: str) -> Iterator[Entity]:
    position = 0
    while True:
        while line := _NODE_LINE.match(text, position):
            yield _make_entity((line[1], line[0], 0))
            position = line.end()
        found = _ENTITY.match(text, position)
        if found is None:
            return
        key, end, body = found[1] or found[2] or found[3] or found[4], found.end(), 0
        while brace := _OPEN_BRACE.match(text, end):
            body, end = brace.end() - 1 - position, _past_brace(text, brace.end())
            end = more.end() if (more := _MORE_OF_ENTITY.match(text, end)) else end
        if key in ("define", "declare"):
            names = _GLOBAL_OR_STRING.finditer(text, position, end)
            body, key = body * (key == "define"), next((n[1] for n in names if n[1]), key)
        else:
            body = 0
        yield Entity(normalize(key), text[position:end], body)
        position = end


def _past_brace(text: str, position: int) -> int:
    depth = 1
    while depth and (found := _TO_BRACE.match(text, position)):
        depth, position = depth + (1 if found[1] == "{" else -1), found.end()
    return position


def statements(body: str) -> list[Statement]:
    return _STATEMENT.findall(body)


def normalize(spelling: str) -> str:
    """A name as LLVM prints it: `@"f"` is `@f`, and `@a$b` is `@"a$b"`."""
    if spelling[-1] == '"':
        return spell(spelling[0], unescape(spelling[2:-1]))
    return spell(spelling[0], spelling[1:]) if spelling.find("$", 1) > 0 else spelling


def comment_spans(text: str) -> Iterator[tuple[int, int]]:
    search = re.compile(r";|/\*" if "/*" in text else ";").search
    position = 0  # This is outside any string, so an odd count of quotes means inside one.
    while found := search(text, position):
        start = found.start()
        if text.count('"', position, start) % 2:
            position = text.find('"', start) + 1 or len(text)
            continue
        position = comment.end() if (comment := _COMMENT.match(text, start)) else len(text)
        yield start, position


def without_comments(text: str) -> str:
    """Remove the comments, and the lines that hold nothing else."""
    pieces, position = [], 0
    for start, end in comment_spans(text):
        code = text[position:start]
        pieces.append(code.rstrip(" \t").removesuffix("\n") if text[start] == ";" else code + " ")
        position = end
    return "".join([*pieces, text[position:]])


def blank_comments(text: str) -> str:
    """Spaces in place of the comments, so that positions stay as they are."""
    return splice(text, [(start, end, " " * (end - start)) for start, end in comment_spans(text)])


def in_code(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """The matches that start outside strings, in text without comments."""
    position = quotes = 0
    for found in re.finditer(pattern, text, re.ASCII):
        quotes += text.count('"', position, found.start())
        position = found.start()
        if not quotes % 2:
            yield found


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


def leading_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]
