"""What we change in how lit's shell reads a script and starts its commands.

lit has no hooks for this, so we replace three names of its `TestRunner` while a test runs.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from lit import TestRunner
from lit.ShellEnvironment import ShellEnvironment

from optpy.testing.toolbox import Toolbox

_LIT_FOLDER = os.path.dirname(os.path.abspath(TestRunner.__file__))
_LIT_DIFF = os.path.join(_LIT_FOLDER, "builtin_commands", "diff.py")


@contextmanager
def our_shell(toolbox: Toolbox, popen: Callable[..., Any] = subprocess.Popen) -> Iterator[None]:
    """`popen` starts each command."""

    def start(arguments: Any, **options: Any) -> Any:
        if _LIT_DIFF in arguments:
            options["env"] = {**options["env"], "PYTHONPATH": _LIT_FOLDER}
        if sys.platform == "win32" and (command := toolbox.command(options["executable"])):
            # Here `arguments` is one string. A batch file would take the `<` of
            # `-passes=require<aa>` for a redirection, so we start the program behind it.
            rest = re.sub(r'^("[^"]*"|\S+)', "", arguments)
            arguments, options["executable"] = subprocess.list2cmdline(command) + rest, command[0]
        return popen(arguments, **options)

    ours = {
        "subprocess": SimpleNamespace(**{**vars(subprocess), "Popen": start}),
        "ShellEnvironment": _shell_environment,
        "parseIntegratedTestScriptCommands": _directives,
    }
    theirs = {name: getattr(TestRunner, name) for name in ours}
    vars(TestRunner).update(ours)
    try:
        yield
    finally:
        vars(TestRunner).update(theirs)


class _Variables(dict[str, str]):
    """To run its `cat` or `diff`, lit would overwrite PYTHONPATH for the rest of the script."""

    def __setitem__(self, name: str, value: str) -> None:
        if (name, value) != ("PYTHONPATH", _LIT_FOLDER):
            super().__setitem__(name, value)


def _shell_environment(*arguments: Any, **options: Any) -> Any:
    environment = ShellEnvironment(*arguments, **options)
    environment.env = _Variables(environment.env)
    return environment


def _directives(path: str, keywords: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """A lone CR ends a line for LLVM and for FileCheck, but would not for lit."""
    directive = re.compile(f"({'|'.join(map(re.escape, keywords))})(.*)")
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        lines = list(file)
    for number, line in enumerate(lines, 1):
        if found := directive.search(line):
            yield number, found[1], found[2]
