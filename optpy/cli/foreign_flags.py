"""The arguments that are not ours: plugins, their passes, and the flags of LLVM's passes."""

from __future__ import annotations

import re
from collections.abc import Sequence

from optpy.cli.arguments import Word, split_words
from optpy.cli.flags import ALIASES, FLAGS
from optpy.pipeline.plan import is_pass_name
from optpy.pipeline.plugins import plugin_pass
from optpy.pipeline.settings_for_llvm import LLVMSettings, llvm_settings

# No plugin's pass can be given by one of these flags. Over any other flag the pass wins, so that a
# command line still means the same when we add a flag. Therefore this list never grows.
RESERVED_FLAGS = frozenset(
    """
    S aa-pipeline basic-aa basicaa capture-tracking-max-uses-to-explore cfg-dot-filename-prefix
    cfg-func-name code-model color data-layout debug-counter debug-pass-manager
    disable-debug-info-type-map disable-output disable-verify dse-earliest-escape
    dse-memoryssa-defs-per-block-limit dse-memoryssa-otherbb-cost dse-memoryssa-partial-store-limit
    dse-memoryssa-path-check-limit dse-memoryssa-samebb-cost dse-memoryssa-scanlimit
    dse-memoryssa-walklimit dse-optimize-memoryssa emit-bitcode
    enable-dse-initializes-attr-improvement enable-dse-memoryssa
    enable-dse-partial-overwrite-tracking enable-dse-partial-store-merging
    enable-knowledge-retention enable-new-pm enable-vfe experimental-assignment-tracking
    experimental-debuginfo-iterators f fail-if-changed filter-print-funcs h help help-hidden
    help-list ignore-optnone info-output-file internalize-public-api-file
    internalize-public-api-list j jobs link liveness-dot-filename load-pass-plugin march mattr mcpu
    mtriple o opaque-pointers opt-bisect-limit output-dir output-syntax p pass-remarks
    pass-remarks-analysis pass-remarks-filter pass-remarks-format pass-remarks-missed
    pass-remarks-output pass-remarks-with-hotness passes preserve-bc-uselistorder
    preserve-ll-uselistorder print-after print-after-all print-before print-before-all print-changed
    print-debug-counter print-module-scope print-passes q quiet relocation-model scoped-noalias
    scoped-noalias-aa simplifycfg-require-and-preserve-domtree stats stats-json summary target-abi
    tbaa time-passes try-experimental-debuginfo-iterators verify-analysis-invalidation
    verify-assumption-cache verify-cfg-preserved verify-dom-info verify-each verify-loop-info
    verify-loop-lcssa verify-memoryssa verify-region-info verify-scev version why-live
    write-experimental-debuginfo write-experimental-debuginfo-iterators-to-bitcode
    """.split()
)
_SIZE_LEVELS = ("Os", "Oz")


def plugin_paths(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The Python files and the native libraries that `-load-pass-plugin` names."""
    # Any other flag may prove to be a pass, which does not take the next argument as its value.
    words = split_words(arguments, {name: FLAGS[name] for name in RESERVED_FLAGS & FLAGS.keys()})
    paths = dict.fromkeys(value or "" for name, value in words if name == "load-pass-plugin")
    native = [path for path in paths if re.search(r"\.(so(\.\d+)*|dylib|dll)$", path)]
    return [path for path in paths if path not in native], native


def unreserved_flags(arguments: Sequence[str]) -> list[str]:
    """Those of our flags among the arguments that could name a plugin's pass instead."""
    names = (each.removeprefix("-").removeprefix("-") for each in arguments if each.startswith("-"))
    ours = (name for name in names if name in FLAGS or name in ALIASES or name in _SIZE_LEVELS)
    return [name for name in ours if name not in RESERVED_FLAGS]


def flags_taken_by_plugins(arguments: Sequence[str]) -> set[str]:
    return set(filter(plugin_pass, unreserved_flags(arguments)))


def take_llvms_words(
    words: Sequence[Word], native_plugins: Sequence[str]
) -> tuple[list[Word], LLVMSettings]:
    """Move LLVM's flags to the settings, and make the passes that only opt knows `-passes`."""
    llvm = llvm_settings(dict(words).get("llvm-opt"), native_plugins)
    kept, rest = [], iter(words)
    for word in rest:
        if word.name is None or word.value is not None or is_pass_name(word.name):
            kept.append(word)
            continue
        from optpy.pipeline.llvm.flags import MissingValueError, with_flag
        from optpy.pipeline.llvm.installed_opt import opts_objection

        if llvm.opt and not opts_objection(llvm, f"-passes={word.name}"):
            kept.append(Word("passes", word.name))
            continue
        try:
            extended = with_flag(llvm, f"-{word.name}")
        except MissingValueError:
            following = next(rest, word)
            if following.name is not None:
                raise
            extended = with_flag(llvm, f"-{word.name}={following.value}")
        if extended is None:
            kept.append(word)
        llvm = extended or llvm
    return kept, llvm
