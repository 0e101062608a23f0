"""Turn LLVM's diagnostics into errors that point into the user's text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from optpy.asm.lexer import NAME, NAME_CHARACTERS
from optpy.asm.prepare import Input, Rewrite, original_offset
from optpy.asm.removed_constructs import explain_crash, explain_removed, explain_rule
from optpy.errors import InputError, OptpyError, ParseError, VerifyError
from optpy.native import NativeError

_SYNTAX_ERROR = r"<string>:(\d+):(\d+): error: (.*)"
_WORD = rf"[%@!$#]?{NAME}"
_GLOBAL = f"@{NAME}"
_DEFINED_GLOBAL = rf"\s*(?:(?:define|declare)\b[^@]*)?({_GLOBAL})"
_STRAY_CHARACTER = rf"[{NAME_CHARACTERS}%@!]*([^\t\n\r -~].{{0,3}})"
_MOST_COMPLAINT_LINES = 20


class Place(NamedTuple):
    """A line that a diagnostic is about, and the global that contains it, if any."""

    offset: int
    line: str
    owner: str


def input_error(
    given: Input, parsed: bytes, stages: Sequence[Sequence[Rewrite]], failure: NativeError
) -> OptpyError:
    """`parsed` is what LLVM saw: the user's text after each of the `stages` of rewrites."""
    if failure.stage == "parse" and given.is_bitcode:
        return ParseError(f"invalid or incomplete bitcode: {failure}".strip(), path=given.name)
    if failure.stage == "parse":
        offset, message = syntax_error(parsed, failure)
        message = _stray_character(parsed, offset) or explain_removed(message, parsed, offset)
        for rewrites in reversed(stages):
            offset = original_offset(offset, rewrites)
        return given.error_at(min(offset, len(given.data)), message, ParseError)
    if failure.stage == "verify":
        return verify_error(given, failure.message)
    if failure.stage == "crash":
        report = str(failure)
        return InputError(f"{explain_crash(report)}: {abridge(report)}", path=given.name)
    return InputError(failure.message)


def _stray_character(text: bytes, offset: int) -> str:
    """A pasted no-break space or a colour code cannot be seen, and LLVM does not name it."""
    word = re.compile(_STRAY_CHARACTER.encode(), re.DOTALL).match(text, offset)
    if word is None:
        return ""
    from unicodedata import name

    char = word[1].decode("utf-8", "replace")[0]
    described = "a terminal's colour code" if char == "\x1b" else name(char, "a control").lower()
    shown = f"byte 0x{word[1][0]:02X}" if char == "\ufffd" else f"U+{ord(char):04X} ({described})"
    return f"{shown} may stand only in a string, a quoted name or a comment"


def verify_error(given: Input, complaint: str) -> VerifyError:
    message = f"the module fails verification: {abridge(complaint)}{explain_rule(complaint)}"
    place = None if given.is_bitcode else locate(given.data, complaint)
    if place is None:
        return VerifyError(message, path=given.name)
    return given.error_at(place.offset, message, VerifyError)


def syntax_error(parsed: bytes, failure: NativeError) -> tuple[int, str]:
    """The offset and the message of the parser's diagnostic."""
    found = re.search(_SYNTAX_ERROR, failure.message)
    if found is None:
        return 0, failure.message.removeprefix("<string>: error: ").strip()
    offset = 0
    for _ in range(int(found[1]) - 1):
        offset = parsed.index(b"\n", offset) + 1
    return offset + int(found[2]) - 1, found[3]


def abridge(complaint: str) -> str:
    lines = [line[:400] for line in complaint.strip().splitlines() if line.strip()]
    more = ["..."] if len(lines) > _MOST_COMPLAINT_LINES else []
    return "\n".join(lines[:_MOST_COMPLAINT_LINES] + more)


def locate(data: bytes, complaint: str) -> Place | None:
    """Find the line that the verifier's first diagnostic is about.

    The verifier gives no positions, only values as LLVM prints them. So we look for the line
    that has the most words in common with what it printed.
    """
    headline, *rest = complaint.strip().splitlines() or [""]
    quoted = []
    for line in rest:
        if line[:1].isupper():
            break
        quoted.append(line)
    lines = _lines(data)
    instructions = [line for line in quoted if line.startswith("  ") and line.strip()]
    if instructions:
        # After "does not dominate all uses" comes the definition, and then the use at fault.
        return _most_alike(lines, instructions[::-1] if "dominate" in headline else instructions)
    for line in [*quoted, headline]:
        if re.match(r"!\d+ = ", line):
            return _most_alike(lines, [line])
        named = re.search(rf"{_GLOBAL}|(?<=function ')[^']+", line)
        if named:
            owner = "@" + named[0].removeprefix("@")
            return next((place for place in lines if place.owner == owner), None)
    return _most_alike(lines, quoted) if quoted else None


def place_at(data: bytes, offset: int) -> Place:
    line_end = data.find(b"\n", offset)
    lines = _lines(data[: None if line_end < 0 else line_end])
    return lines[-1] if lines else Place(0, "", "")


def _lines(data: bytes) -> list[Place]:
    places, offset, owner = [], 0, ""
    defines = re.compile(_DEFINED_GLOBAL)
    for line in data.decode("latin-1").split("\n"):
        code = line.strip()
        if code and code[0] != ";":
            defined = defines.match(line)
            owner = defined[1] if defined else "" if code[0] == "!" else owner
            places.append(Place(offset + len(line) - len(line.lstrip()), code, owner))
        offset += len(line) + 1
    return places


def _most_alike(lines: list[Place], quoted: list[str]) -> Place | None:
    """The best match for the first quoted line, in the function that matches all of them best."""
    best_by_owner: dict[str, list[tuple[float, Place | None]]] = {}
    word = re.compile(_WORD)
    for index, text in enumerate(quoted):
        words = word.findall(text)
        # The verifier renumbers metadata nodes, so search for a node's kind instead.
        key = next((each for each in words if not re.fullmatch(r"!\d+|distinct", each)), "")
        wanted = Counter(words)
        for place in lines:
            if key in place.line:
                has = Counter(word.findall(place.line))
                score = (wanted & has).total() / max(1, (wanted | has).total())
                best = best_by_owner.setdefault(place.owner, [(0, None)] * len(quoted))
                if score > best[index][0]:
                    best[index] = (score, place)
    if not best_by_owner:
        return None
    return max(best_by_owner.values(), key=lambda best: sum(score for score, _ in best))[0][1]
