"""The options that passes read. Each is a flag of the command, under the same name.

They stand here, not in the passes, so that the command knows them without importing a pass.
"""

from __future__ import annotations

from typing import TypeAlias

OptionValue: TypeAlias = bool | int | tuple[str, ...]

PASS_OPTIONS: dict[str, tuple[OptionValue, str]] = {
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
