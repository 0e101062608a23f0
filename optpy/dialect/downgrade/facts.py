"""Drop the flags, attributes and metadata that an older LLVM lacks, or give them the old form."""

from __future__ import annotations

import re

from optpy.asm.lexer import WORD_END
from optpy.dialect.downgrade.module_text import ModuleText, items, line_of
from optpy.dialect.text import SINCE, added_after

_ARGUMENTS = r"(?:\((?:[^()]++|\([^()]*+\))*+\))?"
_FAST_MATH = "(?: (?:afn|arcp|contract|fast|ninf|nnan|nsz|reassoc))"
_FLAG = rf"(?: (?:inbounds|nusw|nuw|nsw)|{_FAST_MATH})"
# The index is a set of two bits, for reading and writing.
_ACCESSES = ("none", "read", "write", "readwrite")
_OLD_ACCESSES = ("readnone", "readonly", "writeonly", "")
# The location that included each newer one. The empty name stands for all other memory.
_SPLIT_FROM = {"errnomem": "", "target_mem0": "inaccessiblemem", "target_mem1": "inaccessiblemem"}
# A string attribute, the version that brought it, and an older one that asks for no less.
_STRING_ATTRIBUTES = (
    ('"frame-pointer"="non-leaf-no-reserve"', 22, '"frame-pointer"="non-leaf"'),
    ('"frame-pointer"="reserved"', 19, '"frame-pointer"="all"'),
    ('"branch-target-enforcement"', 19, '"branch-target-enforcement"="true"'),
    ('"branch-protection-pauth-lr"', 19, '"branch-protection-pauth-lr"="true"'),
    ('"guarded-control-stack"', 19, '"guarded-control-stack"="true"'),
)
# Bundles of `llvm.assume`. An older LLVM refuses a variable number of dereferenceable bytes, and
# takes the bytes to be dereferenceable even after they are freed.
_ASSUMPTIONS = {'"separate_storage"': 16, '"dereferenceable"': 22}


def rewrite_facts(text: ModuleText) -> None:
    _drop_flags_and_attributes(text)
    _respell_attributes(text)
    # LLVM refuses a group without attributes.
    if empty := re.findall(r"\nattributes (#\d+) = \{ +\}", text.code):
        groups = "|".join(empty)
        text.in_code(rf"\nattributes (?:{groups}) = .*| (?:{groups})\b", "")
    _rewrite_attachments(text)
    _ignore_assumptions(text)


def _drop_flags_and_attributes(text: ModuleText) -> None:
    for fact in added_after(text.version, "facts"):
        opcode, _, word = fact.rpartition("-")
        if word not in text.tokens:
            continue
        if not opcode:
            text.everywhere(rf" {word}{WORD_END}{_ARGUMENTS}", "")
        elif opcode in text.tokens:
            text.everywhere(rf"( {opcode}{_FLAG}*?) {word}(?= )", r"\1")
    if text.version < 20:  # That version allowed fast-math flags on structs.
        text.in_code(rf"( (?:call|phi|select)){_FAST_MATH}++(?=(?: \w+{_ARGUMENTS})* \{{)", r"\1")
        text.in_code(rf"( select){_FAST_MATH}++(?= i1 [^,\n]*, \{{)", r"\1")


def _respell_attributes(text: ModuleText) -> None:
    if text.version < SINCE["captures"]:
        text.code = text.code.replace(" captures(none)", " nocapture")
        text.in_code(r" captures\([^()]*\)", "")
    if text.version < SINCE["skipprofile"]:
        text.in_code(rf" skipprofile{WORD_END}", " noprofile")
    text.in_code(r" memory\(([^()]*)\)", lambda found: _memory(found[1], text.version))
    for new, since, old in _STRING_ATTRIBUTES:
        if text.version < since and text.has_string(new.partition("=")[0]):
            new, old = ("=".join(map(text.placeholder, each.split("="))) for each in (new, old))
            text.code = text.code.replace(f" {new} ", f" {old} ")


def _memory(listed: str, version: int) -> str:
    """An attribute that allows at least the accesses in `memory(listed)`."""
    pairs = [item.rpartition(": ") for item in items(listed)]
    stated = {location: _ACCESSES.index(access) for location, _, access in pairs}
    locations = ("", "argmem", "inaccessiblemem", *_SPLIT_FROM)
    accesses = {location: stated.get(location, stated.get("", 0)) for location in locations}
    for location, whole in _SPLIT_FROM.items():
        if version < SINCE[location]:
            accesses[whole] |= accesses.pop(location)
    other = accesses.pop("")
    if version >= SINCE["memory"]:
        parts = [f"{where}: {_ACCESSES[how]}" for where, how in accesses.items() if how != other]
        return f" memory({', '.join([_ACCESSES[other]] * bool(other or not parts) + parts)})"
    arguments, inaccessible = accesses.values()
    old = ("", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly")
    where = "" if other else old[bool(arguments) + 2 * bool(inaccessible)]
    how = _OLD_ACCESSES[other | arguments | inaccessible]
    return "".join(f" {word}" for word in (where, how) if word)


def _rewrite_attachments(text: ModuleText) -> None:
    for kind in added_after(text.version, "kinds"):
        if f"!{kind}" in text.tokens:
            text.in_code(rf", !{re.escape(kind)} !\d+", "")
    if text.version < 17:
        text.in_code(r", !(?:align|nonnull|range) !\d+", _unless_speculative)
    if text.version < 19 and text.has_string('"expected"'):
        weights, expected = map(text.placeholder, ('"branch_weights"', '"expected"'))
        text.nodes = text.nodes.replace(f"!{weights}, !{expected}", f"!{weights}")
    if text.has_string('"unknown"'):
        head = text.placeholder('"unknown"')
        if unknown := re.findall(rf"\n(!\d+) = !\{{!{head}", text.nodes):
            text.in_code(rf",? !prof (?:{'|'.join(unknown)})\b", "")
    if text.version < 16 and text.has_string('"PIC Level"'):
        # The linker refuses a module flag whose behavior differs from that in its own modules.
        level = text.placeholder('"PIC Level"')
        text.nodes = text.nodes.replace(f"i32 8, !{level}", f"i32 7, !{level}")


def _ignore_assumptions(text: ModuleText) -> None:
    for tag, since in _ASSUMPTIONS.items():
        if text.version < since and text.has_string(tag):
            new, old = map(text.placeholder, (tag, '"ignore"'))
            text.code = text.code.replace(f" {new}(", f" {old}(")


def _unless_speculative(attachment: re.Match[str]) -> str:
    """A value that breaks the promise is poison for LLVM 22, but was undefined behavior."""
    line = line_of(attachment)
    return attachment[0] if ", !noundef " in line and "<" not in line else ""
