"""References to definitions that no use list shows: from assembly, attributes and lowering.

    module asm "jmp on_signal"
    define void @f() "probe-stack"="probe" { ... }      ; the code generator will call @probe

Assembly is not parsed. Every word of it but a mnemonic is treated as a symbol, so at worst a
definition stays that could have gone.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast

from optpy.asm.read import source_of
from optpy.ir import AttributeSet, FloatType, Function, FunctionType, GlobalValue, Module
from optpy.ir.use_scan import inline_assembly, string_attribute_values

# Each of these names a replacement for the function that has the attribute, and "modular-format"
# also counts parameters. So neither function's signature may change.
TYING_ATTRIBUTES = ("alloc-variant-zeroed", "modular-format")
_NAMING_ATTRIBUTES = (
    *TYING_ATTRIBUTES,
    "instrument-function-entry",
    "instrument-function-entry-inlined",
    "instrument-function-exit",
    "instrument-function-exit-inlined",
    "probe-stack",
    "trap-func-name",
    "vector-function-abi-variant",
)
# The code generator lowers instructions and intrinsics to calls of these, or of libgcc's functions.
# Those end in a machine mode: `udiv i128` becomes a call of `__udivti3`.
_MACHINE_MODES = tuple("qi hi si di ti bf hf sf df xf tf kf sc dc xc tc".split())
_RUNTIME_PREFIXES = ("__aeabi_", "__atomic_", "__sync_", "__aarch64_", "__gnu_", "__emutls_")
_RUNTIME_CALLS = (
    "memcpy memmove memset memcmp bcmp bzero tls_get_addr Unwind_Resume stack_chk_fail "
    "stack_chk_guard chkstk chkstk_ms"
).split()
_LOWERED_MATH = (
    "acos asin atan atan2 cbrt ceil copysign cos cosh exp exp10 exp2 floor fma fmax fmin fmod "
    "frexp ldexp llrint llround log log10 log2 lrint lround modf nearbyint pow rint round "
    "roundeven sin sincos sinh sqrt tan tanh trunc"
).split()
_PRIVATE_PREFIXES = (".L", "L..", "L#", "L", "l", "$")
_SEPARATORS = str.maketrans(dict.fromkeys("!\"#%&'()*+,-/:;<=>[\\]^`{|}~", " "))


class Naming(NamedTuple):
    """`holder` is None for module-level assembly. `attribute` is empty for any assembly."""

    holder: Function | None
    attribute: str = ""

    def __str__(self) -> str:
        if self.holder is None:
            return "module-level assembly"
        what = f'a "{self.attribute}" attribute' if self.attribute else "inline assembly"
        return f"{what} in {self.holder.reference()}"


def named_symbols(module: Module) -> dict[GlobalValue, list[Naming]]:
    """A declaration is left out, since its symbol exists with or without it."""
    found: dict[GlobalValue, dict[Naming, None]] = {}
    for holder, code in [(None, module.inline_asm), *inline_assembly(module)]:
        for word in dict.fromkeys(_words(code)):
            for value in _globals_for(word, module):
                found.setdefault(value, {})[Naming(holder)] = None

    def named_in(text: str) -> list[GlobalValue]:
        # Some have a list, as in `_ZGV_LLVM_N2v_sin(vector_sin),_ZGV_LLVM_N4v_sin(wide_sin)`.
        names = [text, *text.replace("(", ",").replace(")", ",").split(",")]
        return [value for value in map(module.get, filter(None, names)) if value is not None]

    for holder, key, text in string_attribute_values(module, _NAMING_ATTRIBUTES, named_in):
        for value in named_in(text):
            found.setdefault(value, {})[Naming(holder, key)] = None
    return {value: list(namings) for value, namings in found.items() if not value.is_declaration}


def remembered_named_symbols(function: Function) -> dict[GlobalValue, list[Naming]]:
    """For a caller that asks about one function after another, and cannot search for each.

    The search is repeated if the module-level assembly has changed, or to confirm that `function`
    is still named. Inline assembly and attributes that were added since the last one are not seen.
    """
    module = function.module or Module()
    source = source_of(module)
    # The result refers to the module, so a table of results here would keep every module alive.
    cache = {} if source is None else vars(source)
    assembly, named = cache.get("named_symbols", (None, {}))
    if assembly != module.inline_asm or function in named:
        cache["named_symbols"] = module.inline_asm, (named := named_symbols(module))
    return cast("dict[GlobalValue, list[Naming]]", named)


def code_generator_may_call(value: GlobalValue) -> bool:
    """Such a call goes by name, so it reaches a definition in the module even if that is local."""
    name, type = value.name, value.value_type
    if name.startswith("__") and name[2:].isalnum() and name.rstrip("234").endswith(_MACHINE_MODES):
        return True
    if name in _LOWERED_MATH or (name.endswith(("f", "l")) and name[:-1] in _LOWERED_MATH):
        types = type.parameters if isinstance(type, FunctionType) else ()
        return bool(types) and isinstance(types[0], FloatType)
    return name.startswith(_RUNTIME_PREFIXES) or name.lstrip("_") in _RUNTIME_CALLS


def tying_attribute(attributes: AttributeSet) -> str | None:
    return next(filter(attributes.strings.__contains__, TYING_ATTRIBUTES), None)


def _words(code: str) -> Iterator[str]:
    yield from code.split('"')[1:-1]
    for statement in code.replace("$$", "$").replace(";", "\n").split("\n"):
        words = statement.translate(_SEPARATORS).split()
        mnemonic, *operands = statement.split() or [""]
        has_mnemonic = mnemonic.isalnum() and not "".join(operands).startswith(("=", ":", "("))
        for word in words[has_mnemonic:]:
            # As in `$f`, `f@PLT`, `_f$non_lazy_ptr`, and `@f@8` for a fastcall function.
            yield from (word, word.lstrip("$"), word.lstrip("$").rpartition("@")[0])
            yield from word.replace("$", "@").split("@")


def _globals_for(symbol: str, module: Module) -> Iterator[GlobalValue]:
    """The globals to which the target's mangling may give this symbol."""
    private = [symbol[len(each) :] for each in _PRIVATE_PREFIXES if symbol.startswith(each)]
    # On AIX and big-endian 64-bit PowerPC, the entry point of `f` is `.f`.
    prefix = "." if module.triple.startswith(("powerpc", "ppc")) else "__imp_"
    for bare in (symbol, symbol.removeprefix(prefix), *private):
        names = [bare, "\x01" + bare]
        if "m:e" not in module.data_layout.text:  # Only ELF is sure to add no underscore.
            names.append(bare.removeprefix("_"))
        for value in map(module.get, filter(None, names)):
            if value is not None and (bare not in private or value.linkage == "private"):
                yield value
