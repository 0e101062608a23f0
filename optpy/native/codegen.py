"""The operations that run LLVM's code generator."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p, string_at

from optpy.native.binding import ParsedModule, call, decode, encode, take_string
from optpy.native.failure import NativeError
from optpy.native.passes import run_entry
from optpy.native.targets import data_layout, target_machine

# From LLVM's `Triple::ObjectFormatType`.
_OBJECT_FORMATS = {1: "COFF", 3: "ELF", 5: "MachO", 7: "Wasm"}


def describe_target(triple: str, abi: str) -> Iterator[tuple[str, str]]:
    """Its object format, which is empty for the rarer ones, and its data layout."""
    layout = next(data_layout(encode(triple), abi))
    if not layout:
        raise NativeError("target", f"llvmlite has no code generator for the target {triple}")
    object_format = call("GetTripleObjectFormat", c_int, encode(triple))
    yield _OBJECT_FORMATS.get(object_format, ""), decode(layout)


def emit(data: bytes, is_object: bool, triple: str, settings: dict[str, str]) -> Iterator[bytes]:
    """An object file, or assembly. `settings` are arguments of `target_machine`."""
    with ExitStack() as cleanup:
        module = ParsedModule(data)
        cleanup.callback(module.dispose)
        module.verify()
        call("SetTarget", None, module.handle, encode(triple))
        layout = next(data_layout(encode(triple), settings["abi"]))
        call("SetDataLayout", None, module.handle, layout)
        machine = target_machine(encode(triple), **settings)
        cleanup.callback(call, "DisposeTargetMachine", None, machine)
        # Like `clang -c`, run what even -O0 must: split coroutines and inline `alwaysinline`.
        run_entry(module, machine, "default:0")
        call("InitializeAllAsmPrinters", None)
        call("InitializeNativeAsmParser", None)
        call("SetTargetMachineAsmVerbosity", None, machine, True)
        error = c_char_p()
        arguments = machine, module.handle, is_object, byref(error)
        buffer = c_void_p(call("TargetMachineEmitToMemory", c_void_p, *arguments))
        if not buffer:
            raise NativeError("emit", decode(take_string(error)))
        cleanup.callback(call, "DisposeMemoryBuffer", None, buffer)
        start = call("GetBufferStart", c_void_p, buffer)
        yield string_at(start, call("GetBufferSize", c_size_t, buffer))
