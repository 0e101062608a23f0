"""Write the result in the input's syntax, and tell the passes what that syntax can express."""

from __future__ import annotations

import re
from contextlib import ExitStack
from functools import cache

from optpy import ir
from optpy.asm.lexer import TARGET_DIRECTIVE
from optpy.asm.prepare import (
    Input,
    apply_rewrites,
    infer_data_layout,
    quote_live_on_call,
    stated_target,
)
from optpy.asm.read import Source
from optpy.asm.write import convert_unnumbered, is_as_read, unnumbered_bytes
from optpy.dialect import Unwritable
from optpy.dialect.loading import canonicalize
from optpy.dialect.text import (
    CURRENT,
    LAST_TYPED,
    UserText,
    Vocabulary,
    in_code,
    older_layouts,
    stated_version,
    without_comments,
)
from optpy.errors import InputError, OptpyError, VerifyError
from optpy.ir.layout import is_known, set_alternatives
from optpy.ir.names import quote, unescape
from optpy.support.caching import cached_property

_HEAD = rf"(?:\s*{TARGET_DIRECTIVE})*"
# Typed IR, and IR with these words, may turn out to need an upgrade only when it is verified.
_MAY_FAIL_VERIFIER = (b"@llvm.coro.end", b"naked", b"hidden dllexport")


