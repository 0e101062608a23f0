"""`optpy-test`: run and update golden tests, on top of lit and FileCheck.

Nothing is imported up here: the small programs that tests call live in this package too.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

__all__ = ["configure", "main"]

INSTALL_HINT = "install optpy with its `test` extra: pip install 'optpy[test]'"


def main() -> NoReturn:
    """Run the `optpy-test` command line of this process, and end the process."""
    from importlib.util import find_spec

    if find_spec("lit") is None:
        print(f"optpy-test: error: lit is missing; {INSTALL_HINT}", file=sys.stderr)
        sys.exit(2)
    from optpy.testing.command import run

    sys.exit(run(sys.argv[1:]))


def configure(config: Any, lit_config: Any) -> None:
    """In a `lit.cfg.py`: give the suite all that `optpy-test` gives one without a configuration."""
    from optpy.testing.suite import set_up

    set_up(config, lit_config)
