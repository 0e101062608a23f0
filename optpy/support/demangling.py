"""The names of C++, Rust and Swift symbols, as their source spells them.

The `demangle` package is pure Python and bounds its depth and output, whereas LLVM's demangler
overflows the stack on a name that nests deeply. It is imported only for a name that looks mangled.
A result is users' text and can hold any character, so whoever shows it must escape it.
"""

from __future__ import annotations

import re

# The end of a symbol in Rust's legacy mangling, which is otherwise Itanium's.
LEGACY_RUST_HASH = "17h[0-9a-f]{16}E"
# The package knows more schemes, but they would take C names such as `reset__Fi` for their own.
_LANGUAGES = ("itanium", "msvc", "rust", "swift")
# `\01` tells LLVM not to decorate a name, and Mach-O's decoration is one more underscore.
_MANGLED = re.compile(r"\x01?((?:_{1,4}Z|_{1,2}R[A-Z]|\?|_?\$[sSe]).*)", re.DOTALL)
# LLVM appends these to keep names apart.
_RENAMING = re.compile(r"(?<=[^.])\.(?:(?:llvm|__uniq)\.)?[0-9]+\Z")
_MOST_RENAMINGS = 8
_MOST_SCOPES = 16
# An operator's angle brackets, the arrow of a function type, or a bracket of template arguments.
_ANGLES = re.compile(r"\boperator(?:<=>|<<=|>>=|<=|>=|->\*?|<<(?!\w)|>>|<|>)|->|[<>]")
_ABI_TAG = re.compile(r"\[abi:\w+\]")
_SPECIAL = re.compile(r"[-\w ]+ (?:for|to) ")
_RUST_QUALIFIER = re.compile(r"(?<![^ (&\[])<|(?<=^<)<|<impl ")


def demangle(name: str) -> str:
    """`_ZNK5Shape4areaEv.1` gives `Shape::area() const (.1)`. Other names stay as they are."""
    mangled, suffix = _split(name)
    if not mangled:
        return name
    import demangle as demangler

    readable = demangler.demangle(mangled, language=_LANGUAGES)
    if readable == mangled:
        return name
    return f"{readable} ({suffix})" if suffix else readable


def qualified_name(name: str) -> str:
    """As `demangle`, but without types and suffixes: `Shape::area`, or `vtable for Shape`."""
    mangled, _ = _split(name)
    if not mangled:
        return name
    import demangle as demangler

    try:
        tree = demangler.parse(mangled, language=_LANGUAGES)
        # `signature` would give the same, but spells every type too, which takes thrice as long.
        if tree.kind == "function" and (own := getattr(tree, "name", None)) is not None:
            return str(own.spell())
        parts = demangler.signature(mangled, language=_LANGUAGES)
    except demangler.DemanglingError:
        return name
    return f"{parts.special} {parts.qualified_name}" if parts.special else parts.qualified_name


def source_spellings(name: str) -> set[str]:
    """How a person may ask for a mangled name: in full, or without its types, its template
    arguments or its outer scopes, as in a debugger. It is empty for any other name."""
    readable = demangle(without_renaming(name))
    if readable == without_renaming(name):
        return set()
    qualified = qualified_name(name)
    plain = without_abi_tags(without_template_arguments(qualified))
    # `Shape` is not a name of `vtable for geometry::Shape`.
    scopes = [] if _SPECIAL.match(plain) else plain.split("::")
    inner = {"::".join(scopes[index:]) for index in range(len(scopes))[-_MOST_SCOPES:]}
    # The same with template arguments, within which no scope may be dropped.
    scopes = qualified.split("::") if scopes else []
    tails = ("::".join(scopes[index:]) for index in range(len(scopes))[-_MOST_SCOPES:])
    inner.update(tail for tail in tails if _is_whole(tail))
    types = readable.partition(qualified)[2]
    endings = {types, types.removesuffix(" const")} if types.startswith("(") else set()
    typed = (each + ending for each in inner for ending in endings)
    return {demangle(name), readable, qualified, plain, *inner, *typed}


def _is_whole(tail: str) -> bool:
    brackets = _ANGLES.findall(tail)
    return brackets.count("<") == brackets.count(">")


def without_template_arguments(qualified: str, placeholder: str = "") -> str:
    """`std::vector<int>::at` gives `std::vector::at`, with `placeholder` after `vector`.

    Rust's `<Vec<T> as Drop>::drop` keeps its outer brackets, which hold no arguments.
    """
    kept, start, depth = [], 0, 0
    for found in _ANGLES.finditer(qualified):
        at = found.start()
        if found[0] == "<" and depth:
            depth += 1
        elif found[0] == "<" and not _RUST_QUALIFIER.match(qualified, at):
            kept.append(qualified[start:at].removesuffix("::") + placeholder)
            start, depth = at, 1
        elif found[0] == ">" and depth:
            depth -= 1
            start = found.end()
    return qualified if depth else "".join(kept) + qualified[start:]


def without_abi_tags(readable: str) -> str:
    """`name[abi:cxx11]()` gives `name()`."""
    return _ABI_TAG.sub("", readable)


def without_renaming(name: str) -> str:
    """Drop the suffixes, such as `.1` and `.llvm.123`, that differ from one build to the next."""
    for _ in range(_MOST_RENAMINGS):
        name, count = _RENAMING.subn("", name)
        if not count:
            break
    return name


def _split(name: str) -> tuple[str, str]:
    """The mangled part of a name, which is empty if there is none, and LLVM's suffix."""
    found = _MANGLED.fullmatch(name)
    if found is None:
        return "", ""
    mangled = without_renaming(found[1])
    return mangled, found[1][len(mangled) :]
