"""A cursor over the tokens of one line of canonical text."""

from __future__ import annotations

from optpy.asm.lexer import CLOSERS, END, OPENERS
from optpy.errors import ParseError
from optpy.ir.names import unquote

# Python refuses to convert longer numbers directly, and an `i16384` can have one.
_LONGEST_DIRECT_NUMBER = 4000

_STRING_MARK = "\0"
_PUNCTUATION = [(each, f" {each} ") for each in ",()[]{}<>=:"]


def tokenize(text: str) -> list[str]:
    """Outside strings, LLVM prints a blank or punctuation between any two tokens.

    Splitting there takes a fraction of the time that the lexer's pattern does. It is only
    right for LLVM's own print: a user may write `[4x i8]`, `i8*` or a comment.
    """
    if '"' in text:
        parts = text.split('"')
        strings = iter(parts[1::2])
        return [
            f'{token[:-1]}"{next(strings)}"' if token[-1] == _STRING_MARK else token
            for token in tokenize(_STRING_MARK.join(parts[::2]))
        ]
    for mark, spaced in _PUNCTUATION:
        if mark in text:
            text = text.replace(mark, spaced)
    return text.split()


def to_integer(token: str) -> int:
    if len(token) > _LONGEST_DIRECT_NUMBER:
        from decimal import Decimal

        return int(Decimal(token))
    return int(token)


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.tokens.append(END)
        self.position = 0

    def peek(self) -> str:
        return self.tokens[self.position]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, token: str) -> bool:
        if self.tokens[self.position] == token:
            self.position += 1
            return True
        return False

    def expect(self, token: str) -> None:
        if self.tokens[self.position] != token:
            raise self.confused()
        self.position += 1

    def one_of(self, words: frozenset[str]) -> str:
        """The next token if it is among `words`, else the empty string."""
        return self.take() if self.tokens[self.position] in words else ""

    def words(self, allowed: frozenset[str]) -> tuple[str, ...]:
        start = self.position
        if self.tokens[start] not in allowed:
            return ()
        while self.tokens[self.position] in allowed:
            self.position += 1
        return tuple(self.tokens[start : self.position])

    def continues_until(self, closer: str) -> bool:
        """Step over the comma before a list's next item, or over the `closer` that ends it."""
        token = self.tokens[self.position]
        if token == closer or token == ",":
            self.position += 1
        return token != closer

    def integer(self) -> int:
        return to_integer(self.take())

    def string(self) -> str:
        return unquote(self.take())

    def parenthesized(self) -> str:
        """The one token in `(...)`."""
        self.position += 3
        return self.tokens[self.position - 2]

    def skip_brackets(self) -> None:
        """Step past the next token, and if it is a bracket, past the one that closes it."""
        depth = 0
        while True:
            token = self.take()
            depth += (token in OPENERS) - (token in CLOSERS)
            if not depth:
                return

    def address_space(self) -> int:
        return int(self.parenthesized()) if self.accept("addrspace") else 0

    def confused(self) -> ParseError:
        token = self.tokens[min(self.position, len(self.tokens) - 1)]
        return ParseError(f"optpy cannot read {token!r} in `{self.text.strip()[:200]}`")
