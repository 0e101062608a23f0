"""Give internal linkage to every definition that is not named as public.

    define void @helper()        =>        define internal void @helper()
    define i32 @main()                     define i32 @main()         ; with preserve-gv=main

This is legal only for a whole program, and that is the user's promise. It is what lets
`globaldce` and `deadargelim` work on definitions that other modules might have needed.
"""

from __future__ import annotations

from collections import Counter

from optpy.analysis.globals import Glob, GlobError, comdats_of, listed_globals, named_symbols
from optpy.asm.prepare import decode_text
from optpy.errors import InputError
from optpy.ir import GlobalAlias, GlobalIFunc, GlobalValue, GlobalVariable, Module
from optpy.passapi import Context, module_pass
from optpy.support.files import read_file
from optpy.support.suggestions import did_you_mean

# The code generator looks these up by name, or adds calls to them.
_RESERVED_NAMES = (
    "llvm.used",
    "llvm.compiler.used",
    "llvm.global_ctors",
    "llvm.global_dtors",
    "llvm.global.annotations",
    "__stack_chk_fail",
)
# Each suggestion searches all names, and a list written for a larger program has many misses.
_MAX_WARNINGS = 10


@module_pass("internalize", parameters=["preserve-gv="])
def run(module: Module, context: Context) -> bool:
    """Make every definition internal, but for those named as public."""
    public = public_names(module, context)
    # Assembly finds a symbol by its name, so no later tool may delete or rename it.
    for value, namings in named_symbols(module).items():
        if not all(naming.attribute for naming in namings):
            public.add(value.name)
    # As in opt, an ifunc keeps its linkage.
    values = [value for value in module.global_values if not isinstance(value, GlobalIFunc)]
    comdats = comdats_of(values)
    sizes = Counter(comdats.values())
    # The linker takes a comdat whole, so one public member keeps all of them as they are.
    public_comdats = {
        comdat for value, comdat in comdats.items() if comdat and _must_stay(value, public)
    }
    reserved = _reserved_names(module)
    has_nodeduplicate = not module.triple.startswith("wasm") and not module.triple.endswith("-wasm")
    changed = False
    for value in values:
        comdat = comdats[value]
        if comdat is None:
            if value.name in reserved or _must_stay(value, public):
                continue
        elif comdat in public_comdats:
            continue
        elif isinstance(value, GlobalAlias):
            pass
        elif sizes[comdat] == 1:
            value.comdat = None
            changed = True
        elif has_nodeduplicate and comdat.selection != "nodeduplicate":
            # The members still go together, but another module's group must not replace them.
            comdat.selection = "nodeduplicate"
            changed = True
        if not value.has_local_linkage:
            context.remark("Internalized", value, "giving internal linkage to ", value)
            context.count(f"Number of {_kind(value)} internalized")
            value.linkage = "internal"
            changed = True
    return changed


def _must_stay(value: GlobalValue, public: set[str]) -> bool:
    if value.has_local_linkage:
        return False
    if value.is_declaration or value.linkage == "available_externally":
        return True
    if isinstance(value, GlobalVariable) and value.is_externally_initialized:
        return True
    return value.dll_storage == "dllexport" or value.name in public


def _reserved_names(module: Module) -> set[str]:
    """`llvm.used` stands for a reference that not even the linker sees.

    `llvm.compiler.used` binds the compiler alone, and its members survive being internal.
    """
    architecture, *rest = module.triple.split("-")
    is_aix = any(part.startswith("aix") for part in rest)
    names = {*_RESERVED_NAMES, "__ssp_canary_word" if is_aix else "__stack_chk_guard"}
    if architecture in ("nvptx", "nvptx64"):
        names.add("__llvm_rpc_client")
    names.update(member.name for member in listed_globals(module, "llvm.used"))
    return names


def public_names(module: Module, context: Context) -> set[str]:
    """The names in the module that the user has called public."""
    lists = context.strings("internalize-public-api-list")
    files = context.strings("internalize-public-api-file")
    exact = context.parameter_values("preserve-gv")
    if exact and (lists or files):
        context.warn("internalize<preserve-gv=...> ignores -internalize-public-api-list/-file")
    patterns = exact or [
        *(line for path in files for line in _read_lines(path, context)),
        *(pattern for listed in lists for pattern in listed.split(",")),
    ]
    names, public, unmatched = [value.name for value in module], set[str](), []
    for pattern in dict.fromkeys(filter(str.strip, patterns)):
        # Whitespace around a name is ignored, unless a symbol really has it.
        pattern = pattern if pattern in module else pattern.strip()
        try:
            glob = None if exact else Glob(pattern)
        except GlobError as error:
            context.warn(f"internalize ignores the pattern '{pattern}': {error}")
            continue
        matched = [pattern] if pattern in module else []
        # A list may hold thousands of plain names, and those need no search.
        if glob is not None and glob.literal is None:
            matched += filter(glob.matches, names)
        public.update(matched)
        unmatched += [] if matched else [pattern]
    for pattern in unmatched[:_MAX_WARNINGS]:
        hint = did_you_mean(pattern.strip("*@"), names)
        context.warn(f"internalize: no global matches '{pattern}'{hint}")
    if more := unmatched[_MAX_WARNINGS:]:
        context.warn(f"internalize: {len(more)} more patterns match no global")
    return public


def _read_lines(path: str, context: Context) -> list[str]:
    try:
        text = decode_text(path, read_file(path)).data.decode("utf-8", "surrogateescape")
    except InputError as error:
        cause = error.message.removeprefix("cannot read the input: ")
        context.warn(f"internalize cannot read {path}, and takes it as empty: {cause}")
        return []
    return text.replace("\r", "\n").split("\n")


def _kind(value: GlobalValue) -> str:
    if isinstance(value, GlobalVariable):
        return "global vars"
    return "aliases" if isinstance(value, GlobalAlias) else "functions"
