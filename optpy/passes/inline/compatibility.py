"""Whether a body means the same under the function attributes of its caller.

    define void @fast() "target-features"="+avx2" { ... }     ; its caller tests the processor first

Attributes that can be merged into the caller, such as `ssp` and "min-legal-vector-width", are no
conflict: LLVM merges them when it copies the body.
"""

from __future__ import annotations

from functools import lru_cache

from optpy.ir import AttributeSet

_MUST_MATCH = ("safestack", "shadowcallstack", "noprofile")
_STRINGS_THAT_MUST_MATCH = (
    "amdgpu-dx10-clamp",
    "amdgpu-ieee",
    "branch-protection-pauth-lr",
    "sign-return-address",
    "sign-return-address-key",
    "target-abi",
    "use-sample-profile",
    "use-soft-float",
)
# With these, the prologue of the callee switches the state of AArch64's matrix extension.
_SME_PROLOGUES = ("aarch64_pstate_sm_body", "aarch64_new_za", "aarch64_new_zt0")
# On these targets, code for fewer features also runs with more.
_ADDITIVE_TARGETS = ("x86_64", "i386", "i486", "i586", "i686", "aarch64", "arm64", "riscv", "wasm")
# These features add no instructions, but change how all code is generated.
_MODES = frozenset({"soft-float", "16bit-mode", "32bit-mode", "64bit-mode", "e"})


@lru_cache(maxsize=1024)
def grave_conflict_between(
    caller: AttributeSet, callee: AttributeSet, passes_vectors: bool, has_target_code: bool
) -> str:
    """A conflict that would break even an `alwaysinline` body. The flags describe the callee."""
    if "strictfp" in callee and "strictfp" not in caller:
        return "it is strictfp, and the caller is not"
    for key in _SME_PROLOGUES:
        if key in callee.strings:
            return f'it is "{key}"'
    if _streaming_mode(callee) not in (_streaming_mode(caller), "either"):
        return "the two run in different streaming modes"
    own, other = _features(caller), _features(callee)
    own_cpu, other_cpu = (each.strings.get("target-cpu", "") for each in (caller, callee))
    if passes_vectors and (own != other or own_cpu != other_cpu):
        # Without AVX a `<8 x float>` is passed in two registers, and with it in one.
        return "the caller's target features could change how its calls pass vectors"
    if has_target_code and any(is_on for _, is_on in other - own):
        return 'its intrinsics or assembly may need "target-features" that the caller lacks'
    return ""


def _streaming_mode(attributes: AttributeSet) -> str:
    strings = attributes.strings
    if "aarch64_pstate_sm_enabled" in strings or "aarch64_pstate_sm_body" in strings:
        return "on"
    return "either" if "aarch64_pstate_sm_compatible" in strings else "off"


@lru_cache(maxsize=1024)
def conflict_between(caller: AttributeSet, callee: AttributeSet, triple: str) -> str:
    """Any further conflict in words, or the empty string."""
    for name in sorted({*caller} ^ {*callee}):
        if name in _MUST_MATCH or name.startswith("sanitize_"):
            return f"only one of the two is {name}"
    if "null_pointer_is_valid" in callee and "null_pointer_is_valid" not in caller:
        return "it is null_pointer_is_valid, and the caller is not"
    for key in sorted({*caller.strings, *callee.strings}):
        own, other = caller.strings.get(key, "false"), callee.strings.get(key, "false")
        if own != other and (key in _STRINGS_THAT_MUST_MATCH or key.startswith("aarch64_")):
            return f'the two differ in "{key}"'
        is_allowed_in_caller = key not in caller.strings and "no-builtins" not in caller.strings
        if key.startswith("no-builtin") and is_allowed_in_caller:
            return f'it is "{key}", and the caller is not'
    modes = zip(_denormal_modes(caller), _denormal_modes(callee), strict=True)
    if any(other not in (own, "dynamic") for own, other in modes):
        return "the two treat denormal numbers differently"
    return _target_conflict(caller, callee, triple)


def _denormal_modes(attributes: AttributeSet) -> list[str]:
    """The modes of results and of inputs, in general and then for `float`."""
    general = attributes.strings.get("denormal-fp-math") or "ieee"
    modes = []
    for text in (general, attributes.strings.get("denormal-fp-math-f32") or general):
        results, _, inputs = text.partition(",")
        modes += [results, inputs or results]
    return modes


def _target_conflict(caller: AttributeSet, callee: AttributeSet, triple: str) -> str:
    """What a processor or a feature implies is not known here, so only what is listed counts."""
    baseline = ("", "generic", "x86-64") if triple.startswith("x86_64") else ("",)
    own_cpu, other_cpu = (each.strings.get("target-cpu", "") for each in (caller, callee))
    is_same_cpu = own_cpu == other_cpu or (own_cpu in baseline and other_cpu in baseline)
    own, other = _features(caller), _features(callee)
    if is_same_cpu and own == other:
        return ""
    if not is_same_cpu and not (triple.startswith("x86_64") and other_cpu in baseline):
        return 'the two differ in "target-cpu"'
    is_superset = other <= own and all(is_on and name not in _MODES for name, is_on in own - other)
    if not (is_superset and triple.startswith(_ADDITIVE_TARGETS)):
        return 'the two differ in "target-features"'
    return ""


def _features(attributes: AttributeSet) -> set[tuple[str, bool]]:
    words = filter(None, attributes.strings.get("target-features", "").split(","))
    return set({word.lstrip("+-"): word[0] != "-" for word in words}.items())
