"""The API reference is complete and current, and the manual agrees with the shipped types."""

import re
import runpy
import sys

import pytest
from support import ROOT, run

GENERATOR = runpy.run_path(str(ROOT / "docs/generate_api.py"))


def test_every_public_name_has_a_docstring():
    missing, owner = [], ""
    for line in GENERATOR["page"]().splitlines():
        owner = line if line.startswith("### ") else owner
        if GENERATOR["UNDOCUMENTED"] in line:
            missing.append(f"{owner} {line}")
    assert missing == []


def test_the_reference_is_current():
    written = GENERATOR["PAGE"].read_text(encoding="utf-8")
    assert written == GENERATOR["page"](), "run `python docs/generate_api.py`"


def test_the_snippets_pass_strict_mypy(tmp_path):
    pytest.importorskip("mypy")
    programs = []
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
        if blocks:
            programs.append(tmp_path / f"page_{page.stem.replace('-', '_')}.py")
            programs[-1].write_text("\n".join(blocks))
    assert programs
    done = run(sys.executable, "-m", "mypy", "--strict", *programs, cwd=ROOT, check=False)
    assert done.returncode == 0, done.stdout
