"""Every flag of the command, but for the names of passes."""

from __future__ import annotations

from typing import NamedTuple

SWITCH, TEXT, TEXTS, NUMBER, OPTIONAL = "switch", "text", "texts", "number", "optional"


class Flag(NamedTuple):
    """An `OPTIONAL` value needs its `=`, so that `-print-changed in.ll` keeps its input."""

    kind: str
    help: str = ""
    metavar: str = ""
    choices: tuple[str, ...] = ()


SECTIONS = {
    "Pipeline": {
        "passes": Flag(TEXTS, "Passes to run, as in a,function(b,c<x>). Also -p.", "PIPELINE"),
        "load-pass-plugin": Flag(TEXTS, "Load passes from a Python file.", "FILE"),
        "print-passes": Flag(SWITCH, "List the passes."),
        "verify-each": Flag(SWITCH, "Verify after every pass."),
        "disable-verify": Flag(SWITCH, "Verify neither the input nor the output."),
    },
    "Input and output": {
        "o": Flag(TEXT, "Write to this file instead of standard output.", "FILE"),
        "S": Flag(SWITCH, "Write text. That is the default, unless called as opt."),
        "emit-bitcode": Flag(SWITCH, "Write bitcode."),
        "f": Flag(SWITCH, "Write bitcode even to a terminal."),
        "disable-output": Flag(SWITCH, "Write no module."),
        "output-syntax": Flag(
            TEXT,
            "Answer in LLVM 22's syntax, or the input's.",
            "current|input",
            ("current", "input"),
        ),
        "mtriple": Flag(TEXT, "Override the target triple.", "TRIPLE"),
        "data-layout": Flag(TEXT, "Override the data layout.", "LAYOUT"),
        "link": Flag(SWITCH, "Link the inputs into one module first."),
        "output-dir": Flag(TEXT, "Write each input's result into this folder.", "DIR"),
        "j": Flag(NUMBER, "Use this many processes (default: all cores).", "N"),
        "fail-if-changed": Flag(SWITCH, "List what the pipeline would change, and fail if any."),
    },
    "Asking why": {
        "pass-remarks": Flag(TEXT, "Say what the matching passes did.", "REGEX"),
        "pass-remarks-missed": Flag(TEXT, "Say what they did not do, and why.", "REGEX"),
        "pass-remarks-output": Flag(TEXT, "Write all remarks to this file, as YAML.", "FILE"),
        "pass-remarks-filter": Flag(TEXT, "Keep only these passes' remarks in the file.", "REGEX"),
        "print-before": Flag(TEXTS, "Print the IR before these passes.", "PASSES"),
        "print-after": Flag(TEXTS, "Print the IR after these passes.", "PASSES"),
        "print-before-all": Flag(SWITCH, "Print the IR before every pass."),
        "print-after-all": Flag(SWITCH, "Print the IR after every pass."),
        "print-changed": Flag(
            OPTIONAL,
            "Show what each pass changed.",
            "diff",
            ("", "quiet", "diff", "diff-quiet", "cdiff", "cdiff-quiet"),
        ),
        "filter-print-funcs": Flag(TEXTS, "Print only these functions.", "NAMES"),
        "opt-bisect-limit": Flag(NUMBER, "Number the runs of passes, and stop after N.", "N"),
        "debug-counter": Flag(TEXTS, "Allow only some edits: dse-memoryssa=0-4:7.", "NAME=RANGES"),
        "print-debug-counter": Flag(SWITCH, "Print how far each debug counter counted."),
        "summary": Flag(SWITCH, "Show the size of the module before and after each pass."),
        "stats": Flag(SWITCH, "Count what the passes did."),
        "stats-json": Flag(SWITCH, "The same, as JSON."),
        "time-passes": Flag(SWITCH, "Time each pass."),
        "info-output-file": Flag(TEXT, "Add statistics and timings to this file.", "FILE"),
    },
    "About": {
        "help": Flag(SWITCH, "Show this text."),
        "version": Flag(SWITCH, "Show the versions of optpy and LLVM."),
    },
}

# LLVM's tests pass these to opt. They steer parts of LLVM that have no counterpart here.
_IDLE_SWITCHES = """
    verify-memoryssa verify-analysis-invalidation verify-dom-info verify-loop-info verify-scev
    verify-loop-lcssa verify-region-info verify-assumption-cache verify-cfg-preserved
    simplifycfg-require-and-preserve-domtree enable-new-pm opaque-pointers basic-aa basicaa tbaa
    scoped-noalias-aa scoped-noalias enable-dse-memoryssa disable-debug-info-type-map
    preserve-ll-uselistorder preserve-bc-uselistorder
    experimental-debuginfo-iterators try-experimental-debuginfo-iterators
    write-experimental-debuginfo write-experimental-debuginfo-iterators-to-bitcode
    experimental-assignment-tracking enable-knowledge-retention pass-remarks-with-hotness
    debug-pass-manager print-module-scope color q quiet
"""
_IDLE_TEXTS = """
    aa-pipeline march mcpu mattr pass-remarks-analysis relocation-model code-model target-abi
"""
_IDLE = {
    **dict.fromkeys(_IDLE_SWITCHES.split(), Flag(OPTIONAL)),
    **dict.fromkeys(_IDLE_TEXTS.split(), Flag(TEXT)),
    "pass-remarks-format": Flag(TEXT, choices=("yaml",)),
}

ALIASES = {"p": "passes", "h": "help", "help-hidden": "help", "help-list": "help", "jobs": "j"}


def pass_option_flags() -> dict[str, Flag]:
    from optpy.passapi.options import PASS_OPTIONS

    flags = {}
    for name, (default, help) in PASS_OPTIONS.items():
        if isinstance(default, bool):
            flags[name] = Flag(SWITCH, help + " (default: on)" * default)
        elif isinstance(default, int):
            flags[name] = Flag(NUMBER, f"{help} (default: {default})", "N")
        else:
            flags[name] = Flag(TEXTS, help, "TEXT")
    return flags


def all_flags() -> dict[str, Flag]:
    listed = {name: flag for section in SECTIONS.values() for name, flag in section.items()}
    return {**listed, **pass_option_flags(), **_IDLE}
