"""Verifying a module in a fork, while the helper already prints it.

This is for valid modules. If anything is amiss, `modules.convert` runs, and has the last word.
"""

from __future__ import annotations

from collections.abc import Iterator

from optpy.native.binding import ParsedModule
from optpy.native.buffered_print import print_buffered
from optpy.native.modules import has_current_debug_info, parse_text
from optpy.native.passes import set_flags
from optpy.support.processes import Process


def convert(data: bytes, is_bitcode: bool) -> Iterator[bytes | None]:
    """The text of the module, or None if it may not be what `modules.convert` would give."""
    # With current debug info, the parser's upgrade is nothing but a run of the verifier.
    skips_upgrade = b"Debug Info Version" in data if is_bitcode else has_current_debug_info(data)
    set_flags([f"-disable-auto-upgrade-debug-info={skips_upgrade}"])
    try:
        module = ParsedModule(data, is_bitcode=True) if is_bitcode else parse_text(data)
    finally:
        set_flags(["-disable-auto-upgrade-debug-info=false"])
    verifier = Process(lambda _: module.verify())
    try:
        text = print_buffered(module)
        # Bitcode shows its flags only once it is printed.
        needed_upgrade = is_bitcode and skips_upgrade and not has_current_debug_info(text)
        yield text if verifier.wait() == 0 and not needed_upgrade else None
    finally:
        verifier.stop()
        module.dispose()
