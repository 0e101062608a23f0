"""Operations that ask LLVM about itself and its targets."""

from __future__ import annotations

from collections.abc import Iterator
from ctypes import byref, c_char_p, c_uint, c_void_p

from optpy.native.binding import call, decode, take_string


def version() -> Iterator[str]:
    packed = call("GetVersionInfo", c_uint)
    yield f"{packed >> 16}.{packed >> 8 & 255}.{packed & 255}"


def data_layout(triple: bytes) -> Iterator[bytes]:
    """The layout of a triple's target; empty if LLVM has no such target."""
    machine = target_machine(triple)
    if not machine:
        yield b""
        return
    layout = c_void_p(call("CreateTargetMachineData", c_void_p, machine))
    text = c_char_p()
    call("CopyStringRepOfTargetData", None, layout, byref(text))
    call("DisposeTargetData", None, layout)
    call("DisposeTargetMachine", None, machine)
    yield take_string(text)


def triple_parts(triple: bytes) -> Iterator[tuple[str, ...]]:
    """Architecture, vendor, system and environment, each `unknown` if LLVM does not know it."""
    parts = [c_char_p() for _ in range(4)]
    call("GetTripleParts", None, triple, *map(byref, parts))
    yield tuple(decode(take_string(part)) for part in parts)


def target_machine(
    triple: bytes, cpu: bytes = b"", features: bytes = b"", relocation_model: bytes = b"default"
) -> c_void_p:
    """Null if LLVM has no such target. The caller disposes of it."""
    for part in ("TargetInfos", "Targets", "TargetMCs"):
        call(f"InitializeAll{part}", None)
    target = c_void_p(call("GetTargetFromTriple", c_void_p, triple, byref(c_char_p())))
    settings = (cpu, features, 2, relocation_model, b"default", 0, 0, b"")
    return target and c_void_p(call("CreateTargetMachine", c_void_p, target, triple, *settings))
