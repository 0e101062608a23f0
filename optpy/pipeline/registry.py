"""Where each pass is found. A pass is imported only when a pipeline names it."""

from __future__ import annotations

from importlib import import_module
from typing import Any, NamedTuple

from optpy.passapi import Pass


class Row(NamedTuple):
    """`module` is in `optpy.passes` and has a `run`. `title` is what opt's dumps call the pass."""

    module: str
    summary: str
    title: str = ""


OURS = {
    "globaldce": Row("globaldce", "Remove globals that nothing live needs", "GlobalDCEPass"),
    "dse": Row("dse", "Remove stores that nothing can read", "DSEPass"),
    "deadargelim": Row(
        "deadargelim", "Remove unused arguments and results", "DeadArgumentEliminationPass"
    ),
    "dce": Row("dce", "Remove unused instructions", "DCEPass"),
    "internalize": Row("internalize", "Make all but the public API internal", "InternalizePass"),
    "strip-dead-prototypes": Row(
        "strip_dead_prototypes", "Remove unused declarations", "StripDeadPrototypesPass"
    ),
    "upgrade-loop-md": Row("upgrade_loop_md", "Rewrite old parallel loops to access groups"),
    "annotate-loops": Row("annotate_loops", "Set loop attributes, or mark loops parallel"),
    "merge-loop-ids": Row("merge_loop_ids", "Let loops with equal attributes share a node"),
    "verify": Row("verify", "Check the module", "VerifierPass"),
    "print<loops>": Row("print_loops", "Print the loops, as opt does", "LoopPrinterPass"),
    "print<loop-attributes>": Row("print_loop_attributes", "Print each loop's attributes"),
    "print<why-live>": Row("print_why_live", "Answer -why-live without removing anything"),
    "dot-cfg": Row("dot_cfg", "Draw each function's control flow", "CFGPrinterPass"),
    "dot-cfg-only": Row("dot_cfg:run_bare", "The same, without instructions", "CFGOnlyPrinterPass"),
    "dot-liveness": Row("dot_liveness", "Draw which globals keep which alive"),
}

# These steer or check LLVM's own analyses, so here there is nothing for them to do.
_IDLE_WITH_PARAMETER = frozenset({"verify", "require", "invalidate"})
_IDLE = frozenset({"no-op-module", "no-op-function", "no-op-cgscc", "no-op-loop"})


def our_pass(name: str) -> Pass[Any] | None:
    if name not in OURS:
        return None
    module, _, attribute = OURS[name].module.partition(":")
    definition: Pass[Any] = getattr(import_module(f"optpy.passes.{module}"), attribute or "run")
    return definition


def is_idle(name: str, parameters: tuple[str, ...]) -> bool:
    return name in _IDLE or (name in _IDLE_WITH_PARAMETER and bool(parameters))
