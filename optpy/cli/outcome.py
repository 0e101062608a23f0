"""What a job leaves for the command to write and to report. It can be sent between processes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from optpy.cli.console import Table
from optpy.support.files import OutputFile

if TYPE_CHECKING:
    from optpy.passapi import Remark


class Outcome:
    def __init__(self, has_failed: bool = False) -> None:
        self.has_failed = has_failed
        # The module, or the report that takes its place, unless neither is to be written.
        self.output: bytes | None = None
        # Other files that the passes made, such as DOT graphs.
        self.files: list[OutputFile] = []
        # The remarks for `-pass-remarks-output`, and those for `-fail-if-changed`.
        self.remarks: list[Remark] = []
        self.edits: list[Remark] = []
        self.statistics: dict[tuple[str, str], int] = {}
        self.seconds: dict[str, float] = {}
        self.summary: list[Table] = []
        # How many functions were skipped as optnone, if nothing changed.
        self.idle_optnone_functions = 0
        # The LLVM that the input is from, if it is older than the one that the output is for.
        self.older_version: int | None = None

    def files_with_output(self, destination: str | None) -> list[OutputFile]:
        if self.output is None or destination is None:
            return self.files
        return [*self.files, OutputFile(destination, self.output)]
