"""`-mcpu` and `-mattr`, which opt and llc apply by writing them into each function's attributes."""

from __future__ import annotations

from typing import NamedTuple

from optpy.errors import PipelineError
from optpy.ir import Module
from optpy.native import NativeError, helpers
from optpy.pipeline.llvm.pass_guard import set_function_attributes

_CPU, _FEATURES = "target-cpu", "target-features"


class Processor(NamedTuple):
    cpu: str = ""
    features: str = ""


def chosen_processor(triple: str, cpu: str, features: str) -> Processor:
    """What the flags mean. An unknown feature is left for LLVM to warn about, as in llc."""
    words = [word.strip().lower() for word in features.split(",") if word.strip()]
    words = [word if word[0] in "+-" else f"+{word}" for word in words]
    spelled = cpu
    if cpu == "native":
        cpu, host_features = helpers.call("targets.host_processor").value
        words[:0] = filter(None, [host_features])
    try:
        complaint = helpers.call("targets.check_cpu", triple, cpu).messages.strip() if cpu else ""
    except NativeError as failure:
        complaint = failure.message
    if "is not a recognized processor" in complaint:
        complaint = f"LLVM knows no processor '{cpu}' for {triple}"
    if complaint:
        raise PipelineError(f"-mcpu={spelled}: {complaint}")
    return Processor(cpu, ",".join(words))


def apply_processor(module: Module, processor: Processor) -> bool:
    """A function keeps a CPU of its own. The features follow its own, and so override them."""
    changed = False
    for function in module.functions:
        before = after = function.attributes.function
        if processor.cpu and _CPU not in before.strings:
            after = after.adding_string(_CPU, processor.cpu)
        own = before.strings.get(_FEATURES, "")
        if processor.features and not f",{own}".endswith(f",{processor.features}"):
            after = after.adding_string(_FEATURES, f"{own},{processor.features}".lstrip(","))
        if after != before:
            set_function_attributes(function, after)
            changed = True
    return changed


def shared_processor(module: Module) -> Processor:
    """The CPU and the features that all definitions have.

    clang passes these to the code generator too, which needs them for what lies outside functions:
    module-level assembly, ARM's build attributes, and the flags in RISC-V's ELF header.
    """
    definitions = (function for function in module.functions if not function.is_declaration)
    stated = dict.fromkeys(
        (strings.get(_CPU, ""), strings.get(_FEATURES, ""))
        for strings in (function.attributes.function.strings for function in definitions)
    )
    if not stated:
        return Processor()
    cpus = {cpu for cpu, _ in stated}
    first, *others = (_last_settings(features) for _, features in stated)
    shared = [word for word in first if all(word in other for other in others)]
    return Processor(cpus.pop() if len(cpus) == 1 else "", ",".join(shared))


def _last_settings(features: str) -> list[str]:
    """In `+a,+b,-a` only `+b,-a` count. The order stays, since one feature may imply another."""
    last: dict[str, str] = {}
    for word in filter(None, features.split(",")):
        last.pop(word[1:], None)
        last[word[1:]] = word
    return list(last.values())
