"""Which calls are calls to the C and C++ libraries.

A function counts if the target has it, its prototype is the library's, and neither `nobuiltin`
nor the caller's `"no-builtins"` or `"no-builtin-NAME"` says otherwise. As in opt, being `free` or
`strcpy` gives a declaration no attributes: those come from the front end or from `inferattrs`.
"""

from __future__ import annotations

from functools import cache

from optpy.ir import (
    DOUBLE,
    FLOAT,
    VOID,
    CallBase,
    FloatType,
    Function,
    FunctionType,
    IntType,
    Module,
    Type,
)

# A prototype is the result, then the parameters: v void, p pointer, z size_t, i int, b i8,
# h i16, w i32, l i64, L long, n any integer, f float, d double, x any floating-point type. A full
# stop at the end stands for `...`.
_C_FUNCTIONS = {
    "malloc": "pz",
    "calloc": "pzz",
    "free": "vp",
    "strdup": "pp",
    "__strdup": "pp",
    "strndup": "ppz",
    "__strndup": "ppz",
    "strcpy": "ppp",
    "strcat": "ppp",
    "strncat": "pppz",
    "strncpy": "pppz",
    "memcmp": "ippz",
    "bcmp": "ippz",
    "memchr": "ppiz",
    "memccpy": "pppiz",
    "__memset_chk": "ppizz",
    "__memcpy_chk": "pppzz",
}
_DARWIN_FUNCTIONS = {f"memset_pattern{width}": "vppz" for width in (4, 8, 16)}
_OPENMP_FUNCTIONS = {"__kmpc_alloc_shared": "pz", "__kmpc_free_shared": "vpz"}

_MATH_FUNCTIONS = {
    f"{name}{suffix}": code * count
    for count, names in {
        2: "acos asin atan cos cosh exp exp2 log log10 log2 sin sinh sqrt tan",
        3: "atan2 fmod pow remainder",
    }.items()
    for name in names.split()
    for suffix, code in (("", "d"), ("f", "f"), ("l", "x"))
}

_ALIGNED, _NOTHROW, _HOT_COLD = "St11align_val_t", "RKSt9nothrow_t", "12__hot_cold_t"
_SIZES = (("j", "w"), ("m", "l"))
_ITANIUM_NEW = {
    f"{operator}{size}{aligned}{nothrow}{hint}": (
        f"p{code}{code * bool(aligned)}{'p' * bool(nothrow)}{'b' * bool(hint)}"
    )
    for operator in ("_Znw", "_Zna")
    for size, code in _SIZES
    for aligned in ("", _ALIGNED)
    for nothrow in ("", _NOTHROW)
    for hint in ("", _HOT_COLD)
    if not (hint and size == "j")
}
_ITANIUM_DELETE = {
    f"{operator}{size}{aligned}{nothrow}": f"vp{code}{'n' * bool(aligned)}{'p' * bool(nothrow)}"
    for operator in ("_ZdlPv", "_ZdaPv")
    for size, code in (("", ""), *_SIZES)
    for aligned in ("", _ALIGNED)
    for nothrow in ("", _NOTHROW)
    if not (size and nothrow)
}
_MSVC_NEW = {
    f"??{operator}@YA{rest}@Z": prototype
    for operator in ("2", "_U")
    for rest, prototype in {
        "PAXI": "pw",
        "PAXIABUnothrow_t@std@@": "pwp",
        "PEAX_K": "pl",
        "PEAX_KAEBUnothrow_t@std@@": "plp",
    }.items()
}
_MSVC_DELETE = {
    f"??{operator}@YAX{rest}@Z": prototype
    for operator in ("3", "_V")
    for rest, prototype in {
        "PAX": "vp",
        "PAXI": "vpw",
        "PAXABUnothrow_t@std@@": "vpp",
        "PEAX": "vp",
        "PEAX_K": "vpl",
        "PEAXAEBUnothrow_t@std@@": "vpp",
    }.items()
}

