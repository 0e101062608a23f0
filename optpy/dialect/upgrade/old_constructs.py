"""Rewrite old IR that LLVM 22 refuses to its exact modern equivalent.

getelementptr (T, T* @vt, i32 0, inrange i32 0, i32 2)    getelementptr inrange(-16, 8) (...)
i8* byval                                                 i8* byval(i8)
call void asm "", "=*m"(i32* %p)                          ...(i32* elementtype(i32) %p)
callbr void asm "", "X"(i8* blockaddress(@f, %l))         callbr void asm "", "!i"()
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from optpy.asm.lexer import NAME, keyword
from optpy.asm.prepare import Rewrite
from optpy.dialect.text import Edit, Field, HeaderFields, Scanner, structure
from optpy.dialect.upgrade.coroutines import upgrade_coroutines
from optpy.dialect.upgrade.expansion import expand_expressions
from optpy.dialect.upgrade.expressions import fold_expressions
from optpy.dialect.upgrade.kernels import outline_called_kernels
from optpy.dialect.upgrade.naked import upgrade_naked_functions
from optpy.dialect.upgrade.old_text import OldText, Rule, as_rewrites
from optpy.dialect.upgrade.renamed import rename

_UNTYPED = ("byval", "sret", "inalloca")
# For each of these intrinsics, the argument that needs an `elementtype` attribute.
_ELEMENT_TYPED = {
    r"preserve\.(?:array|struct)\.access\.index|(?:aarch64\.lda?xr|arm\.ld[ra]ex)\.": 0,
    r"(?:aarch64\.stl?xr|arm\.st[rl]ex)\.": 1,
    r"experimental\.gc\.statepoint\.": 2,
}
_INDIRECT_LABELS = re.compile(r"\s*\)[^\[\]\n]*\s*to\s+label[^\[]*\[([^\]]*)\]")


def find_expansions(old: OldText) -> list[Rewrite]:
    """The rewrites that add instructions and functions. The old LLVM can still read the result."""
    return as_rewrites([*expand_expressions(old), *outline_called_kernels(old)])


def find_upgrades(old: OldText) -> list[Rewrite]:
    """The rewrites that follow the expansions, and give LLVM 22's spelling."""
    rules: list[Rule] = [
        (keyword("inrange") + r"(?!\s*\()", _inrange),
        *[(keyword(word) + r"(?!\s*\()", _pointee_attribute) for word in _UNTYPED],
        (keyword("asm") + r'[\w\s]*"[^"]*"\s*,\s*"([^"]*)"\s*(?=\()', _assembly),
        (rf"@llvm\.(?:{'|'.join(_ELEMENT_TYPED)})[\w.]*(?=\()", _intrinsic),
        (r"@llvm\.global_[cd]tors\s*=", _constructors),
        (keyword("x86_intrcc") + rf"[^@\n]*@{NAME}(?=\()", _interrupt_frame),
    ]
    edits = [*old.edits(rules), *rename(old.text), *fold_expressions(old)]
    return as_rewrites([*edits, *upgrade_coroutines(old), *upgrade_naked_functions(old)])


def _inrange(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    """The old form marks the index that selects the range. The new form gives byte offsets."""
    opener = old.opener(found.start())
    fields, marked = old.list_at(opener)
    indices = [int(field.value) for field in fields[2:]]
    spans = list(old.element_spans(old.opaque_type(fields[0].type), indices))
    yield *found.span(), ""
    if span := spans[marked[-1] - 2]:
        offset = spans[-1].start
        yield opener, opener, f" inrange({span.start - offset}, {span.stop - offset}) "


def _pointee(old: OldText, field: Field) -> str:
    written = field.text[: field.type_end - field.start]
    if structure(field.type)[0] != "*":
        raise ValueError
    if not written.endswith("*"):
        written = old.user.show(field.type)
    return re.sub(r"\s*(addrspace\s*\(\s*\d+\s*\)\s*)?\*\Z", "", written)


def _pointee_attribute(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    preceding = old.text[max(0, found.start() - 40) : found.start()]
    if found[0] == "inalloca" and preceding.split()[-1] == "alloca":
        return
    opener = old.opener(found.start())
    field = next(s for s in old.list_at(opener)[0] if opener + s.end >= found.end())
    yield found.end(), found.end(), f"({_pointee(old, field)})"


def _interrupt_frame(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    """Before LLVM 12, the first parameter of an interrupt handler was `byval` without saying so."""
    frame = old.list_at(found.end())[0][0]
    if all(item.key != "byval" for item in frame.items):
        index = found.end() + frame.type_end
        yield index, index, f" byval({_pointee(old, frame)})"


def _element_type(old: OldText, opener: int, field: Field) -> Iterator[Edit]:
    if all(item.key != "elementtype" for item in field.items) and field.value:
        index = opener + field.type_end
        yield index, index, f" elementtype({_pointee(old, field)})"


def _intrinsic(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    index = next(i for name, i in _ELEMENT_TYPED.items() if re.search(name, found[0]))
    return _element_type(old, found.end(), old.list_at(found.end())[0][index])


def _assembly(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    opener, constraints = found.end(), found[1].split(",")
    arguments = old.list_at(opener)[0]
    passed = [
        index
        for index, each in enumerate(constraints)
        if each and each[0] not in "~!" and (each[0] != "=" or "*" in each[:3])
    ]
    for index, field in zip(passed, arguments, strict=True):
        if "*" in constraints[index][:3]:
            yield from _element_type(old, opener, field)
    # `asm goto` once took the address of each of its labels as an argument.
    end = opener + (arguments[-1].end if arguments else 1)
    labels = _INDIRECT_LABELS.match(old.text, end)
    count = len(re.findall(r"\blabel\s", labels[1])) if labels and "!" not in found[1] else 0
    addresses = [field for field in arguments[-count:] if field.value.startswith("blockaddress")]
    if count == len(addresses) and addresses and structure(addresses[0].type)[0] == "*":
        for index in passed[-count:]:
            constraints[index] = "!i"
        yield *found.span(1), ",".join(constraints)
        yield opener + (arguments[-count - 1].end if len(arguments) > count else 1), end, ""


def _constructors(old: OldText, found: re.Match[str]) -> Iterator[Edit]:
    """Old entries of `llvm.global_ctors` and `llvm.global_dtors` lack the third field."""
    entity = old.user.get(found[0].partition("=")[0].strip())
    if entity is None:
        return
    text = entity.text.lstrip()
    subject = HeaderFields(old.user.scan(text)).subject
    entry = structure(structure(subject.type)[2])
    if [structure(field)[0] for field in entry[1:]] != ["", "*"]:
        return
    scanner, is_type = Scanner(text[: subject.end]), True
    for index, token in enumerate(scanner.tokens):
        if token == "}":
            scanner.position = index
            start = found.start() + scanner.start
            yield start, start, ", ptr " if is_type else ", ptr null "
            is_type = scanner.start < subject.type_end or not is_type
