"""Turning a module into an object file or assembly, as llc does.

llvmlite sets few of LLVM's target options. Where one matters, a copy of the module is edited to
have the same effect, or the module is refused: the result is never a program that misbehaves.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from optpy.analysis.globals import code_generator_may_call, is_defined_elsewhere, listed_globals
from optpy.asm.diagnostics import abridge
from optpy.asm.exchange import scratch_copy, text_for_llvm, title_of
from optpy.asm.prepare import names_architecture
from optpy.asm.write import convert_unnumbered
from optpy.errors import OutputError, PassError, PipelineError
from optpy.ir import ConstantInt, Module
from optpy.ir.names import quote
from optpy.native import NativeError, helpers
from optpy.passapi import Context
from optpy.passes import lower_virtual_calls
from optpy.pipeline.llvm.dependencies import set_used_list
from optpy.pipeline.llvm.processor import apply_processor, chosen_processor, shared_processor
from optpy.pipeline.llvm.structors import STRUCTOR_LISTS, lower_structors
from optpy.pipeline.llvm.unsupported import unsupported_construct

RELOCATION_MODELS = ("static", "pic", "dynamic-no-pic")
# By the value of the flag `Code Model`. llvmlite lacks `tiny`, so `small` stands in for it.
_CODE_MODELS = ("small", "small", "kernel", "medium", "large")
# Without its feature, LLVM would ignore each of these ABIs of RISC-V and LoongArch.
_ABI_FEATURES = {"lp64d": "+d", "lp64f": "+f", "ilp32d": "+d", "ilp32f": "+f"}
_NO_ASSEMBLER = "we don't have an asm parser for this target"


class Target(NamedTuple):
    """llc's `-mcpu`, `-mattr` and `-relocation-model`. An empty one follows the module."""

    cpu: str = ""
    features: str = ""
    relocation_model: str = ""


def keep_runtime_definitions(module: Module) -> None:
    """A program's own `memcpy` or `__udivti3` may have no use until the code generator calls it."""
    public = (v for v in module if not v.has_local_linkage and not is_defined_elsewhere(v))
    if needed := [*filter(code_generator_may_call, public)]:
        members = dict.fromkeys([*listed_globals(module, "llvm.compiler.used"), *needed])
        set_used_list(module, "llvm.compiler.used", [*members])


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
        raise OutputError(f"cannot generate code for {title_of(module)}: {failure}") from None


def _generate(
    module: Module, filetype: str, target: Target, warn: Callable[[str], object]
) -> bytes:
    triple = module.triple
    if not names_architecture(triple):
        triple = helpers.call("targets.host_triple").value
    abi = _abi(module, triple)
    object_format, layout = helpers.call("codegen.describe_target", triple, abi).value
    if cause := unsupported_construct(module, triple, layout):
        raise PassError(cause)
    chosen = chosen_processor(triple, target.cpu, target.features)
    threshold = _number(module, "Large Data Threshold")
    edited = (*lower_virtual_calls.TYPE_INTRINSICS, *STRUCTOR_LISTS)
    if any(chosen) or threshold or any(name in module for name in edited):
        module = scratch_copy(module)
        apply_processor(module, chosen)
        _mark_small_data(module, threshold or 0)
        lower_structors(module, triple, object_format)
    lower_virtual_calls.run(module, Context(module, lower_virtual_calls.run.name))

    shared = shared_processor(module)
    relocation_model = target.relocation_model or _relocation_model(module)
    settings = {
        "cpu": chosen.cpu or shared.cpu,
        "features": ",".join(
            filter(None, [_ABI_FEATURES.get(abi), shared.features, chosen.features])
        ),
        "relocation_model": relocation_model.replace("-", ""),
        "code_model": _code_model(module, triple, relocation_model),
        "abi": abi,
    }
    named = f"\nsource_filename = {quote(module.source_filename)}\n".encode()
    data = text_for_llvm(module).replace(b'\nsource_filename = "<string>"\n', named, 1)
    try:
        reply = helpers.call("codegen.emit", data, filetype == "obj", triple, settings)
    except NativeError as failure:
        if failure.stage in ("parse", "verify"):
            convert_unnumbered(data, True, "nothing")  # This raises it with a source location.
        raise PassError(_explained(failure.message, triple)) from None
    for message in _diagnostics(reply.messages):
        # An older clang turns off features that LLVM has renamed since, and that are off anyway.
        stale = re.match(r"'(-.*)' is not a recognized feature", message)
        if stale is None or stale[1] in chosen.features.split(","):
            warn(message.removeprefix("warning: "))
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
    if triple.startswith(("sparcv9", "sparc64")):
        return "small" if relocation_model == "pic" else "medium"
    is_medium = triple.startswith(("loongarch64", "powerpc64", "ppc64")) and "-aix" not in triple
    return "medium" if is_medium else "small"


def _abi(module: Module, triple: str) -> str:
    stated = module.flag("target-abi")
    if isinstance(stated, str):
        return stated
    # On PowerPC, clang's `-mabi=elfv2` shows only in the alignment of function pointers.
    return "elfv2" if triple.startswith("powerpc64-") and "-Fn32" in module.data_layout.text else ""


def _mark_small_data(module: Module, threshold: int) -> None:
    """llvmlite's threshold is 0, but other objects expect small variables within 2 GB of code."""
    layout = module.data_layout
    for variable in module.variables if threshold else ():
        is_plain = not (variable.is_declaration or variable.section or variable.code_model)
        is_sized = is_plain and layout.is_sized(variable.value_type)
        if is_sized and 0 < layout.alloc_size(variable.value_type) <= threshold:
            variable.code_model = "small"


def _number(module: Module, flag: str) -> int | None:
    value = module.flag(flag)
    return value.unsigned if isinstance(value, ConstantInt) else None


def _diagnostics(messages: str) -> list[str]:
    """LLVM repeats some warnings for each function. One about assembly has several lines."""
    starts = r"^(?=warning: |error: |LLVM ERROR: |'.*' is not a recognized )"
    found = (each.strip() for each in re.split(starts, messages, flags=re.MULTILINE))
    return list(dict.fromkeys(filter(None, found)))


def _explained(message: str, triple: str) -> str:
    if _NO_ASSEMBLER in message:
        return (
            f"it holds assembly for {triple}, and llvmlite has an assembler only for this "
            "machine's architecture; write IR and compile it with clang"
        )
    # LLVM exits after it reports an error, so the status says nothing more.
    said = _diagnostics(message.removesuffix("(exit status 1)"))
    errors = [
        each.partition(": ")[2] for each in said if each.startswith(("error:", "LLVM ERROR:"))
    ]
    return abridge("\n".join(errors or said))
