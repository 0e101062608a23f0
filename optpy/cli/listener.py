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

_LABEL_AND_FLAG = {
    "Passed": ("remark", "-pass-remarks"),
    "Missed": ("missed", "-pass-remarks-missed"),
}


class ConsoleListener(Listener):
    def __init__(self, settings: Settings, console: Console, outcome: Outcome) -> None:
        self._outcome = outcome
        self._settings = settings
        self._console = console
        self.demangles_reports = settings.demangles_messages
        self.demangles_files = settings.demangles_files

    def wants_remarks(self, kind: str, pass_name: str) -> bool:
        return (
            self._is_printed(kind, pass_name)
            or self._is_saved(pass_name)
            or self._counts_as_edit(kind)
        )

    def remark(self, remark: Remark) -> None:
        if self._is_printed(remark.kind, remark.pass_name):
            label, flag = _LABEL_AND_FLAG[remark.kind]
            described = describe(remark, self.demangles_reports)
            self._console.write(f"{label}: {described} [{flag}={remark.pass_name}]")
        self.record(remark)
        if self._counts_as_edit(remark.kind):
            self._outcome.edits.append(remark)

    def records(self) -> bool:
        return self._settings.flag("pass-remarks-output")

    def record(self, remark: Remark) -> None:
        if self._is_saved(remark.pass_name):
            self._outcome.remarks.append(self._for_file(remark))

    def warning(self, message: str) -> None:
        self._console.warning(message)

    def report(self, text: str) -> None:
        self._console.write(text)

    def file(self, path: str, data: bytes) -> None:
        self._outcome.files.append(OutputFile(path, data))

    def _for_file(self, remark: Remark) -> Remark:
        if not self.demangles_files:
            return remark
        from optpy.passapi.readable_names import demangled_remark

        return demangled_remark(remark, abridges=False)

    def _is_printed(self, kind: str, pass_name: str) -> bool:
        pattern = self._settings.remark_patterns[kind]
        return pattern is not None and pattern.search(pass_name) is not None

    def _is_saved(self, pass_name: str) -> bool:
        pattern = self._settings.remark_file_pattern
        is_wanted = pattern is None or pattern.search(pass_name) is not None
        return is_wanted and self.records()

    def _counts_as_edit(self, kind: str) -> bool:
        return kind == "Passed" and self._settings.fails_if_changed


def describe(remark: Remark, demangles: bool = False) -> str:
    """Format as `file:line:column: in @function: message`, without unknown or repeated parts."""
    owner = spell("@", remark.function)
    is_named = not remark.function or any(phrase.text == owner for phrase in remark.phrases)
    if demangles:
        from optpy.passapi.readable_names import demangled, demangled_remark

        owner, remark = demangled(owner), demangled_remark(remark, abridges=True)
    place = "" if remark.location is None else f"{remark.location}: "
    return printable(place) + ("" if is_named else f"in {owner}: ") + remark.message
