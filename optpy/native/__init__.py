"""The only code that touches llvmlite: a stateless service, bytes in and bytes out.

LLVM aborts on some input and overflows its stack on other, so it runs in a process that may die.

    pool, failure                       the caller's side, and what a helper's death means
    serve, limits, binding              the helper's side, and llvmlite's shared library
    modules, targets, passes, linking   the operations
    nodes_first                         an order of the text that LLVM parses sooner
    buffered_print                      a way in which it prints the text sooner
    host                                handing a module to llvmlite in the caller's own process
"""

from __future__ import annotations

from collections.abc import Callable

from optpy.native.failure import NativeError, describe, shortage
from optpy.native.pool import Reply, helpers

__all__ = ["NativeError", "Reply", "convert", "describe", "helpers", "shortage"]


def convert(
    data: bytes,
    *,
    is_bitcode: bool = False,
    verify: bool = True,
    result: str = "text",
    meanwhile: Callable[[], object] | None = None,
) -> Reply:
    """Parse, verify and write a module. `result` is `text`, `bitcode` or `nothing`."""
    return helpers.call("modules.convert", data, is_bitcode, verify, result, meanwhile=meanwhile)
