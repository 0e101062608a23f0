"""The passes of opt's that llvmlite does not offer, and the nearest that we have."""

from __future__ import annotations

from optpy.errors import PipelineError

OPT_HINT = "-llvm-opt=PROGRAM runs it in LLVM 22's opt"

_NAMES = """
    add-discriminators alignment-from-assumptions alloc-token annotation-remarks
    annotation2metadata asan assign-guid assume-builder assume-simplify atomic-expand attributor
    attributor-cgscc attributor-light attributor-light-cgscc bdce bounds-checking callbr-prepare
    called-value-propagation callsite-splitting canon-freeze canonicalize-aliases cfguard
    cg-profile check-debugify chr codegenprepare complex-deinterleaving consthoist
    constraint-elimination coro-annotation-elide coro-cleanup coro-early coro-elide coro-split
    correlated-propagation count-visits cross-dso-cfi ctx-instr-gen ctx-instr-lower
    ctx-prof-flatten ctx-prof-flatten-prethinlink debugify declare-runtime-libcalls
    declare-to-assign default dfa-jump-threading dfsan div-rem-pairs dot-ddg
    drop-unnecessary-assumes dwarf-eh-prepare dxil-upgrade early-cse ee-instrument
    elim-avail-extern embed-bitcode expand-ir-insts expand-memcmp expand-reductions
    expand-variadics extra-simple-loop-unswitch-passes extra-vector-passes extract-blocks
    fatlto-cleanup fatlto-pre-link fix-irreducible flatten-cfg float2int
    free-machine-function func-properties-stats function-import function-simplification gc-lowering
    global-merge global-merge-func globalsplit guard-widening gvn gvn-hoist gvn-sink hardware-loops
    helloworld hipstdpar-interpose-alloc hipstdpar-math-fixup hipstdpar-select-accelerator-code
    hotcoldsplit hwasan indirectbr-expand indvars infer-address-spaces infer-alignment
    inject-tli-mappings inliner-ml-advisor-release inliner-wrapper
    inliner-wrapper-no-mandatory-first insert-gcov-profiling instcount instrprof instsimplify
    interleaved-access interleaved-load-combine irce iroutliner jmc-instrumenter
    jump-table-to-switch kcfi kernel-info libcalls-shrinkwrap licm lint lnicm load-store-vectorizer
    loop-bound-split loop-data-prefetch loop-distribute loop-flatten loop-fusion loop-idiom
    loop-idiom-vectorize loop-instsimplify loop-interchange loop-load-elim loop-predication
    loop-simplifycfg loop-sink loop-term-fold loop-unroll-full loop-vectorize loop-versioning
    loop-versioning-licm lower-allow-check lower-constant-intrinsics lower-emutls lower-expect
    lower-global-dtors lower-guard-intrinsic lower-ifunc lower-matrix-intrinsics
    lower-widenable-condition lowertypetests lto lto-pre-link make-guards-explicit memprof
    memprof-context-disambiguation memprof-module memprof-remove-attributes memprof-use mergeicmps
    metarenamer mldst-motion module-inline move-auto-init msan name-anon-globals nary-reassociate
    no-op-loopnest noinline-nonprevailing norecurse-lto-inference normalize nsan objc-arc
    objc-arc-contract objc-arc-expand openmp-opt openmp-opt-cgscc openmp-opt-postlink pa-eval
    partially-inline-libcalls pgo-force-function-attrs pgo-icall-prom pgo-instr-gen pgo-instr-use
    pgo-memop-opt place-safepoints pre-isel-intrinsic-lowering print print-alias-sets
    print-callgraph print-callgraph-sccs print-cfg-sccs print-ir-similarity print-lcg print-lcg-dot
    print-memderefs print-must-be-executed-contexts print-mustexecute print-predicateinfo
    print-profile-summary print-stack-safety prof-inject prof-verify pseudo-probe
    pseudo-probe-update recompute-globalsaa redundant-dbg-inst-elim rel-lookup-table-converter
    replace-with-veclib rewrite-statepoints-for-gc rewrite-symbols rtsan safe-stack sample-profile
    sancov-module sandbox-vectorizer sanmd-module scalarize-masked-mem-intrin scalarizer
    scc-oz-module-inliner select-optimize separate-const-offset-from-gep shadow-stack-gc-lowering
    simple-loop-unswitch simplify-type-tests sjlj-eh-prepare slp-vectorizer slsr
    speculative-execution stack-protector strip-dead-cg-profile strip-gc-relocates
    strip-nonlinetable-debuginfo structurizecfg thinlto thinlto-pre-link transform-warning
    trigger-crash-function trigger-crash-module trigger-verifier-error tsan tsan-module
    typepromotion tysan unify-loop-exits unreachableblockelim vector-combine view-callgraph
    view-cfg view-cfg-only view-dom view-dom-only view-post-dom view-post-dom-only wasm-eh-prepare
    wholeprogramdevirt win-eh-prepare
"""
MISSING = frozenset(_NAMES.split())

