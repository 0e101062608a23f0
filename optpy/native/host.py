"""The one thing that happens in the caller's own process: handing a module to llvmlite."""

from __future__ import annotations

from typing import Any


def parse_in_this_process(bitcode: bytes, name: str, context: Any = None) -> Any:
    from llvmlite import binding

    # Linking modules of two contexts kills the process, and `parse_assembly` uses the global one.
    module = binding.parse_bitcode(bitcode, context or binding.get_global_context())
    module.name = name.encode("utf-8", "replace").decode()
    return module
