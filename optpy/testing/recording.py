"""The replacements for FileCheck and optpy with which `--update` records a test's output."""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

RECORD_VARIABLE = "OPTPY_TEST_RECORD"

_TAKE_A_VALUE = frozenset(
    "check-prefix check-prefixes comment-prefixes input-file implicit-check-not dump-input"
    " dump-input-context dump-input-filter D".split()
)


class Record(NamedTuple):
    """One call of FileCheck. `options` are pairs of a name and its value, if it has one."""

    check_file: str
    options: Sequence[tuple[str, str]]
    data: bytes

    @property
    def prefixes(self) -> list[str]:
        lists = [value for name, value in self.options if name.startswith("check-prefix")]
        return [prefix for each in lists for prefix in each.split(",") if prefix] or ["CHECK"]

    def has(self, switch: str) -> bool:
        return any(name == switch and value not in ("0", "false") for name, value in self.options)


def record() -> int:
    """Run in place of FileCheck: save the input, and succeed."""
    check_file, options = "", []
    words = iter(sys.argv[1:])
    for word in words:
        name, has_value, value = word.lstrip("-").partition("=")
        if not word.startswith("-"):
            check_file = os.path.realpath(word)
        else:
            is_apart = name in _TAKE_A_VALUE and not has_value
            options.append((name, next(words, "") if is_apart else value))
    path = dict(options).get("input-file", "-")
    try:
        with open(0 if path == "-" else path, "rb") as file:
            data = file.read()
    except OSError as error:
        print(f"FileCheck: cannot read {path}: {error.strerror}", file=sys.stderr)
        return 2
    with open(os.environ[RECORD_VARIABLE], "ab") as records:
        marshal.dump((check_file, options, data), records)
    return 0


def read_records(path: str) -> list[Record]:
    found = []
    with open(path, "rb") as records:
        while records.peek(1):
            found.append(Record(*marshal.load(records)))
    return found


def optpy_without_passes() -> NoReturn:
    from optpy.cli import main
    from optpy.cli.arguments import expand_response_files, split_words
    from optpy.cli.flags import FLAGS

    words = split_words(expand_response_files(sys.argv[1:]), FLAGS)
    flags = [word for word in words if word.name not in (None, "passes") and word.value is not None]
    inputs = [word.value or "" for word in words if word.name is None]
    sys.argv[1:] = [*(f"--{name}={value}" for name, value in flags), "--", *inputs]
    main()
