"""The few entry points of llvmlite's shared library that every run needs.

They are called directly, not through `llvmlite.binding`: importing that takes five times as
long as loading the library, and it wants UTF-8 `str` where IR files are arbitrary bytes.
"""

from __future__ import annotations

import os
import sys
from ctypes import CDLL, byref, c_bool, c_char_p, c_size_t, c_void_p, string_at
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from optpy.native.failure import NativeError, describe, shortage

_FILE_NAMES = {"darwin": "libllvmlite.dylib", "win32": "llvmlite.dll"}


@cache
def load() -> CDLL:
    package = PathFinder.find_spec("llvmlite")
    if package is None or package.origin is None:
        raise NativeError("system", "llvmlite is not installed")
    name = _FILE_NAMES.get(sys.platform, "libllvmlite.so")
    try:
        if sys.platform == "win32":
            import llvmlite  # noqa: F401  Importing it registers the folder of the DLLs it needs.
        return CDLL(os.path.join(os.path.dirname(package.origin), "binding", name))
    except OSError as error:
        cause = shortage(describe(error)) or error
        raise NativeError("system", f"cannot load llvmlite: {cause}") from error


def call(name: str, result: Any, *arguments: Any) -> Any:
    """Call `LLVMPY_<name>`. Indexing gives a new prototype, so llvmlite's is left untouched."""
    function = load()[f"LLVMPY_{name}"]
    function.restype = result
    return function(*arguments)


def take_string(pointer: c_char_p) -> bytes:
    data = pointer.value or b""
    call("DisposeString", None, pointer)
    return data


def decode(message: bytes) -> str:
    return message.decode("utf-8", "replace")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class ParsedModule:
    """A module in a context of its own, because named types leak between modules that share one.

    Modules that are to be linked must share one: give the first as `beside`, and dispose only it.
    """

    def __init__(
        self, data: bytes, is_bitcode: bool = False, beside: ParsedModule | None = None
    ) -> None:
        self._context: c_void_p = (
            beside._context if beside else c_void_p(call("ContextCreate", c_void_p))
        )
        error = c_char_p()
        if is_bitcode:
            size = c_size_t(len(data))
            module = call("ParseBitcode", c_void_p, self._context, data, size, byref(error))
        else:
            module = call("ParseAssembly", c_void_p, self._context, data, byref(error))
        if error or not module:
            if beside is None:
                self.dispose()
            raise NativeError("parse", decode(take_string(error)))
        self.handle = c_void_p(module)

    def verify(self, stage: str = "verify") -> None:
        diagnostic = c_char_p()
        is_broken = call("VerifyModule", c_bool, self.handle, byref(diagnostic))
        if is_broken:
            raise NativeError(stage, decode(diagnostic.value or b""))

    def text(self) -> bytes:
        printed = c_char_p()
        call("PrintModuleToString", None, self.handle, byref(printed))
        if not printed:  # llvmlite's copy of the text failed. It must not pass for an empty module.
            raise MemoryError
        text = take_string(printed)
        # LLVM does not escape these strings, and a NUL in one ends llvmlite's copy in mid-line.
        if text and not text.endswith(b"\n"):
            where = "an attribute's name, a gc's name or the target triple"
            raise NativeError("print", f"LLVM cannot print a NUL (\\00) in {where}")
        return text

    def bitcode(self) -> bytes:
        start, size = c_void_p(), c_size_t()
        call("WriteBitcodeToString", None, self.handle, byref(start), byref(size))
        if not start:
            raise MemoryError
        data = string_at(start, size.value)
        call("DisposeString", None, start)
        return data

    def dispose(self) -> None:
        call("ContextDispose", None, self._context)
