"""Target triples in the normal form that opt gives to `-mtriple`."""

from __future__ import annotations

import re

from optpy.native import helpers

_ARCHITECTURE, _VENDOR, _SYSTEM, _ENVIRONMENT = _SLOTS = range(4)
# Systems that are spelled as Windows with an environment.
_ON_WINDOWS = {"mingw": "gnu", "cygwin": "cygnus", "msys": "cygnus"}
_OBJECT_FORMATS = ("xcoff", "coff", "elf", "goff", "macho", "wasm", "spirv")
_NEWEST_SHADER_MODEL = 9


def names_architecture(triple: str) -> bool:
    return triple.partition("-")[0] not in ("", "unknown")


def triple_parts(triple: bytes) -> tuple[str, ...]:
    """Architecture, vendor, system and environment, each `unknown` if LLVM does not know it."""
    parts: tuple[str, ...] = helpers.call("targets.triple_parts", triple).value
    return parts


def normalize_triple(triple: str) -> str:
    """Put the components in order, and use canonical names: `win32` is `windows-msvc`."""
    parts, object_format = _in_order(triple.split("-"))
    architecture, vendor, system, environment = (
        _canonical_name(part, slot)
        for slot, part in zip(_SLOTS, [*parts, "", "", ""], strict=False)
    )
    has_environment = bool(environment or object_format)
    if architecture and parts[1:3] == ["none", ""] and has_environment:
        parts[1:3] = ["", "none"]
    parts = [part or "unknown" for part in parts]
    if environment == "android":
        parts[_ENVIRONMENT] = re.sub("^androideabi", "android", parts[_ENVIRONMENT])
    elif (vendor, environment) == ("suse", "gnueabi"):
        parts[_ENVIRONMENT] = "gnueabihf"
    if system == "windows" or system in _ON_WINDOWS:
        named = _ON_WINDOWS.get(system) or (environment and parts[_ENVIRONMENT])
        rest = [part for part in (named, object_format) if part not in ("", "coff")]
        parts[_SYSTEM:] = ["windows", *(rest or ["msvc"])]
    if parts[_ARCHITECTURE] == "dxil":
        del parts[len(_SLOTS) :]
        if system == "shadermodel":
            found = re.match(r"shadermodel6\.(\d+|x\Z)", parts[_SYSTEM])
            minor = found[1].replace("x", str(_NEWEST_SHADER_MODEL)) if found else "0"
            parts[_ARCHITECTURE] = f"dxilv1.{minor}"
    return "-".join(parts)


def _in_order(parts: list[str]) -> tuple[list[str], str]:
    """The components in order, with empty strings for missing ones, and the object format."""
    object_format = _object_format(parts[4]) if len(parts) > len(_SLOTS) else ""
    settled = {slot for slot in _SLOTS[: len(parts)] if _canonical_name(parts[slot], slot)}
    # A system in `_ON_WINDOWS` can still be displaced by an earlier component.
    if _SYSTEM in settled and _canonical_name(parts[_SYSTEM], _SYSTEM) in _ON_WINDOWS:
        settled.remove(_SYSTEM)
    for slot in [slot for slot in _SLOTS if slot not in settled]:
        for place in [place for place in range(len(parts)) if place not in settled]:
            fits = bool(_canonical_name(parts[place], slot))
            if slot == _ENVIRONMENT and not fits:
                fits = bool(object_format := _object_format(parts[place]))
            if fits:
                parts = _moved(parts, place, slot, settled)
                settled.add(slot)
                break
    return parts, object_format


def _moved(parts: list[str], place: int, slot: int, settled: set[int]) -> list[str]:
    """Move one component to `slot`. Others shift right to the next gap, past `settled` ones."""
    free = [each for each in range(len(parts) + len(_SLOTS)) if each not in settled]
    loose = [parts[each] for each in free if each < len(parts)]
    start, goal = free.index(place), free.index(slot)
    pushes = [(each, "") for each in range(start, goal)]
    if goal < start:
        pushes, loose[start] = [(goal, loose[start])], ""
    for index, part in pushes:
        loose.insert(index, part)
        if "" in loose[index + 1 :]:
            del loose[loose.index("", index + 1)]
    placed = {each: parts[each] for each in settled} | dict(zip(free, loose, strict=False))
    return [placed[each] for each in sorted(placed)]


def _canonical_name(part: str, slot: int) -> str:
    """LLVM's name for `part` in this slot, or nothing if it does not belong there."""
    if slot == _SYSTEM and (name := next(filter(part.startswith, _ON_WINDOWS), "")):
        return name
    names = triple_parts(("unknown-" * slot + part).encode("utf-8", "surrogateescape"))
    # llvmlite normalizes first, and so gives a system such as `win32` an environment too.
    return names[slot] if set(names[:slot]) <= {"unknown"} and names[slot] != "unknown" else ""


def _object_format(part: str) -> str:
    return next(filter(part.endswith, _OBJECT_FORMATS), "")
