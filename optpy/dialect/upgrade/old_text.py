"""Text that LLVM has refused, and the means to search it.

The text may be invalid in any way. Whatever we cannot parse is left for LLVM to report.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate

from optpy import ir
from optpy.asm.lexer import STRING
from optpy.asm.prepare import Rewrite, stated_target
from optpy.dialect import Unwritable
from optpy.dialect.text import (
    Edit,
    Field,
    Statement,
    TypeExpr,
    UserText,
    blank_comments,
    in_code,
    older_layouts,
    statements,
    structure,
)
from optpy.errors import OptpyError
from optpy.ir.layout import set_alternatives
from optpy.ir.types import FLOAT_BITS
from optpy.support.caching import cached_property

PARSE_FAILURES = (Unwritable, LookupError, ValueError, OptpyError, RecursionError, StopIteration)
_TO_BRACKET = re.compile(f"{STRING}|[()]")
# A pattern, and what makes the edits for each of its matches.
Rule = tuple[str, Callable[["OldText", re.Match[str]], Iterable[Edit]]]


class OldText:
    """`with_target` starts with the triple and the data layout that the module will have."""

    def __init__(self, data: bytes, with_target: bytes) -> None:
        self.text = blank_comments(data.decode("latin-1"))
        self.user = UserText(self.text, may_be_typed=False)
        self.user.is_typed = True
        target = stated_target(with_target)[0]
        self.triple = target.get(b"triple", b"").decode("latin-1")
        self.layout = ir.DataLayout()
        with suppress(*PARSE_FAILURES):
            self.layout = ir.DataLayout(target.get(b"datalayout", b"").decode())
            if not stated_target(data)[0].get(b"datalayout"):
                set_alternatives(self.layout, older_layouts(self.triple, self.layout.text))
        self._structs: dict[str, ir.Type] = {}

    def edits(self, rules: Iterable[Rule]) -> Iterator[Edit]:
        for pattern, rule in rules:
            for found in in_code(pattern, self.text):
                with suppress(*PARSE_FAILURES):
                    yield from list(rule(self, found))

    @cached_property
    def entity_starts(self) -> list[int]:
        """The offset of each of `user.entities`."""
        return [0, *accumulate(len(entity.text) for entity in self.user.entities)]

    def functions_at(self, offsets: Iterable[int]) -> Iterator[tuple[str, dict[int, Statement]]]:
        """The name of each function with one of these offsets, and its statements by offset."""
        indices = {bisect_right(self.entity_starts, offset) - 1 for offset in offsets}
        for index in sorted(indices):
            if index < len(self.user.entities) and self.user.entities[index].body:
                key, text, body = self.user.entities[index]
                placed, position = {}, body
                for statement in statements(text[body + 1 : -1]):
                    position = text.index(statement[1], position)
                    placed[self.entity_starts[index] + position] = statement
                    position += len(statement[1])
                yield key, placed

    def opener(self, start: int) -> int:
        """The `(` that is open at `start`."""
        depth, is_in_string = 0, False
        for position in range(start - 1, -1, -1):
            character = self.text[position]
            if character == '"':
                is_in_string = not is_in_string
            elif not is_in_string and character in "()":
                depth += 1 if character == ")" else -1
                if depth < 0:
                    return position
        raise ValueError

    def list_at(self, opener: int) -> tuple[list[Field], list[int]]:
        """The operands in the parentheses at `opener`, and the indices of those with `inrange`."""
        scanner = self.user.scan(self.text[opener : past_brackets(self.text, opener)])
        fields, marked = list[Field](), []
        while scanner.take() != ")" and scanner.peek() != ")":
            if scanner.accept("inrange"):
                marked.append(len(fields))
            fields.append(scanner.field(has_items=True))
        return fields, marked

    def opaque_type(self, ty: TypeExpr) -> ir.Type:
        kind, *parts = structure(ty)
        if kind in ("*", "ptr"):
            return ir.PointerType(int(str(parts[0])))
        if kind in ("[", "<"):
            sequence = ir.ArrayType if kind == "[" else ir.VectorType
            return sequence(self.opaque_type(parts[1]), int(str(parts[0])))
        if kind in ("{", "<{"):
            return ir.StructType(map(self.opaque_type, parts), kind == "<{")
        word = str(parts[0])
        if word[0] == "%":
            if word not in self._structs:
                self._structs[word] = self.opaque_type(self.user.definition(word))
            return self._structs[word]
        return ir.FloatType(word) if word in FLOAT_BITS else ir.IntType(int(word[1:]))

    def element_spans(self, source: ir.Type, indices: Iterable[int]) -> Iterator[range]:
        """The bytes that each index of a `getelementptr` selects, relative to its base."""
        type: ir.Type = ir.ArrayType(source, 0)
        offset = 0
        for index in indices:
            element = ir.types.element_type(type, index)
            size = self.layout.alloc_size(element)
            if isinstance(type, ir.StructType):
                offset += self.layout.field_offsets(type)[index]
            else:
                offset += index * size
            type = element
            yield range(offset, offset + size)


def past_brackets(text: str, opener: int) -> int:
    """The offset after the `)` that closes the `(` at `opener`."""
    depth = 0
    for found in _TO_BRACKET.finditer(text, opener):
        depth += (found[0] == "(") - (found[0] == ")")
        if not depth:
            return found.end()
    raise ValueError


def as_rewrites(edits: Iterable[Edit]) -> list[Rewrite]:
    """Of edits that overlap, only the first is made."""
    rewrites: list[Rewrite] = []
    for start, end, text in sorted(edits):
        if not rewrites or start >= rewrites[-1].end:
            rewrites.append(Rewrite(start, end, text.encode("latin-1")))
    return rewrites
