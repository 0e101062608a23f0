"""Turning a module into an object file or assembly, as llc does."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from optpy.asm.exchange import text_for_llvm
from optpy.errors import OutputError
from optpy.ir import Module
from optpy.native import NativeError, helpers

RELOCATION_MODELS = ("static", "pic", "dynamic-no-pic")


class Target(NamedTuple):
    """llc's `-mcpu`, `-mattr` and `-relocation-model`. An empty one follows the module."""

    cpu: str = ""
    features: str = ""
    relocation_model: str = ""


def generate_code(
    module: Module, filetype: str, target: Target, warn: Callable[[str], object]
) -> bytes:
    """`filetype` is `obj` or `asm`. The module is left unchanged."""
    model = target.relocation_model or ("pic" if module.flag("PIC Level") else "static")
    words = module.triple, target.cpu, target.features, model.replace("-", "")
    settings = tuple(word.encode() for word in words)
    try:
        reply = helpers.call("codegen.emit", text_for_llvm(module), filetype == "obj", settings)
    except NativeError as failure:
        raise OutputError(f"cannot generate code for {module.name}: {failure}") from None
    for line in reply.messages.splitlines():
        warn(line)
    code: bytes = reply.value
    return code
