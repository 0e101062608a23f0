"""Which globals a stretch of canonical text names, found without parsing it."""

from __future__ import annotations

import re
from typing import NamedTuple

from optpy.asm.lexer import BARE_NAME

# A search may start inside a string, so here a string does not run past the end of its line.
_NAME = rf'(?:{BARE_NAME}|"[^"\n]*")'
_FROM_AT_SIGN = re.compile(r"@.*")
_GLOBAL_OR_STRING = re.compile(rf'@{_NAME}|"[^"\n]*"|"', re.ASCII)
_ALSO_RECORDS = rf'@{_NAME}|"[^"\n]*"|#dbg.*'
_VALUE_AS_METADATA = re.compile(r'metadata (?!![\d"])')
_GLOBAL_IN_BRACKETS = r"@[^!\n]*[)\]}>]"
_ANY_NAME = rf'%{_NAME}|@{_NAME}|"[^"\n]*"'


class Names(NamedTuple):
    """Spellings such as `@f`, each once."""

    operands: tuple[str, ...]
    in_debug_records: tuple[str, ...] = ()
    has_expression_in_record: bool = False


def globals_in(text: str) -> tuple[str, ...]:
    """For text that has no debug records and no metadata arguments, or is nothing else."""
    return _only_globals(_GLOBAL_OR_STRING.findall(text)) if "@" in text else ()


def globals_after(line: str, spelling: str) -> tuple[str, ...]:
    """Those that the line of a global names, after its own name."""
    start = line.index(spelling)
    if '"' in line[:start]:  # As in `define %"pair@f" @f()`.
        start = next(
            each for each in _GLOBAL_OR_STRING.finditer(line) if each[0] == spelling
        ).start()
    return globals_in(line[start + len(spelling) :])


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
    found = _GLOBAL_OR_STRING.findall(ends)
    # A lone quote means that an `@` stood in a string, and an expression that one stood in a
    # debug record. Then the whole text has to be scanned.
    if '"' not in found and "!DIExpression(" not in ends:
        return Names(_only_globals(found))
    found = re.compile(_ALSO_RECORDS, re.ASCII).findall(text, start, end)
    records = "\n".join([match for match in found if match[0] == "#"])
    has_expression = re.search(_GLOBAL_IN_BRACKETS, records) is not None
    return Names(_only_globals(found), globals_in(records), has_expression)


def _only_globals(matches: list[str]) -> tuple[str, ...]:
    return tuple([match for match in dict.fromkeys(matches) if match[0] == "@"])
