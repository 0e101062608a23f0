"""Every flag of the command, in one table. The names of passes are flags too, but not here."""

from __future__ import annotations

from typing import NamedTuple

from optpy.passapi.options import known_options
from optpy.registry import OPTIONS, Option

SWITCH, TEXT, TEXTS, NUMBER, OPTIONAL = "switch", "text", "texts", "number", "optional"


class Flag(NamedTuple):
    """An `OPTIONAL` value needs its `=`, so that `-print-changed in.ll` keeps its input."""

    kind: str
    help: str = ""
    metavar: str = ""
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    minimum: int | None = 0
    # The value names a file that the command writes.
    is_output: bool = False
    # The flag still works if the passes run speculatively, in another process.
    is_pure: bool = False


def option_flag(option: Option) -> Flag:
    default, help = option.default, option.help
    if isinstance(default, bool):
        flag = Flag(SWITCH, help + " (default: on)" * default)
    elif isinstance(default, int):
        flag = Flag(NUMBER, f"{help} (default: {default})", "N")
    elif isinstance(default, str):
        flag = Flag(TEXT, help + f" (default: {default})" * bool(default), "TEXT")
    else:
        flag = Flag(TEXTS, help, "FILE" if option.file else "TEXT")
    return flag._replace(is_output=option.file == "output", is_pure=not option.file)


def _ignored(kind: str, names: str) -> dict[str, Flag]:
    return dict.fromkeys(names.split(), Flag(kind, is_pure=True))


