"""Which globals a stretch of canonical text names, found without parsing it."""

from __future__ import annotations

import re
from typing import NamedTuple

from optpy.asm.lexer import NAME, STRING, inside_strings

_FROM_AT_SIGN = re.compile(r"@.*")
_GLOBAL_OR_STRING = rf"@{NAME}|{STRING}"
# This is much the quicker, but right only where no string has an `@`.
_GLOBAL = re.compile(rf"@{NAME}", re.ASCII)
_VALUE_AS_METADATA = re.compile(r'metadata (?!![\d"])')
# A record whose globals all stand by themselves, as its value or in its list of values.
_PLAIN_RECORD = r" +#\w+\((?:ptr @[^ ,]+|!DIArgList\((?:\w+ [^ ,()]+(?:, )?)*+\)), [^@]*"
_ANY_NAME = rf"[%@]{NAME}|{STRING}"
# A list that has no commas but its own.
_FLAT_LIST = re.compile(r'(?:[^()\[{<"]++|\([^(),"]*+\))++\)')
# The first choice takes the likes of `captures(none)` in one step.
_PUNCTUATION = re.compile(rf'\([^()"]*+\)|,|\(|\)|\[|\]|\{{|\}}|<|>|{STRING}')
_NESTING = {"(": 1, "[": 1, "{": 1, "<": 1, ")": -1, "]": -1, "}": -1, ">": -1}


class Names(NamedTuple):
    """The globals that a body names, by spellings such as `@f`, each once.

    `records_on_expressions` has the start, in the module's text, of each debug record that may
    have a constant expression over a global.
    """

    operands: tuple[str, ...]
    in_debug_records: tuple[str, ...] = ()
    records_on_expressions: tuple[int, ...] = ()


def globals_in(text: str) -> tuple[str, ...]:
    """Each once, be it an operand or in metadata. The text must not start or end in a string."""
    if "@" not in text:
        return ()
    if _has_at_sign_in_string(text):
        return tuple({each: None for each in re.findall(_GLOBAL_OR_STRING, text) if each[0] == "@"})
    return tuple(dict.fromkeys(_GLOBAL.findall(text)))


def place_of_name(line: str, spelling: str) -> int:
    """Where the line of a global has its own name."""
    start = line.index(spelling)
    if line.index("@") == start and not line.count('"', 0, start) % 2:
        return start
    # As in `define %"pair@f" @f()`.
    return next(
        each for each in re.finditer(_GLOBAL_OR_STRING, line) if each[0] == spelling
    ).start()


def globals_after(line: str, spelling: str) -> tuple[str, ...]:
    """Those that the line of a global names, after its own name."""
    if line.index("@") == line.rindex("@"):
        return ()
    return globals_in(line[place_of_name(line, spelling) + len(spelling) :])


def split_list(line: str, start: int) -> tuple[list[str], int]:
    """The items of the list that starts here, and the place after its closing parenthesis."""
    if flat := _FLAT_LIST.match(line, start):
        return flat[0][:-1].split(", "), flat.end()
    items, depth = [], 0
    for found in _PUNCTUATION.finditer(line, start):
        mark = found[0]
        if mark == "," and not depth:
            items.append(line[start : found.start()])
            start = found.end() + 1
        elif mark in _NESTING:
            depth += _NESTING[mark]
            if depth < 0:
                break
    if start < found.start():
        items.append(line[start : found.start()])
    return items, found.end()


def addressed_functions(text: str, start: int, end: int) -> list[str]:
    """Those that a `blockaddress` names. A string that looks like one counts too."""
    start = text.find("blockaddress(", start, end)
    return re.compile(rf"blockaddress\((@{NAME}),").findall(text, start, end) if start >= 0 else []


def names_in_record(text: str) -> list[str]:
    """Locals and globals, and harmless extras: the names of types, and strings."""
    return re.findall(_ANY_NAME, text, re.ASCII) if "%" in text or "@" in text else []


def globals_in_body(text: str, start: int, end: int) -> Names | None:
    """None if a call takes a value as metadata, which only the parser can tell from an operand."""
    # Searching for one character is many times quicker than for a choice of them, so look only
    # at the ends of lines, from their first `@`.
    ends = "\n".join(_FROM_AT_SIGN.findall(text, start, end))
    if _VALUE_AS_METADATA.search(ends):
        return None
    # In a debug record, a `!DIExpression` follows each value. So without one, all are operands.
    if "!DIExpression(" not in ends and not _has_at_sign_in_string(ends):
        return Names(tuple(dict.fromkeys(_GLOBAL.findall(ends))))
    instructions: list[str] = []
    records: dict[int, str] = {}
    for found in _FROM_AT_SIGN.finditer(text, start, end):
        line = text.rfind("\n", 0, found.start()) + 1
        if text.startswith("    #dbg", line):
            records[line] = text[line : found.end()]
        else:
            instructions.append(text[line : found.end()])
    is_plain = re.compile(_PLAIN_RECORD).fullmatch
    return Names(
        globals_in("\n".join(instructions)),
        globals_in("\n".join(records.values())),
        tuple([line for line, record in records.items() if not is_plain(record)]),
    )


def _has_at_sign_in_string(text: str) -> bool:
    """Whether an `@` stands between quotes. It may also be given lines cut at their first `@`.

    Cut so, `%"x@a" = alloca i8` leaves `@a" = alloca i8`. That lone quote either has no partner,
    or seems to open a string around the `@` that starts the next line. Both give True.
    """
    return '"' in text and ("@" in inside_strings(text) or text.count('"') % 2 == 1)
