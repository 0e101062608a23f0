"""The spellings of older opts that scripts and courses still use. A plugin wins over each."""

from __future__ import annotations

from optpy.errors import PipelineError

# The legacy pass manager took analyses as passes. Without `-analyze` they printed nothing.
ANALYSES = frozenset(
    """aa assumption-cache-tracker barrier basic-aa basicaa basiccg block-freq branch-prob
    cfl-anders-aa cfl-steens-aa cost-model cycles da delinearize demanded-bits divergence
    domfrontier domtree external-aa globals-aa globalsmodref-aa intervals ir-similarity-identifier
    iv-users lazy-block-freq lazy-branch-prob lazy-value-info lcssa-verification loop-accesses loops
    memdep memoryssa module-debuginfo module-summary-analysis module-summary-info no-aa objc-arc-aa
    opt-remark-emitter phi-values postdomtree profile-summary-info regions scalar-evolution scev-aa
    scoped-noalias scoped-noalias-aa stack-safety stack-safety-local targetlibinfo targetpassconfig
    tbaa tti""".split()
)

RENAMED_PASSES = {
    "asan-module": "asan",
    "dot-postdom": "dot-post-dom",
    "dot-postdom-only": "dot-post-dom-only",
    "dwarfehprepare": "dwarf-eh-prepare",
    "early-cse-memssa": "early-cse<memssa>",
    "expandmemcmp": "expand-memcmp",
    "flattencfg": "flatten-cfg",
    "functionattrs": "function-attrs",
    "loop-extract-single": "loop-extract<single>",
    "loop-unswitch": "simple-loop-unswitch<nontrivial>",
    "loweratomic": "lower-atomic",
    "lowerinvoke": "lower-invoke",
    "lowerswitch": "lower-switch",
    "post-inline-ee-instrument": "ee-instrument<post-inline>",
    "print-dom-info": "print<domtree>",
    "print-function": "function(print)",
    "print-lazy-value-info": "print<lazy-value-info>",
    "print-memoryssa": "print<memoryssa>",
    "print-module": "print",
    "rpo-functionattrs": "rpo-function-attrs",
    "sancov": "sancov-module",
    "simplify-cfg": "simplifycfg",
    "view-postdom": "view-post-dom",
    "view-postdom-only": "view-post-dom-only",
}

# What replaced these does other things too, so the choice is the user's.
REMOVED_PASSES = {
    "bb-vectorize": "slp-vectorizer",
    "constprop": "sccp",
    "die": "dce",
    "function-specialization": "ipsccp",
    "ipconstprop": "ipsccp",
    "prune-eh": "function-attrs,simplifycfg",
    "scalarrepl": "sroa",
    "scalarrepl-ssa": "sroa",
    "simplify-libcalls": "instcombine",
}

RENAMED_FLAGS = {
    "-disable-loop-vectorization": "-vectorize-loops=false",
    "-disable-slp-vectorization": "-vectorize-slp=false",
}

_NO_SUMMARY = "is not supported: optpy writes no ThinLTO summary; run opt on optpy's output"
_NO_BUILTINS = "is not supported: compile with -fno-builtin, which marks the functions themselves"
_REFUSED_FLAGS = {
    "analyze": "is gone from opt: name a printer, as in -passes='print<loops>' -disable-output",
    "debug-pass": "went with the legacy pass manager: -opt-bisect-limit=-1 lists what runs",
    "disable-inlining": "is gone from opt: use -force-attribute=noinline",
    "disable-internalize": "is gone from opt: only -internalize makes globals internal",
    "load": (
        "loads passes for the legacy pass manager, which is gone: use -load-pass-plugin, "
        "with a Python file, or with a native plugin and -llvm-opt=PROGRAM"
    ),
    "O4": "is gone from opt: use -O3",
    "std-compile-opts": "is gone from opt: use -O3",
    "std-link-opts": (
        "is gone from opt: use -internalize with -internalize-public-api-list=main, and then -O3, "
        "or -passes='lto<O3>' with -llvm-opt=PROGRAM"
    ),
    # These change what opt writes, and what it writes only comes back to us.
    **dict.fromkeys(("module-hash", "module-summary", "thinlto-bc"), _NO_SUMMARY),
    "print-pipeline-passes": "is not supported: -opt-bisect-limit=-1 lists what runs",
    # Only opt would obey these. Our passes and llvmlite's would still rewrite library calls.
    **dict.fromkeys(("disable-builtin", "disable-simplify-libcalls"), _NO_BUILTINS),
}


def is_legacy_pass(name: str) -> bool:
    return name in ANALYSES or name in RENAMED_PASSES or name in REMOVED_PASSES


def replacement(name: str) -> str:
    """The pipeline that a legacy pass stands for. That of an analysis is empty."""
    if name in REMOVED_PASSES:
        raise PipelineError(f"'{name}' is gone from opt: '{REMOVED_PASSES[name]}' does its work")
    return RENAMED_PASSES.get(name, "")


def check_flag(name: str) -> None:
    if name in _REFUSED_FLAGS:
        raise PipelineError(f"-{name} {_REFUSED_FLAGS[name]}")
