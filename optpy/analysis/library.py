"""Which calls are calls to the C and C++ libraries.

A function counts if the target has it, its prototype is the library's, and neither `nobuiltin`
nor the caller's `"no-builtins"` or `"no-builtin-NAME"` says otherwise. As in opt, being `free` or
`strcpy` gives a declaration no attributes: those come from the front end or from `inferattrs`.
"""

from __future__ import annotations

from optpy.ir import (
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
# w i32, l i64, f a floating-point type, n any integer.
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
    f"{name}{suffix}": prototype
    for prototype, names in {
        "ff": "acos asin atan cos cosh exp exp2 log log10 log2 sin sinh sqrt tan",
        "fff": "atan2 fmod pow remainder",
    }.items()
    for name in names.split()
    for suffix in ("", "f", "l")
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

_APPLE_SYSTEMS = ("darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "driverkit")


def disabled_builtins(caller: Function) -> tuple[str, ...]:
    """The attributes by which `-fno-builtin` and `-ffreestanding` mark a function."""
    return tuple(key for key in caller.attributes.function.strings if key.startswith("no-builtin"))


class Library:
    """The library as seen from the functions of `module` that have these `disabled_builtins`."""

    def __init__(self, module: Module, disabled: tuple[str, ...] = ()) -> None:
        architecture = module.triple.partition("-")[0]
        self.int_bits = 16 if architecture in ("avr", "msp430") else 32
        self.size_bits = module.data_layout.index_bits()
        self._prototypes = {} if "no-builtins" in disabled else _available(module.triple)
        for attribute in disabled:
            self._prototypes.pop(attribute.removeprefix("no-builtin-"), None)

    def has(self, name: str, function_type: FunctionType) -> bool:
        """Whether the library has a function of this name and type."""
        prototype = self._prototypes.get(name)
        if prototype is None or function_type.is_vararg:
            return False
        types = function_type.contained
        return len(types) == len(prototype) and all(map(self._matches, prototype, types))

    def called_by(self, call: CallBase) -> str:
        """The name of the library function that `call` calls, or the empty string."""
        callee = call.called_function
        if callee is None or not self.has(callee.name, callee.function_type):
            return ""
        if call.has_attribute("nobuiltin") and not call.has_attribute("builtin"):
            return ""
        # A `static` C function may have any name. An internalized `operator new` is still that.
        if callee.has_local_linkage and not callee.name.startswith(("_Z", "??")):
            return ""
        return callee.name

    def _matches(self, code: str, type: Type) -> bool:
        if code == "v":
            return type is VOID
        if code == "p":
            return type.is_pointer
        if code == "f":
            return isinstance(type, FloatType)
        widths = {"z": self.size_bits, "i": self.int_bits, "b": 8, "w": 32, "l": 64}
        return isinstance(type, IntType) and widths.get(code, type.bits) == type.bits


def _available(triple: str) -> dict[str, str]:
    architecture, *rest = triple.split("-")
    if architecture.startswith("dxil"):
        return {}
    if architecture.startswith(("nvptx", "amdgcn", "r600")):
        return {"malloc": "pz", "free": "vp", **_OPENMP_FUNCTIONS}
    functions = _C_FUNCTIONS | _MATH_FUNCTIONS
    is_windows = any(part.startswith(("windows", "win32")) for part in rest)
    if is_windows and not rest[-1].startswith(("gnu", "cygnus", "itanium")):
        del functions["bcmp"]
        return functions | _MSVC_NEW | _MSVC_DELETE
    if any(part.startswith(_APPLE_SYSTEMS) for part in rest):
        functions |= _DARWIN_FUNCTIONS
    return functions | _ITANIUM_NEW | _ITANIUM_DELETE
