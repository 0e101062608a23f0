"""A trip through LLVM, by the quickest way that gives the same answer."""

from __future__ import annotations

from collections.abc import Callable

from optpy.native.failure import NativeError
from optpy.native.processes import can_overlap
from optpy.native.worker import Reply, shared_worker

# From here on, work takes longer than starting a process for it.
LARGE_MODULE_BYTES = 1 << 19


def convert(
    data: bytes,
    *,
    is_bitcode: bool = False,
    verify: bool = True,
    result: str = "text",
    meanwhile: Callable[[], object] | None = None,
    has_idle_core: bool = False,
) -> Reply:
    """Parse, verify and write a module. `result` is `text`, `bitcode` or `nothing`."""
    worker, arguments = shared_worker(), (data, is_bitcode, verify, result)
    may_split = arguments[1:] == (False, True, "text") and len(data) >= LARGE_MODULE_BYTES
    if not (may_split and has_idle_core and can_overlap()):
        return worker.call("modules.convert", *arguments, meanwhile=meanwhile)
    try:
        return worker.call("modules.verify_while_printing", data, meanwhile=meanwhile)
    except NativeError:
        return worker.call("modules.convert", *arguments)


def prefetch_conversion(text: bytes) -> None:
    """Begin `convert(text)`."""
    shared_worker().prefetch("modules.convert", text, False, True, "text")
