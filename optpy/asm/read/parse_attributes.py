"""The grammar of attributes and calling conventions."""

from __future__ import annotations

from functools import lru_cache

from optpy.asm.read.parse_constants import VALUE_WORDS, ConstantParser
from optpy.asm.read.parse_types import starts_type
from optpy.ir import AttributeSet, Captures, IntRange, IntType, MemoryEffects
from optpy.ir.attributes import NO_ATTRIBUTES, AttributeValue

_CONVENTION_PREFIXES = ("ptx_", "spir_", "amdgpu_", "aarch64_", "riscv_", "intel_", "cheriot_")
_INTEGER_LISTS = frozenset({"allocsize", "vscale_range"})
_NOT_ATTRIBUTES = VALUE_WORDS | {"addrspace"}


@lru_cache(maxsize=4096)
def _starts_attribute(token: str) -> bool:
    if token[0] == '"':
        return True
    return (
        token[0].islower()
        and token not in _NOT_ATTRIBUTES
        and token[-1] != '"'
        and not starts_type(token)
    )


@lru_cache(maxsize=256)
def _is_convention(token: str) -> bool:
    is_numbered = token.startswith("cc") and token[2:].isdigit()
    is_named = token[0].islower() and token.endswith("cc")
    return is_named or is_numbered or token.startswith(_CONVENTION_PREFIXES)


class AttributeTrie(dict[str, "AttributeTrie"]):
    """The sets that have been parsed, by their tokens. A module repeats a few hundred."""

    __slots__ = ("attributes",)

    def __init__(self, attributes: AttributeSet | None = NO_ATTRIBUTES) -> None:
        self.attributes = attributes


class AttributeParser(ConstantParser):
    def calling_convention(self) -> str:
        token = self.peek()
        if not _is_convention(token):
            return ""
        self.position += 1
        return f"{token}({self.parenthesized()})" if self.peek() == "(" else token

    def attribute_group(self) -> AttributeSet:
        """The attributes that a `#0` stands for, if there is one."""
        if self.peek()[0] == "#":
            return self.source.attribute_group(self.take())
        return NO_ATTRIBUTES

    def attribute_set(self) -> AttributeSet:
        tokens, end, known = self.tokens, self.position, self.source.attribute_sets
        while (token := tokens[end]) in known:
            known = known[token]
            end += 1
        # Names and numbers are the commonest ends, and too many for the cache.
        is_over = token[0] in "%@-0123456789" or not (_starts_attribute(token) or token in "(=")
        if is_over and known.attributes is not None:
            self.position = end
            return known.attributes
        if not _starts_attribute(self.peek()):
            return NO_ATTRIBUTES
        values: dict[str, AttributeValue] = {}
        strings = {}
        while _starts_attribute(self.peek()):
            if self.peek()[0] == '"':
                key = self.string()
                strings[key] = self.string() if self.accept("=") else ""
            else:
                name = self.take()
                values[name] = self._argument(name)
        for token in tokens[end : self.position]:
            known = known.setdefault(token, AttributeTrie(None))
        known.attributes = AttributeSet(values, strings)
        return known.attributes

    def _argument(self, name: str) -> AttributeValue:
        if self.accept("=") or name == "align":
            return self.integer()
        if not self.accept("("):
            return None
        value = self._parenthesized_argument(name)
        self.expect(")")
        return value

    def _parenthesized_argument(self, name: str) -> AttributeValue:
        token = self.peek()
        if name == "range":
            type = self.type()
            assert isinstance(type, IntType)
            low = self.integer()
            self.expect(",")
            return IntRange(type, low, self.integer())
        if name == "initializes":
            ranges = [self.integer_pair()]
            while self.accept(","):
                ranges.append(self.integer_pair())
            return tuple(ranges)
        if token[0] == '"':
            return self.string()
        if starts_type(token):
            return self.type()
        end = self.tokens.index(")", self.position)
        words = [word for word in self.tokens[self.position : end] if word != ","]
        self.position = end
        if name == "memory":
            return _memory_effects(words)
        if name == "captures":
            return _captures(words)
        if name in _INTEGER_LISTS:
            return tuple(map(int, words))
        return int(token) if token.isdigit() else tuple(words)


def _memory_effects(words: list[str]) -> MemoryEffects:
    has_default = len(words) % 3 == 1
    located = words[has_default:]
    locations = tuple(zip(located[::3], located[2::3], strict=True))
    return MemoryEffects(words[0] if has_default else "none", locations)


def _captures(words: list[str]) -> Captures:
    split = words.index("ret") if "ret" in words else len(words)
    other = frozenset(words[:split]) - {"none"}
    return Captures(other, frozenset(words[split + 2 :]) - {"none"} if "ret" in words else other)
