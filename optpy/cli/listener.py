"""Where a run's remarks, warnings and files go, as the flags say."""

from __future__ import annotations

from optpy.cli.console import Console
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.ir.names import spell
from optpy.passapi import Remark
from optpy.passapi.session import Listener
from optpy.support.files import OutputFile
from optpy.support.printable import printable

_WORDS = {"Passed": ("remark", "-pass-remarks"), "Missed": ("missed", "-pass-remarks-missed")}


class ConsoleListener(Listener):
    def __init__(self, settings: Settings, console: Console, outcome: Outcome) -> None:
        self._outcome = outcome
        self._settings = settings
        self._console = console

    def wants_remarks(self, kind: str, pass_name: str) -> bool:
        return self._shows(kind, pass_name) or self._files(pass_name) or self._gates(kind)

    def remark(self, remark: Remark) -> None:
        if self._shows(remark.kind, remark.pass_name):
            label, flag = _WORDS[remark.kind]
            self._console.write(f"{label}: {describe(remark)} [{flag}={remark.pass_name}]")
        if self._files(remark.pass_name):
            self._outcome.remarks.append(remark)
        if self._gates(remark.kind):
            self._outcome.edits.append(remark)

    def warning(self, message: str) -> None:
        self._console.warning(message)

    def report(self, text: str) -> None:
        self._console.write(text)

    def file(self, path: str, data: bytes) -> None:
        self._outcome.files.append(OutputFile(path, data))

    def _shows(self, kind: str, pass_name: str) -> bool:
        pattern = self._settings.remark_patterns[kind]
        return pattern is not None and pattern.search(pass_name) is not None

    def _files(self, pass_name: str) -> bool:
        pattern = self._settings.remark_file_pattern
        is_wanted = pattern is None or pattern.search(pass_name) is not None
        return is_wanted and self._settings.flag("pass-remarks-output")

    def _gates(self, kind: str) -> bool:
        return kind == "Passed" and self._settings.fails_if_changed


def describe(remark: Remark) -> str:
    """`file:line:column: in @function: message`, less what is unknown or said already."""
    owner = spell("@", remark.function)
    is_named = not remark.function or any(phrase.text == owner for phrase in remark.phrases)
    place = "" if remark.location is None else f"{remark.location}: "
    return printable(place) + ("" if is_named else f"in {owner}: ") + remark.message
