"""The only code that touches llvmlite: a stateless service, bytes in and bytes out.

LLVM aborts on some input and overflows its stack on other, so it runs in a process that may die.

    pool, failure                       the caller's side, and what a helper's death means
    serve, limits, binding              the helper's side, and llvmlite's shared library
    modules, targets, passes, linking   the operations
    nodes_first                         an order of the text that LLVM parses sooner
    buffered_print                      a way in which it prints the text sooner
    verify_beside                       verifying on a second core while it prints
    host                                handing a module to llvmlite in the caller's own process
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from optpy.native.failure import NativeError, describe, shortage
from optpy.native.pool import Reply, helpers
from optpy.support.processes import CAN_FORK

__all__ = ["NativeError", "Reply", "convert", "describe", "helpers", "shortage"]

_SMALLEST_OVERLAPPED_BYTES = 1 << 19


def convert(
    data: bytes,
    *,
    is_bitcode: bool = False,
    verify: bool = True,
    result: str = "text",
    meanwhile: Callable[[], object] | None = None,
) -> Reply:
    """Parse, verify and write a module. `result` is `text`, `bitcode` or `nothing`."""
    has_second_core = CAN_FORK and helpers.cores > 1
    if has_second_core and verify and result == "text" and len(data) >= _SMALLEST_OVERLAPPED_BYTES:
        meanwhile = meanwhile and cache(meanwhile)
        try:
            reply = helpers.call("verify_beside.convert", data, is_bitcode, meanwhile=meanwhile)
            if reply.value is not None and not reply.messages:
                return reply
        except NativeError as failure:
            if failure.stage == "parse":
                raise
    return helpers.call("modules.convert", data, is_bitcode, verify, result, meanwhile=meanwhile)
