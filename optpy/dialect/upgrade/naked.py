"""Arguments of a naked function as operands of its assembly, which LLVM 20 and later refuse.

    define void @switch(ptr %to) naked {
      call void asm "movq ($0), %rsp", "r"(ptr %to)         asm "movq (%rdi), %rsp", ""()

The assembly gets the name of the register that the argument is passed in. If we do not know it, the
operand becomes `undef`, in a register that no target has: the module can still be optimized and
written in its own syntax, and LLVM 22's code generator reports an error.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from optpy.asm.lexer import keyword
from optpy.dialect.text import (
    Edit,
    Field,
    HeaderFields,
    Statement,
    TypeExpr,
    in_code,
    normalize,
    structure,
)
from optpy.dialect.upgrade.old_text import PARSE_FAILURES, OldText

# For each pattern of triples, where the C calling convention passes pointers and `i64`.
_REGISTERS = {
    r"x86_64.*(?:windows|win32|mingw|cygwin|uefi)": "rcx rdx r8 r9",
    r"x86_64(?!.*x32)": "rdi rsi rdx rcx r8 r9",
    r"(?:aarch64|arm64)(?!_32|ec|.*ilp32)": "x0 x1 x2 x3 x4 x5 x6 x7",
}
_ASM = re.compile(r'asm(?P<flags>[\w\s]*)"(?P<code>[^"]*)"\s*,\s*"(?P<constraints>[^"]*)"')
_CONVENTION = re.compile(r"cc$|^(?:ptx|spir|amdgpu)_|_pcs$|call$")
_PLAIN_ATTRIBUTES = frozenset(
    "align dereferenceable dereferenceable_or_null noalias nocapture nofree nonnull noundef "
    "readnone readonly writeonly".split()
)


def upgrade_naked_functions(old: OldText) -> Iterator[Edit]:
    if not any(in_code(keyword("naked"), old.text)):
        return
    offsets = [found.start() for found in in_code(keyword("asm"), old.text)]
    for name, body in old.functions_at(offsets):
        with suppress(*PARSE_FAILURES):
            header = old.user.header(name)
            groups = [old.user.group(item.text) for item in header.trailing if item.key == "#"]
            if any(item.key == "naked" for items in [header.trailing, *groups] for item in items):
                yield from list(_function(old, header, body))


def _function(old: OldText, header: HeaderFields, body: dict[int, Statement]) -> Iterator[Edit]:
    numbers = (f"%{number}" for number in range(len(header.parameters)))
    names = [
        next(numbers) if re.fullmatch(r"(?:%\d+)?", each.value) else normalize(each.value)
        for each in header.parameters
    ]
    registers = dict(zip(names, _registers(old.triple, header), strict=False))
    for start, (_, text, label, _, opcode) in body.items():
        if label or "@llvm.dbg." in text or opcode[0] == "#":
            continue
        call = old.user.instruction(text)
        asm = _ASM.match(text, call.fields[0].value_start) if opcode == "call" else None
        if asm and any(normalize(each.value) in names for each in call.arguments):
            edits = _name_registers(asm, call.arguments, registers)
            for low, high, new in edits or _unknown_registers(asm, call.arguments, names):
                yield start + low, start + high, new
        registers = {}  # Any instruction may overwrite them.


def _name_registers(
    asm: re.Match[str], operands: list[Field], registers: dict[str, str]
) -> list[Edit]:
    """No edits, unless all operands are arguments that can stay in their registers."""
    used = [registers.get(normalize(each.value), "") for each in operands]
    constraints = asm["constraints"].split(",")
    clobbers = ",".join(constraints[len(used) :])
    if constraints[: len(used)] != ["r"] * len(used) or not all(used):
        return []
    if any(_is_clobbered(each, clobbers) for each in used) or "${" in asm["code"]:
        return []
    prefix = "%" if used[0][0] == "r" and "inteldialect" not in asm["flags"] else ""
    code = re.sub(
        r"\$\$|\$(\d+)", lambda x: prefix + used[int(x[1])] if x[1] else x[0], asm["code"]
    )
    return [(asm.start("code"), operands[-1].end, f'{code}", "{clobbers}"(')]


def _is_clobbered(register: str, clobbers: str) -> bool:
    """A clobber may name a part of the register, such as `edi`, `cl` or `w0`."""
    core = register[1:].removesuffix("x")
    return re.search(rf"\{{[a-z]?{core}[a-z]?\}}", clobbers.lower()) is not None


def _unknown_registers(
    asm: re.Match[str], operands: list[Field], names: list[str]
) -> Iterator[Edit]:
    constraints = asm["constraints"].split(",")
    passed = [index for index, each in enumerate(constraints) if each[:1] != "=" or "*" in each]
    for index, field in zip(passed, operands, strict=False):
        if normalize(field.value) in names and "*" not in constraints[index]:
            constraints[index] = f"{{argument{names.index(normalize(field.value))}}}"
            yield field.type_end, field.end, " undef"
    yield *asm.span("constraints"), ",".join(constraints)


def _registers(triple: str, header: HeaderFields) -> list[str]:
    """The registers of the leading parameters, as far as we know them."""
    listed = next((each for target, each in _REGISTERS.items() if re.match(target, triple)), "")
    returns_aggregate = header.subject.type != "void" and not _fills_register(header.subject.type)
    if returns_aggregate or any(_CONVENTION.search(item.key) for item in header.leading):
        return []
    registers = []
    for register, field in zip(listed.split(), header.parameters, strict=False):
        if not _fills_register(field.type) or {x.key for x in field.items} - _PLAIN_ATTRIBUTES:
            break
        registers.append(register)
    return registers


def _fills_register(type: TypeExpr) -> bool:
    return type == "i64" or structure(type)[:2] in (("*", "0"), ("ptr", "0"))
