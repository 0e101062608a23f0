"""Which LLVM version brought what. Both writers of older syntaxes go by this table."""

from __future__ import annotations

from typing import NamedTuple


class Additions(NamedTuple):
    """Each field is a list of words.

    `flag` of `opcode` is written `opcode-flag`, if other opcodes had that flag earlier. `word(` is
    the word with arguments.
    """

    # Keywords that decide what the program does, or how it is compiled.
    words: str = ""
    # Flags and attributes that only tell the optimizer something. They can be dropped.
    facts: str = ""
    # Kinds of metadata attachments that can be dropped.
    kinds: str = ""
    # Fields of debug info.
    fields: str = ""
    # Intrinsics, or families of them, that are new or have a new name or signature.
    intrinsics: str = ""


def _each(prefix: str, suffixes: str) -> str:
    return "".join(f" {prefix}{suffix} " for suffix in suffixes.split())


_FAST_MATH = "afn arcp contract fast ninf nnan nsz reassoc"
_ADDITIONS = {
    8: Additions("fneg speculative_load_hardening"),
    9: Additions(
        "atomicrmw-fadd atomicrmw-fsub callbr immarg vscale DW_OP_LLVM_convert "
        "DW_OP_LLVM_tag_offset",
        facts="nofree nosync willreturn",
    ),
    10: Additions("cfguard_checkcc freeze tailcc DW_OP_LLVM_entry_value", intrinsics="ptrmask"),
    11: Additions(
        "bfloat nomerge null_pointer_is_valid preallocated DW_OP_push_object_address",
        facts="noundef",
        intrinsics="expect.with memcpy.inline roundeven vscale",
    ),
    12: Additions(
        "poison byref dso_local_equivalent noprofile x86_amx DW_OP_LLVM_implicit_pointer "
        "DW_OP_over",
        facts="hot mustprogress nocallback",
        intrinsics="abs experimental.noalias fptosi fptoui smax smin sshl ubsantrap umax umin "
        "ushl vector",
    ),
    13: Additions(
        "DIArgList DW_OP_LLVM_arg atomicrmw-align cmpxchg-align elementtype nodeduplicate "
        "nosanitize_coverage swiftasync swifttailcc vscale_range"
    ),
    14: Additions("disable_sanitizer_instrumentation no_cfi", fields="annotations"),
    15: Additions(
        "fmax fmin fn_ret_thunk_extern no_sanitize_address no_sanitize_hwaddress nosanitize_bounds "
        "presplitcoroutine sanitize_address_dyninit sanitize_memtag uwtable(",
        facts="allocalign allockind allocptr",
        fields="targetFuncName",
        intrinsics="experimental.vp.strided fptrunc.round is.fpclass memset.inline "
        "public.type.test vector.extract vector.insert",
    ),
    16: Additions(
        "aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x2 DIAssignID memory "
        "skipprofile target( udec_wrap uinc_wrap"
        + _each("DW_LANG_", "Ada2005 Ada2012 C17 C_plus_plus_17 C_plus_plus_20 Crystal Fortran18")
        + _each("DW_LANG_", "Kotlin Zig"),
        kinds="DIAssignID",
        intrinsics="annotation dbg.assign get.rounding ptr.annotation threadlocal var.annotation"
        + _each("vp.", "abs bitreverse bswap ceil copysign ctlz ctpop cttz fabs floor fmuladd fshl")
        + _each("vp.", "fshr maxnum minnum nearbyint rint round roundeven roundtozero smax smin")
        + _each("vp.", "sqrt umax umin"),
    ),
    17: Additions(
        "amdgpu_cs_chain amdgpu_cs_chain_preserve Apple DW_LANG_Mojo"
        + _each("DW_OP_", "eq ge gt le lt ne"),
        facts="nofpclass",
        intrinsics="callbr.landingpad experimental.constrained.ldexp experimental.convergence "
        "experimental.get.vector.length frexp get.fpenv instrprof.timestamp ldexp reset.fpenv "
        "set.fpenv type.checked.load.relative vector.reduce.fmaximum vector.reduce.fminimum",
    ),
    18: Additions(
        "code_model graalcc m68k_rtdcc splat DW_CC_LLVM_M68kRTD",
        facts="coro_only_destroy_when_complete dead_on_unwind disjoint nneg optdebug writable",
        intrinsics="coro.end.results exp10 experimental.cttz.elts experimental.vp.reverse "
        "get.fpmode instrprof.mcdc preserve.static.offset reset.fpmode set.fpmode stackrestore "
        "stacksave vp.is.fpclass vp.maximum vp.minimum",
    ),
    19: Additions(
        "aarch64_sme_preservemost_from_x1 hybrid_patchable inrange( preserve_nonecc ptrauth "
        "riscv_vector_cc sanitize_numerical_stability DW_OP_LLVM_extract_bits_sext "
        "DW_OP_LLVM_extract_bits_zext DW_TAG_LLVM_ptrauth_type DW_TAG_template_alias"
        + _each("DW_CC_LLVM_", "PreserveNone RISCVVectorCall SwiftTail")
        + _each("DW_LANG_", "Assembly CPP_for_OpenCL C_sharp GLSL GLSL_ES HIP HLSL Hylo Move")
        + _each("DW_LANG_", "OpenCL_CPP Ruby SYCL"),
        facts="initializes nusw range getelementptr-nuw trunc-nsw trunc-nuw uitofp-nneg",
        kinds="mmra",
        fields=_each("ptrAuth", "AuthenticatesNullValues ExtraDiscriminator IsAddressDiscriminated")
        + _each("ptrAuth", "IsaPointer Key"),
        intrinsics="acos allow.runtime allow.ubsan asin atan coro.await cosh eh.typeid.for "
        "experimental.vector.compress experimental.vector.histogram instrprof.callsite "
        "readsteadycounter scmp sinh tan tanh ucmp va_copy va_end va_start vector.deinterleave2 "
        "vector.interleave2 vector.reverse"
        + _each("experimental.constrained.", "acos asin atan cosh sinh tan tanh")
        + _each("vp.", "cttz.elts llrint lrint reduce.fmaximum reduce.fminimum sadd ssub uadd")
        + _each("vp.", "usub"),
    ),
    20: Additions(
        "sanitize_realtime sanitize_realtime_blocking sanitize_type usub_cond usub_sat "
        "DW_LANG_Metal",
        facts="coro_elide_safe nodivergencesource noext samesign"
        + _each("fpext-", _FAST_MATH)
        + _each("fptrunc-", _FAST_MATH),
        # The first two are older, but their nodes have had another form since.
        kinds="callsite memprof noalias.addrspace",
        fields="num_extra_inhabitants specification",
        intrinsics="atan2 coro.begin.custom experimental.constrained.atan2 experimental.memset "
        "experimental.vector.extract.last experimental.vector.match fake maximumnum minimumnum "
        "sincos stepvector",
    ),
    21: Additions(
        "captures DIFixedPointType DISubrangeType errnomem fmaximum fminimum riscv_vls_cc "
        "DW_CC_LLVM_DeviceKernel DW_CC_LLVM_RISCVVLSCall",
        facts="dead_on_return",
        kinds="callee_type",
        fields="atomGroup atomRank bitStride coroSuspendIdx enumKind keyInstructions",
        intrinsics="modf objc.claimAutoreleasedReturnValue sincospi thread.pointer"
        + _each("experimental.vector.histogram.", "uadd umax umin")
        + _each("vector.deinterleave", "3 4 5 6 7 8")
        + _each("vector.interleave", "3 4 5 6 7 8"),
    ),
    22: Additions(
        "amdgpu_gfx_whole_wave ptrtoaddr sanitize_alloc_token target_mem0 target_mem1 "
        "DIFlagNameIsSimplified DW_OP_abs DW_OP_neg DW_OP_rot"
        + _each("cheriot_", "compartmentcallcc compartmentcalleecc librarycallcc"),
        facts="nocreateundeforpoison",
        kinds="alloc_token captures nofree",
        fields="dataSize sourceLanguageName sourceLanguageVersion",
        intrinsics="alloc.token allow.sanitize clmul coro.end coro.is_in_ramp lifetime "
        "loop.dependence masked.gather masked.load masked.scatter masked.store protected.field "
        "reloc.none stackaddress vector.partial vector.splice vp.load.ff",
    ),
}


def _since(*columns: str) -> dict[str, int]:
    return {
        word: version
        for version, additions in _ADDITIONS.items()
        for column in columns
        for word in getattr(additions, column).split()
    }


SINCE = _since("words", "facts", "fields")
_INTRINSICS_SINCE = _since("intrinsics")


def added_after(version: int, column: str) -> list[str]:
    return [word for word, since in _since(column).items() if since > version]


def intrinsic_since(name: str) -> int:
    """For `llvm.a.b.c`, the longest of `a.b.c`, `a.b` and `a` in the table decides."""
    family = name.removeprefix("llvm.")
    while family and family not in _INTRINSICS_SINCE:
        family = family.rpartition(".")[0]
    return _INTRINSICS_SINCE.get(family, 0)
