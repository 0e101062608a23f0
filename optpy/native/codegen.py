"""The operation that runs LLVM's code generator."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_size_t, c_void_p, string_at

from optpy.native.binding import ParsedModule, call, decode, take_string
from optpy.native.failure import NativeError
from optpy.native.targets import target_machine


def emit(data: bytes, is_object: bool, settings: tuple[bytes, ...]) -> Iterator[bytes]:
    """An object file, or assembly. `settings` are the arguments of `target_machine`."""
    with ExitStack() as cleanup:
        module = ParsedModule(data)
        cleanup.callback(module.dispose)
        module.verify()
        machine = target_machine(*settings)
        if not machine:
            raise NativeError("target", "llvmlite has no such target")
        cleanup.callback(call, "DisposeTargetMachine", None, machine)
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
