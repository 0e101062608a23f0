"""The command line as it was read, and what follows from it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from optpy.cli.flags import FLAGS
from optpy.errors import UsageError
from optpy.passapi.options import known_counters, known_options
from optpy.passapi.session import DebugCounter
from optpy.pipeline.plugins import installed_pass
from optpy.pipeline.settings_for_llvm import LLVMSettings
from optpy.registry import OptionValue
from optpy.support.files import MAX_INPUT_SIZE
from optpy.support.processes import usable_cores
from optpy.support.suggestions import did_you_mean

_EXCLUSIVE_FLAGS = (
    ("o", "output-dir"),
    ("link", "output-dir"),
    ("S", "emit-bitcode"),
    ("filetype", "emit-bitcode"),
    ("filetype", "output-syntax"),
)
# Any flag that starts with the key asks for the report.
_REPORTS = {"dead-code": "dead-code", "size-": "size-report"}
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\0-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Settings:
    """`given` holds the flags that were on the command line, by name.

    To ask for a flag that does not exist raises `KeyError`.
    """

    def __init__(
        self,
        given: Mapping[str, Any],
        inputs: Sequence[str],
        is_opt: bool,
        llvm: LLVMSettings | None = None,
    ) -> None:
        self._values = {**dict.fromkeys(FLAGS), **given}
        self.is_pure = all(name in FLAGS and FLAGS[name].is_pure for name in given)
        self.asks_about_optpy = any(map(self.flag, ("help", "version", "print-passes")))
        self.cores = self.number("j") or usable_cores()

        self.inputs = tuple(inputs) or ("-",)
        self.max_input_size: int = given.get("max-input-size", MAX_INPUT_SIZE)
        self.triple, self.data_layout = self.text("mtriple"), self.text("data-layout")
        self.links = self.flag("link")
        self.links_only_needed = self.flag("only-needed")
        self.is_batch = "output-dir" in given or (len(self.inputs) > 1 and not self.links)

        self.pipelines = self.texts("passes")
        self.llvm = llvm or LLVMSettings()
        self.pass_options: dict[str, OptionValue] = {
            name: given[name] for name in known_options() if name in given
        }
        self.verifies = not self.flag("disable-verify")
        self.fails_if_changed = self.flag("fail-if-changed")
        self.sees_module_after_each_pass = self.flag("summary") or self.flag("verify-each")
        self.remark_patterns = {
            "Passed": self._pattern("pass-remarks"),
            "Missed": self._pattern("pass-remarks-missed"),
        }
        self.demangles_files = self.flag("demangle")
        self.demangles_messages: bool = given.get("demangle", os.isatty(2))
        self.remark_file_pattern = self._pattern("pass-remarks-filter")
        self._counter_ranges = dict(map(_counter, _as_ranges(self.names("debug-counter"))))

        self.report = _chosen_report(given)
        self.destination = self.text("o") or "-"
        self.goes_to_terminal = self.destination == "-" and os.isatty(1)
        self.syntax = self.text("output-syntax")
        self.preferred_syntax = os.environ.get("OPTPY_OUTPUT_SYNTAX") or None
        self.filetype = self.text("filetype")
        cpu, features = self.texts("mcpu")[-1:], self.texts("mattr")
        self.target = "".join(cpu), ",".join(features), self.text("relocation-model") or ""
        self.writes_bitcode = self.flag("emit-bitcode") or (
            is_opt and not (self.flag("S") or self.filetype or self.report)
        )
        is_text = not (self.filetype or self.writes_bitcode or self.report)
        self.suggests_syntax = (
            os.isatty(2) and is_text and not (self.syntax or self.preferred_syntax)
        )
        self._check(given)

    def flag(self, name: str) -> bool:
        return bool(self._values[name])

    def text(self, name: str) -> str | None:
        value: str | None = self._values[name]
        return value

    def number(self, name: str) -> int | None:
        value: int | None = self._values[name]
        return value

    def texts(self, name: str) -> tuple[str, ...]:
        value = self._values[name]
        return (value,) if isinstance(value, str) else tuple(value or ())

    def names(self, name: str) -> list[str]:
        """The values of a flag that is repeated, or holds a list with commas, or both."""
        return [part for text in self.texts(name) for part in text.split(",") if part]

    def new_counters(self) -> dict[str, DebugCounter]:
        return {name: DebugCounter(ranges) for name, ranges in self._counter_ranges.items()}

    def _pattern(self, name: str) -> re.Pattern[str] | None:
        text = self.text(name)
        try:
            return re.compile(_from_posix(text)) if text else None
        except re.error as error:
            message = f"-{name}={text} is not a regular expression: {error.msg}"
            raise UsageError(message) from None

    def _check(self, given: Mapping[str, Any]) -> None:
        if self.preferred_syntax not in (None, *FLAGS["output-syntax"].choices):
            choices = "current, input, or llvm-14 to llvm-21"
            raise UsageError(f"OPTPY_OUTPUT_SYNTAX is '{self.preferred_syntax}', not {choices}")
        for name in ("only-needed", "ignore-non-bitcode"):
            if self.flag(name) and not self.links:
                raise UsageError(f"-{name} needs -link")
        for first, second in _EXCLUSIVE_FLAGS:
            if self.flag(first) and self.flag(second):
                raise UsageError(f"-{first} and -{second} cannot be used together")
        for name in filter(FLAGS.__contains__, given):
            if (FLAGS[name].is_output or name == "output-dir") and "" in self.texts(name):
                raise UsageError(f"-{name} needs a file name")
        if self.report:
            for name in filter(self.flag, ("emit-bitcode", "filetype", "output-dir")):
                raise UsageError(f"-{self.report} writes no module, so it cannot go with -{name}")
            if self.is_batch:
                raise UsageError(f"-{self.report} is about one program: several inputs need -link")
        has_no_output = self.flag("disable-output") or self.fails_if_changed
        if self.is_batch and not self.flag("output-dir") and (self.flag("o") or not has_no_output):
            shown = ", ".join(self.inputs[:3]) + ", ..." * (len(self.inputs) > 3)
            raise UsageError(f"several inputs ({shown}) need -output-dir or -link")


def _chosen_report(given: Mapping[str, Any]) -> str | None:
    asked = [name for name in given if name in FLAGS and given[name] is not False]
    chosen = [
        report for start, report in _REPORTS.items() if any(n.startswith(start) for n in asked)
    ]
    if chosen[1:]:
        raise UsageError(f"-{chosen[0]} and -{chosen[1]} cannot be used together")
    return chosen[0] if chosen else None


def _from_posix(pattern: str) -> str:
    """opt's expressions have classes such as `[[:alpha:]]`, and `[[:<:]]` where a word starts."""

    def members(found: re.Match[str]) -> str:
        if found[1] not in _POSIX_CLASSES:
            raise re.error(f"there is no class {found[0]}")
        return _POSIX_CLASSES[found[1]]

    pattern = pattern.replace("[[:<:]]", r"\b(?=\w)").replace("[[:>:]]", r"\b(?<=\w)")
    return re.sub(
        r"\\.|(\[\^?\]?)((?:\[:\w+:\]|\\.|[^\]])*\])",
        lambda part: part[1] + re.sub(r"\[:(\w+):\]", members, part[2]) if part[1] else part[0],
        pattern,
    )