# The first argument of an allocator is the size; that of a deallocator is the memory.
ALLOCATORS = frozenset([*_ITANIUM_NEW, *_MSVC_NEW, "__kmpc_alloc_shared"])
DEALLOCATORS = frozenset([*_ITANIUM_DELETE, *_MSVC_DELETE, "__kmpc_free_shared"])
DUPLICATORS = frozenset(["strdup", "__strdup", "strndup", "__strndup"])

# The ways in which C libraries give access to `errno`.
_ERRNO = ("errno", "__errno_location", "__errno", "___errno", "__error", "_errno", "_Errno")

# The first version of each system that has `memset_pattern16`.
_PATTERNS_SINCE = {
    "darwin": (9,),
    "macos": (10, 5),
    "macosx": (10, 5),
    "ios": (3,),
    "tvos": (3,),
    "watchos": (),
}
_NOT_ON_PLAYSTATION = (
    *"memccpy strndup __strndup __memcpy_chk __memset_chk".split(),
    *_OPENMP_FUNCTIONS,
    *(name for name in _ITANIUM_NEW if name.startswith(("_Znwj", "_Znaj"))),
    *(name for name in _ITANIUM_DELETE if name.startswith(("_ZdlPvj", "_ZdaPvj"))),
)
_LINUX_ONLY = "__isoc99_scanf __isoc99_sscanf memalign memrchr getc_unlocked putc_unlocked".split()
# Of the functions that the tables here do not list, these are in the least complete C libraries.
_EVERYWHERE = """abort abs atof atoi atol ceil clearerr exit fabs fclose feof ferror fflush fgetc
    fgets floor fopen fprintf fputc fputs fread frexp fscanf fseek ftell fwrite getc getchar isdigit
    labs ldexp memcpy memmove memset modf perror printf putc putchar puts qsort realloc scanf
    sprintf sscanf strchr strcmp strcspn strlen strncmp strpbrk strrchr strspn strstr strtod strtok
    strtol strtoul tanh ungetc vfprintf vprintf vsprintf wcslen""".split()


def disabled_builtins(caller: Function) -> tuple[str, ...]:
    """The attributes by which `-fno-builtin` and `-ffreestanding` mark a function."""
    return tuple(key for key in caller.attributes.function.strings if key.startswith("no-builtin"))


def names_errno(module: Module) -> bool:
    return any(module.get(name) is not None for name in _ERRNO)


class Library:
    """The library as seen from the functions of `module` that have these `disabled_builtins`."""

    def __init__(self, module: Module, disabled: tuple[str, ...] = ()) -> None:
        architecture = module.triple.partition("-")[0]
        self.int_bits = 16 if architecture in ("avr", "msp430") else 32
        self.size_bits = module.data_layout.index_bits()
        self.names_errno = names_errno(module)
        self._prototypes = {} if "no-builtins" in disabled else _available(module.triple)
        self._disabled, self._triple = disabled, module.triple

    def has(self, name: str, function_type: FunctionType, prototype: str = "") -> bool:
        """Whether the library has a function of this name and type.

        `prototype` is for a function of C or POSIX that the tables here do not list.
        """
        if name in self._prototypes:
            prototype = self._prototypes[name]
        elif not prototype or "no-builtins" in self._disabled or _lacks(self._triple, name):
            return False
        if function_type.is_vararg != prototype.endswith("."):
            return False
        if f"no-builtin-{name}" in self._disabled:
            return False
        prototype, types = prototype.rstrip("."), function_type.contained
        return len(types) == len(prototype) and all(map(self._matches, prototype, types))

    def called_by(self, call: CallBase) -> str:
        """The name of the library function that `call` calls, or the empty string."""
        callee = call.called_function
        if callee is None or not self.has(callee.name, callee.function_type):
            return ""
        if call.has_attribute("nobuiltin") and not call.has_attribute("builtin"):
            return ""
        # A `static` C function may have any name. An internalized `operator new` still counts.
        if callee.has_local_linkage and not callee.name.startswith(("_Z", "??")):
            return ""
        return callee.name

    def _matches(self, code: str, type: Type) -> bool:
        if code == "v":
            return type is VOID
        if code == "p":
            return type.is_pointer
        if code in "fd":
            return type is (FLOAT if code == "f" else DOUBLE)
        if code == "x":
            return isinstance(type, FloatType)
        if code == "L":
            return isinstance(type, IntType) and type.bits >= self.int_bits
        widths = {"z": self.size_bits, "i": self.int_bits, "b": 8, "h": 16, "w": 32, "l": 64}
        return isinstance(type, IntType) and widths.get(code, type.bits) == type.bits


