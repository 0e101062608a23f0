"""The passes of LLVM's that llvmlite offers, under opt's names."""

from __future__ import annotations

from typing import NamedTuple

from optpy.errors import PipelineError
from optpy.ir import Module
from optpy.passapi import Context, Pass
from optpy.pipeline.llvm.missing import OPT_HINT, is_printer
from optpy.pipeline.settings_for_llvm import LLVMSettings


class Row(NamedTuple):
    """`entry` is llvmlite's name for the pass, and mostly what opt's dumps call it too.

    llvmlite builds each pass with fixed options. `parameters` spells them as opt does.
    """

    entry: str
    summary: str
    parameters: str = ""


_SIMPLIFYCFG = (
    "bonus-inst-threshold=1 keep-loops speculate-blocks simplify-cond-branch "
    "no-forward-switch-cond no-switch-range-to-icmp no-switch-to-arithmetic no-switch-to-lookup "
    "no-hoist-common-insts no-hoist-loads-stores-with-cond-faulting no-sink-common-insts "
    "no-speculate-unpredictables"
)

_ON_FUNCTIONS = {
    "adce": Row("ADCEPass", "Remove dead instructions and branches"),
    "aggressive-instcombine": Row("AggressiveInstCombinePass", "Fold longer patterns"),
    "break-crit-edges": Row("BreakCriticalEdgesPass", "Split critical edges"),
    "instcombine": Row(
        "InstCombinePass", "Fold and simplify instructions", "no-verify-fixpoint max-iterations=1"
    ),
    "instnamer": Row("InstructionNamerPass", "Name every value"),
    "jump-threading": Row("JumpThreadingPass", "Jump past branches whose outcome is known"),
    "lcssa": Row("LCSSAPass", "Give values that leave a loop a phi"),
    "loop-deletion": Row("LoopDeletionPass", "Remove loops without effect"),
    "loop-reduce": Row("LoopStrengthReducePass", "Reduce the strength of induction variables"),
    "loop-rotate": Row(
        "LoopRotatePass", "Move a loop's test to its end", "header-duplication no-prepare-for-lto"
    ),
    "loop-simplify": Row("LoopSimplifyPass", "Give loops a preheader and one latch"),
    "loop-unroll": Row("LoopUnrollPass", "Unroll loops", "O2"),
    "loop-unroll-and-jam": Row("LoopUnrollAndJamPass", "Unroll outer loops, and fuse the inner"),
    "lower-atomic": Row("LowerAtomicPass", "Make atomic operations plain"),
    "lower-invoke": Row("LowerInvokePass", "Turn invokes into calls"),
    "lower-switch": Row("LowerSwitchPass", "Turn switches into branches"),
    "memcpyopt": Row("MemCpyOptPass", "Remove and merge copies of memory"),
    "mergereturn": Row("UnifyFunctionExitNodesPass", "Leave one return in each function"),
    "newgvn": Row("NewGVNPass", "Remove redundant computations and loads"),
    "reassociate": Row("ReassociatePass", "Reorder commutative expressions"),
    "reg2mem": Row("RegToMemPass", "Move values to the stack"),
    "sccp": Row("SCCPPass", "Propagate constants"),
    "simplifycfg": Row("SimplifyCFGPass", "Merge and remove blocks", _SIMPLIFYCFG),
    "sink": Row("SinkingPass", "Move instructions towards their uses"),
    "sroa": Row("SROAPass", "Turn stack slots into values", "preserve-cfg"),
    "tailcallelim": Row("TailCallElimPass", "Turn tail recursion into loops"),
    **{
        f"function-simplification<O{level}>": Row(
            f"function:{level}", f"What -O{level} does to each function after inlining"
        )
        for level in (1, 2, 3)
    },
    "aa-eval": Row("AAEvaluator", "Count the answers of LLVM's alias analysis"),
    "dot-dom": Row("DomPrinter", "Draw each dominator tree"),
    "dot-dom-only": Row("DomOnlyPrinter", "The same, without instructions"),
    "dot-post-dom": Row("PostDomPrinter", "Draw each post-dominator tree"),
    "dot-post-dom-only": Row("PostDomOnlyPrinter", "The same, without instructions"),
}

