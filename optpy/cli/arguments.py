"""Reading opt's spellings of flags. click converts the values that are not plain text.

click cannot split the command line: it takes `-output-dri=d` for `-o utput-dri=d`, refuses
`-flag=false`, and loses the order of flags. It is also slow to import, so most runs do without it.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from optpy.cli.flags import ALIASES, NUMBER, OPTIONAL, SWITCH, TEXTS, Flag
from optpy.errors import UsageError
from optpy.support.suggestions import did_you_mean

_LEVELS = ("O0", "O1", "O2", "O3", "Os", "Oz")


class Word(NamedTuple):
    """An argument: a flag with its value, an input (no `name`), or maybe a pass (no `value`)."""

    name: str | None
    value: str | None


def split_words(
    arguments: Sequence[str], flags: Mapping[str, Flag], passes: Collection[str] = ()
) -> list[Word]:
    """The names in `passes` are passes, even if there is such a flag."""
    words = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            words += [word for path in rest for word in _inputs(path)]
        elif argument == "-" or not argument.startswith("-"):
            words += _inputs(argument)
        else:
            text = argument.removeprefix("-").removeprefix("-")
            words.append(Word("passes", text) if text in passes else _flag(text, rest, flags))
    return words


def _inputs(argument: str) -> list[Word]:
    """Expand `*` and `?` on Windows, where shells do not and no file name can contain them."""
    paths: list[str] = []
    if sys.platform == "win32" and ("*" in argument or "?" in argument):
        from glob import glob

        paths = sorted(glob(argument.replace("[", "[[]")))
    return [Word(None, path) for path in paths or [argument]]


def _flag(text: str, rest: Iterator[str], flags: Mapping[str, Flag]) -> Word:
    name, has_value, value = text.partition("=")
    name = ALIASES.get(name, name)
    if name not in flags:
        if text in _LEVELS:
            return Word("passes", f"default<{text}>")
        return Word("j", text[1:]) if text[:1] == "j" and text[1:].isdigit() else Word(text, None)
    kind = flags[name].kind
    if kind == SWITCH:
        return Word(name, value or "true")
    if has_value or kind == OPTIONAL:
        return Word(name, value)
    following = next(rest, None)
    if following is None:
        raise UsageError(f"-{name} needs a value")
    return Word(name, following)


def read_words(
    words: Sequence[Word], flags: Mapping[str, Flag], has_opt: bool = False
) -> tuple[dict[str, Any], list[str]]:
    """The value of each flag that is given, and the inputs. A pass is a value of `-passes`."""
    from optpy.pipeline.plan import is_pass_name, pass_names

    given: dict[str, Any] = {}
    for name, value in words:
        if name is not None and value is None and is_pass_name(name):
            name, value = "passes", name
        if name is not None and value is None:
            hint = did_you_mean(name.partition("=")[0], [*flags, *pass_names(has_opt)], "-")
            raise UsageError(f"unknown flag or pass '-{name}'{hint}")
        if name is not None and value is not None:
            is_list = flags[name].kind == TEXTS
            given[name] = (*given.get(name, ()), value) if is_list else value
    # Only the last value of a flag counts, so an earlier one may be invalid.
    given = {name: _convert(name, value, flags[name]) for name, value in given.items()}
    return given, [value or "" for name, value in words if name is None]


def _convert(name: str, value: Any, flag: Flag) -> object:
    if (flag.kind, value) == (SWITCH, "true"):
        return True
    if flag.kind not in (SWITCH, NUMBER) and value in (flag.choices or [value]):
        return value
    if flag.kind == NUMBER and re.fullmatch("[0-9]{1,18}", value) and not flag.minimum:
        return int(value)
    import click

    kind: Any = {SWITCH: click.BOOL, NUMBER: click.INT}.get(flag.kind)
    # The empty choice stands for the bare flag, and is not one to offer.
    kind = kind or click.Choice([choice for choice in flag.choices if choice])
    try:
        converted = kind.convert(value, None, None)
        # Left to itself, IntRange would say that "1k" is not a valid "integer range".
        if flag.kind == NUMBER and flag.minimum is not None:
            click.IntRange(min=flag.minimum).convert(converted, None, None)
        return converted
    except click.BadParameter as error:
        raise UsageError(f"Invalid value for '-{name}': {error.message}") from None


def expand_response_files(arguments: Sequence[str], within: tuple[str, ...] = ()) -> list[str]:
    """Put the words of each `@file` in its place."""
    expanded: list[str] = []
    for argument in arguments:
        path = argument[1:]
        is_response = argument.startswith("@") and not _wants_name(expanded[-1:])
        if not is_response or (not os.path.exists(path) and os.path.exists(argument)):
            expanded.append(argument)
        elif os.path.realpath(path) in within:
            raise UsageError(f"the response file {path} includes itself")
        else:
            expanded += expand_response_files(_read_words(path), (*within, os.path.realpath(path)))
    return expanded


def _wants_name(previous: list[str]) -> bool:
    """In `-why-live @main`, the `@` belongs to the name."""
    return any(word.lstrip("-") in ("why-live", "filter-print-funcs") for word in previous)


def _read_words(path: str) -> list[str]:
    import shlex

    from optpy.asm.prepare import decode_text
    from optpy.support.files import read_file

    try:
        words = shlex.shlex(os.fsdecode(decode_text(path, read_file(path)).data), posix=True)
        words.whitespace_split, words.commenters = True, ""
        if sys.platform == "win32":  # As in C:\Users\O'Neil, these two are plain characters.
            words.escape, words.quotes = "", '"'
        return list(words)
    except ValueError as error:
        raise UsageError(f"cannot read the response file {path}: {error}") from None
