"""A trip through LLVM, by the quickest way that gives the same answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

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
) -> Reply:
    """Parse, verify and write a module. `result` is `text`, `bitcode` or `nothing`."""
    plain = ("modules.convert", data, is_bitcode, verify, result)
    first = _first_attempt(data) if plain[2:] == (False, True, "text") else plain
    try:
        return shared_worker().call(*first, meanwhile=meanwhile)
    except NativeError as failure:
        if first == plain or failure.stage == "parse":
            raise
    return shared_worker().call(*plain)


def prefetch_conversion(text: bytes) -> None:
    """Begin `convert(text)`."""
    shared_worker().prefetch(*_first_attempt(text))


def _first_attempt(text: bytes) -> tuple[Any, ...]:
    if len(text) >= LARGE_MODULE_BYTES and can_overlap():
        return ("modules.verify_while_printing", text)
    return ("modules.convert", text, False, True, "text")
