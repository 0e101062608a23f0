"""The operation that runs LLVM's own passes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from ctypes import c_int, c_void_p

from optpy.native.binding import ParsedModule, call, encode
from optpy.native.targets import target_machine

_LEVELS_THAT_VECTORIZE = (2, 3)
# This flag belongs to the opt tool and not to LLVM's libraries, so we act on it ourselves.
_NO_UNROLLING = "-disable-loop-unrolling"


def try_flags(flags: Sequence[str]) -> Iterator[None]:
    """LLVM reports a wrong value on standard error. It passes over an unknown flag in silence."""
    set_flags(flags)
    yield None


def run(
    data: bytes,
    name: bytes,
    triple: bytes,
    cwd: str,
    entries: Sequence[str],
    compares: bool,
    flags: Sequence[str] = (),
) -> Iterator[tuple[bytes, list[bool]]]:
    """The text after the passes, and whether each changed it.

    An entry is llvmlite's name for a pass, or `default:2` or `function:2` for a pipeline and its
    level. Telling which pass made a change costs a print after each. Without `compares`, all
    count as having changed it if the text differs from `data`. LLVM's `flags` stay set for as long
    as the process lives.
    """
    set_flags(flags)
    with ExitStack() as cleanup:
        module = ParsedModule(data)
        cleanup.callback(module.dispose)
        module.verify()
        call("SetModuleName", None, module.handle, name)
        machine = target_machine(triple)
        cleanup.callback(call, "DisposeTargetMachine", None, machine)
        with suppress(OSError):
            os.chdir(cwd)  # The DOT printers write files, and the caller may have moved.
        text, changes = module.text() if compares else data, []
        for entry in entries:
            run_entry(module, machine, entry, unrolls=_NO_UNROLLING not in flags)
            if compares:
                before, text = text, module.text()
                changes.append(text != before)
        if not compares:
            text = module.text()
            changes = [_after_first_line(text) != _after_first_line(data)] * len(entries)
        module.verify("result")
        yield text, changes


def run_entry(module: ParsedModule, machine: c_void_p, entry: str, unrolls: bool = True) -> None:
    kind, _, digit = entry.partition(":")
    level = int(digit or 2)
    if kind == "function":
        for function in _definitions(module):
            with _builder(machine, level, unrolls) as builder:
                manager = _make("buildFunctionSimplificationPipeline", builder, level)
                call("RunNewFunctionPassManager", None, manager, function, builder)
                call("DisposeNewFunctionPassManger", None, manager)
        return
    with _builder(machine, level, unrolls) as builder:
        if kind == "default":
            manager = _make("buildPerModuleDefaultPipeline", builder, level)
        else:
            manager = _make("CreateNewModulePassManager")
            call(f"module_Add{kind}", None, manager)
        call("RunNewModulePassManager", None, manager, module.handle, builder)
        call("DisposeNewModulePassManger", None, manager)


def set_flags(flags: Sequence[str]) -> None:
    for flag in flags:
        if flag != _NO_UNROLLING:
            call("SetCommandLine", None, b"LLVM", encode(flag))


@contextmanager
def _builder(machine: c_void_p, level: int, unrolls: bool) -> Iterator[c_void_p]:
    """A builder cannot be reused: llvmlite leaves it with dangling callbacks after a run."""
    options = _make("CreatePipelineTuningOptions")
    for vectorizer in ("Loop", "SLP"):
        call(f"PTOSet{vectorizer}Vectorization", None, options, level in _LEVELS_THAT_VECTORIZE)
    call("PTOSetLoopUnrolling", None, options, unrolls)
    builder = _make("CreatePassBuilder", machine, options)
    yield builder
    call("DisposePassBuilder", None, builder)
    call("DisposePipelineTuningOptions", None, options)


def _definitions(module: ParsedModule) -> list[c_void_p]:
    iterator, found = _make("ModuleFunctionsIter", module.handle), []
    while function := _make("FunctionsIterNext", iterator):
        if not call("IsDeclaration", c_int, function):
            found.append(function)
    call("DisposeFunctionsIter", None, iterator)
    return found


def _make(name: str, *arguments: object) -> c_void_p:
    return c_void_p(call(name, c_void_p, *arguments))


def _after_first_line(text: bytes) -> bytes:
    return text.partition(b"\n")[2]
