"""Calls of an OpenCL kernel, which LLVM 21 and later refuse.

    define spir_kernel void @k(ptr %p) { BODY }
    call spir_kernel void @k(ptr %q)

    define spir_kernel void @k(ptr %p) { call spir_func void @k.body(ptr %p) ... }
    define internal spir_func void @k.body(ptr %p) { BODY }
    call spir_func void @k.body(ptr %q)

That is how a newer clang compiles such a call. The result is in the syntax of the old text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from optpy.asm.lexer import NAME
from optpy.dialect.text import Edit, in_code, normalize
from optpy.dialect.upgrade.old_text import PARSE_FAILURES, OldText

_CALL = rf"call\s+((?:spir|amdgpu|ptx)_kernel)\s+void\s+(@{NAME})\s*\("
# The linker may choose another definition than this one.
_INTERPOSABLE = ("weak", "linkonce", "available_externally")
_OF_THE_SYMBOL = ("comdat", "section", "partition", "prefix", "prologue")


def outline_called_kernels(old: OldText) -> Iterator[Edit]:
    calls: dict[tuple[str, str], list[re.Match[str]]] = {}
    for found in in_code(_CALL, old.text):
        calls.setdefault((normalize(found[2]), found[1]), []).append(found)
    for (name, convention), sites in calls.items():
        with suppress(*PARSE_FAILURES):
            yield from list(_outline(old, name, convention, sites))


def _moves_to_body(key: str) -> bool:
    """Attributes such as `convergent` describe the code. The rest describes the kernel's symbol."""
    return key == "!dbg" or not (key.startswith("!") or key in _OF_THE_SYMBOL)


def _outline(
    old: OldText, name: str, convention: str, sites: list[re.Match[str]]
) -> Iterator[Edit]:
    header, index = old.user.header(name), old.user.indices[name]
    keys = {item.key for item in header.leading}
    if convention not in keys:  # For NVPTX, only the call has the convention, and it is ignored.
        yield from ((*site.span(1), "") for site in sites)
        return
    if header.kind != "define" or not keys.isdisjoint(_INTERPOSABLE):
        return
    body = name
    while body in old.user.indices:
        body = re.sub(
            r'("?)\Z', r".body\1", f'@"{body[1:]}"' if body[1].isdigit() else body, count=1
        )
    callee = "spir_func " * old.triple.startswith("spir") + f"void {body}"
    for site in sites:
        yield site.start(1), site.end(2), callee

    numbers = (f"%{number}" for number in range(len(header.parameters)))
    parameters = ", ".join(
        f"{each.text[: each.value_start - each.start].strip()} "
        + (next(numbers) if re.fullmatch(r"(?:%\d+)?", each.value) else each.value)
        for each in header.parameters
    )
    kernel = header.text
    for item in header.trailing:
        kernel = kernel.replace(f" {item.text}", "") if item.key == "!dbg" else kernel
    kept = "".join(f"{item.text} " for item in header.trailing if _moves_to_body(item.key))
    start = old.entity_starts[index]
    yield (
        start,
        start + len(header.text),
        f"{kernel}{{\n  call {callee}({parameters})\n  ret void\n}}\n\n"
        f"define internal {callee}({parameters}) {kept}",
    )
