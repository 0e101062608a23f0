"""One round trip of a module through some of LLVM's passes, in llvmlite or the user's opt."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from optpy.asm.exchange import (
    module_from_llvm,
    replace_contents,
    scratch_copy,
    text_for_llvm,
    title_of,
)
from optpy.asm.prepare import names_architecture
from optpy.asm.write import convert_unnumbered
from optpy.errors import OptpyError, PassError, PipelineError, VerifyError
from optpy.ir import Function, Module
from optpy.native import NativeError, Reply, convert, helpers
from optpy.passapi import Context
from optpy.pipeline.llvm.dependencies import DependencyGuard
from optpy.pipeline.llvm.live_on_call import LiveOnCallGuard
from optpy.pipeline.llvm.pass_guard import OptnoneGuard, PassGuard
from optpy.pipeline.llvm.processor import apply_processor, chosen_processor
from optpy.pipeline.llvm.vtable_ranges import VtableRangeGuard
from optpy.pipeline.settings_for_llvm import LLVMSettings

if TYPE_CHECKING:
    from optpy.pipeline.llvm.catalog import LLVMPass


def run_together(passes: Sequence[LLVMPass], context: Context, compares: bool) -> list[str]:
    """Run the passes on the context's module, and name those that changed it.

    Without `compares`, a change is attributed to all of them, which saves a print after each.
    """
    module = context.module
    edits = not all(each.only_prints for each in passes)
    was_edited = edits and _upgrade_loops(module, context)
    was_edited |= edits and _apply_processor_flags(module, context)
    offered: list[PassGuard] = [OptnoneGuard()] if context.flag("ignore-optnone") else []
    if edits:
        offered += [LiveOnCallGuard(), DependencyGuard(), VtableRangeGuard()]
    guards = [guard for guard in offered if guard.is_needed(module)]
    # Printers such as `print<cost-model>` go by the processor too, but must not edit the module.
    prints_for_processor = not edits and any(map(context.strings, ("mcpu", "mattr")))
    try:
        if any(isinstance(guard, LiveOnCallGuard) for guard in guards):
            _refuse_wrappers(passes[0].llvm)
        sent = scratch_copy(module) if guards or prints_for_processor else module
        if prints_for_processor:
            _apply_processor_flags(sent, context)
        for guard in guards:
            guard.apply(sent)
        text, changes = _call(passes, sent, context, compares or bool(guards))
        if edits and any(changes):
            result = module_from_llvm(text, module.name)
            for guard in reversed(guards):
                guard.undo(result)
            replace_contents(module, result)
    except VerifyError as error:
        hint = "; -verify-each names the pass that broke it"
        raise VerifyError(f"the module is broken before {_names(passes)}{hint}: {error}") from None
    except PassError as error:
        raise PassError(f"cannot run {_names(passes)} on {title_of(module)}: {error}") from None
    changes[0] |= was_edited
    return [each.name for each, changed in zip(passes, changes, strict=True) if changed and edits]


def skipped_as_optnone(passes: Sequence[LLVMPass], context: Context) -> list[Function]:
    """The functions that LLVM skips silently, which leaves users wondering why nothing changed."""
    if context.flag("ignore-optnone") or all(each.only_prints for each in passes):
        return []
    definitions = (each for each in context.module.functions if not each.is_declaration)
    return [each for each in definitions if "optnone" in each.attributes.function]


def _refuse_wrappers(llvm: LLVMSettings) -> None:
    """These flags let the Attributor edit a local copy of a function whose linkage protects it."""
    for flag in (*llvm.flags, *llvm.opt_flags):
        if re.fullmatch(r"-attributor-allow-\w+-wrappers(=(1|true|True|TRUE)?)?", flag):
            raise PassError(f"with {flag}, LLVM could drop a 'liveoncall' argument")


def _upgrade_loops(module: Module, context: Context) -> bool:
    """LLVM's passes give a loop a new ID, and so orphan the accesses that name the old one."""
    kind = "llvm.mem.parallel_loop_access"
    functions = [each for each in module.functions if each.may_attach(kind)]
    if functions:
        from optpy.transforms.loop_upgrade import upgrade_loop_metadata

        return sum(upgrade_loop_metadata(each, context.warn) for each in functions) > 0
    return False