SECTIONS = {
    "Pipeline": {
        "passes": Flag(
            TEXTS,
            "Passes to run, as in a,function(b,c<x>). Also -p.",
            "PIPELINE",
            aliases=("p",),
            is_pure=True,
        ),
        "load-pass-plugin": Flag(
            TEXTS, "Load passes from a Python file, or a native one for -llvm-opt.", "FILE"
        ),
        "print-passes": Flag(SWITCH, "List the passes."),
        "verify-each": Flag(SWITCH, "Verify after every pass."),
        "disable-verify": Flag(SWITCH, "Verify neither the input nor the output."),
    },
    "Input and output": {
        "o": Flag(
            TEXT,
            "Write to this file instead of standard output.",
            "FILE",
            is_output=True,
            is_pure=True,
        ),
        "S": Flag(SWITCH, "Write text. That is the default, unless called as opt.", is_pure=True),
        "emit-bitcode": Flag(SWITCH, "Write bitcode.", is_pure=True),
        "f": Flag(SWITCH, "Write bitcode even to a terminal.", is_pure=True),
        "disable-output": Flag(SWITCH, "Write no module.", is_pure=True),
        "output-syntax": Flag(
            TEXT,
            "Write the syntax of LLVM 22, of the input, or of LLVM 14 to 21.",
            "current|input|llvm-N",
            ("current", "input", *(f"llvm-{version}" for version in range(14, 22))),
            is_pure=True,
        ),
        "filetype": Flag(TEXT, "Write an object file or assembly.", "obj|asm", ("obj", "asm")),
        "relocation-model": Flag(
            TEXT, "For -filetype (default: as the module's PIC level).", "static|pic", is_pure=True
        ),
        "mtriple": Flag(TEXT, "Override the target triple.", "TRIPLE"),
        "data-layout": Flag(TEXT, "Override the data layout.", "LAYOUT"),
        "link": Flag(
            SWITCH, "Link the inputs, and the members of archives, into one module first."
        ),
        "only-needed": Flag(SWITCH, "Of later inputs, link only what earlier ones refer to."),
        "ignore-non-bitcode": Flag(SWITCH, "Skip the members of archives that are not IR."),
        "output-dir": Flag(TEXT, "Write each input's result into this folder.", "DIR"),
        "j": Flag(
            NUMBER, "Use this many cores (default: all).", "N", aliases=("jobs",), is_pure=True
        ),
        "max-input-size": Flag(
            NUMBER, "Refuse larger inputs (default: 2 GiB; 0: no limit).", "BYTES", is_pure=True
        ),
        "fail-if-changed": Flag(SWITCH, "List what the pipeline would change, and fail if any."),
    },
    "Reports, in place of the module": {
        "dead-code": Flag(SWITCH, "List what the program never uses, and fail if there is any."),
        "dead-code-ignore": Flag(TEXTS, "Leave out these names and paths.", "GLOB"),
        "dead-code-baseline": Flag(TEXT, "Report only what this file does not list.", "FILE"),
        "dead-code-update-baseline": Flag(SWITCH, "Write all findings to the baseline."),
        "dead-code-format": Flag(
            TEXT, "How to write the findings.", "text|json|sarif", ("text", "json", "sarif")
        ),
        "size-report": Flag(
            OPTIONAL,
            "Show the bytes of code and data: symbols, retained, files or templates.",
            "VIEW",
            ("", "symbols", "retained", "files", "templates"),
        ),
        "size-report-format": Flag(
            TEXT, "How to write the sizes.", "text|json|folded", ("text", "json", "folded")
        ),
        "size-report-against": Flag(TEXT, "Show what grew since this JSON report.", "FILE"),
        "size-budget": Flag(NUMBER, "Fail if the total is larger.", "BYTES"),
    },
    "Asking why": {
        "demangle": Flag(SWITCH, "Show names as in the source (default: on a terminal)."),
        "pass-remarks": Flag(TEXT, "Say what the matching passes did.", "REGEX"),
        "pass-remarks-missed": Flag(TEXT, "Say what they did not do, and why.", "REGEX"),
        "pass-remarks-analysis": Flag(
            TEXT, "Say what LLVM's matching passes found out.", "REGEX", is_pure=True
        ),
        "pass-remarks-output": Flag(
            TEXT, "Write all remarks to this file, as YAML.", "FILE", is_output=True
        ),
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
        "opt-bisect-limit": Flag(
            NUMBER, "Number the runs of passes, and stop after N.", "N", minimum=None
        ),
        "debug-counter": Flag(TEXTS, "Allow only some edits: dse-memoryssa=0-4:7.", "NAME=RANGES"),
        "print-debug-counter": Flag(SWITCH, "Print how far each debug counter counted."),
        "summary": Flag(SWITCH, "Show the size of the module before and after each pass."),
        "stats": Flag(SWITCH, "Count what the passes did.", is_pure=True),
        "stats-json": Flag(SWITCH, "The same, as JSON.", is_pure=True),
        "time-passes": Flag(SWITCH, "Time each pass."),
        "info-output-file": Flag(
            TEXT, "Add statistics and timings to this file.", "FILE", is_output=True, is_pure=True
        ),
    },
    "About": {
        "help": Flag(SWITCH, "Show this text.", aliases=("h", "help-hidden", "help-list")),
        "version": Flag(SWITCH, "Show the versions of optpy and LLVM."),
    },
    "Options of passes": {name: option_flag(option) for name, option in OPTIONS.items()},
    # LLVM's tests pass these to opt. They steer parts of LLVM that have no counterpart here, so
    # they do nothing, and `-help` leaves them out.
    "": {
        **_ignored(
            OPTIONAL,
            """
            verify-memoryssa verify-analysis-invalidation verify-dom-info verify-loop-info
            verify-scev verify-loop-lcssa verify-region-info verify-assumption-cache
            verify-cfg-preserved simplifycfg-require-and-preserve-domtree enable-new-pm
            opaque-pointers basic-aa basicaa tbaa scoped-noalias-aa scoped-noalias
            enable-dse-memoryssa disable-debug-info-type-map preserve-ll-uselistorder
            preserve-bc-uselistorder experimental-debuginfo-iterators
            try-experimental-debuginfo-iterators write-experimental-debuginfo
            write-experimental-debuginfo-iterators-to-bitcode experimental-assignment-tracking
            enable-knowledge-retention pass-remarks-with-hotness debug-pass-manager
            print-module-scope disable-opt color q quiet
            """,
        ),
        **_ignored(
            TEXT,
            "aa-pipeline march code-model target-abi",
        ),
        "pass-remarks-format": Flag(TEXT, choices=("yaml",)),
    },
}

FLAGS = {name: flag for section in SECTIONS.values() for name, flag in section.items()}
# As in opt, a negative threshold inlines only what makes the caller smaller.
FLAGS["inline-threshold"] = FLAGS["inline-threshold"]._replace(minimum=None)
ALIASES = {alias: name for name, flag in FLAGS.items() for alias in flag.aliases}


def plugin_flags() -> dict[str, Flag]:
    """Those of the plugins that have been loaded so far."""
    options = known_options().items()
    return {
        name: option_flag(option)._replace(minimum=None)
        for name, option in options
        if name not in OPTIONS
    }