def _as_ranges(counters: Sequence[str]) -> list[str]:
    """Until LLVM 19, `NAME=2-4` was spelled `NAME-skip=2,NAME-count=3`."""
    old = {text: re.fullmatch(r"(.+)-(skip|count)=(\d+)", text) for text in counters}
    numbers = {(each[1], each[2]): int(each[3]) for each in old.values() if each}
    ranges = [text for text, is_old in old.items() if not is_old]
    for name in dict.fromkeys(name for name, _ in numbers):
        skip, count = numbers.get((name, "skip"), 0), numbers.get((name, "count"), 1 << 63)
        # No counter gets as far as 2**63.
        ranges.append(f"{name}={skip}-{skip + count - 1}" if count else f"{name}={1 << 63}")
    return ranges


def _counter(text: str) -> tuple[str, list[tuple[int, int]]]:
    name, _, chunks = text.partition("=")
    if name not in known_counters():
        installed_pass(name)  # This loads the installed plugins, which may declare it.
    if name not in (known := known_counters()):
        hint = did_you_mean(name, known) or f"; there are {', '.join(known)}"
        raise UsageError(f"unknown debug counter '{name}'{hint}")
    found = [re.fullmatch(r"(\d+)(?:-(\d+))?", chunk) for chunk in chunks.split(":")]
    ranges = [(int(each[1]), int(each[2] or each[1])) for each in found if each]
    if len(ranges) != len(found) or any(first > last for first, last in ranges):
        raise UsageError(f"-debug-counter={text} needs numbers and ranges, as in 0-4:7")
    return name, ranges
