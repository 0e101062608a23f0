"""Everything that optpy raises on purpose."""

from __future__ import annotations

__all__ = [
    "IRError",
    "InputError",
    "OptpyError",
    "OptpyWarning",
    "OutputError",
    "ParseError",
    "PassError",
    "PipelineError",
    "VerifyError",
]

_EXCERPT_WIDTH = 160


class OptpyError(Exception):
    """The base of our exceptions. `line` and `column` count from 1, and are None if unknown."""

    def __init__(
        self,
        message: str,
        *,
        path: str | None = None,
        line: int | None = None,
        column: int | None = None,
        source_line: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.column = column
        self.source_line = source_line

    def __str__(self) -> str:
        if self.path is None:
            return self.message
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        headline, _, details = self.message.partition("\n")
        return "\n".join(filter(None, [f"{place}: error: {headline}", self._excerpt(), details]))

    def _excerpt(self) -> str:
        if self.source_line is None or self.column is None:
            return ""
        start = 0 if self.column <= _EXCERPT_WIDTH else self.column - _EXCERPT_WIDTH // 2
        shown = self.source_line[start : start + _EXCERPT_WIDTH + 40]
        shown = "".join(char if char.isprintable() or char == "\t" else "?" for char in shown)
        indent = len(shown[: self.column - 1 - start].expandtabs())
        return f"{shown.expandtabs()}\n{' ' * indent}^"


class InputError(OptpyError):
    """The input could not be read."""


class ParseError(InputError):
    """The input is not LLVM IR."""


class VerifyError(OptpyError):
    """A module breaks a rule of the IR."""


class OutputError(OptpyError):
    """The result could not be written."""


class PipelineError(OptpyError):
    """A pipeline names a pass, a parameter or an option that does not exist."""


class UsageError(PipelineError):
    """The command line is wrong."""


class PassError(OptpyError):
    """A pass could not do what it was asked, or raised an exception of its own."""


class IRError(OptpyError):
    """An edit was refused, because it would leave the IR inconsistent."""


class OptpyWarning(UserWarning):
    """What the command prints as a warning, the library gives to `warnings.warn` as this."""
