"""What LLVM's own configuration gives the suites under it: settings, features, substitutions."""

from __future__ import annotations

import errno
import os
import platform
import sys
from ctypes import byref, c_char_p, c_void_p
from functools import cache
from typing import Any

from optpy.native.binding import call, decode, take_string

# Each back end by its name in LLVM_TARGETS_TO_BUILD, with an architecture that it serves.
_BACK_ENDS = {
    "AArch64": "aarch64",
    "AMDGPU": "amdgcn",
    "ARM": "arm",
    "AVR": "avr",
    "BPF": "bpfel",
    "Hexagon": "hexagon",
    "Lanai": "lanai",
    "LoongArch": "loongarch64",
    "Mips": "mips",
    "MSP430": "msp430",
    "NVPTX": "nvptx64",
    "PowerPC": "ppc64",
    "RISCV": "riscv64",
    "Sparc": "sparc",
    "SPIRV": "spirv64",
    "SystemZ": "s390x",
    "VE": "ve",
    "WebAssembly": "wasm32",
    "X86": "x86_64",
    "XCore": "xcore",
}
_IS_WINDOWS = sys.platform == "win32"
_LIBRARY_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")

SUBSTITUTIONS = [
    ("%python", f'"{sys.executable}"'),
    ("%exeext", ".exe" * _IS_WINDOWS),
    ("%(?:shlib|plugin)ext", _LIBRARY_SUFFIX),
    (r"%lli\b", "lli"),
    *(
        (f"%errc_{name}", f"'{os.strerror(getattr(errno, name))}'")
        for name in ("EACCES", "EINVAL", "EISDIR", "ENOENT")
    ),
]


def describe_site(config: Any) -> None:
    """Fill in the settings that the suite has not set, and derive the features from the result."""
    for name, value in _settings().items():
        vars(config).setdefault(name, value)
    vars(config).setdefault("targets", frozenset(config.targets_to_build.split()))
    config.available_features = {*config.available_features, *_features(config)}


@cache
def _settings() -> dict[str, object]:
    text = c_char_p()
    call("GetDefaultTargetTriple", None, byref(text))
    triple = decode(take_string(text))
    call("InitializeAllTargetInfos", None)
    targets = [
        name
        for name, architecture in _BACK_ENDS.items()
        if call("GetTargetFromTriple", c_void_p, architecture.encode(), byref(c_char_p()))
    ]
    return {
        "host_triple": triple,
        "target_triple": triple,
        "host_os": platform.system(),
        "target_os": platform.system(),
        "host_arch": platform.machine(),
        "targets_to_build": " ".join(targets),
        "python_executable": sys.executable,
        "llvm_shlib_ext": _LIBRARY_SUFFIX,
        "llvm_use_sanitizer": "",
        "enable_assertions": False,
    }


def _features(config: Any) -> set[str]:
    triple = config.target_triple or ""
    architecture = triple.partition("-")[0].replace("arm64", "aarch64")
    has_own_target = any(each.startswith("target=") for each in config.available_features)
    holds = {
        f"system-{platform.system().lower()}": True,
        f"host={config.host_triple}": True,
        f"host-byteorder-{sys.byteorder}-endian": True,
        f"target={triple}": not has_own_target,
        f"target-{architecture}": not has_own_target and triple,
        "x86_64-linux": architecture == "x86_64" and "-linux" in triple,
        "x86_64-apple": architecture == "x86_64" and "-apple" in triple,
        "default_triple": triple,
        "native": triple == config.host_triple,
        "llvm-64-bits": sys.maxsize > 2**32,
        "symlinks": not _IS_WINDOWS,
        "non-root-user": sys.platform == "win32" or os.getuid() != 0,
    }
    registered = {f"{name.lower()}-registered-target" for name in config.targets}
    return registered | {feature for feature, is_true in holds.items() if is_true}
