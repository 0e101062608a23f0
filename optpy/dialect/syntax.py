"""The choice of the output's syntax. The package that writes it is imported only if needed."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from optpy.asm.lexer import STRING_OR_COMMENT, keyword
from optpy.asm.read import source_of
from optpy.asm.write import write_module
from optpy.dialect import CURRENT, LAST_TYPED, Unwritable
from optpy.errors import OutputError
from optpy.ir import Module, Value

if TYPE_CHECKING:
    from optpy.dialect.edit import InputSyntax

SYNTAXES = ("current", "input", *(f"llvm-{version}" for version in range(LAST_TYPED, CURRENT)))
_STAR_IN_LINE = rb'(?:[^";*\n]++|"[^"\n]*+")*+\*'
_STAR_IN_TEXT = rf'(?:[^";*/]++|{STRING_OR_COMMENT})*+\*'.encode()


def has_typed_pointers(data: bytes) -> bool:
    """Outside strings and comments, a `*` occurs only in a typed pointer."""
    star = data.find(b"*")
    while star >= 0:
        line = data.rfind(b"\n", 0, star) + 1
        # A line may start inside a string or a comment, so confirm a match on the whole text.
        if re.compile(_STAR_IN_LINE).match(data, line):
            return re.match(_STAR_IN_TEXT, data) is not None
        end = data.find(b"\n", star)
        star = -1 if end < 0 else data.find(b"*", end)
    return False


class OutputSyntax:
    """Create this before the passes run.

    `requested` and `preferred` are each one of `SYNTAXES`, or None. A result that the requested
    syntax cannot express is an error. `preferred` only replaces the default, so there the writer
    warns and falls back to LLVM 22's syntax.
    """

    def __init__(
        self,
        module: Module,
        requested: str | None,
        bitcode: bool = False,
        preferred: str | None = None,
    ) -> None:
        chosen = preferred if requested is None else requested
        if chosen is not None and chosen not in SYNTAXES:
            raise OutputError(
                f"the syntax must be 'current' or 'input', or one of '{SYNTAXES[2]}' to "
                f"'{SYNTAXES[-1]}', not {chosen!r}"
            )
        if bitcode and requested not in (None, "current", "input"):
            raise OutputError(f"the syntax '{requested}' is text; only LLVM 22's has bitcode")
        self._module, self._bitcode = module, bitcode
        self._is_required, self._is_chosen = requested is not None, chosen is not None
        self._source = source = source_of(module)
        self._inputs = () if source is None else source.inputs
        self._input_syntax: InputSyntax | None = None
        # A module that was built in Python has no syntax to keep.
        self._syntax = "current" if bitcode or (chosen == "input" and not self._inputs) else chosen
        if self._syntax not in (None, "input", "llvm-14"):
            return
        texts = [given for given in self._inputs if not given.is_bitcode]
        is_typed = any(has_typed_pointers(given.data) for given in texts)
        self._syntax = self._syntax or ("input" if is_typed else "current")
        if self._syntax == "current" or source is None or source.input not in texts:
            return
        from optpy.dialect.edit import InputSyntax
        from optpy.dialect.text import in_code

        assert source.input is not None
        if self._syntax == "llvm-14" and not is_typed:
            if any(in_code(keyword("ptr"), source.input.data.decode("latin-1"))):
                return
            is_typed = True
        self._input_syntax = InputSyntax(source, source.input, is_typed, self._syntax == "llvm-14")
        self._input_syntax.limit_layout(module)

    @property
    def is_current(self) -> bool:
        return self._syntax == "current"

    @property
    def older_version(self) -> int | None:
        """The LLVM version of the compiler that the input names, if that is older than ours."""
        from optpy.dialect.producer import named_version

        version = max(map(named_version, self._inputs), default=0)
        return version if 0 < version < CURRENT else None

    def may_create(self, what: str, subject: Value) -> bool:
        return self._input_syntax is None or self._input_syntax.may_create(what, subject)

    def write(
        self,
        warn: Callable[[str], object],
        *,
        verify: bool = True,
        states_layout: bool = False,
        is_ours: bool = False,
    ) -> bytes:
        """`states_layout` writes out the data layout even if the triple implies it."""
        current = cache(
            lambda: write_module(
                self._module, verify=verify, bitcode=self._bitcode, is_ours=is_ours
            )
        )
        try:
            if self._syntax == "current":
                return current()
            if self._syntax == "input":
                return self._as_input(current, verify, states_layout)
            if self._syntax == "llvm-14":
                from optpy.dialect.llvm14 import write_as_llvm_14

                return write_as_llvm_14(self._module, self._edited(verify, states_layout))
            version = int(str(self._syntax).removeprefix("llvm-"))
            return _downgraded(current(), version, states_layout)
        except Unwritable as cause:
            fallback = current()  # If the module is invalid, that error takes precedence.
            owner = "the input" if self._syntax == "input" else f"LLVM {str(self._syntax)[-2:]}"
            message = f"cannot write the result in {owner}'s syntax: {cause}"
            if self._is_required:
                raise OutputError(f"{message}\n-output-syntax=current writes LLVM 22's") from None
            warn(f"{message}; writing LLVM 22's")
            return fallback

    def _edited(self, verify: bool, states_layout: bool) -> bytes:
        if self._input_syntax is not None and source_of(self._module) is self._source:
            return self._input_syntax.write(self._module, verify, states_layout)
        if self._input_syntax is None and (self._source is None or self._source.input):
            raise Unwritable("typed pointers can only be written for text that has them")
        raise Unwritable("LLVM's own passes, or -link, have rewritten the whole module")

    def _as_input(self, current: Callable[[], bytes], verify: bool, states_layout: bool) -> bytes:
        try:
            return self._edited(verify, states_layout)
        except Unwritable:
            if not self._is_chosen or self._module.data_layout._wrongly_trusted is not None:
                raise
            from optpy.dialect.producer import proved_version

            # The user's compiler can read each of the inputs, so the newest one tells the most.
            versions = [
                proved_version(given, not given.is_bitcode and has_typed_pointers(given.data))
                for given in self._inputs
            ]
            if not any(versions):
                raise Unwritable("the bitcode does not tell which LLVM wrote it") from None
            if max(versions) <= LAST_TYPED:
                raise
        return _downgraded(current(), max(versions), states_layout)


def _downgraded(canonical: bytes, version: int, keeps_layout: bool) -> bytes:
    if version >= CURRENT:
        return canonical
    from optpy.dialect.downgrade import downgrade

    return downgrade(canonical, version, keeps_layout)
