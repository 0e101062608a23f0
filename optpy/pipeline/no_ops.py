"""The passes of opt that only steer or check its own analyses. Here they have nothing to do."""

from __future__ import annotations

from optpy.errors import PipelineError
from optpy.support.suggestions import did_you_mean

_NO_OPS = "no-op-module no-op-function no-op-cgscc no-op-loop"
# Those of LLVM 14 to 22, since old tests name old analyses.
_ANALYSES = f"""
    aa access-info asan-globals-md assumptions basic-aa bb-sections-profile-reader block-freq
    branch-prob callgraph cfl-anders-aa cfl-steens-aa collector-metadata ctx-prof-analysis cycles da
    ddg debug-ata demanded-bits divergence domfrontier domtree dxil-metadata dxil-resource-bindings
    dxil-resource-type dxil-resources ephemerals fam-proxy func-properties gc-function globals-aa
    inline-advisor inliner-size-estimator ir-similarity ir2vec-vocab iv-users last-run-tracking
    lazy-value-info lcg libcall-lowering-info loops machine-function-info memdep memoryssa
    module-summary objc-arc-aa opt-remark-emit pass-instrumentation phi-values postdomtree
    profile-summary reg-usage regions runtime-libcall-info scalar-evolution scev-aa
    scoped-noalias-aa should-not-run-function-passes should-run-extra-simple-loop-unswitch
    should-run-extra-vector-passes ssp-layout stack-safety stack-safety-local target-ir
    target-lib-info targetir targetlibinfo tbaa uniformity verify {_NO_OPS}
"""
_PARAMETERS = {
    "require": _ANALYSES,
    "invalidate": f"all {_ANALYSES}",
    "verify": "cycles domtree loops memoryssa regions safepoint-ir scalar-evolution",
}


def is_no_op(spelled: str) -> bool:
    """`spelled` is a pass with its parameter, as in `require<aa>`. A wrong parameter raises."""
    name, has_parameter, parameter = spelled.removesuffix(">").partition("<")
    if not has_parameter or name not in _PARAMETERS:
        return spelled in _NO_OPS.split()
    known = _PARAMETERS[name].split()
    if parameter not in known:
        hint = did_you_mean(parameter, known)
        raise PipelineError(f"unknown analysis '{parameter}' in '{spelled}'{hint}")
    return True
