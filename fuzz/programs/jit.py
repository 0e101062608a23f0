"""Run a program with llvmlite's JIT. This belongs in a sandbox: the program may do anything."""

from __future__ import annotations

import ctypes
import random
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding

_RANDOM = random.Random(0)
INPUTS = [(_RANDOM.getrandbits(64), _RANDOM.getrandbits(64)) for _ in range(6)]
_TRACE_CELLS = 1024

_RUNTIME = Path(__file__).with_name("runtime.ll")
_EXPORTED = re.compile(r"^(?:define (?!internal).*? @(\w+)\(|@(\w+) = (?:global|constant))", re.M)

# The code generator acts on this too: it drops an unused `memory(none)` call that would throw.
_EFFECTS = re.compile(r" (?:memory\([^)]*\)|readnone\b|readonly\b)")
_TRIPLE = re.compile(r"^target triple = .*", re.M)
_DEBUG_RECORD = re.compile(r"^ *#dbg_.*\n", re.M)
_HEAP = re.compile(r"@(malloc|calloc|free)\(")
# Whatever a register holds might pass for the right value.
_POISON = re.compile(r'\b(i64(?: "?\w+"?)*) poison\b')


def execute(text: str, dirt: int) -> list[int] | str:
    """What the program is seen to do on some fixed inputs, or why LLVM refuses it.

    Uninitialized memory is filled with the byte `dirt`, and `poison` is made of it.
    """
    runtime = _runtime()
    text = _TRIPLE.sub(f'target triple = "{host()[0]}"', runnable(text, dirt))
    with binding.create_context() as context:
        try:
            engine = _compile(text, context)
        except RuntimeError as error:
            return str(error)
        with engine:
            main, dump = map(engine.get_function_address, ("main", "dump"))
            if not main or not dump:
                return "@main or @dump is missing"
            runtime.reset(dirt)
            engine.run_static_constructors()
            for x, y in INPUTS:
                runtime.run(main, dump, x, y)
    count = runtime.traced.value
    return [*runtime.trace[: min(count, _TRACE_CELLS)], count]


def runnable(text: str, dirt: int) -> str:
    """The text with dirty memory and `poison`, and with no claims for the code generator."""
    text = _EFFECTS.sub(' "ignored"', text).replace(" tail call ", " call ")
    return _POISON.sub(rf"\1 {dirt * 0x01010101}", _HEAP.sub(r"@dirty_\1(", text))


@cache
def host() -> tuple[str, str]:
    """The triple and the data layout."""
    machine = _machine()
    return machine.triple, str(machine.target_data)


def runtime_object() -> bytes:
    """The runtime as an object file, which an `lli` of any version can load."""
    text = _RUNTIME.read_text()
    with binding.create_context() as context, binding.parse_assembly(text, context) as module:
        return bytes(_machine().emit_object(module))


class _Runtime:
    def __init__(self) -> None:
        binding.load_library_permanently(
            "libc++abi.dylib" if sys.platform == "darwin" else "libstdc++.so.6"
        )
        text = _RUNTIME.read_text()
        self._engine = _compile(text, binding.create_context())
        address = self._engine.get_global_value_address
        for function, variable in _EXPORTED.findall(text):
            binding.add_symbol(function or variable, address(function or variable))
        word, pointer = ctypes.c_uint64, ctypes.c_void_p
        self.reset = ctypes.CFUNCTYPE(None, ctypes.c_uint8)(address("reset"))
        self.run = ctypes.CFUNCTYPE(None, pointer, pointer, word, word)(address("run"))
        self.trace = (word * _TRACE_CELLS).from_address(address("trace"))
        self.traced = word.from_address(address("traced"))


@cache
def _runtime() -> _Runtime:
    return _Runtime()


def _machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(opt=0, jit=True)


def _compile(text: str, context: Any) -> Any:
    module = binding.parse_assembly(text, context)
    try:
        module.verify()
        # The parser strips debug info that is not valid.
        if "!DICompileUnit(" in text and "!DICompileUnit(" not in str(module):
            raise RuntimeError("the debug info is not valid")
    except RuntimeError:
        module.close()
        raise
    if "#dbg_" in text:
        # With a debug record in force, LLVM's `-O0` code generator may put a reload in front of a
        # landing pad's label, where it never runs.
        module.close()
        module = binding.parse_assembly(_DEBUG_RECORD.sub("", text), context)
    engine = binding.create_mcjit_compiler(module, _machine())
    engine.finalize_object()
    return engine