def _apply_processor_flags(module: Module, context: Context) -> bool:
    """As in opt, the attributes stay in the output, since the code that is made relies on them."""
    cpu, features = "".join(context.strings("mcpu")[-1:]), ",".join(context.strings("mattr"))
    if not cpu and not features:
        return False
    if not names_architecture(module.triple):
        context.warn("LLVM's passes ignore -mcpu and -mattr without a target; give -mtriple")
        return False
    try:
        processor = chosen_processor(module.triple, cpu, features)
    except PipelineError as error:
        context.warn(f"{error}; it is ignored")
        processor = chosen_processor(module.triple, "", features)
    return apply_processor(module, processor)


def _call(
    passes: Sequence[LLVMPass], module: Module, context: Context, compares: bool
) -> tuple[bytes, list[bool]]:
    text, changes = text_for_llvm(module), []
    for (runs_in_opt, llvm), group in groupby(passes, lambda each: (each.runs_in_opt, each.llvm)):
        entries, flags = [each.entry for each in group], _flags(llvm, context)
        if runs_in_opt:
            text, changed = _call_opt(llvm, entries, flags, text, context)
        else:
            text, changed = _call_llvmlite(entries, flags, text, context, compares)
        changes += changed
    return text, changes


def _flags(llvm: LLVMSettings, context: Context) -> list[str]:
    flags = [*llvm.flags, *llvm.shared_flags]
    for flag in llvm.remark_flags:
        from optpy.pipeline.llvm.flags import llvmlites_objection

        # Our own passes take Python's regular expressions, and LLVM takes only POSIX's.
        if llvmlites_objection(flag):
            context.warn(f"LLVM cannot read the expression in {flag}, so its passes ignore it")
        else:
            flags.append(flag)
    return flags


def _call_opt(
    llvm: LLVMSettings, pipelines: list[str], flags: list[str], data: bytes, context: Context
) -> tuple[bytes, list[bool]]:
    """opt infers the nesting of a whole pipeline from its first pass, so each runs on its own."""
    from optpy.asm.diagnostics import abridge
    from optpy.pipeline.llvm.installed_opt import run_in_opt
    from optpy.pipeline.llvm.opt_remarks import read_remarks

    listener = context._session.listener
    text, changes = convert_unnumbered(data, True, "text"), []
    for pipeline in pipelines:
        written, messages, remarks = run_in_opt(llvm, flags, pipeline, text, listener.records())
        if messages:
            context.report(messages)
        for remark in read_remarks(remarks):
            listener.record(remark)
        try:
            # Our reader takes only what llvmlite prints, and opt may be another build.
            before, text = text, convert(written).value
        except NativeError as failure:
            cause = abridge(failure.message)
            raise PassError(f"llvmlite cannot read what {llvm.opt} wrote: {cause}") from None
        changes.append(text != before)
    return text, changes


def _call_llvmlite(
    entries: list[str], flags: list[str], data: bytes, context: Context, compares: bool
) -> tuple[bytes, list[bool]]:
    module = context.module
    call: Callable[..., Reply] = helpers.call
    if flags:
        from optpy.pipeline.llvm.flags import call_apart

        call = call_apart
    name = os.fsencode(os.path.basename(module.name))
    triple = module.triple.encode("utf-8", "surrogateescape")
    try:
        reply = call("passes.run", data, name, triple, _cwd(), entries, compares, flags)
    except NativeError as failure:
        raise _explained(failure, data) from None
    if "warning: ignoring " in reply.messages:
        convert_unnumbered(data, True, "nothing")  # The parser stripped invalid debug info.
    if reply.messages:
        context.report(reply.messages)
    result: tuple[bytes, list[bool]] = reply.value
    return result


def _explained(failure: NativeError, data: bytes) -> OptpyError:
    from optpy.asm.diagnostics import abridge

    if failure.stage in ("parse", "verify"):
        convert_unnumbered(data, True, "nothing")  # This raises it with a source location.
    what = "left a broken module" if failure.stage == "result" else "failed"
    return PassError(f"LLVM {what}: {abridge(failure.message)}")


def _cwd() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""


def _names(passes: Sequence[LLVMPass]) -> str:
    return f"'{','.join(each.name for each in passes)}'"
