"""Finding the tests, with or without a `lit.cfg.py` above them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lit import Test, discovery
from lit.TestingConfig import TestingConfig

from optpy.errors import OptpyError
from optpy.testing.suite import add_defaults, set_up, use_our_tools


class _Suites(dict[str, Any]):
    """lit's cache of suites. A suite enters it before any of its `lit.local.cfg` files is read."""

    def __init__(self, lit_config: Any) -> None:
        self._lit_config = lit_config

    def __setitem__(self, folder: str, found: Any) -> None:
        if found[0] is not None:
            add_defaults(found[0].config, self._lit_config)
        super().__setitem__(folder, found)


def find_tests(lit_config: Any, paths: Sequence[str]) -> list[Any]:
    """Every path must hold a test: one that was mistyped would otherwise pass for ever."""
    for path in paths:
        if not os.path.exists(path):
            raise OptpyError(f"{path} does not exist")
    suites = _Suites(lit_config)
    local_configs: dict[Any, Any] = {}
    bare = [path for path in paths if not _has_configuration(path, lit_config)]
    folders = [_top_folder(path, lit_config) for path in bare]
    for drive in dict.fromkeys(folder.drive for folder in folders):
        # lit looks in its cache of suites before it looks for a configuration.
        root = os.path.commonpath([folder for folder in folders if folder.drive == drive])
        suites[os.path.realpath(root)] = suites[root] = (_default_suite(root, lit_config), ())
    tests: dict[tuple[Any, ...], Any] = {}
    for path in paths:
        found = list(discovery.getTests(path, lit_config, suites, local_configs)[1])
        if not found and path in bare and os.path.isfile(path):
            found = [_named_test(path, lit_config, suites, local_configs)]
        if not found:
            raise OptpyError(f"found no test in {path}")
        for test in found:
            tests.setdefault((test.suite, test.path_in_suite), test)
    if lit_config.numErrors:
        raise OptpyError("a lit configuration has errors")
    for test in tests.values():
        test.suite.test_times = None
        use_our_tools(test.config, lit_config)
    return list(tests.values())


def _folders_above(path: str) -> list[Path]:
    """List the enclosing folders from the innermost, which is `path` itself if it is a folder."""
    folder = Path(os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path)))
    return [folder, *folder.parents]


def _has_configuration(path: str, lit_config: Any) -> bool:
    return any(discovery.dirContainsTestSuite(each, lit_config) for each in _folders_above(path))


def _top_folder(path: str, lit_config: Any) -> Path:
    """A test is under the same `lit.local.cfg` files, whichever folder it is run from."""
    folders, names = _folders_above(path), lit_config.local_config_names
    configured = (each for each in folders[::-1] if discovery.chooseConfigFileFromDir(each, names))
    return next(configured, folders[0])


def _default_suite(root: str, lit_config: Any) -> Any:
    config = TestingConfig.fromdefaults(lit_config)
    config.name = os.path.basename(root) or "tests"
    config.test_source_root = root
    set_up(config, lit_config)
    config.finish(lit_config)
    return Test.TestSuite(config.name, root, config.test_exec_root, config, lit_config)


def _named_test(path: str, lit_config: Any, suites: Any, local_configs: Any) -> Any:
    """A file that is asked for by name is a test, whatever its suffix."""
    suite, within = discovery.getTestSuite(path, lit_config, suites)
    config = discovery.getLocalConfig(suite, within[:-1], lit_config, local_configs)
    return Test.Test(suite, within, config)
