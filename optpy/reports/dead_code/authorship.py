"""Which unreferenced definitions are worth a warning. When unsure, we say nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from optpy.ir import (
    I8,
    CompoundConstant,
    DINode,
    Function,
    GlobalValue,
    GlobalVariable,
    Module,
    NamedStructType,
)
from optpy.passapi.remarks import source_location
from optpy.reports.dead_code.debug_info import is_rust, producer
from optpy.reports.dead_code.definitions import Definition, is_system_path
from optpy.reports.dead_code.source_text import SourceText
from optpy.support.demangling import LEGACY_RUST_HASH, without_abi_tags

# Itanium's vtables, type info, thunks, guards and temporaries, and its inheriting constructors;
# then MSVC's, whose names start with `??_`, but for the operators among those.
_SPECIAL_SYMBOL = re.compile(r"_?_Z(?:[TG]|DC)|\?\?(?:_[7-9A-TX-Z]|__[EFJ])|\?(?:\$TSS|\w+\$\d)")
_INHERITING_CONSTRUCTOR = re.compile(r"_?_ZN.*CI[12]")
# Lambdas, closures, blocks and unnamed types have no names of their own.
_NAMELESS = re.compile(r"\{|'lambda|'unnamed|<lambda|\$_\d|_block_invoke|_helper_block_")
_RESERVED = re.compile(r"__|_[A-Z]")
# Most symbols are of these kinds, and need not be demangled.
_LIBRARY_SYMBOL = re.compile(rf"_ZN?K?St|_ZN(?:4core|3std|5alloc).*{LEGACY_RUST_HASH}\Z")
_RUST_LIBRARY = ("core", "std", "alloc")
_RUST_LIBRARY_TRAIT = re.compile(r"(?: as |<impl )(?:core|std|alloc)::")
_EVALUATED_OR_DEFAULTED = re.compile(r"\bconst(?:expr|eval)\b|CONSTEXPR|=\s*default\b")
_RUST_CONST_FN = re.compile(r'\bconst\s+(?:[\w"-]+\s+)*fn\b')


class Authorship:
    def __init__(self, inputs: Sequence[Module]) -> None:
        self._text = SourceText()
        # rustc calls a module `crate.hash-cgu.0`.
        names = [each.source_filename or "" for each in inputs if is_rust(each)]
        self._crates = {name.partition(".")[0] for name in names if "-cgu." in name}

    def deserves_warning(self, definition: Definition) -> bool:
        value = definition.value
        if _is_from_system(definition) or _is_generated(definition):
            return False
        if isinstance(value, Function) and _may_be_inlined_unseen(value, definition):
            return False
        if isinstance(value, GlobalVariable) and self._may_be_folded(value, definition):
            return False
        if definition.is_rust:
            return self._is_written_in_rust(definition)
        if isinstance(value, GlobalVariable):
            return True
        declaration = self._text.declaration(definition)
        if declaration is None:
            return not (_is_inline(value) and _may_be_implicit(definition))
        # A call in a constant expression leaves no trace.
        return not _EVALUATED_OR_DEFAULTED.search(declaration)

    def _is_written_in_rust(self, definition: Definition) -> bool:
        value, last = definition.value, definition.last_word
        # Derive macros such as serde's put their code in `const _: () = { ... }`.
        if last.startswith("__") or "::_::" in definition.stem:
            return False
        if definition.place is None:
            crates = set(re.findall(r"(?<![\w:])(\w+)::", definition.stem)) - {*_RUST_LIBRARY}
            if not (crates & self._crates if self._crates else crates):
                return False
            if definition.stem.startswith(tuple(f"{crate}::" for crate in _RUST_LIBRARY)):
                return False
        if not isinstance(value, Function):
            return True
        declaration = self._text.declaration(definition)
        if declaration is not None:
            is_const = _RUST_CONST_FN.search(declaration)
            return re.search(r"\bfn\b", declaration) is not None and not is_const
        # `#[derive]` makes `#[inline]` methods, and a tuple struct is a function too.
        is_doubtful = definition.place is None or "inlinehint" in value.attributes.function
        is_of_library = _RUST_LIBRARY_TRAIT.search(definition.stem)
        return not (is_doubtful and (is_of_library or last[:1].isupper()))

    def _may_be_folded(self, variable: GlobalVariable, definition: Definition) -> bool:
        """Even at -O0, clang folds `N`, `config.size`, `strlen(name)` and `if (table[1])`."""
        if not producer(definition.input):
            return False
        if is_rust(definition.input):
            # rustc folds a static into the initializer of another, and never reads an empty one.
            is_empty = getattr(variable.value_type, "elements", None) == ()
            return is_empty or (
                variable.is_constant and self._is_named_unseen(variable, definition)
            )
        if not variable.is_constant:
            # An object of an empty class is passed by value without being read.
            type = variable.value_type
            return isinstance(type, NamedStructType) and type.elements in ((), (I8,))
        place = definition.place
        main_file = os.path.basename(definition.input.source_filename or "")
        if place is None or os.path.basename(place.path) != main_file:
            return True
        # Only this file sees the initializer, so each line that names it must show in the IR.
        is_at_hand = place.line in self._text.lines_naming(definition)
        return not is_at_hand or self._is_named_unseen(variable, definition)

    def _is_named_unseen(self, variable: GlobalVariable, definition: Definition) -> bool:
        own_line = definition.place and definition.place.line
        return bool(self._text.lines_naming(definition) - {own_line, *_lines_using(variable)})


def _lines_using(variable: GlobalVariable) -> Iterator[int]:
    pending = variable.users()
    while pending:
        user = pending.pop()
        if isinstance(user, CompoundConstant):
            pending += user.users()
        elif location := source_location(user):
            yield location.line


def _is_generated(definition: Definition) -> bool:
    symbol, node = definition.symbol, definition.node
    if not symbol or _SPECIAL_SYMBOL.match(symbol) or _NAMELESS.search(definition.stem):
        return True
    # MSVC's name for what is inside a function is `f(void)'::`1'::name.
    if symbol.startswith("?") and re.search(r"'::`\d+'::", definition.name):
        return True
    if isinstance(node, DINode) and "DIFlagArtificial" in str(node.get("flags")):
        return True
    if _INHERITING_CONSTRUCTOR.match(symbol) and definition.is_constructor:
        return True
    if node is not None and node.kind == "DIGlobalVariable":
        return not node.get("name") or definition.place is None
    # No identifier has a dot, so this is a part of a function, as `f.resume` or `f.omp_outlined`.
    has_suffix = "." in symbol and not definition.is_rust
    # Without debug info, nothing tells Swift's accessors and witnesses from what was written.
    return has_suffix or (node is None and symbol.lstrip("_").startswith(("$s", "$S")))


def _is_from_system(definition: Definition) -> bool:
    if definition.place is not None:
        return is_system_path(definition.place.path)
    if _LIBRARY_SYMBOL.match(definition.symbol):
        return True
    first = "".join(definition.words[:1])
    return not definition.is_rust and (
        _RESERVED.match(first) is not None
        or definition.stem.startswith(("std::", "operator new", "operator delete"))
    )


def _may_be_inlined_unseen(function: Function, definition: Definition) -> bool:
    """`always_inline` works at -O0 too, and of `return 3;` no location remains to show it."""
    if "alwaysinline" not in function.attributes.function:
        return False
    return definition.place is None or not any(
        each.opcode in ("load", "store", "call", "invoke") and source_location(each)
        for each in function.instructions()
    )


def _is_inline(value: GlobalValue) -> bool:
    return value.is_discardable_if_unused or value.linkage == "weak_odr"


def _may_be_implicit(definition: Definition) -> bool:
    """Whether it is a member that the compiler may declare, or define for `= default`."""
    if definition.stem.endswith(("::operator==", "::operator<=>")):
        return True
    if not (definition.is_constructor or definition.stem.endswith("::operator=")):
        return False
    name = without_abi_tags(definition.name)
    return name.endswith(("()", "(void)")) or (
        name.endswith("&)") and definition.words[-1] in name.removeprefix(definition.qualified)
    )
