"""Instruction templates.

With every name cut out, a module's instructions fall into a few thousand *templates*:

    %x = load i32, ptr %p, align 4, !tbaa !3     becomes     _ = load i32, ptr _, align 4, _

What is cut out is a *hole*, and the text that is left is the template's *skeleton*. An instruction
is made by filling the holes of its template. Templates that differ only in constants of one word,
such as `add i32 _, 1`, `add i32 _, 2` and `add i32 _, _`, are parsed once between them.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from operator import itemgetter
from typing import TYPE_CHECKING

from optpy.asm.lexer import BARE_NAME, STRING
from optpy.asm.read.parse_constants import CONSTANT_KEYWORDS
from optpy.asm.read.parse_instructions import Hole, InstructionParser
from optpy.ir import METADATA, MetadataAsValue, Type, Value

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

_CUT = "\0"
# A name, a string, the attachments, a node as an argument, or a whole debug record.
# Each choice starts with a plain character, which lets the engine skip ahead to the next one.
_HOLE = re.compile(
    rf"(%{BARE_NAME}|!(?<=, !).*+|!(?<=metadata !)\d++|@{BARE_NAME}|#d.*+"
    rf"|%{STRING}|@{STRING}|{STRING})"
)
# In a skeleton, what looks like an operand of one word: a hole, a number that is neither an
# alignment nor a vector's length, or a keyword. It may match more than the operands, never fewer.
_OPERAND = re.compile(
    rf" ({_CUT}|[-0-9](?<!align .)[^ ,)\]\r]*+(?! x )|(?:{'|'.join(sorted(CONSTANT_KEYWORDS))})\b)"
)
_NAME_START, _ATTACHMENTS_END = f"  {_CUT} = ", f", {_CUT}"
RECORD_SKELETON = f"    {_CUT}"

# The commonest lists of operands, which the reader fills without a loop.
OTHER, HOLE, HOLE_HOLE, HOLE_CONSTANT, CONSTANT_HOLE = range(5)
# By the number of operands, and then the places of the holes.
_LAYOUTS = {(1, 0): HOLE, (2, 0, 1): HOLE_HOLE, (2, 0): HOLE_CONSTANT, (2, 1): CONSTANT_HOLE}


def cut(text: str) -> tuple[str, list[str]]:
    """The skeleton, and the holes as a stack: `pop` gives them in the order of the text."""
    parts = _HOLE.split(text)
    return _CUT.join(parts[::2]), parts[-2::-2]


class _TemplateParser(InstructionParser):
    """It makes a `Hole` of each constant of one word as well."""

    def _value(self, type: Type) -> Value:
        token = self.tokens[self.position]
        if type is not METADATA and (token[0] in "%@-0123456789" or token in CONSTANT_KEYWORDS):
            self.position += 1
            return Hole(type, self.position - 1)
        return super()._value(type)


class _ParsedLine:
    """`places` indexes the operands of one word, in the order of the text. `words` spells them.

    Some holes are not operands but part of the template: a type's name, a string, a global inside
    a constant. `fixed` has their negative indices into the stack of holes, from the deepest, so
    that deleting one does not move the next.
    """

    def __init__(self, source: Source, skeleton: str, line: str, holes: list[str]) -> None:
        size = skeleton.count(_CUT)
        self.has_name = skeleton.startswith(_NAME_START)
        self.has_attachments = skeleton.endswith(_ATTACHMENTS_END) and holes[-size][0] == "!"
        if self.has_attachments:
            line = line[: -len(holes[-size]) - 2]
        parser = _TemplateParser(source, line)
        self.cls, self.type, self.form, self.operands = parser.instruction()
        self.has_local_in_metadata = parser.has_local_in_metadata
        self.has_tracked_constant = False
        word_at, place_at = {}, {}
        for place, operand in enumerate(self.operands):
            if type(operand) is Hole:
                token = parser.tokens[operand.position]
                word_at[operand.position] = _CUT if token[0] in "%@!" else token
                place_at[operand.position] = place
            elif operand._users is not None:
                self.has_tracked_constant = True
        positions = sorted(place_at)
        self.places = list(map(place_at.__getitem__, positions))
        self.words = list(map(word_at.__getitem__, positions))
        self.fixed: list[int] = []
        if self.has_name + self.words.count(_CUT) + self.has_attachments < size:
            cuts = [
                position
                for position, token in enumerate(parser.tokens)
                if token[0] in "%@" or token[-1] == '"' or word_at.get(position) == _CUT
            ]
            # Token 0, if it is cut, is the result's name.
            is_fixed = [position != 0 and position not in word_at for position in cuts]
            self.fixed = [-1 - depth for depth in reversed(range(len(cuts))) if is_fixed[depth]]


class Template:
    """`operands` has constants and `Hole`s. `places` indexes the latter, in the text's order.

    A constant is *tracked* if it keeps a list of users, as an expression over a global does.
    """

    __slots__ = (
        "cls",
        "form",
        "has_attachments",
        "has_local_in_metadata",
        "has_name",
        "has_tracked_constant",
        "layout",
        "operands",
        "places",
        "type",
    )

    def __init__(self, source: Source, parsed: _ParsedLine, words: list[str]) -> None:
        self.cls, self.type, self.form = parsed.cls, parsed.type, parsed.form
        self.has_name, self.has_attachments = parsed.has_name, parsed.has_attachments
        self.has_local_in_metadata = parsed.has_local_in_metadata
        self.has_tracked_constant = parsed.has_tracked_constant
        operands = self.operands = parsed.operands.copy()
        self.places: list[int] = []
        for place, word in zip(parsed.places, words, strict=True):
            if word == _CUT:
                self.places.append(place)
            else:
                operands[place] = source.one_word_constants[operands[place]._type, word]
        self.layout = OTHER
        if not self.has_tracked_constant:
            self.layout = _LAYOUTS.get((len(operands), *self.places), OTHER)

    def unshared_operands(self) -> list[Value]:
        """A pass may assign to a `metadata !"round.dynamic"`, so each call needs its own."""
        return [
            MetadataAsValue(each.metadata) if type(each) is MetadataAsValue else each
            for each in self.operands
        ]


class Templates:
    """Those of one module. `plain` has the ones without fixed holes, by their skeleton."""

    def __init__(self, source: Source) -> None:
        self.plain: dict[str, Template] = {}
        self._source = source
        # For a skeleton, its fixed holes, how to get their text, and the templates by that text.
        self._variants: dict[
            str, tuple[list[int], Callable[..., object], dict[object, Template]]
        ] = {}
        # By what is left of a skeleton without its operands of one word.
        self._parsed: dict[tuple[str, ...], _ParsedLine] = {}

    def find(self, skeleton: str, line: str, holes: list[str]) -> Template:
        """The holes of `line` are on top of the stack. Those that are fixed are taken out."""
        if skeleton in self.plain:
            return self.plain[skeleton]
        template = None
        if skeleton not in self._variants:
            template, fixed = self._new(skeleton, line, holes)
            if not fixed:
                self.plain[skeleton] = template
                return template
            self._variants[skeleton] = fixed, itemgetter(*fixed), {}
        fixed, text_of, variants = self._variants[skeleton]
        key = text_of(holes)
        if key not in variants:
            variants[key] = template or self._new(skeleton, line, holes)[0]
        for place in fixed:
            del holes[place]
        return variants[key]

    def _new(self, skeleton: str, line: str, holes: list[str]) -> tuple[Template, list[int]]:
        """The template of `line`, and its fixed holes. A parse of a similar line may be reused."""
        parts = _OPERAND.split(skeleton)
        key, words = tuple(parts[::2]), parts[1::2]
        known = self._parsed.get(key)
        parsed = known or _ParsedLine(self._source, skeleton, line, holes)
        words = words[parsed.has_name : len(words) - parsed.has_attachments]
        if known is None:
            # Other lines may reuse this parse only if the parser took each word for an operand.
            # In `extractvalue %s, 1` and `<i8 1, i8 2>`, the numbers are not.
            if words == parsed.words and not parsed.fixed:
                self._parsed[key] = parsed
            words = parsed.words
        return Template(self._source, parsed, words), parsed.fixed
