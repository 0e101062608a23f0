"""`python -m fuzz.differential`: list the writes that our `dse` edits and opt's keeps."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path

import optpy
from fuzz.check import MissingTool
from fuzz.differential.classes import REASONS, classify
from fuzz.differential.comparison import Comparison, OptFailed
from fuzz.differential.modules import generate
from fuzz.parts import of_lines, shrink

_UNCLASSIFIED = "UNCLASSIFIED"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m fuzz.differential", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="of the first module; the others follow it")
    add("--count", type=int, default=200, help="how many modules (default: 200)")
    add("--file", type=Path, help="compare on this module instead")
    add("--show", action="store_true", help="print the module, shrunk if it fails")
    options = parser.parse_args(arguments)
    if options.count < 1:
        parser.error("--count must be at least 1")
    try:
        given = options.file and options.file.read_text("utf-8")
        if options.show:
            print(_shrunk(given if options.file else generate(options.seed)))
            return 0
        tally: Counter[str] = Counter()
        if options.file:
            _compare(str(options.file), given, tally)
        for seed in () if options.file else range(options.seed, options.seed + options.count):
            try:
                _compare(f"seed {seed}", generate(seed), tally)
            except (optpy.InputError, optpy.VerifyError):
                # A mutation, or a change of target, may make a module invalid.
                tally["invalid modules"] += 1
    except (MissingTool, OptFailed, OSError, UnicodeDecodeError, optpy.OptpyError) as error:
        sys.exit(f"{parser.prog}: {error}")
    for name, count in tally.items():
        print(f"{count:7} {name}" + (f": {REASONS[name]}" if name in REASONS else ""))
    return 1 if tally[_UNCLASSIFIED] else 0


def _compare(label: str, text: str, tally: Counter[str]) -> None:
    comparison = Comparison(text)
    try:
        ours = comparison.ours()
    except optpy.OptpyError as error:
        raise optpy.OptpyError(f"{label}: {error}") from error
    edits = sum(ours.get(number) != was for number, was in comparison.original.items())
    tally.update({"modules": 1, "writes that we remove or change": edits})
    for number, name in classify(comparison, ours).items() if edits else ():
        tally[name or _UNCLASSIFIED] += 1
        edit = "changed" if number in ours else "removed"
        print(f"{label}: {name or _UNCLASSIFIED}: {edit} {comparison.describe(number)}", flush=True)


def _shrunk(text: str) -> str:
    tree = of_lines(text)

    def fails() -> bool:
        try:
            comparison = Comparison("\n".join(tree.lines()))
        except optpy.OptpyError:
            return False
        ours = comparison.ours()
        return ours != comparison.original and None in classify(comparison, ours).values()

    if fails():
        shrink(tree, fails)
    return "\n".join(tree.lines())


if __name__ == "__main__":
    sys.exit(main())
