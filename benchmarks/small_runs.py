"""Many small runs: start-up, a suite of 200 tests, and 200 files in one batch.

Each figure is the median wall time of runs that alternate with those of its yardstick.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from optpy.testing.toolbox import llvm_filecheck

FILES = 200
START_UP_ROUNDS, SUITE_ROUNDS = 31, 5

_BIN = Path(sys.executable).parent
_PASSES = ("globaldce", "dse", "deadargelim")
_TEST = """\
; RUN: opt -S -passes={pass_name} %s | FileCheck %s
; CHECK-LABEL: define i32 @main(
; CHECK: store i32 {number}, ptr @result
; CHECK: ret i32

@result = global i32 0
@unused = internal constant [6 x i8] c"never\\00"

define internal i32 @scale(i32 %x, i32 %ignored) {{
  %scaled = mul i32 %x, {number}
  ret i32 %scaled
}}

define internal ptr @never_called() {{
  ret ptr @unused
}}

define i32 @main(i32 %count) {{
  store i32 -1, ptr @result
  store i32 {number}, ptr @result
  %scaled = call i32 @scale(i32 %count, i32 7)
  ret i32 %scaled
}}
"""
_LLVM_SUITE = """\
import lit.formats
config.name = "llvm"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.test_source_root = {tests!r}
config.environment["PATH"] = {tools!r}
"""
_SHELL_LOOP = 'for f in tests/*.ll; do "$0" -S -passes=dse "$f" -o "theirs/${f##*/}" || exit; done'

Command = Sequence[str | Path]


def main() -> None:
    opt, filecheck = shutil.which("opt-22"), llvm_filecheck()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = _write_tests(folder / "tests")
        print(f"{'small runs':<24}{'optpy':>9}{'beside':>9}{'ratio':>7}{'bar':>6}  beside what")
        ours: Command = [_BIN / "optpy", "-globaldce", files[0]]
        imports = [sys.executable, "-c", "import click, llvmlite.binding"]
        times = _medians(ours, imports, START_UP_ROUNDS, folder)
        _row("start-up", times, 1.2, "importing click and llvmlite")
        if opt is None or filecheck is None:
            print("The other two rows need opt-22 and LLVM's FileCheck.")
            return

        theirs = [_BIN / "lit", _write_llvm_suite(folder, opt, filecheck)]
        times = _medians([_BIN / "optpy-test", "tests"], theirs, SUITE_ROUNDS, folder)
        _row(f"suite of {FILES} tests", times, 1.0, "lit with opt-22 and FileCheck")

        (folder / "theirs").mkdir()
        ours = [_BIN / "optpy", "-dse", *files, "-output-dir", "ours"]
        times = _medians(ours, ["sh", "-c", _SHELL_LOOP, opt], SUITE_ROUNDS, folder)
        _row(f"{FILES} files, -output-dir", times, 0.5, "a shell loop over opt-22")


def _write_tests(folder: Path) -> list[Path]:
    folder.mkdir()
    files = [folder / f"test{number:03}.ll" for number in range(FILES)]
    for number, path in enumerate(files):
        path.write_text(_TEST.format(number=number, pass_name=_PASSES[number % len(_PASSES)]))
    return files


def _write_llvm_suite(folder: Path, opt: str, filecheck: str) -> Path:
    """The same tests, with LLVM's two binaries under the names that they call."""
    tools, suite = folder / "tools", folder / "llvm"
    tools.mkdir()
    suite.mkdir()
    (tools / "opt").symlink_to(opt)
    (tools / "FileCheck").symlink_to(filecheck)
    config = _LLVM_SUITE.format(tests=str(folder / "tests"), tools=str(tools))
    (suite / "lit.cfg.py").write_text(config)
    return suite


def _medians(ours: Command, theirs: Command, rounds: int, folder: Path) -> tuple[float, float]:
    # The first round only fills the caches.
    pairs = [(_seconds(ours, folder), _seconds(theirs, folder)) for _ in range(rounds + 1)][1:]
    first, second = map(statistics.median, zip(*pairs, strict=True))
    return first, second


def _seconds(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _row(name: str, times: tuple[float, float], bar: float, yardstick: str) -> None:
    ours, theirs = times
    verdict = "" if ours <= bar * theirs else " (over the bar)"
    figures = f"{ours:>8.3f}s{theirs:>8.3f}s{ours / theirs:>7.2f}{bar:>6}"
    print(f"{name:<24}{figures}  {yardstick}{verdict}", flush=True)


if __name__ == "__main__":
    main()
