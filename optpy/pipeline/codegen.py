"""Turning a module into an object file or assembly, as llc does.

llvmlite sets few of LLVM's target options. Where one matters, a copy of the module is edited to
have the same effect, or the module is refused: the result is never a program that misbehaves.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from optpy.asm.diagnostics import abridge
from optpy.asm.exchange import scratch_copy, text_for_llvm
from optpy.asm.prepare import names_architecture
from optpy.asm.write import convert_unnumbered
from optpy.errors import OutputError, PassError, PipelineError
from optpy.ir import ConstantInt, Module
from optpy.native import NativeError, helpers
from optpy.passapi import Context
from optpy.passes import lower_virtual_calls
from optpy.pipeline.llvm.init_array import STRUCTOR_SECTIONS, lower_structors
from optpy.pipeline.llvm.processor import apply_processor, chosen_processor, shared_processor
from optpy.pipeline.llvm.unsupported import unsupported_construct

RELOCATION_MODELS = ("static", "pic", "dynamic-no-pic")
# By the value of the flag `Code Model`. llvmlite lacks `tiny`, so `small` stands in for it.
_CODE_MODELS = ("small", "small", "kernel", "medium", "large")
# These have ELF as their format, but run constructors in a way of their own.
_WITHOUT_INIT_ARRAY = ("amdgcn", "r600", "nvptx", "avr", "xcore")
_NO_ASSEMBLER = "we don't have an asm parser for this target"


class Target(NamedTuple):
    """llc's `-mcpu`, `-mattr` and `-relocation-model`. An empty one follows the module."""

    cpu: str = ""
    features: str = ""
    relocation_model: str = ""


def generate_code(
    module: Module, filetype: str, target: Target, warn: Callable[[str], object]
) -> bytes:
    """`filetype` is `obj` or `asm`. The module is left unchanged."""
    if target.relocation_model not in ("", *RELOCATION_MODELS):
        raise PipelineError(
            f"llvmlite has no relocation model '{target.relocation_model}': "
            f"choose one of {', '.join(RELOCATION_MODELS)}"
        )
    try:
        return _generate(module, filetype, target, warn)
    except (NativeError, PassError) as failure:
        raise OutputError(f"cannot generate code for {module.name}: {failure}") from None


def _generate(
    module: Module, filetype: str, target: Target, warn: Callable[[str], object]
) -> bytes:
    triple = module.triple
    if not names_architecture(triple):
        triple = helpers.call("targets.host_triple").value
    is_elf, layout = helpers.call("codegen.describe_target", triple).value
    if cause := unsupported_construct(module, triple):
        raise PassError(cause)
    if module.data_layout.text not in ("", layout):
        warn(f"the code generator replaces the data layout of {module.name} by '{layout}'")
    chosen = chosen_processor(triple, target.cpu, target.features, warn)
    has_init_array = is_elf and not triple.startswith(_WITHOUT_INIT_ARRAY)
    edited = [*lower_virtual_calls.TYPE_INTRINSICS, *(STRUCTOR_SECTIONS if has_init_array else ())]
    if any(chosen) or any(name in module for name in edited):
        module = scratch_copy(module)
        apply_processor(module, chosen)
        if has_init_array:
            lower_structors(module)
    lower_virtual_calls.run(module, Context(module, lower_virtual_calls.run.name))

    shared, abi = shared_processor(module), module.flag("target-abi")
    relocation_model = target.relocation_model or _relocation_model(module)
    settings = {
        "cpu": chosen.cpu or shared.cpu,
        "features": ",".join(filter(None, [shared.features, chosen.features])),
        "relocation_model": relocation_model.replace("-", ""),
        "code_model": _code_model(module, triple, relocation_model),
        "abi": abi if isinstance(abi, str) else "",
    }
    data = text_for_llvm(module)
    try:
        reply = helpers.call("codegen.emit", data, filetype == "obj", triple, settings)
    except NativeError as failure:
        if failure.stage in ("parse", "verify"):
            convert_unnumbered(data, True, "nothing")  # This raises it with a source location.
        raise PassError(_explained(failure.message, triple)) from None
    for message in _diagnostics(reply.messages):
        warn(message)
    code: bytes = reply.value
    return code


def _relocation_model(module: Module) -> str:
    """Without a flag it is the target's default, which is `static` on most ELF targets."""
    is_pic = _number(module, "PIC Level") or _number(module, "PIE Level")
    return "pic" if is_pic else "default"


def _code_model(module: Module, triple: str, relocation_model: str) -> str:
    stated = _number(module, "Code Model")
    if stated is not None and stated < len(_CODE_MODELS):
        return _CODE_MODELS[stated]
    # llvmlite cannot ask for the target's default, which is `small` except for these.
    is_absolute_sparc = triple.startswith(("sparcv9", "sparc64")) and relocation_model != "pic"
    return "medium" if is_absolute_sparc or triple.startswith("loongarch64") else "small"


def _number(module: Module, flag: str) -> int | None:
    value = module.flag(flag)
    return value.unsigned if isinstance(value, ConstantInt) else None


def _diagnostics(messages: str) -> list[str]:
    """LLVM repeats some warnings for each function. One about assembly has several lines."""
    starts = r"^(?=warning: |'.*' is not a recognized )"
    found = (each.strip() for each in re.split(starts, messages, flags=re.MULTILINE))
    return list(dict.fromkeys(each.removeprefix("warning: ") for each in found if each))


def _explained(message: str, triple: str) -> str:
    if _NO_ASSEMBLER in message:
        return (
            f"it holds assembly for {triple}, and llvmlite has an assembler only for this "
            "machine's architecture; write IR and compile it with clang"
        )
    # LLVM exits after it reports an error, so the status says nothing more.
    message = message.removesuffix("(exit status 1)")
    return abridge(re.sub(r"^(error|LLVM ERROR): ", "", message, flags=re.MULTILINE))
