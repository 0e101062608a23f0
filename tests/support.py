"""What many tests need: the command, LLVM's tools, and the folders of the checkout."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
OPTPY = os.path.join(sysconfig.get_path("scripts"), "optpy")


def tool(name):
    """The path of a program. Without it the test skips, except in CI, which installs them all."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("OPTPY_REQUIRE_TOOLS") else pytest.skip)(f"needs {name}")
    return path


def run(*command, input=None, check=True, **options):
    """Run a command. Its streams are text unless `input` is bytes or `text=False`."""
    options.setdefault("text", not isinstance(input, bytes))
    if input is None:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        list(map(str, command)), input=input, capture_output=True, timeout=300, **options
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def run_optpy(*arguments, **options):
    return run(OPTPY, *arguments, **options)


def essence(text):
    """The lines of a module without its comments, which is what must equal opt's."""
    lines = (line.partition("; preds = ")[0].rstrip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(";")]
