"""What `-aggressive` gains on code that `opt -O2` has already optimized."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path

from benchmarks.corpus import OPT, PROGRAMS
from benchmarks.real_modules import OPTPY, PIPELINES, count_writes

_CLANG = "clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm -w -o -".split()
_PROGRAMS = {"images": ["images.c"], "orders": ["-std=c++17", "orders.cpp"]}


def main() -> None:
    print(f"\nafter {OPT} -O2, with {PIPELINES[-1]}; in brackets, without -aggressive")
    print(f"{'program':8}{'auto-var-init':>15}{'writes':>8}{'removed':>14}{'code':>9}{'saved':>14}")
    with tempfile.TemporaryDirectory() as folder:
        for name, source in _PROGRAMS.items():
            for initial in ("uninitialized", "zero", "pattern"):
                command = [*_CLANG, f"-ftrivial-auto-var-init={initial}", *source]
                raw = subprocess.check_output(command, cwd=PROGRAMS)
                path = Path(folder, "optimized.ll")
                subprocess.run([OPT, "-O2", "-S", "-o", path], input=raw, check=True)
                print(f"{name:8}{initial:>15}{_gains(path)}", flush=True)


def _gains(path: Path) -> str:
    writes, code = _measure(path)
    ours, plain = (_measure(path, f"-passes={PIPELINES[-1]}", *f) for f in (["-aggressive"], []))
    removed = f"{writes - ours[0]} ({writes - plain[0]})"
    saved = f"{code - ours[1]} ({code - plain[1]})"
    return f"{writes:8}{removed:>14}{code:9}{saved:>14}"


def _measure(path: Path, *flags: str) -> tuple[int, int]:
    """The writes that are left, and the bytes of code."""
    module = subprocess.check_output([OPTPY, *flags, path])
    report = [OPTPY, "-size-report", "-size-report-format=json"]
    sizes = json.loads(subprocess.check_output(report, input=module))
    return count_writes(module), sizes["totals"]["code"]
