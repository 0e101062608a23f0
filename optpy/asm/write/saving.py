"""From a module to the bytes that opt would write, by way of LLVM."""

from __future__ import annotations

from collections.abc import Callable

from optpy.asm.read import Source, source_of
from optpy.asm.write.writer import is_as_read, write_unnumbered
from optpy.errors import OptpyError, OutputError, VerifyError
from optpy.ir import Module
from optpy.ir.names import quote
from optpy.native import NativeError, convert
from optpy.support.tracing import trace

_HEADER_LINES = (b"; ModuleID = ", b"source_filename = ")
_DROPPED_DEBUG_INFO = "warning: ignoring "


def write_module(
    module: Module, *, verify: bool = True, bitcode: bool = False, is_ours: bool = False
) -> bytes:
    """`is_ours` says that only our own passes have edited the module since LLVM printed it."""
    if bitcode:
        return convert_unnumbered(unnumbered_bytes(module), verify, "bitcode")
    source = source_of(module)
    if source is not None and is_as_read(module):
        return with_header(module, source.text.encode("latin-1"))
    if source is not None and is_ours and (source.is_verified or not verify):
        from optpy.asm.write.direct import NeedsLLVM

        try:
            return write_directly(module, source, verify)
        except (NeedsLLVM, OptpyError) as cause:
            # If LLVM refused the excerpt, it now sees the whole module, and has the last word.
            trace(f"round trip of the whole result: {cause}")
    return with_header(module, convert_unnumbered(unnumbered_bytes(module), verify, "text"))


def write_directly(module: Module, source: Source, verify: bool = True) -> bytes:
    """Raises `NeedsLLVM` if the module is beyond `optpy.asm.write.direct`."""
    from optpy.asm.write.direct.module_text import ModuleText

    parts, texts = ModuleText(module, source), list[bytes]()
    convert_unnumbered(parts.excerpt(), verify, "nothing", lambda: texts.extend(parts.text()))
    return b"".join([with_header(module, texts[0]), *texts[1:]])


def verify_with_llvm(module: Module) -> None:
    source = source_of(module)
    if not (source is not None and source.is_verified and is_as_read(module)):
        convert_unnumbered(unnumbered_bytes(module), True, "nothing")


def unnumbered_bytes(module: Module) -> bytes:
    return write_unnumbered(module).encode("latin-1")


def convert_unnumbered(
    unnumbered: bytes, verify: bool, result: str, meanwhile: Callable[[], object] | None = None
) -> bytes:
    """`result` is `text`, `bitcode` or `nothing`."""
    try:
        reply = convert(unnumbered, verify=verify, result=result, meanwhile=meanwhile)
    except NativeError as failure:
        raise _output_error(unnumbered, failure) from None
    # The parser strips invalid debug info with a warning. On the way out, that is a failure.
    if verify and _DROPPED_DEBUG_INFO in reply.messages:
        complaint = reply.messages.partition(_DROPPED_DEBUG_INFO)[0] or reply.messages
        raise _output_error(unnumbered, NativeError("verify", complaint))
    converted: bytes = reply.value
    return converted


def with_header(module: Module, text: bytes) -> bytes:
    """Replace the first lines, in which llvmlite calls every module `<string>`."""
    start = 0
    for prefix in _HEADER_LINES:
        if text.startswith(prefix, start):
            start = text.index(b"\n", start) + 1
    header = "" if "\n" in module.name or "\r" in module.name else f"; ModuleID = '{module.name}'\n"
    if module.source_filename:
        header += f"source_filename = {quote(module.source_filename)}\n"
    return b"".join([header.encode("utf-8", "surrogateescape"), memoryview(text)[start:]])


def _output_error(unnumbered: bytes, failure: NativeError) -> OptpyError:
    from optpy.asm.diagnostics import abridge, locate, place_at, syntax_error

    if failure.stage == "parse":
        offset, complaint = syntax_error(unnumbered, failure)
        place = place_at(unnumbered, offset)
        complaint += f"\n  {place.line[:400]}"
        owner = place.owner
    elif failure.stage == "verify":
        complaint, found = abridge(failure.message), locate(unnumbered, failure.message)
        owner = found.owner if found else ""
    else:
        return OutputError(f"LLVM failed on the result: {abridge(failure.message)}")
    return VerifyError(f"in {owner}: {complaint}" if owner else complaint)
