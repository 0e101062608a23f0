"""Every snippet in the manual runs, and prints what the manual shows.

The `python` blocks of a page are one program. In a `console` block, the lines after a `$` command
must appear in its output in that order; `...` stands for anything.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import EXAMPLES, ROOT, run, tool

import optpy
from optpy.pipeline.plugins import ENTRY_POINT_GROUP

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTIONAL_TOOLS = r"\b(?:opt|clang|llvm-[a-z]+)-\d+\b|\bcmake\b"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def scratch(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    return tmp_path


@pages_with("python")
def test_python(page, scratch):
    done = run(sys.executable, "-c", "\n".join(blocks(page, "python")), cwd=scratch, check=False)
    assert done.returncode == 0, done.stderr


@pages_with("console")
def test_console(page, scratch):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    text = "".join(blocks(page, "console")).replace("\\\n", "")
    for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *shown = session.splitlines()
        for name in re.findall(OPTIONAL_TOOLS, command):
            tool(name)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=scratch,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0 or "error" in session, done.stdout
        output = iter(done.stdout.splitlines())
        for line in shown:
            if line.strip() not in ("", "..."):
                pattern = ".*".join(map(re.escape, line.rstrip().split("...")))
                is_shown = any(re.fullmatch(pattern, each.rstrip()) for each in output)
                assert is_shown, f"`{command}` does not print `{line}`:\n{done.stdout}"


def test_the_tutorial_shows_the_example_as_it_is():
    page, folder = ROOT / "docs/writing-a-pass.md", EXAMPLES / "plugin"
    assert blocks(page, "python") == [(folder / "unread_globals.py").read_text()]
    assert blocks(page, "llvm") == [(folder / "unread_globals.ll").read_text()]
    groups = tomllib.loads(blocks(page, "toml")[0])["project"]["entry-points"]
    assert list(groups) == [ENTRY_POINT_GROUP]


def test_the_conditional_entry_in_the_manual():
    names = "".join(
        f"@{name} = internal global i8 0\n" for name in ("conformance", "type", "protocol")
    )
    module = optpy.parse(names + blocks(ROOT / "docs/globaldce.md", "llvm")[0])
    module["type"].linkage = "external"
    optpy.run(module, "globaldce")
    assert [value.name for value in module] == ["type"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
