"""lit's shell tests, with our tools first on PATH and forked from a preloaded server."""

from __future__ import annotations

import copy
import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lit import Test, TestRunner
from lit.formats import ShTest

from optpy.testing.containment import contain_worker
from optpy.testing.llvm_site import SUBSTITUTIONS
from optpy.testing.recording import RECORD_VARIABLE
from optpy.testing.shell import our_shell
from optpy.testing.toolbox import Toolbox
from optpy.testing.warm import LostStatusError, warm_popen

_OUTSIDE_QUOTES = r"""(?=(?:[^'"]|'[^']*'|"[^"]*")*$)"""


class GoldenTest(ShTest):  # type: ignore[misc]
    """`like` is a plain `ShTest`, whose settings this one takes over."""

    def __init__(self, toolbox: Toolbox, like: Any) -> None:
        self.__dict__.update(vars(like))
        self.toolbox = toolbox

    def execute(self, test: Any, lit_config: Any) -> Any:
        result = self.run(test, lit_config, self.toolbox)
        if result.code is Test.UNSUPPORTED and lit_config.params.get("fail_unsupported"):
            return Test.Result(Test.UNRESOLVED, f"No test may be left out. {result.output}")
        return result

    def run(self, test: Any, lit_config: Any, toolbox: Toolbox, **variables: str) -> Any:
        """Run the script once, with `variables` added to its environment."""
        contain_worker()
        shared = test.config
        config = test.config = copy.copy(shared)
        search_path = filter(None, [toolbox.folder, shared.environment.get("PATH")])
        environment = {**shared.environment, "PATH": os.pathsep.join(search_path)}
        config.environment = {**environment, **variables}
        config.substitutions = [*shared.substitutions, *SUBSTITUTIONS, *_quoted_paths(test)]
        try:
            if sys.platform != "win32" and not lit_config.params.get("cold"):
                warm = warm_popen(toolbox, environment)
                with suppress(LostStatusError), our_shell(toolbox, warm):
                    return super().execute(test, lit_config)
                remove_temporary_files(test)
                # `--update` must not write checks for what a command printed before it died.
                if RECORD_VARIABLE in variables:
                    os.truncate(variables[RECORD_VARIABLE], 0)
            with our_shell(toolbox):
                return super().execute(test, lit_config)
        finally:
            test.config = shared


def remove_temporary_files(test: Any) -> None:
    """Remove `%t` before a test is run again, or `mkdir %t` and `>> %t` would behave otherwise."""
    for path in glob.glob(glob.escape(TestRunner.getTempPaths(test)[1]) + ".tmp*"):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.unlink(path)


def _quoted_paths(test: Any) -> Iterator[tuple[str, str]]:
    """Quote `%s` and the like. lit does not, which breaks in a folder with a space in its name."""
    source = test.getSourcePath()
    scratch = TestRunner.getTempPaths(test)[1] + ".tmp"
    for letters, path in (("s", source), ("Sp", os.path.dirname(source)), ("t", scratch)):
        portable = path.replace(os.sep, "/")
        if re.search(r"""[\s'"|&;<>*?\\]""", portable):
            yield f"%[{letters}]{_OUTSIDE_QUOTES}", shlex.quote(path)
            yield f"%/[{letters}]{_OUTSIDE_QUOTES}", shlex.quote(portable)
