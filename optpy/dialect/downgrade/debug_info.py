"""Debug info for an older LLVM: calls for records, and nodes without the newer fields."""

from __future__ import annotations

import re

from optpy.dialect.downgrade.module_text import ModuleText, items
from optpy.dialect.text import SINCE, added_after, intrinsic_since

_RECORDS_SINCE = 19
_VALUE = r"(?:[^,()\n]++|\([^()]*+\))*+"
# The start of a newer language's name, and the closest older language. The default is C.
_LANGUAGES = (
    ("ObjC_plus_plus", "ObjC_plus_plus"),
    ("ObjC", "ObjC"),
    ("C_plus_plus|CPP|OpenCL_CPP|HIP|HLSL|Metal|SYCL", "C_plus_plus_14"),
    ("Ada", "Ada95"),
    ("Assembly", "Mips_Assembler"),
    ("Fortran", "Fortran08"),
    ("Rust", "Rust"),
    ("Swift", "Swift"),
)
# The start of a node that an older verifier refuses, the version that took it, and the older tag.
_TAGS = (
    ("DW_TAG_variable", 18, "DW_TAG_member"),
    ("DW_TAG_template_alias", SINCE["DW_TAG_template_alias"], "DW_TAG_typedef"),
    ("DW_TAG_LLVM_ptrauth_type", SINCE["DW_TAG_LLVM_ptrauth_type"], "DW_TAG_typedef"),
)
# The kinds of nodes that a subprogram may retain. The others are types, which LLVM 22 allowed.
_RETAINED_SINCE = {"DILocalVariable": 0, "DILabel": 0, "DIImportedEntity": 17}


def rewrite_debug_info(text: ModuleText) -> None:
    newer = [word for word in added_after(text.version, "words") if word in text.tokens]
    operations = "|".join(word for word in newer if word.startswith("DW_OP_"))
    _rewrite_records(text, operations)
    if "!DI" not in text.nodes:
        return
    _rewrite_constants(text, newer)
    for field in added_after(text.version, "fields"):
        if f"{field}:" in text.tokens:
            _drop_field(text, field, _VALUE)
    if operations:
        _drop_field(text, r"(?!expr:)\w+", rf"!DIExpression\([^()]*\b(?:{operations})\b[^()]*\)")
    if text.version < SINCE["DIAssignID"]:
        text.in_nodes(r"\n!\d+ = distinct !DIAssignID\(\)", "")
    if text.version < 19:
        text.in_nodes(r"!DISubrange\((?!count|.*upperBound)", "!DISubrange(count: -1, ")
        text.nodes = text.nodes.replace("(count: -1, )", "(count: -1)")
    if text.version < 21:
        _drop_field(text, "size", r"!\d+|!DIExpression\([^()]*\)")
        _drop_field(text, "offset", r"!\d+|!DIExpression\([^()]*\)")
        text.in_nodes(r"(!DILabel\(.*?line: \d+), .*", r"\1)")
    _filter_retained_nodes(text)


def _drop_field(text: ModuleText, field: str, value: str) -> None:
    text.in_nodes(rf", {field}: (?:{value})", "")
    text.in_nodes(rf"\({field}: (?:{value})(?:, )?", "(")


def _rewrite_constants(text: ModuleText, newer: list[str]) -> None:
    def language(found: re.Match[str]) -> str:
        older = next((old for new, old in _LANGUAGES if re.match(new, found[1])), "C11")
        return f"language: DW_LANG_{older}"

    if "sourceLanguageName:" in text.tokens:
        text.in_nodes(r"sourceLanguageName: (?:DW_LNAME_)?(\w+)", language)
    for word in newer:
        if word.startswith("DW_LANG_"):
            text.in_nodes(rf"language: DW_LANG_(?={word[8:]}\b)(\w+)", language)
            _drop_field(text, "runtimeLang", rf"{word}\b")
        elif word.startswith("DW_CC_") or word == "Apple":
            _drop_field(text, "(?:cc|nameTableKind)", rf"{word}\b")
        elif word.startswith("DIFlag"):
            text.in_nodes(rf"{word}\b", "DIFlagZero")
    for tag, since, older in _TAGS:
        if text.version < since and tag in text.tokens:
            text.in_nodes(rf"(?<=!DIDerivedType\(tag: ){tag}\b", older)


def _filter_retained_nodes(text: ModuleText) -> None:
    lists = set(re.findall(r"retainedNodes: (!\d+)", text.nodes))
    if not lists:
        return
    nodes = dict(re.findall(r"\n(!\d+) = (?:distinct )?!(DI\w+|\{.*)", text.nodes))

    def filtered(found: re.Match[str]) -> str:
        listed = items(nodes[found[1]][1:-1])
        kept = [n for n in listed if _RETAINED_SINCE.get(nodes.get(n, ""), 22) <= text.version]
        return found[0] if kept == listed else f"retainedNodes: !{{{', '.join(kept)}}}"

    text.in_nodes(r"retainedNodes: (!\d+)", filtered)


def _rewrite_records(text: ModuleText, newer_operations: str) -> None:
    if "#dbg_declare_value" in text.tokens:
        text.in_code(r"\n    #dbg_declare_value\(.*", "")
    if not newer_operations and text.version >= _RECORDS_SINCE:
        return

    def rewritten(found: re.Match[str]) -> str:
        kind, listed = found[1], found[2]
        operands = items(listed)
        if kind == "assign" and text.version < intrinsic_since("llvm.dbg.assign"):
            kind, operands = "value", [*operands[:3], operands[-1]]
        if newer_operations and re.search(rf"\b(?:{newer_operations})\b", listed):
            # The variable's value is unknown from here on. An earlier one must not stay in force.
            fragment = re.search(r"DW_OP_LLVM_fragment, \d+, \d+", operands[2])
            expression = f"!DIExpression({fragment[0] if fragment else ''})"
            kind, operands = "value", ["i1 poison", operands[1], expression, operands[-1]]
        if text.version >= _RECORDS_SINCE:
            return f"\n    #dbg_{kind}({', '.join(operands)})"
        location, name = operands.pop(), f"@llvm.dbg.{kind}"
        text.declare("void", name, ", ".join(["metadata"] * len(operands)))
        return f"\n  call void {name}(metadata {', metadata '.join(operands)}), !dbg {location}"

    if text.version < _RECORDS_SINCE:
        # No call may stand between a `musttail` call and the return, or before an exception pad.
        if "musttail" in text.tokens:
            text.in_code(r"( musttail call .*)(?:\n    #dbg_.*)++", r"\1")
        pad = r"\n  \S+ = (?:landingpad|catchpad|cleanuppad|catchswitch|phi) "
        text.in_code(rf"\n    #dbg_.*+(?:\n    #dbg_.*+)*+({pad})?", _unless_before_pad)
    text.in_code(r"\n    #dbg_(\w+)\((.*)\)", rewritten)


def _unless_before_pad(records: re.Match[str]) -> str:
    return records[1] or records[0]
