"""The command line after click has read it, and what follows from it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import click

from optpy.passapi.options import DEBUG_COUNTERS, PASS_OPTIONS, OptionValue
from optpy.passapi.session import DebugCounter
from optpy.suggestions import did_you_mean


class Settings:
    """`given` holds the flags that were on the command line, by name."""

    def __init__(self, given: Mapping[str, Any], inputs: Sequence[str], is_opt: bool) -> None:
        self.given = given
        self.inputs = tuple(inputs) or ("-",)
        self.verifies = not self.flag("disable-verify")
        self.writes_bitcode = self.flag("emit-bitcode") or (is_opt and not self.flag("S"))
        self.pass_options: dict[str, OptionValue] = {
            name: given[name] for name in PASS_OPTIONS if name in given
        }
        self.remark_patterns = {
            "Passed": self._pattern("pass-remarks"),
            "Missed": self._pattern("pass-remarks-missed"),
        }
        self.remark_file_pattern = self._pattern("pass-remarks-filter")
        self._counter_ranges = dict(map(_counter, self.names("debug-counter")))
        self._check()

    def flag(self, name: str) -> bool:
        return bool(self.given.get(name))

    def text(self, name: str) -> str | None:
        value: str | None = self.given.get(name)
        return value

    def number(self, name: str) -> int | None:
        value: int | None = self.given.get(name)
        return value

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(self.given.get(name, ()))

    def names(self, name: str) -> list[str]:
        """The values of a flag that is repeated, or holds a list with commas, or both."""
        return [part for text in self.texts(name) for part in text.split(",") if part]

    def new_counters(self) -> dict[str, DebugCounter]:
        return {name: DebugCounter(ranges) for name, ranges in self._counter_ranges.items()}

    @property
    def is_batch(self) -> bool:
        return "output-dir" in self.given or (len(self.inputs) > 1 and not self.flag("link"))

    def _pattern(self, name: str) -> re.Pattern[str] | None:
        text = self.text(name)
        try:
            return re.compile(text) if text else None
        except re.error as error:
            raise click.UsageError(f"-{name}={text} is not a regular expression: {error}") from None

    def _check(self) -> None:
        given = self.given
        for first, second in (("o", "output-dir"), ("S", "emit-bitcode"), ("link", "output-dir")):
            if given.get(first) and given.get(second):
                raise click.UsageError(f"-{first} and -{second} cannot be used together")
        for name in ("o", "output-dir", "pass-remarks-output", "info-output-file"):
            if given.get(name) == "":
                raise click.UsageError(f"-{name} needs a file name")
        has_no_output = self.flag("disable-output") or self.flag("fail-if-changed")
        if self.is_batch and "output-dir" not in given and ("o" in given or not has_no_output):
            shown = ", ".join(self.inputs[:3]) + ", ..." * (len(self.inputs) > 3)
            raise click.UsageError(f"several inputs ({shown}) need -output-dir or -link")


def _counter(text: str) -> tuple[str, list[tuple[int, int]]]:
    name, _, chunks = text.partition("=")
    if name not in DEBUG_COUNTERS:
        hint = did_you_mean(name, DEBUG_COUNTERS) or f"; there are {', '.join(DEBUG_COUNTERS)}"
        raise click.UsageError(f"unknown debug counter '{name}'{hint}")
    found = [re.fullmatch(r"(\d+)(?:-(\d+))?", chunk) for chunk in chunks.split(":")]
    ranges = [(int(each[1]), int(each[2] or each[1])) for each in found if each]
    if len(ranges) != len(found) or any(first > last for first, last in ranges):
        raise click.UsageError(f"-debug-counter={text} needs numbers and ranges, as in 0-4:7")
    return name, ranges
