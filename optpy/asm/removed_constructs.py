"""Error messages for constructs that LLVM has removed."""

from __future__ import annotations

import re

_EXPRESSION = (
    "the constant expression `{0}` was removed from LLVM; compute the value with an instruction "
    "(for an initializer, in a constructor), or make the IR with a newer compiler"
)
_REWRITE = "run the text through llvm-as and llvm-dis of its own LLVM and of a newer one"
# Each pattern is matched at the position of LLVM's error.
_AT_THE_ERROR = (
    (r"(extractvalue|insertvalue|fneg)\s*\(", _EXPRESSION),
    (r"(webkit_jscc)\b", "the calling convention `{0}` was removed from LLVM; choose another"),
    (
        r"(inrange)\b",
        "this form of `{0}` was removed from LLVM, and optpy converts it only between constant "
        "indices into sized types; delete the word, which loses only a hint",
    ),
    (
        r"(linker_private\w*|linkonce_odr_auto_hide)\b",
        "the linkage `{0}` was removed from LLVM; write `private` or `linkonce_odr`",
    ),
)
# Each row has LLVM's message, a pattern to find in the same line, and our message.
_IN_THE_LINE = (
    (
        "expected comma after (load|getelementptr)'s type",
        r"\*",
        "`{0}` without its own type was removed from LLVM in version 3.7; "
        "write `{0} T, T* ...`, or " + _REWRITE,
    ),
    (
        "unexpected type in metadata definition",
        r"= metadata ",
        "the type `metadata` in a node was removed from LLVM in version 3.6; " + _REWRITE,
    ),
)
# For each complaint of the verifier that an older LLVM may not have made, what to add to it.
_NEW_SIGNATURE = (
    "if an older LLVM made this, the intrinsic's signature has changed since, and optpy cannot "
    "convert it; make the IR with a newer compiler"
)
_NEWER_RULES = {
    "Intrinsic has incorrect return type!": _NEW_SIGNATURE,
    "Intrinsic has incorrect argument type!": _NEW_SIGNATURE,
    "cannot use argument of naked function": "LLVM 19 and earlier allowed that, and optpy reads "
    "it only as an operand of inline assembly; name the argument's register in the assembly",
    "calling convention does not permit calls": "LLVM 20 and earlier allowed calls of a kernel, "
    "and optpy reads only those of a kernel that the module defines; call a plain function",
}


def explain_crash(report: str) -> str:
    """While LLVM reads a module, only its upgrade of intrinsics builds and replaces calls."""
    if re.search("new value of different type|function with (a )?bad signature", report):
        return "LLVM cannot upgrade a call of an intrinsic whose signature is not one that it knows"
    return "LLVM crashed on this input"


def explain_rule(complaint: str) -> str:
    """A line to add to the verifier's complaint, or nothing."""
    explanation = _NEWER_RULES.get(complaint.strip().partition("\n")[0])
    return f"\n{explanation}" if explanation else ""


def explain_removed(message: str, text: bytes, offset: int) -> str:
    """LLVM's `message` about the byte at `offset`, or a better one if we know the cause."""
    if found := re.match(r"(\w+) constexprs are no longer supported", message):
        return _EXPRESSION.format(found[1])
    here = text[offset : offset + 200].decode("latin-1")
    for pattern, explanation in _AT_THE_ERROR:
        if found := re.match(pattern, here):
            return explanation.format(found[1])
    line = text[text.rfind(b"\n", 0, offset) + 1 : offset + 200].decode("latin-1")
    for complaint, pattern, explanation in _IN_THE_LINE:
        if (found := re.match(complaint, message)) and re.search(pattern, line):
            return explanation.format(*found.groups())
    return message