class InputSyntax:
    """With `prefers_undef`, the `poison` that a pass made is written `undef`, as LLVM 14's did."""

    def __init__(
        self, source: Source, given: Input, has_stars: bool, prefers_undef: bool = False
    ) -> None:
        self._source, self._given, self._has_stars = source, given, has_stars
        self._prefers_undef = prefers_undef

    @property
    def _writes_poison(self) -> bool:
        return not self._prefers_undef and self._vocabulary.supports("poison")

    @cached_property
    def _user(self) -> UserText:
        data = apply_rewrites(self._given.data, quote_live_on_call(self._given.data))
        text = without_comments(data.decode("latin-1"))
        # If the text has no pointer, its producer decides whether a new one is typed or opaque.
        return UserText(text, self._has_stars or 0 < stated_version(text) <= LAST_TYPED)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._user)

    def limit_layout(self, module: ir.Module) -> None:
        """If the text states no layout, the LLVM that reads the output chooses its own."""
        layout = module.data_layout
        if stated_target(self._given.data)[0].get(b"datalayout") or not is_known(layout):
            return
        if layout.text == _inferred_layout(module) and self._vocabulary.version < CURRENT:
            # An earlier `optpy.run` for LLVM 22's syntax has had no such limit.
            trusted = list(filter(layout.is_sized, layout._measures))
            set_alternatives(layout, older_layouts(module.triple, layout.text))
            doubtful = [type for type in trusted if not layout.is_sized(type)]
            if doubtful and not is_as_read(module):
                layout._wrongly_trusted = doubtful[0]

    def may_create(self, what: str, subject: ir.Value) -> bool:
        supports = self._vocabulary.supports
        if what.startswith("attribute="):
            return supports(what.removeprefix("attribute="))
        if what == "poison":
            return supports("poison")
        if what == "debug-expression":
            return supports("DIArgList")
        if what == "debug-comparison":
            return supports("DW_OP_eq")
        if what == "calloc":  # A new declaration of `calloc` needs `allockind`.
            return supports("allockind") or _has_calloc(subject)
        if what == "copy-offset":
            return not self._user.is_typed
        if what == "offset" and self._user.is_typed:
            return self._has_only_byte_intrinsics
        return True

    @cached_property
    def _has_only_byte_intrinsics(self) -> bool:
        """The offset is an `i8*`, which `llvm.memset.p0i32` could not take without a cast."""
        return not any(in_code(r'@"?llvm\.memset\.(?:[a-z]+\.)*p\d++(?!i8\.)', self._user.text))

    def write(self, module: ir.Module, verify: bool, states_layout: bool) -> bytes:
        """Raises `Unwritable`, or what `write_module` would if the module itself is at fault."""
        if (type := module.data_layout._wrongly_trusted) is not None:
            raise Unwritable(
                f"passes have relied on LLVM 22's layout of {type}, which the input does not "
                "state (give `run` the same syntax as `save`)"
            )
        directives = self._directives(module, states_layout)
        if is_as_read(module) and not directives:
            # LLVM has already read exactly these tokens, so there is nothing to check.
            return _finished(self._user.text)
        from optpy.dialect.edit.check import check_same

        try:
            expected, text, found = self._edit(module, directives, verify)
        except (LookupError, StopIteration, ValueError) as error:
            raise Unwritable(f"optpy failed to parse the input's text ({error!r})") from error
        check_same(expected, found, has_poison=self._writes_poison)
        return text

    def _read_back(self, module: ir.Module, text: bytes, verify: bool) -> bytes:
        try:
            may_be_old = self._has_stars or any(word in text for word in _MAY_FAIL_VERIFIER)
            return canonicalize(Input(module.name, text), verify and may_be_old).text
        except OptpyError as error:
            line = f" in `{error.source_line.strip()[:200]}`" if error.source_line else ""
            raise Unwritable(f"LLVM would refuse the text: {error.message}{line}") from None

    def _edit(
        self, module: ir.Module, directives: dict[str, str], verify: bool
    ) -> tuple[bytes, bytes, bytes]:
        """Returns LLVM's text for the module, our edited text, and LLVM's text for that."""
        from optpy.dialect.edit.edits import Edits
        from optpy.dialect.edit.markers import OLD_CALL

        undo = ExitStack()
        prepare = cache(
            lambda: Edits(module, self._source, self._vocabulary, undo, self._writes_poison)
        )
        outcome: list[tuple[bytes, bytes] | Exception] = []

        def edit() -> None:
            try:
                text = _finished(prepare().text(directives))
                outcome.append((text, self._read_back(module, text, verify)))
            except Exception as error:  # If the module is invalid, that error takes precedence.
                outcome.append(error)

        try:
            with undo:
                is_plain = OLD_CALL.search(self._user.text) is None
                unnumbered = unnumbered_bytes(module) if is_plain else prepare().unnumbered()
                expected = convert_unnumbered(unnumbered, verify, "text", meanwhile=edit)
        except VerifyError as error:
            convert_unnumbered(unnumbered_bytes(module), verify, "nothing")
            raise Unwritable(f"a lifetime marker has lost its cast: {error.message}") from None
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return expected, *outcome[0]

    def _directives(self, module: ir.Module, states_layout: bool) -> dict[str, str]:
        """The top-level directives that must change. An inferred layout is not written out."""
        head = re.match(_HEAD, self._user.text)
        found = re.findall(TARGET_DIRECTIVE, head[0] if head else "")
        stated = {target or other: unescape(text) for target, other, text in found}
        lines = {}
        name = stated.get("source_filename", self._given.name)
        if module.source_filename != name and not self._names_source_later(module):
            lines["source_filename"] = f"source_filename = {quote(module.source_filename)}"
        layout = stated.get("datalayout", "")
        if not layout and not states_layout:
            layout = _inferred_layout(module)
        if module.data_layout.text != layout:
            lines["datalayout"] = f"target datalayout = {quote(module.data_layout.text)}"
        if module.triple != stated.get("triple", ""):
            lines["triple"] = f"target triple = {quote(module.triple)}"
        if module.inline_asm != self._source.outline.inline_asm:
            parts = module.inline_asm.splitlines()
            lines["asm"] = "\n".join(f"module asm {quote(part)}" for part in parts)
        return lines

    def _names_source_later(self, module: ir.Module) -> bool:
        found = [each[3] for each in in_code(TARGET_DIRECTIVE, self._user.text) if each[2]]
        return bool(found) and unescape(found[-1]) == module.source_filename


def _inferred_layout(module: ir.Module) -> str:
    triple = module.triple.encode("utf-8", "surrogateescape")
    try:
        return infer_data_layout(module.name, triple) if triple else ""
    except InputError:  # The architecture is a vendor's, and `-data-layout` has stated the layout.
        return ""


def _has_calloc(malloc: ir.Value) -> bool:
    callee = malloc.called_function if isinstance(malloc, ir.CallBase) else None
    module = callee.module if callee is not None and callee.name == "malloc" else None
    return module is not None and "calloc" in module


def _finished(text: str) -> bytes:
    text = text.strip()
    return (text + "\n" * bool(text)).encode("latin-1")
