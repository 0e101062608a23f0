"""Types and constants as LLVM 14 prints them, and the definitions of the types in use."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterable, Sequence

from optpy.asm.lexer import TOKEN
from optpy.dialect import Unwritable
from optpy.dialect.text import (
    Field,
    TypeExpr,
    UserText,
    Vocabulary,
    constant_fields,
    normalize,
    show,
    structure,
)
from optpy.ir.names import quote_bytes, unescape_bytes

_ZEROS = frozenset(("0", "false", "null", "zeroinitializer", "0.000000e+00", "0xH0000"))
# Typed text that gives no sign of its version counts as LLVM 14's.
_VOCABULARY = Vocabulary(UserText("", True))
_NUMBERED_TYPE = re.compile(r"\x01t(%\d+)")


def refuse_newer(words: Iterable[str], opcode: str = "") -> None:
    for word in words:
        if not (_VOCABULARY.supports(word) and _VOCABULARY.supports(f"{opcode}-{word}")):
            raise Unwritable(f"LLVM 14 has no `{word}`")


def joined(words: list[str]) -> str:
    """Put spaces between tokens, or whole operands, where LLVM does."""
    refuse_newer(words, words[0])
    pieces, previous = [], "("
    for word in words:
        is_tight = word in (",", "(", ")", "]") or previous in ("(", "[", "[ ") or word[0] in " \n"
        pieces.append(word if is_tight else f" {word}")
        previous = word
    return "".join(pieces)


def tokens_of(text: str) -> list[str]:
    return [string(token) if token[0] == '"' else token for token in TOKEN.findall(text)]


def string(literal: str) -> str:
    return quote_bytes(unescape_bytes(literal[1:-1]))


class Operands:
    def __init__(self, user: UserText) -> None:
        self._user = user
        # LLVM numbers unnamed globals kind by kind, and renames some old intrinsics.
        self.renamed: dict[str, str] = {}
        # Every type in use, in the order in which LLVM's `TypeFinder` meets them.
        self._met: set[TypeExpr] = set()
        self._structs: list[str] = []

    def type(self, type: TypeExpr) -> str:
        self.meet(type)
        return _shown(type)

    def meet(self, type: TypeExpr) -> None:
        pending = [] if type in self._met else [type]
        self._met.add(type)
        while pending:
            each = pending.pop()
            if isinstance(each, str) and each.startswith("%"):
                self._structs.append(each)
                each = self._user.definition(each)
            for part in reversed(structure(each)[1:]):
                if part not in self._met:
                    self._met.add(part)
                    pending.append(part)

    def with_types(self, head: str, rest: str) -> str:
        """Put the definitions between the two texts, and number the unnamed types."""
        unnamed = [name for name in self._structs if name[1].isdigit()]
        names = unnamed + [name for name in self._structs if not name[1].isdigit()]
        lines = [f"{_shown(name)} = type {_shown(self._user.definition(name))}\n" for name in names]
        numbers = {name: f"%{number}" for number, name in enumerate(unnamed)}
        text = "".join([head, "\n" * bool(lines), *lines, rest])
        return _NUMBERED_TYPE.sub(lambda found: numbers[found[1]], text)

    def typed(self, field: Field, attributes: Sequence[str] = ()) -> str:
        if not field.value:
            return " ".join([self.type(field.type), *attributes])
        return " ".join([_shown(field.type), *attributes, self.value(field)])

    def aliasee(self, field: Field) -> str:
        """A global has its type in front of it, and an expression does not."""
        value = self.value(field)
        if field.value.startswith("bitcast"):  # It may have been folded to a global.
            field = constant_fields(self._user.scan(field.value))[1]
        return f"{_shown(field.type)} {value}" if value[0] == "@" else value

    def value(self, field: Field) -> str:
        type, text = field.type, field.value
        if text[0] == "@":  # A global's type counts only where it is defined.
            return self._global(text)
        self.meet(type)
        if text[0] == "%":
            return normalize(text)
        if text[0] in "[{<" or text.startswith('c"'):
            return self._aggregate(type, text)
        if text[-1] == ")":
            return self._expression(field)
        if text.startswith(("asm", "dso_local_equivalent", "no_cfi")):
            return joined([self._global(t) if t[0] == "@" else t for t in tokens_of(text)])
        return _scalar(type, text)

    def _global(self, name: str) -> str:
        name = normalize(name)
        return self.renamed.get(name, name)

    def _aggregate(self, type: TypeExpr, text: str) -> str:
        if text[0] == "c":
            return _characters(unescape_bytes(text[2:-1]))
        fields = constant_fields(self._user.scan(text))
        values = [self.value(field) for field in fields]
        if not values and text[0] == "[":
            return "undef"
        if _ZEROS.issuperset(values):
            return "zeroinitializer"
        if set(values) in ({"undef"}, {"poison"}):
            return values[0]
        is_bytes = text[0] == "[" and fields[0].type == "i8"
        if is_bytes and all(value.lstrip("-").isdigit() for value in values):
            return _characters(bytes(int(value) % 256 for value in values))
        listed = ", ".join(f"{_shown(f.type)} {v}" for f, v in zip(fields, values, strict=True))
        kind = structure(self._user.definition(type) if isinstance(type, str) else type)[0]
        if kind in ("[", "<"):
            return f"[{listed}]" if kind == "[" else f"<{listed}>"
        return f"{{ {listed} }}" if kind == "{" else f"<{{ {listed} }}>"

    def _expression(self, field: Field) -> str:
        scanner = self._user.scan(field.value)
        if scanner.peek() == "blockaddress":
            _, _, function, _, block, _ = TOKEN.findall(field.value)
            return f"blockaddress({self._global(function)}, {normalize(block)})"
        if scanner.peek() == "bitcast":
            return self._bitcast(field)
        words = []
        while not scanner.accept("("):
            words.append(scanner.take())
        if words == ["getelementptr"] and self._is_within_variable(field.value):
            words.append("inbounds")
        operands = []
        while not scanner.accept(")"):
            operands.append(self.typed(scanner.field()) if scanner.at_type() else scanner.take())
        if words == ["trunc"] and (literal := re.fullmatch(r"i\d+ (-?\d+)", operands[0])):
            return _scalar(field.type, literal[1])
        return f"{joined(words)} ({joined(operands)})"

    def _is_within_variable(self, address: str) -> bool:
        """LLVM adds `inbounds` to such a `getelementptr` as it parses it."""
        element, base, *indices = constant_fields(self._user.scan(address))
        header = self._user.header(normalize(base.value)) if base.value[0] == "@" else None
        if header is None or header.kind not in ("global", "constant") or not indices:
            return False
        if any(item.key == "extern_weak" for item in header.leading) or indices[0].value != "0":
            return False
        type: TypeExpr | None = element.type
        for index in indices[1:]:
            if type is None or not index.value.isdigit():
                return False
            kind, count, *_ = *structure(type), ""
            if kind in ("[", "<") and int(index.value) >= int(str(count)):
                return False
            type = self._user.element(type, int(index.value))
        return True

    def _bitcast(self, cast: Field) -> str:
        """LLVM folds casts as it parses them."""
        source, target = constant_fields(self._user.scan(cast.value))
        while source.value.startswith("bitcast"):
            source = constant_fields(self._user.scan(source.value))[0]
        if source.type == target.type or source.value in ("null", "undef", "poison"):
            return self.value(source._replace(type=target.type))
        operand, outer, inner = self.typed(source), structure(source.type), structure(target.type)
        if outer[0] == inner[0] == "*" and not source.value.startswith("inttoptr"):
            # A pointer to an aggregate's first element becomes a `getelementptr`.
            element: TypeExpr | None = outer[2]
            indices = ", i32 0"
            while element is not None and element != inner[2]:
                element, indices = self._user.element(element, 0), indices + ", i32 0"
            if element is not None:
                return f"getelementptr inbounds ({self.type(outer[2])}, {operand}{indices})"
        return f"bitcast ({operand} to {self.type(target.type)})"


def _shown(type: TypeExpr) -> str:
    return show(type, lambda word: f"\x01t{word}" if re.match(r"%\d", word) else word)


def _characters(data: bytes) -> str:
    return f"c{quote_bytes(data)}" if any(data) else "zeroinitializer"


def _scalar(type: TypeExpr, text: str) -> str:
    if text == "zeroinitializer" and structure(type)[0] == "*":
        return "null"
    if not isinstance(type, str) or text in ("undef", "poison", "true", "false"):
        return text
    number = "0" if text == "zeroinitializer" else text
    if type.startswith("i") and not number.startswith("s0x"):
        half = 1 << int(type[1:]) - 1
        value = int(number[3:], 16) if number[0] == "u" else int(number)
        value = (value + half) % (2 * half) - half
        return str(value) if type != "i1" else "true" if value else "false"
    if type in ("half", "float", "double") and not number.startswith("0xH"):
        return _floating_point(type, number)
    return text


def _floating_point(type: str, text: str) -> str:
    """Six significant digits if they are exact, else the bits."""
    bits = int(text, 16).to_bytes(8) if text.startswith("0x") else struct.pack(">d", float(text))
    (value,) = struct.unpack(">d", bits)
    if type == "half":
        return text if math.isnan(value) else f"0xH{struct.pack('>e', value).hex().upper()}"
    if math.isfinite(value) and float(decimal := f"{value:.5e}") == value:
        # LLVM cuts the digits to about 20 bits before it rounds, so it takes 1e-6 for 9.99999e-7.
        numerator, denominator = abs(value).as_integer_ratio()
        digits = numerator * 5 ** (denominator.bit_length() - 1)
        kept = str(digits // 10 ** max(0, (digits.bit_length() - 20) * 59 // 196))
        if len(kept) > 6 or decimal.lstrip("-").replace(".", "").startswith(kept):
            return decimal.replace("e", "0e")
    return f"0x{int.from_bytes(bits):X}"
