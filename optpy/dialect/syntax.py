"""The choice between LLVM 22's syntax and the input's. `edit` is imported only if needed."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from optpy.asm.lexer import STRING_OR_COMMENT
from optpy.asm.read import source_of
from optpy.asm.write import write_module
from optpy.errors import OutputError
from optpy.ir import Module, Value

if TYPE_CHECKING:
    from optpy.dialect.edit import InputSyntax

SYNTAXES = ("current", "input")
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
    """Create this before the passes run. `requested` is `current`, `input`, or None."""

    def __init__(self, module: Module, requested: str | None, bitcode: bool = False) -> None:
        if requested is not None and requested not in SYNTAXES:
            raise OutputError(f"the syntax must be 'current' or 'input', not {requested!r}")
        self._module, self._bitcode = module, bitcode
        self._is_explicit = requested == "input"
        self._source = source = source_of(module)
        self._input_syntax: InputSyntax | None = None
        inputs = (
            () if source is None else (source.input,) if source.input else source.earlier_inputs
        )
        texts = [given for given in inputs if not given.is_bitcode]
        # Bitcode, and a module that was built in Python, have no syntax to keep.
        self._is_input = bool(texts) and not bitcode and requested != "current"
        if not self._is_input:
            return
        has_stars = any(has_typed_pointers(given.data) for given in texts)
        self._is_input = has_stars or self._is_explicit
        if self._is_input and source is not None and source.input is not None:
            from optpy.dialect.edit import InputSyntax

            self._input_syntax = InputSyntax(source, source.input, has_stars)
            self._input_syntax.limit_layout(module)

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
        module = self._module
        if not self._is_input:
            return write_module(module, verify=verify, bitcode=self._bitcode, is_ours=is_ours)
        from optpy.dialect import Unwritable

        try:
            if self._input_syntax is None or source_of(module) is not self._source:
                raise Unwritable("LLVM's own passes, or -link, have rewritten the whole module")
            return self._input_syntax.write(module, verify, states_layout)
        except Unwritable as cause:
            current = write_module(module, verify=verify)
            message = f"cannot write the result in the input's syntax: {cause}"
            if self._is_explicit:
                raise OutputError(f"{message}\n-output-syntax=current writes LLVM 22's") from None
            warn(f"{message}; writing LLVM 22's")
            return current
