"""`--update`: a lit format that writes a test's checks instead of checking them.

lit runs the script three times: to record the output, to record it without the passes, which
shows what they removed, and to try the new checks. The file changes only if all went well.
"""

from __future__ import annotations

import copy
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lit import Test

from optpy.errors import OptpyError
from optpy.support.files import write_file
from optpy.testing.checks.rewrite import Run, rewrite
from optpy.testing.format import GoldenTest, remove_temporary_files
from optpy.testing.recording import RECORD_VARIABLE, Record, read_records
from optpy.testing.suite import run_resources
from optpy.testing.toolbox import Toolbox, variant_of

UPDATED = Test.ResultCode("UPDATED", "Updated", False)
LEFT_ALONE = Test.ResultCode("LEFT_ALONE", "Left Alone", False)

_RECORDER = {"FileCheck": "optpy.testing.recording:record"}
_NO_PASSES = dict.fromkeys(("optpy", "opt"), "optpy.testing.recording:optpy_without_passes")
# Without its passes a RUN line may well fail, and the next ones are still wanted.
_GO_ON_AFTER_FAILURE = (r"(?<=[^\s)])(?<! \|\| :)\s*\Z", " || :")


def switch_to_updating(tests: Sequence[Any], lit_config: Any) -> None:
    toolbox = run_resources(lit_config).toolbox
    recording = variant_of(toolbox, "recording", _RECORDER)
    without_passes = variant_of(toolbox, "without-passes", {**_RECORDER, **_NO_PASSES})
    for config in dict.fromkeys(test.config for test in tests):
        if not isinstance(config.test_format, GoldenTest):
            raise OptpyError(f"--update needs lit's ShTest format, and {config.name} has another")
        config.test_format = _Updater(config.test_format, recording, without_passes)


class _Updater:
    def __init__(self, golden: GoldenTest, recording: Toolbox, without_passes: Toolbox) -> None:
        self._golden = golden
        self._recording = recording
        self._without_passes = without_passes

    def execute(self, test: Any, lit_config: Any) -> Any:
        result, records = self._record(test, lit_config, self._recording)
        if result.code is Test.UNSUPPORTED:
            return result
        if test.isExpectedToFail():
            return Test.Result(LEFT_ALONE, "Its checks say what is wanted, not what is: XFAIL.")
        if result.code.isFailure:
            return _refusal("a command failed", result)
        if not records:
            return Test.Result(LEFT_ALONE, "No RUN line gives this file to FileCheck.")
        runs = _runs(records, self._records_without_passes(test, lit_config))
        path = test.getSourcePath()
        folders = [os.path.dirname(path), os.path.dirname(test.getExecPath())]
        with open(path, "rb") as file:
            old = file.read()
        try:
            return self._try(test, lit_config, old, _encode(rewrite(_decode(old), runs, folders)))
        except OptpyError as error:
            return _refusal(error.message, Test.Result(Test.FAIL))

    def _try(self, test: Any, lit_config: Any, old: bytes, new: bytes) -> Any:
        remove_temporary_files(test)
        if new == old:
            return self._golden.execute(test, lit_config)
        write_file(test.getSourcePath(), new)
        result = self._golden.execute(test, lit_config)
        if result.code.isFailure:
            write_file(test.getSourcePath(), old)
            return _refusal("it would fail with the new checks", result)
        return Test.Result(UPDATED)

    def _records_without_passes(self, test: Any, lit_config: Any) -> list[Record]:
        lenient = copy.copy(test)
        lenient.config = copy.copy(test.config)
        lenient.config.substitutions = [*test.config.substitutions, _GO_ON_AFTER_FAILURE]
        return self._record(lenient, lit_config, self._without_passes)[1]

    def _record(self, test: Any, lit_config: Any, toolbox: Toolbox) -> tuple[Any, list[Record]]:
        remove_temporary_files(test)
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "records")
            log.touch()
            result = self._golden.run(test, lit_config, toolbox, **{RECORD_VARIABLE: str(log)})
            records = read_records(str(log))
        path = os.path.realpath(test.getSourcePath())
        return result, [record for record in records if record.check_file == path]


def _runs(records: Sequence[Record], without_passes: Sequence[Record]) -> list[Run]:
    runs, unpaired = [], list(without_passes)
    for record in records:
        baseline = next((each for each in unpaired if each.options == record.options), None)
        if baseline is not None:
            unpaired.remove(baseline)
        outputs = _decode(record.data), _decode((baseline or record).data)
        switches = record.has("match-full-lines"), record.has("enable-var-scope")
        runs.append(Run(record.prefixes, *outputs, *switches))
    return runs


def _refusal(cause: str, result: Any) -> Any:
    return Test.Result(result.code, f"The file is left as it was: {cause}.\n{result.output}")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