@cache
def _available(triple: str) -> dict[str, str]:
    """What LLVM's `TargetLibraryInfo` offers. The result is shared and must not be changed."""
    architecture, _, system, environment, *_ = *triple.split("-"), "", "", ""
    if architecture.startswith("dxil"):
        return {}
    if architecture.startswith(("amdgcn", "r600")):
        return _OPENMP_FUNCTIONS
    if architecture.startswith("nvptx"):
        return {"malloc": "pz", "free": "vp", **_OPENMP_FUNCTIONS}
    system, version = _name_and_version(system)
    is_windows = system in ("windows", "win") and environment != "cygnus"
    functions = _C_FUNCTIONS | _MATH_FUNCTIONS | _OPENMP_FUNCTIONS
    functions |= _MSVC_NEW | _MSVC_DELETE if is_windows else _ITANIUM_NEW | _ITANIUM_DELETE
    # Apple's systems are all recent enough on arm64, whether or not the triple gives a version.
    is_recent = not version and architecture.startswith(("arm64", "aarch64"))
    if system in _PATTERNS_SINCE and (is_recent or version >= _PATTERNS_SINCE[system]):
        functions |= _DARWIN_FUNCTIONS
    missing: list[str] = []
    if not (system == "linux" and environment.startswith("gnu")):
        missing.append("__strdup")
        is_musl = system == "linux" and environment.startswith(("musl", "ohos"))
        if not is_musl and system not in ("freebsd", "solaris"):
            missing.append("bcmp")
    if system == "freebsd":
        missing += ["__strndup", *_OPENMP_FUNCTIONS]
    elif system == "ps":
        missing += _NOT_ON_PLAYSTATION
    elif is_windows and not environment.startswith("gnu"):
        missing += _missing_from_msvcrt(architecture, _name_and_version(environment)[1])
    return {name: prototype for name, prototype in functions.items() if name not in missing}


def _lacks(triple: str, name: str) -> bool:
    """Whether the target may lack a function that `_available` does not offer."""
    if name in _C_FUNCTIONS | _MATH_FUNCTIONS | _DARWIN_FUNCTIONS:
        return True
    architecture, _, system, environment, *_ = *triple.split("-"), "", "", ""
    system = _name_and_version(system)[0]
    if architecture.startswith(("dxil", "amdgcn", "r600", "nvptx")):
        return True
    if name in _LINUX_ONLY:
        return not (system == "linux" and environment.startswith("gnu"))
    if system in ("windows", "win", "ps", "uefi", "zos"):
        return name not in _EVERYWHERE
    return False


def _missing_from_msvcrt(architecture: str, version: tuple[int, ...]) -> list[str]:
    # The headers define the `long double` functions inline, and on 32-bit x86 the `float` ones.
    missing = ["memccpy", *(name for name, types in _MATH_FUNCTIONS.items() if "x" in types)]
    if not architecture.startswith(("x86_64", "amd64", "aarch64", "arm")):
        floats = (name for name, types in _MATH_FUNCTIONS.items() if "f" in types)
        missing += (name for name in floats if name not in ("exp2f", "log2f"))
    if (1,) <= version < (19,):
        missing += ["exp2", "exp2f", "log2", "log2f"]
    return missing


def _name_and_version(component: str) -> tuple[str, tuple[int, ...]]:
    """`("macosx", (10, 5))` for `macosx10.5`."""
    name = component.rstrip("0123456789.")
    return name, tuple(map(int, filter(None, component[len(name) :].split("."))))
