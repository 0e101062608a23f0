"""Give internal linkage to every definition that is not named as public.

    define void @helper()        =>        define internal void @helper()
    define i32 @main()                     define i32 @main()         ; with preserve-gv=main

This is legal only for a whole program, and that is the user's promise. It is what lets
`globaldce` and `deadargelim` work on definitions that other modules might have needed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from optpy.analysis.conditional_used import listed_globals
from optpy.analysis.globs import Glob, GlobError
from optpy.ir import GlobalAlias, GlobalIFunc, GlobalValue, GlobalVariable, Module
from optpy.passapi import Context, module_pass

# The code generator looks these up by name, or adds calls to them.
_RESERVED_NAMES = (
    "llvm.used",
    "llvm.compiler.used",
    "llvm.global_ctors",
    "llvm.global_dtors",
    "llvm.global.annotations",
    "__stack_chk_fail",
)


@module_pass("internalize", parameters=["preserve-gv="])
def run(module: Module, context: Context) -> bool:
    """Make every definition internal, but for those named as public."""
    is_public = _public_api(context)
    # As in opt, an ifunc keeps its linkage.
    values = [value for value in module.global_values if not isinstance(value, GlobalIFunc)]
    sizes = Counter(value.comdat for value in values)
    # The linker takes a comdat whole, so one public member keeps all of them as they are.
    public_comdats = {
        value.comdat for value in values if value.comdat and _must_stay(value, is_public)
    }
    reserved = _reserved_names(module)
    has_nodeduplicate = not module.triple.startswith("wasm") and not module.triple.endswith("-wasm")
    changed = False
    for value in values:
        comdat = value.comdat
        if comdat is None:
            if value.name in reserved or _must_stay(value, is_public):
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


def _must_stay(value: GlobalValue, is_public: Callable[[str], bool]) -> bool:
    if value.has_local_linkage:
        return False
    if value.is_declaration or value.linkage == "available_externally":
        return True
    if isinstance(value, GlobalVariable) and value.is_externally_initialized:
        return True
    return value.dll_storage == "dllexport" or is_public(value.name)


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


def _public_api(context: Context) -> Callable[[str], bool]:
    lists = context.strings("internalize-public-api-list")
    files = context.strings("internalize-public-api-file")
    names = set(context.parameter_values("preserve-gv"))
    if names:
        if lists or files:
            context.warn("internalize<preserve-gv=...> ignores -internalize-public-api-list/-file")
        return names.__contains__
    patterns = [line for path in files for line in _read_lines(path, context)]
    patterns += [pattern for listed in lists for pattern in listed.split(",")]
    globs = []
    for pattern in patterns:
        try:
            glob = Glob(pattern)
        except GlobError as error:
            context.warn(f"internalize ignores the pattern '{pattern}': {error}")
            continue
        # A list may hold thousands of plain names, and those need no search.
        if glob.literal is None:
            globs.append(glob)
        else:
            names.add(glob.literal)
    return lambda name: name in names or any(glob.matches(name) for glob in globs)


def _read_lines(path: str, context: Context) -> list[str]:
    try:
        with open(path, "rb") as file:
            data = file.read()
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            text = data.decode("utf-16", "replace")
        else:
            text = data.decode("utf-8-sig", "surrogateescape")
    except OSError as error:
        context.warn(f"internalize cannot read {path}, and takes it as empty: {error.strerror}")
        return []
    return [line for line in text.replace("\r\n", "\n").split("\n") if line]


def _kind(value: GlobalValue) -> str:
    if isinstance(value, GlobalVariable):
        return "global vars"
    return "aliases" if isinstance(value, GlobalAlias) else "functions"
