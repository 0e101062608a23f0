"""One row for each of our passes, with all that is known of a pass before it is imported."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

OptionValue: TypeAlias = bool | int | str | tuple[str, ...]


class Option(NamedTuple):
    """A flag of the command, and an option of `optpy.run`.

    Its default gives its type: a switch, a number, a string, or a tuple for a flag that may repeat.
    """

    default: OptionValue
    help: str = ""
    # The option names a file that the pass reads or writes.
    file: Literal["", "input", "output"] = ""
    # This pass is added to a pipeline in which no pass has the option.
    implies: str = ""


class Row(NamedTuple):
    # The module in `optpy.passes`, and after a colon the pass's name there, if that is not `run`.
    module: str
    summary: str
    # What opt's dumps call the pass.
    title: str = ""
    options: Mapping[str, Option] = {}
    # The names that `-debug-counter` takes.
    counters: tuple[str, ...] = ()
    # The pass has no side effects outside the module and its context, so it may run speculatively.
    is_pure: bool = False
    # It edits only the function that it is given, and may add declarations. What it does there
    # does not depend on its edits to other functions, so two processes may share the functions.
    # A run for which that is not true must leave something in `Context.notes`.
    is_local: bool = False
    # It never edits, so it cannot be the pass that broke a module.
    only_reads: bool = False


_WHY_LIVE = Option(
    (),
    "Say why globaldce keeps or removes the globals that match this glob.",
    "",
    "print<why-live>",
)
_DOT_CFG_OPTIONS = {
    "cfg-func-name": Option((), "dot-cfg draws only functions whose names hold this text."),
    "cfg-dot-filename-prefix": Option((), "What the names of dot-cfg's files start with."),
}

PASSES = {
    "globaldce": Row(
        "globaldce",
        "Remove globals that nothing live needs",
        "GlobalDCEPass",
        options={
            "enable-vfe": Option(True, "Remove virtual functions that no call can reach."),
            "why-live": _WHY_LIVE,
        },
        counters=("globaldce-dead-vtable",),
        is_pure=True,
    ),
    "dse": Row(
        "dse",
        "Remove stores that nothing can read",
        "DSEPass",
        options={
            "dse-earliest-escape": Option(
                True, "Track where an object first escapes, not only whether."
            ),
            "dse-memoryssa-scanlimit": Option(
                150, "Memory accesses examined for each killing write."
            ),
            "dse-memoryssa-walklimit": Option(
                90, "Steps of the upward walk from each killing write."
            ),
            "dse-memoryssa-partial-store-limit": Option(
                5, "Partly overwritten candidates for each write."
            ),
            "dse-memoryssa-defs-per-block-limit": Option(
                5000, "Killing writes considered in one block."
            ),
            "dse-memoryssa-samebb-cost": Option(
                1, "Cost of a step within the killing write's block."
            ),
            "dse-memoryssa-otherbb-cost": Option(5, "Cost of a step in any other block."),
            "dse-memoryssa-path-check-limit": Option(
                50, "Blocks visited to show that all paths overwrite."
            ),
            "dse-optimize-memoryssa": Option(
                True, "Remember the nearest write that may alias each write."
            ),
            "enable-dse-partial-overwrite-tracking": Option(
                True, "Add up writes that each cover a part."
            ),
            "enable-dse-partial-store-merging": Option(
                True, "Fold a narrow constant store into a wide one."
            ),
            "enable-dse-initializes-attr-improvement": Option(
                True, "Treat `initializes` as an overwrite."
            ),
            "capture-tracking-max-uses-to-explore": Option(
                100, "Uses followed before a pointer has escaped."
            ),
        },
        counters=(
            "dse-memoryssa",
            "dse-other",
            # One for each rule of `dse<aggressive>`.
            "dse-across-calls",
            "dse-unread-global",
            "dse-every-path",
            "dse-split-fill",
            "dse-known-on-edges",
            "dse-enclosing-fill",
            "dse-write-back",
            "dse-calloc-across-branch",
            "dse-constant-addresses",
            "dse-nonzero-index",
            "dse-separate-storage",
        ),
        is_pure=True,
        is_local=True,
    ),
    "deadargelim": Row(
        "deadargelim",
        "Remove unused arguments and results",
        "DeadArgumentEliminationPass",
        counters=("deadargelim-dead-computation",),
        is_pure=True,
    ),
    "dce": Row(
        "dce",
        "Remove unused instructions",
        "DCEPass",
        counters=("dce-transform",),
        is_pure=True,
        is_local=True,
    ),
    "mem2reg": Row(
        "mem2reg", "Turn stack slots into SSA values", "PromotePass", is_pure=True, is_local=True
    ),
    "inline": Row(
        "inline",
        "Inline calls of small functions",
        "InlinerPass",
        options={"inline-threshold": Option(225, "Inline the calls that cost less than this.")},
        counters=("inline-call",),
    ),
    "inferattrs": Row(
        "inferattrs",
        "Give declarations of library functions their attributes",
        "InferFunctionAttrsPass",
        is_pure=True,
    ),
    "forceattrs": Row(
        "forceattrs",
        "Add or remove the attributes that the command line names",
        "ForceFunctionAttrsPass",
        options={
            "force-attribute": Option((), "forceattrs adds it: NAME, or FUNCTION:NAME."),
            "force-remove-attribute": Option((), "forceattrs removes it: NAME, or FUNCTION:NAME."),
        },
        is_pure=True,
    ),
    "strip-debug": Row("strip_debug", "Remove debug info", is_pure=True),
    "internalize": Row(
        "internalize",
        "Make all but the public API internal",
        "InternalizePass",
        options={
            "internalize-public-api-list": Option(
                (), "Globs, comma-separated, that internalize leaves public."
            ),
            "internalize-public-api-file": Option(
                (), "A file of such globs, one on each line.", "input"
            ),
        },
        is_pure=True,
    ),
    "strip-dead-prototypes": Row(
        "strip_dead_prototypes",
        "Remove unused declarations",
        "StripDeadPrototypesPass",
        is_pure=True,
    ),
    "lower-virtual-calls": Row(
        "lower_virtual_calls", "Lower type intrinsics, to compile without LTO", is_pure=True
    ),
    "upgrade-loop-md": Row("upgrade_loop_md", "Rewrite old parallel loops to access groups"),
    "annotate-loops": Row("annotate_loops", "Set loop attributes, or mark loops parallel"),
    "merge-loop-ids": Row("merge_loop_ids", "Let loops with equal attributes share a node"),
    "verify": Row("verify", "Check the module", "VerifierPass", is_pure=True, only_reads=True),
    "print<loops>": Row(
        "print_loops", "Print the loops, as opt does", "LoopPrinterPass", only_reads=True
    ),
    "print<loop-attributes>": Row(
        "print_loop_attributes", "Print each loop's attributes", only_reads=True
    ),
    "print<why-live>": Row(
        "print_why_live",
        "Print the -why-live report without removing anything",
        options={"why-live": _WHY_LIVE},
        is_pure=True,
        only_reads=True,
    ),
    "dot-cfg": Row(
        "dot_cfg",
        "Draw each function's control flow",
        "CFGPrinterPass",
        options=_DOT_CFG_OPTIONS,
        only_reads=True,
    ),
    "dot-cfg-only": Row(
        "dot_cfg:run_bare",
        "The same, without instructions",
        "CFGOnlyPrinterPass",
        options=_DOT_CFG_OPTIONS,
        only_reads=True,
    ),
    "dot-liveness": Row(
        "dot_liveness",
        "Draw which globals keep which alive",
        options={
            "liveness-dot-filename": Option(
                (), "The file that dot-liveness writes (liveness.dot).", "output"
            )
        },
        only_reads=True,
    ),
}

# No plugin may take these names. Over any other of our passes a plugin wins, so that it still works
# when we add a pass with its name.
RESERVED_NAMES = frozenset(
    """globaldce dse deadargelim dce internalize strip-dead-prototypes verify upgrade-loop-md
    annotate-loops merge-loop-ids print<loops> print<loop-attributes> print<why-live> dot-cfg
    dot-cfg-only dot-liveness""".split()
)

OPTIONS = {
    "aggressive": Option(False, "Let dse, deadargelim and globaldce remove more than opt's do."),
    "llvm-opt": Option("", "LLVM 22's opt, which runs the passes that llvmlite lacks."),
    "ignore-optnone": Option(False, "Run passes on functions marked optnone too."),
    "mcpu": Option((), "The processor for LLVM's passes and code generator, or native."),
    "mattr": Option((), "The processor's features to turn on or off, as in +avx2,-fma."),
    **{name: option for row in PASSES.values() for name, option in row.options.items()},
}
DEBUG_COUNTERS = [name for row in PASSES.values() for name in row.counters]
