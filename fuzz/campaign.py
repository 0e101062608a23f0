"""Run a check over many seeds, and turn a failure into a small lit test."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Iterable
from pathlib import Path

from fuzz.check import Case, Check, Failure
from fuzz.parts import shrink

ROOT = Path(__file__).resolve().parent.parent
_SHRINK_SECONDS = 120
_PROGRESS_SECONDS = 30
_LIT_CONFIGURATION = """\
import shlex
import sys

config.substitutions.append(("%{python}", shlex.quote(sys.executable)))
"""


def first_failure(check: Check, seeds: Iterable[int]) -> tuple[int, Case, Failure] | None:
    for seed in seeds:
        case = check.generate(seed)
        failure = check.judge(check.render(case.tree), case.passes)
        if failure is not None:
            return seed, case, failure
    return None


def campaign(check: Check, seeds: range, seconds: float, folder: Path | None, limit: int) -> int:
    """Returns the number of failures, at most `limit`. Without a `folder`, none is shrunk."""
    print(f"{check.name}: from seed {seeds.start}", flush=True)
    start = reported = time.monotonic()
    failures = count = 0
    for seed in seeds:
        if failures >= limit or time.monotonic() - start >= seconds:
            break
        found = first_failure(check, [seed])
        count += 1
        if found is not None:
            failures += 1
            _report(check, *found, folder)
        if time.monotonic() - reported >= _PROGRESS_SECONDS:
            reported = time.monotonic()
            print(f"{check.name}: at seed {seed}, {failures} failed", flush=True)
    elapsed = time.monotonic() - start
    print(
        f"{check.name}: seeds {seeds.start} to {seeds.start + count - 1}, "
        f"{count} cases in {elapsed:.0f} s, {failures} failed"
    )
    for what, times in sorted(check.tally.items()):
        print(f"{times:10} {what}")
    return failures


def minimize(check: Check, case: Case, failure: Failure) -> tuple[Case, Failure]:
    """Fewer passes, and then less text, with a failure of the same kind."""
    deadline = time.monotonic() + _SHRINK_SECONDS
    tally, passes = check.tally.copy(), case.passes

    def fails(pipeline: str) -> bool:
        nonlocal failure
        if time.monotonic() > deadline:
            return False
        found = check.judge(check.render(case.tree), pipeline)
        if found is None or found.kind != failure.kind:
            return False
        failure = found
        return True

    names = passes.split(",")
    for index in reversed(range(len(names))):
        fewer = names[:index] + names[index + 1 :]
        if fewer and fails(",".join(fewer)):
            names = fewer
    passes = ",".join(names)
    shrink(case.tree, lambda: fails(passes))
    check.tally = tally
    return Case(case.tree, passes), failure


def write_lit_test(check: Check, seed: int, case: Case, failure: Failure, folder: Path) -> Path:
    """The test asks the same judge again, so it fails until the fault is fixed."""
    path = folder / f"{check.name}-{seed}.ll"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "lit.local.cfg").exists():
        (folder / "lit.local.cfg").write_text(_LIT_CONFIGURATION)
    text, subject = check.render(case.tree).encode("latin-1"), "%s"
    if check.is_raw:
        (folder / "Inputs").mkdir(exist_ok=True)
        (folder / "Inputs" / path.stem).write_bytes(text)
        text, subject = b"", f"%S/Inputs/{path.stem}"
    root = shlex.quote(os.path.relpath(ROOT, folder.resolve()))
    replay = (
        f"%{{python}} -m fuzz {check.name} --passes {shlex.quote(case.passes)} --replay {subject}"
    )
    comments = [f"RUN: cd %S/{root} && {replay}", failure.kind, *failure.details.splitlines()]
    path.write_bytes("".join(f"; {line}".rstrip() + "\n" for line in comments).encode() + text)
    return path


def _report(check: Check, seed: int, case: Case, failure: Failure, folder: Path | None) -> None:
    print(f"{check.name}: seed {seed} FAILED: {failure.kind}", flush=True)
    if folder is not None:
        case, failure = minimize(check, case, failure)
        path = write_lit_test(check, seed, case, failure, folder)
        print(f"{failure.details}\n{check.name}: wrote {path}", flush=True)
    else:
        print(failure.details, flush=True)