_ON_MODULES = {
    "always-inline": Row("AlwaysInlinerPass", "Inline alwaysinline functions"),
    "argpromotion": Row("ArgumentPromotionPass", "Pass values in place of pointers to them"),
    "constmerge": Row("ConstantMergePass", "Merge equal constants"),
    "function-attrs": Row("PostOrderFunctionAttrsPass", "Infer attributes from bodies"),
    "globalopt": Row("GlobalOptPass", "Simplify globals whose address is not taken"),
    "ipsccp": Row("IPSCCPPass", "Propagate constants across calls", "func-spec"),
    "loop-extract": Row("LoopExtractorPass", "Move each loop to a function of its own"),
    "mergefunc": Row("MergeFunctionsPass", "Merge equal functions"),
    "partial-inliner": Row("PartialInlinerPass", "Inline early exits"),
    "rpo-function-attrs": Row("ReversePostOrderFunctionAttrsPass", "Infer norecurse from callers"),
    "strip": Row("StripSymbolsPass", "Remove local names and debug info"),
    "strip-dead-debug-info": Row("StripDeadDebugInfoPass", "Remove debug info that nothing needs"),
    "strip-debug-declare": Row("StripDebugDeclarePass", "Remove llvm.dbg.declare"),
    "strip-nondebug": Row("StripNonDebugSymbolsPass", "Remove local names"),
    **{
        f"default<O{level}>": Row(f"default:{level}", f"LLVM's whole pipeline; also -O{level}")
        for level in range(4)
    },
    "dot-callgraph": Row("CallGraphDOTPrinterPass", "Draw the call graph"),
    "print<module-debuginfo>": Row("ModuleDebugInfoPrinterPass", "List the debug info"),
}

LLVMS = {**_ON_FUNCTIONS, **_ON_MODULES}


class LLVMPass(Pass[Module]):
    """To the driver it is a module pass, because the whole module goes to LLVM.

    If there is a `pipeline`, the user's opt runs that text. Otherwise llvmlite runs the pass.
    """

    def __init__(self, name: str, llvm: LLVMSettings | None = None, pipeline: str = "") -> None:
        super().__init__(name, self._alone, is_function_pass=False, parameters=None, required=False)
        self.llvm = llvm or LLVMSettings()
        self.runs_in_opt = bool(pipeline)
        self.entry = pipeline or LLVMS[name].entry
        self.title = name if pipeline or ":" in self.entry else self.entry
        self.works_on_functions = name in _ON_FUNCTIONS
        self.only_prints = (
            is_printer(name) if pipeline else name.startswith(("aa-eval", "dot-", "print<"))
        )

    def _alone(self, module: Module, context: Context) -> bool:
        from optpy.pipeline.llvm.round_trip import run_together

        return bool(run_together([self], context, compares=True))


def llvm_pass(name: str, parameters: tuple[str, ...], llvm: LLVMSettings) -> LLVMPass | None:
    """None if llvmlite has no pass of this name. A parameter that it cannot set is refused."""
    spelled = f"{name}<{';'.join(parameters)}>" if parameters else name
    if spelled in LLVMS:
        return LLVMPass(spelled, llvm)
    if name not in LLVMS:
        return None
    fixed = LLVMS[name].parameters.split()
    for parameter in parameters:
        if parameter not in fixed:
            actual = f", which runs as {name}<{';'.join(fixed)}>" if fixed else ""
            raise PipelineError(
                f"llvmlite lacks the parameter '{parameter}' of LLVM's '{name}'; "
                f"the nearest is plain '{name}'{actual}; {OPT_HINT}"
            )
    return LLVMPass(name, llvm)
