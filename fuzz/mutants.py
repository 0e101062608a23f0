"""Take safety checks out of optpy, one at a time, and see whether anything notices.

All happens in a copy of the project in a temporary folder, with a virtual environment of its own,
so that every process that a test starts imports the copy. The checkout is only read.
"""

from __future__ import annotations

import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fuzz.campaign import ROOT
from fuzz.mutations import MUTATIONS, Mutation

DEFAULT_CASES = 3000
_NOT_INHERITED = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")
_COPIED = ("optpy", "fuzz", "tests", "examples")
# For each victim: its folders in tests/lit, and patterns for its files in tests/unit. None of those
# is the fuzzer's own slice, so that the two columns of the result are independent.
TESTS = {
    "dse": ("dse", "passes/*dse*.py passes/*created_calls.py analysis/test_*.py"),
    "deadargelim": ("deadargelim", "passes/*deadarg*.py passes/*created_calls.py */*signature.py"),
    "globaldce": ("globaldce internalize", "cli/test_why.py"),
    "dialect": ("syntax", "dialect/test_*.py asm/test_layouts.py"),
    "pipeline": ("link llvm-passes", "pipeline/test_*.py"),
}


class Copy:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in _COPIED:
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copy(ROOT / "pyproject.toml", folder)
        venv.create(folder / ".venv", symlinks=True)
        self._python = folder / ".venv/bin/python"
        (packages,) = folder.glob(".venv/lib/*/site-packages")
        (packages / "copy.pth").write_text("\n".join([str(folder), *site.getsitepackages()]))
        for script in Path(sys.executable).parent.iterdir():
            if script.name in ("optpy", "optpy-test", "lit", "filecheck"):
                ours = self._python.with_name(script.name)
                ours.write_text(f"#!{self._python}\n" + script.read_text().partition("\n")[2])
                ours.chmod(0o755)

    @contextmanager
    def mutated(self, mutation: Mutation) -> Iterator[None]:
        path = self.folder / "optpy" / mutation.file
        source = path.read_text()
        _write_source(path, mutation.applied_to(source))
        try:
            yield
        finally:
            _write_source(path, source)

    def fuzzer_finds(self, check: str, seed: int, cases: int) -> str:
        """How it caught the mutant, or nothing."""
        options = (f"--seed={seed}", f"--count={cases}", "--failures=1", "--no-shrink")
        output = self.python("-m", "fuzz", check, *options).stdout
        found = re.search(r"seed (\d+) FAILED: (.*)", output)
        if "0 failed" not in output and found is None:
            raise RuntimeError(f"the fuzzer did not run:\n{output}")
        return f"case {int(found[1]) - seed + 1}: {found[2]}" if found else ""

    def tests_find(self, victim: str) -> str:
        """The first test that fails, or nothing."""
        folders, patterns = map(str.split, TESTS[victim])
        golden = [f"tests/lit/{folder}" for folder in folders]
        done = self.python(str(self._python.with_name("optpy-test")), "--max-failures=1", *golden)
        if not done.returncode:
            unit = self.folder / "tests/unit"
            files = sorted({str(path) for each in patterns for path in unit.glob(each)})
            done = self.python("-m", "pytest", "-qx", *files)
        found = re.search(r"^(?:FAIL: \S+ :: |FAILED tests/)([^\s[]+)", done.stdout, re.M)
        if done.returncode and found is None:
            raise RuntimeError(f"the tests did not run:\n{done.stdout}")
        return found[1] if found else ""

    def python(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = {
            name: value for name, value in os.environ.items() if name not in _NOT_INHERITED
        }
        return subprocess.run(
            [self._python, *arguments],
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def run_experiment(names: Sequence[str], seed: int, cases: int | None, by: str | None) -> int:
    """Returns 0 if each mutant is caught by both the fuzzer and the tests, or `by` the one."""
    known = {mutation.name: mutation for mutation in MUTATIONS}
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"there is no mutant '{unknown[0]}'; choose from {', '.join(known)}")
    chosen = [known[name] for name in names or known]
    caught = dict.fromkeys([by] if by else ["fuzzer", "tests"], 0)
    with tempfile.TemporaryDirectory(prefix="optpy-mutants-") as folder:
        copy = Copy(Path(folder))
        for victim in dict.fromkeys(mutation.victim for mutation in chosen):
            if "tests" in caught and (failed := copy.tests_find(victim)):
                sys.exit(f"{failed} fails with no mutation, so it would prove nothing")
        for mutation in chosen:
            for judge in caught:
                how = _trial(copy, mutation, judge, seed, cases or DEFAULT_CASES)
                caught[judge] += bool(how)
                print(
                    f"{mutation.victim:12}{mutation.name:22}{judge:8}{how or 'MISSED'}", flush=True
                )
    for judge, count in caught.items():
        print(f"caught by the {judge}: {count} of {len(chosen)}")
    return 0 if set(caught.values()) == {len(chosen)} else 1


def _trial(copy: Copy, mutation: Mutation, judge: str, seed: int, cases: int) -> str:
    with copy.mutated(mutation):
        if judge == "tests":
            return copy.tests_find(mutation.victim)
        how = copy.fuzzer_finds(mutation.check, seed, cases)
    if number := re.match(r"case (\d+)", how):
        guilty = seed + int(number[1]) - 1
        if copy.fuzzer_finds(mutation.check, guilty, 1):
            sys.exit(f"seed {guilty} fails with no mutation, so it would prove nothing")
    return how


def _write_source(path: Path, source: str) -> None:
    # Python would trust its cached bytecode after an edit of the same size in the same second.
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):
        cached.unlink()
    path.write_text(source)