# Each available pass, with the missing passes for which it is the closest substitute.
_SUBSTITUTES = {
    "newgvn": "early-cse gvn gvn-hoist gvn-sink mldst-motion",
    "inline": "module-inline inliner-wrapper inliner-wrapper-no-mandatory-first",
    "instcombine": "instsimplify loop-instsimplify vector-combine infer-alignment",
    "adce": "bdce",
    "sccp": "correlated-propagation constraint-elimination",
    "ipsccp": "called-value-propagation",
    "simplifycfg": "flatten-cfg loop-simplifycfg unreachableblockelim speculative-execution",
    "jump-threading": "dfa-jump-threading callsite-splitting",
    "reassociate": "nary-reassociate",
    "function-attrs": "attributor attributor-light attributor-cgscc",
    "rpo-function-attrs": "norecurse-lto-inference",
    "loop-unroll": "loop-unroll-full",
    "loop-reduce": "slsr",
    "sink": "loop-sink",
    "mergefunc": "global-merge-func",
    "loop-extract": "extract-blocks hotcoldsplit iroutliner",
    "instnamer": "metarenamer normalize name-anon-globals",
    "strip-debug": "strip-nonlinetable-debuginfo",
    "verify": "lint",
    "dot-cfg": "view-cfg print-cfg-sccs",
    "dot-cfg-only": "view-cfg-only",
    "dot-dom": "view-dom",
    "dot-dom-only": "view-dom-only",
    "dot-post-dom": "view-post-dom",
    "dot-post-dom-only": "view-post-dom-only",
    "dot-callgraph": "view-callgraph print-callgraph print-callgraph-sccs print-lcg print-lcg-dot",
    "function-simplification<O2>": "function-simplification",
    "default<O2>": "default lto lto-pre-link thinlto thinlto-pre-link fatlto-pre-link",
}
_PART_OF_O2 = """
    alignment-from-assumptions annotation2metadata bdce called-value-propagation cg-profile
    constraint-elimination coro-cleanup coro-early coro-elide coro-split correlated-propagation
    div-rem-pairs early-cse elim-avail-extern float2int gvn indvars infer-alignment
    inject-tli-mappings instsimplify libcalls-shrinkwrap licm loop-distribute
    loop-idiom loop-instsimplify loop-load-elim loop-simplifycfg loop-sink loop-unroll-full
    loop-vectorize lower-constant-intrinsics lower-expect mldst-motion move-auto-init
    rel-lookup-table-converter simple-loop-unswitch slp-vectorizer vector-combine
"""
_LEVELS = ("default", "function-simplification")
_VIEWERS = ("view-dom", "view-post-dom")
_PRINTED = """
    access-info assumptions block-freq branch-prob cost-model ctx-prof-analysis cycles da ddg
    debug-ata delinearization demanded-bits domfrontier domtree dxil-metadata dxil-resources
    func-properties hash-recognize inline-advisor inline-cost ir2vec ir2vec-vocab iv-users
    lazy-value-info loop-cache-cost loopnest memoryssa memoryssa-walker phi-values postdomtree
    reg-usage regions scalar-evolution scev-division stack-lifetime stack-safety-local
    structural-hash uniformity
"""


def is_opts(name: str, parameters: tuple[str, ...]) -> bool:
    """Whether opt has this pass. A typo such as `print<lops>` does not count."""
    if name == "print" and parameters:
        return parameters[0].partition(">")[0] in _PRINTED.split()
    return name in MISSING


def is_printer(spelled: str) -> bool:
    """Whether this is a pass of opt's that never edits. A native plugin's may do anything."""
    name, _, parameters = spelled.partition("<")
    is_known = is_opts(name, (parameters,) if parameters else ())
    return is_known and name.startswith(("dot-", "lint", "print", "view-"))


def missing_error(name: str, spelled: str) -> PipelineError:
    if name in _LEVELS and spelled not in (f"{name}<Os>", f"{name}<Oz>"):
        return PipelineError(f"'{spelled}' needs one of opt's levels, as in '{name}<O2>'")
    nearest = next((ours for ours, theirs in _SUBSTITUTES.items() if name in theirs.split()), "")
    advice = f"the nearest that we have is '{nearest}'" if nearest else ""
    if name in _PART_OF_O2.split():
        advice += ", and " if advice else "the nearest that we have is 'default<O2>': "
        advice += "-O2 runs it among others"
    cause = "opens a window, so optpy lacks it" if name.startswith(_VIEWERS) else "llvmlite lacks"
    advice = advice or "-print-passes lists what we have"
    return PipelineError(f"'{spelled}' is a pass of opt's that {cause}; {advice}; {OPT_HINT}")
