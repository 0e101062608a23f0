"""Operations that ask LLVM about itself and its targets."""

from __future__ import annotations

from collections.abc import Iterator
from ctypes import byref, c_char_p, c_uint, c_void_p

from optpy.native.binding import call, decode, encode, take_string


def version() -> Iterator[str]:
    packed = call("GetVersionInfo", c_uint)
    yield f"{packed >> 16}.{packed >> 8 & 255}.{packed & 255}"


def data_layout(triple: bytes, abi: str = "") -> Iterator[bytes]:
    """The layout of a triple's target; empty if LLVM has no such target."""
    machine = target_machine(triple, abi=abi)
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


def host_triple() -> Iterator[str]:
    yield _string_from("GetProcessTriple")


def host_processor() -> Iterator[tuple[str, str]]:
    """This machine's CPU, and its features in an order that does not depend on LLVM's hashing."""
    features = sorted(_string_from("GetHostCPUFeatures").split(","))
    yield _string_from("GetHostCPUName"), ",".join(features)


def check_cpu(triple: str, cpu: str) -> Iterator[None]:
    """LLVM complains on standard error if the target has no such CPU."""
    call("DisposeTargetMachine", None, target_machine(encode(triple), cpu))
    yield None


def target_machine(
    triple: bytes,
    cpu: str = "",
    features: str = "",
    relocation_model: str = "default",
    code_model: str = "default",
    abi: str = "",
) -> c_void_p:
    """Null if LLVM has no such target. The caller disposes of it."""
    for part in ("TargetInfos", "Targets", "TargetMCs"):
        call(f"InitializeAll{part}", None)
    target = c_void_p(call("GetTargetFromTriple", c_void_p, triple, byref(c_char_p())))
    level, prints_machine_code, is_jit = 2, 0, 0
    models = encode(relocation_model), encode(code_model)
    settings = (
        encode(cpu),
        encode(features),
        level,
        *models,
        prints_machine_code,
        is_jit,
        encode(abi),
    )
    return target and c_void_p(call("CreateTargetMachine", c_void_p, target, triple, *settings))


def _string_from(name: str) -> str:
    text = c_char_p()
    call(name, None, byref(text))
    return decode(take_string(text))
