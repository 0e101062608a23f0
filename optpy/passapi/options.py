"""The options that passes read. Each is a flag of the command, under the same name.

They stand here, not in the passes, so that the command knows them without importing a pass.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from optpy.errors import PipelineError
from optpy.suggestions import did_you_mean

OptionValue: TypeAlias = bool | int | tuple[str, ...]

PASS_OPTIONS: dict[str, tuple[OptionValue, str]] = {
    "ignore-optnone": (False, "Run passes on functions marked optnone too."),
    "cfg-func-name": ((), "dot-cfg draws only functions whose names hold this text."),
    "cfg-dot-filename-prefix": ((), "What the names of dot-cfg's files start with."),
    "liveness-dot-filename": ((), "The file that dot-liveness writes (liveness.dot)."),
    "enable-vfe": (True, "Remove virtual functions that no call can reach."),
    "why-live": ((), "Say why globaldce keeps or removes the globals that match this glob."),
    "dse-earliest-escape": (True, "Track where an object first escapes, not only whether."),
    "dse-memoryssa-scanlimit": (150, "Memory accesses examined for each killing write."),
    "dse-memoryssa-walklimit": (90, "Steps of the upward walk from each killing write."),
    "dse-memoryssa-partial-store-limit": (5, "Partly overwritten candidates for each write."),
    "dse-memoryssa-defs-per-block-limit": (5000, "Killing writes considered in one block."),
    "dse-memoryssa-samebb-cost": (1, "Cost of a step within the killing write's block."),
    "dse-memoryssa-otherbb-cost": (5, "Cost of a step in any other block."),
    "dse-memoryssa-path-check-limit": (50, "Blocks visited to show that all paths overwrite."),
    "dse-optimize-memoryssa": (True, "Remember the nearest write that may alias each write."),
    "enable-dse-partial-overwrite-tracking": (True, "Add up writes that each cover a part."),
    "enable-dse-partial-store-merging": (True, "Fold a narrow constant store into a wide one."),
    "enable-dse-initializes-attr-improvement": (True, "Treat `initializes` as an overwrite."),
    "capture-tracking-max-uses-to-explore": (100, "Uses followed before a pointer has escaped."),
    "internalize-public-api-list": ((), "Globs, comma-separated, that internalize leaves public."),
    "internalize-public-api-file": ((), "A file of such globs, one on each line."),
}

DEBUG_COUNTERS = ("dse-memoryssa", "dse-other", "dce-transform")


def checked_options(given: Mapping[str, object]) -> dict[str, OptionValue]:
    """Options as a program gives them. `_` may stand for `-`, and one string for a list."""
    checked: dict[str, OptionValue] = {}
    for spelling, value in given.items():
        name = spelling.lstrip("-").replace("_", "-")
        if name not in PASS_OPTIONS:
            raise PipelineError(f"unknown option '{spelling}'{did_you_mean(name, PASS_OPTIONS)}")
        kind = type(PASS_OPTIONS[name][0])
        if kind is tuple and isinstance(value, Iterable):
            checked[name] = (value,) if isinstance(value, str) else tuple(map(str, value))
        elif isinstance(value, int) and type(value) is kind:
            checked[name] = value
        else:
            wanted = "strings" if kind is tuple else kind.__name__
            raise PipelineError(f"the option '{name}' takes {wanted}, not {value!r}")
    return checked
