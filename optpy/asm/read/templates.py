"""Instruction templates.

With every name cut out, a module's instructions fall into a few thousand *templates*:

    %x = load i32, ptr %p, align 4, !tbaa !3     becomes     _ = load i32, ptr _, align 4, _

What is cut out is a *hole*, and the text that is left is the template's *skeleton*. Each template
is parsed once. An instruction is then made by filling its holes.
"""

from __future__ import annotations

import re
from operator import itemgetter
from typing import TYPE_CHECKING

from optpy.asm.lexer import BARE_NAME, STRING
from optpy.asm.read.parse_instructions import Hole, InstructionParser
from optpy.ir import I1, Alloca, ConstantInt

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

# A name, a string, the attachments, a node as an argument, or a whole debug record.
# Each choice starts with a plain character, which lets the engine skip ahead to the next one.
_HOLE = re.compile(
    rf"(%{BARE_NAME}|!(?<=, !).*+|!(?<=metadata !)\d++|@{BARE_NAME}|#d.*+"
    rf"|%{STRING}|@{STRING}|{STRING})"
)
# It matches every integer that is an operand, and as few others as is easy.
_INTEGER = re.compile(r"([-0-9](?<= .)(?<!align .)[0-9]*+)(?![.x]| x )")
_CUT = "\0"
_NAMED = f"  {_CUT} = "
RECORD_SKELETON = f"    {_CUT}"

# The commonest lists of operands, which the reader fills without a loop.
OTHER, HOLE, HOLE_HOLE, HOLE_CONSTANT, CONSTANT_HOLE = range(5)
_LAYOUTS = {(1, 0): HOLE, (2, 0, 1): HOLE_HOLE, (2, 0): HOLE_CONSTANT, (2, 1): CONSTANT_HOLE}


def cut(text: str) -> tuple[str, list[str]]:
    """The skeleton, and the holes as a stack: `pop` gives them in the order of the text."""
    parts = _HOLE.split(text)
    return _CUT.join(parts[::2]), parts[-2::-2]


class Template:
    """`operands` has constants and `Hole`s. `places` indexes the latter, in the order of the text.

    Some holes are not operands but part of the template: a type's name, a string, a global inside
    a constant. `fixed` says where they are in the stack of holes.
    """

    __slots__ = (
        "cls",
        "fixed",
        "form",
        "has_attachments",
        "has_local_in_metadata",
        "has_name",
        "has_tracked_constant",
        "integer_places",
        "layout",
        "operands",
        "places",
        "type",
    )

    def __init__(self, source: Source, skeleton: str, line: str, holes: list[str]) -> None:
        size = skeleton.count(_CUT)
        self.has_name = skeleton.startswith(_NAMED)
        self.has_attachments = skeleton.endswith(f", {_CUT}") and holes[-size][0] == "!"
        if self.has_attachments:
            line = line[: -len(holes[-size]) - 2]
        parser = InstructionParser(source, line)
        self.cls, self.type, self.form, self.operands = parser.instruction()
        self.has_local_in_metadata = parser.has_local_in_metadata
        self.has_tracked_constant = False
        self.integer_places: list[int] = []
        index_at = {}
        for index, operand in enumerate(self.operands):
            if type(operand) is Hole:
                index_at[operand.position] = index
            elif type(operand) is ConstantInt and operand._type is not I1:
                if self.cls is not Alloca:  # Its `i32 1` is not in the text.
                    self.integer_places.append(index)
            elif operand._users is not None:
                self.has_tracked_constant = True
        self.places = [index_at[position] for position in sorted(index_at)]
        self.layout = OTHER
        if not self.has_tracked_constant:
            self.layout = _LAYOUTS.get((len(self.operands), *self.places), OTHER)
        self.fixed: list[int] = []
        if self.has_name + len(index_at) + self.has_attachments < size:
            tokens = enumerate(parser.tokens)
            cuts = [at for at, t in tokens if t[0] in "%@" or t[-1] == '"' or at in index_at]
            fixed = [~depth for depth, at in enumerate(cuts) if at and at not in index_at]
            self.fixed = fixed[::-1]

    def with_integers(self, source: Source, integers: list[str]) -> Template:
        copy = object.__new__(Template)
        copy.cls, copy.type, copy.form = self.cls, self.type, self.form
        copy.has_name, copy.has_attachments = self.has_name, self.has_attachments
        copy.has_local_in_metadata = self.has_local_in_metadata
        copy.has_tracked_constant = self.has_tracked_constant
        copy.layout, copy.places, copy.fixed = self.layout, self.places, self.fixed
        operands = copy.operands = self.operands.copy()
        for index, digits in zip(self.integer_places, integers, strict=True):
            operands[index] = source.integers[operands[index]._type, digits]
        return copy


class Variants(dict[object, Template]):
    """The templates that have the same skeleton, by the text of their fixed holes."""

    __slots__ = ("fixed", "key")

    def __init__(self, fixed: list[int]) -> None:
        self.fixed, self.key = fixed, itemgetter(*fixed)


def template_of(source: Source, skeleton: str, line: str, holes: list[str]) -> Template:
    """The holes of `line` are on top of the stack. Those that are fixed are taken out of it."""
    template = source.templates.get(skeleton)
    if template is not None:
        return template
    variants = source.variants.get(skeleton)
    if variants is None:
        template = _new_template(source, skeleton, line, holes)
        if not template.fixed:
            source.templates[skeleton] = template
            return template
        variants = source.variants[skeleton] = Variants(template.fixed)
    key = variants.key(holes)
    if key not in variants:
        variants[key] = template or Template(source, skeleton, line, holes)
    for place in variants.fixed:
        del holes[place]
    return variants[key]


def _new_template(source: Source, skeleton: str, line: str, holes: list[str]) -> Template:
    """Half of all templates differ from an earlier one only in integer operands."""
    parts = _INTEGER.split(skeleton)
    key, integers = tuple(parts[::2]), parts[1::2]
    similar = source.templates_but_for_integers.get(key)
    if similar is not None:
        return similar.with_integers(source, integers)
    template = Template(source, skeleton, line, holes)
    # Not in `extractvalue %s, 1` or `<i8 1, i8 2>`, where a number is no operand of its own.
    if len(integers) == len(template.integer_places) and not template.fixed:
        source.templates_but_for_integers[key] = template
    return template
