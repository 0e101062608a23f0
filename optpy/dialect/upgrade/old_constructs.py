"""Rewrite old IR that LLVM 22 refuses to its exact modern equivalent.

    getelementptr (T, T* @vt, i32 0, inrange i32 0, i32 2)    getelementptr inrange(-16, 8) (...)
    i8* byval                                                 i8* byval(i8)
    call void asm "", "=*m"(i32* %p)                          ...(i32* elementtype(i32) %p)
    callbr void asm "", "X"(i8* blockaddress(@f, %l))         callbr void asm "", "!i"()
    x86_mmx, noduplicates                                     <1 x i64>, nodeduplicate
    zext (i8 1 to i32)                                        1

This runs only after LLVM has refused the text, which may be invalid in any way. Whatever we cannot
parse is left for LLVM to report.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from optpy import ir
from optpy.asm.lexer import STRING, keyword
from optpy.asm.prepare import Rewrite, stated_target
from optpy.dialect import Unwritable
from optpy.dialect.text import (
    Edit,
    Field,
    HeaderFields,
    Scanner,
    TypeExpr,
    UserText,
    blank_comments,
    in_code,
    structure,
)
from optpy.dialect.upgrade.folding import OPERANDS, REMOVED_OPCODE, folded
from optpy.errors import OptpyError
from optpy.ir.types import FLOAT_BITS

_PARSE_FAILURES = (Unwritable, LookupError, ValueError, OptpyError, RecursionError, StopIteration)
_RENAMED = {"x86_mmx": "<1 x i64>", "noduplicates": "nodeduplicate"}
_UNTYPED = ("byval", "sret", "inalloca")
_TO_BRACKET = re.compile(f"{STRING}|[()]")
# For each of these intrinsics, the argument that needs an `elementtype` attribute.
_ELEMENT_TYPED = {
    r"preserve\.(?:array|struct)\.access\.index|(?:aarch64\.lda?xr|arm\.ld[ra]ex)\.": 0,
    r"(?:aarch64\.stl?xr|arm\.st[rl]ex)\.": 1,
}
_MAX_FOLDED_LENGTH = 1000
_INDIRECT_LABELS = re.compile(r"\s*\)[^\[\]\n]*\s*to\s+label[^\[]*\[([^\]]*)\]")


def find_upgrades(data: bytes, with_target: bytes) -> list[Rewrite]:
    """`with_target` is the same text, with the data layout that the module will have."""
    layout = ir.DataLayout()
    with suppress(*_PARSE_FAILURES):
        layout = ir.DataLayout(stated_target(with_target)[0].get(b"datalayout", b"").decode())
    upgrader = _Upgrader(blank_comments(data.decode("latin-1")), layout)
    rewrites: list[Rewrite] = []
    for start, end, text in sorted(upgrader.edits()):
        if not rewrites or start >= rewrites[-1].end:
            rewrites.append(Rewrite(start, end, text.encode("latin-1")))
    return rewrites


class _Upgrader:
    def __init__(self, text: str, layout: ir.DataLayout) -> None:
        self._text = text
        self._user = UserText(text, may_be_typed=False)
        self._user.is_typed = True
        self._layout = layout
        self._structs: dict[str, ir.Type] = {}

    def edits(self) -> Iterator[Edit]:
        for old, new in _RENAMED.items():
            yield from ((*found.span(), new) for found in in_code(keyword(old), self._text))
        rules: list[tuple[str, Callable[[re.Match[str]], Iterator[Edit]]]] = [
            (r"deplibs\s*=\s*\[[^\]]*\]", lambda found: iter([(*found.span(), "")])),
            (keyword("inrange") + r"(?!\s*\()", self._inrange),
            *[(keyword(word) + r"(?!\s*\()", self._pointee_attribute) for word in _UNTYPED],
            (keyword("asm") + r'[\w\s]*"[^"]*"\s*,\s*"([^"]*)"\s*(?=\()', self._assembly),
            (rf"@llvm\.(?:{'|'.join(_ELEMENT_TYPED)})[\w.]*(?=\()", self._intrinsic),
            (r"@llvm\.global_[cd]tors\s*=", self._constructors),
            (OPERANDS, self._literal),
        ]
        for pattern, rule in rules:
            for found in in_code(pattern, self._text):
                with suppress(*_PARSE_FAILURES):
                    yield from list(rule(found))

    def _opener(self, start: int) -> int:
        """The `(` that is open at `start`."""
        depth, is_in_string = 0, False
        for position in range(start - 1, -1, -1):
            character = self._text[position]
            if character == '"':
                is_in_string = not is_in_string
            elif not is_in_string and character in "()":
                depth += 1 if character == ")" else -1
                if depth < 0:
                    return position
        raise ValueError

    def _list_at(self, opener: int) -> tuple[list[Field], list[int]]:
        """The operands in the parentheses at `opener`, and the indices of those with `inrange`."""
        depth, end = 0, opener
        for found in _TO_BRACKET.finditer(self._text, opener):
            depth, end = depth + (found[0] == "(") - (found[0] == ")"), found.end()
            if not depth:
                break
        scanner = self._user.scan(self._text[opener:end])
        fields, marked = list[Field](), []
        while scanner.take() != ")" and scanner.peek() != ")":
            if scanner.accept("inrange"):
                marked.append(len(fields))
            fields.append(scanner.field(has_items=True))
        return fields, marked

    def _inrange(self, found: re.Match[str]) -> Iterator[Edit]:
        """The old form marks the index that selects the range. The new form gives byte offsets."""
        opener = self._opener(found.start())
        fields, marked = self._list_at(opener)
        layout = self._layout
        type: ir.Type = ir.ArrayType(self._opaque_type(fields[0].type), 0)
        offset = low = high = 0
        for position, field in enumerate(fields[2:], 2):
            index = int(field.value)
            element = ir.types.element_type(type, index)
            is_struct = isinstance(type, ir.StructType)
            size = layout.alloc_size(element)
            offset += layout.field_offsets(type)[index] if is_struct else index * size  # type: ignore[arg-type]
            type = element
            if position in marked:
                low, high = offset, offset + size
        yield *found.span(), ""
        if low < high:
            yield opener, opener, f" inrange({low - offset}, {high - offset}) "

    def _opaque_type(self, ty: TypeExpr) -> ir.Type:
        kind, *parts = structure(ty)
        if kind in ("*", "ptr"):
            return ir.PointerType(int(str(parts[0])))
        if kind in ("[", "<"):
            sequence = ir.ArrayType if kind == "[" else ir.VectorType
            return sequence(self._opaque_type(parts[1]), int(str(parts[0])))
        if kind in ("{", "<{"):
            return ir.StructType(map(self._opaque_type, parts), kind == "<{")
        word = str(parts[0])
        if word[0] == "%":
            if word not in self._structs:
                self._structs[word] = self._opaque_type(self._user.definition(word))
            return self._structs[word]
        return ir.FloatType(word) if word in FLOAT_BITS else ir.IntType(int(word[1:]))

    def _pointee(self, field: Field) -> str:
        written = field.text[: field.type_end - field.start]
        if structure(field.type)[0] != "*":
            raise ValueError
        if not written.endswith("*"):
            written = self._user.show(field.type)
        return re.sub(r"\s*(addrspace\s*\(\s*\d+\s*\)\s*)?\*\Z", "", written)

    def _pointee_attribute(self, found: re.Match[str]) -> Iterator[Edit]:
        preceding = self._text[max(0, found.start() - 40) : found.start()]
        if found[0] == "inalloca" and preceding.split()[-1] == "alloca":
            return
        opener = self._opener(found.start())
        field = next(s for s in self._list_at(opener)[0] if opener + s.end >= found.end())
        yield found.end(), found.end(), f"({self._pointee(field)})"

    def _element_type(self, opener: int, field: Field) -> Iterator[Edit]:
        if all(item.key != "elementtype" for item in field.items) and field.value:
            index = opener + field.type_end
            yield index, index, f" elementtype({self._pointee(field)})"

    def _intrinsic(self, found: re.Match[str]) -> Iterator[Edit]:
        index = next(i for name, i in _ELEMENT_TYPED.items() if re.search(name, found[0]))
        return self._element_type(found.end(), self._list_at(found.end())[0][index])

    def _assembly(self, found: re.Match[str]) -> Iterator[Edit]:
        opener, constraints = found.end(), found[1].split(",")
        arguments = self._list_at(opener)[0]
        passed = [
            index
            for index, each in enumerate(constraints)
            if each and each[0] not in "~!" and (each[0] != "=" or "*" in each[:3])
        ]
        for index, field in zip(passed, arguments, strict=True):
            if "*" in constraints[index][:3]:
                yield from self._element_type(opener, field)
        # `asm goto` once took the address of each of its labels as an argument.
        end = opener + (arguments[-1].end if arguments else 1)
        labels = _INDIRECT_LABELS.match(self._text, end)
        count = len(re.findall(r"\blabel\s", labels[1])) if labels and "!" not in found[1] else 0
        addresses = [
            field for field in arguments[-count:] if field.value.startswith("blockaddress")
        ]
        if count == len(addresses) and addresses and structure(addresses[0].type)[0] == "*":
            for index in passed[-count:]:
                constraints[index] = "!i"
            yield *found.span(1), ",".join(constraints)
            yield opener + (arguments[-count - 1].end if len(arguments) > count else 1), end, ""

    def _constructors(self, found: re.Match[str]) -> Iterator[Edit]:
        """Old entries of `llvm.global_ctors` and `llvm.global_dtors` lack the third field."""
        entity = self._user.get(found[0].partition("=")[0].strip())
        if entity is None:
            return
        text = entity.text.lstrip()
        subject = HeaderFields(self._user.scan(text)).subject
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

    def _literal(self, found: re.Match[str]) -> Iterator[Edit]:
        head = re.compile(REMOVED_OPCODE).search(self._text, found.start() - 20, found.start())
        if head is not None:
            scanner = Scanner(self._text[head.start() : head.start() + _MAX_FOLDED_LENGTH])
            if (number := folded(scanner)) is not None:
                yield head.start(), head.start() + scanner.end, number
