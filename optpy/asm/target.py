"""The triple and the data layout, settled before parsing because default alignments follow."""

from __future__ import annotations

import re

from optpy.asm.rewrites import Rewrite
from optpy.errors import InputError
from optpy.ir.names import quote
from optpy.native import shared_worker

_COMMON_ARCHITECTURES = (b"x86_64", b"aarch64", b"arm", b"i386", b"i686", b"riscv", b"wasm")
_GAP = rb"(?:\s+|;[^\n]*|/\*(?s:.*?)\*/)*+"
_DIRECTIVE = re.compile(
    rb'%b(?:target\s+(triple|datalayout)|source_filename)\s*=\s*"([^"]*)"' % _GAP
)


def stated_target(data: bytes) -> tuple[dict[bytes | None, bytes], int]:
    """The `triple` and the `datalayout` that the text opens with, and where those lines end."""
    stated: dict[bytes | None, bytes] = {}
    end = 0
    while found := _DIRECTIVE.match(data, end):
        stated[found[1]], end = found[2], found.end()
    return stated, end


def target_rewrites(
    name: str, data: bytes, triple: str | None, data_layout: str | None
) -> list[Rewrite]:
    """Lines that override the text's own, and that infer a missing layout, as opt does."""
    stated, end = stated_target(data)
    lines = []
    if triple:
        triple = normalize_triple(triple)
        lines.append(f"target triple = {quote(triple)}")
    target = triple.encode() if triple else stated.get(b"triple")
    if not data_layout and not stated.get(b"datalayout") and target:
        data_layout = infer_data_layout(name, target)
    elif target and not target.startswith(_COMMON_ARCHITECTURES):
        infer_data_layout(name, target)  # Only to refuse an unknown architecture, as opt does.
    if data_layout:
        lines.append(f"target datalayout = {quote(data_layout)}")
    return [Rewrite(end, end, "".join(f"\n{line}\n" for line in lines).encode())] if lines else []


def infer_data_layout(name: str, triple: bytes) -> str:
    layout: bytes = shared_worker().call("targets.data_layout", triple).value
    architecture = triple.partition(b"-")[0].decode("utf-8", "replace")
    if not layout and architecture not in ("", "unknown") and _parts(triple)[0] == "unknown":
        raise InputError(f"unrecognized architecture '{architecture}' in the triple", path=name)
    return layout.decode()


def normalize_triple(triple: str) -> str:
    """Move each part to its place, as `-mtriple` does: `x86_64-linux` has no vendor."""
    architecture, *rest = triple.split("-")
    placed = [architecture]
    for part in rest:
        place = next(
            (slot for slot in range(len(placed), 4) if _fits(part, slot)),
            len(placed),
        )
        placed += ["unknown"] * (place - len(placed)) + [part or "unknown"]
    system = placed[2] if len(placed) > 2 else ""
    if system in ("windows", "win32") and len(placed) == 3:
        placed[2:] = ["windows", "msvc"]
    elif system.startswith(("mingw", "cygwin")):
        placed[2:] = ["windows", "gnu" if system.startswith("mingw") else "cygnus"]
    elif system == "win32":
        placed[2] = "windows"
    return "-".join(placed)


def _fits(part: str, slot: int) -> bool:
    if slot == 2 and part.startswith(("mingw", "cygwin")):
        return True
    return _parts(("unknown-" * slot + part).encode())[slot] != "unknown"


def _parts(triple: bytes) -> tuple[str, ...]:
    parts: tuple[str, ...] = shared_worker().call("targets.triple_parts", triple).value
    return parts
