"""`python -m fuzz`: run the checks for a time, or for a number of cases."""

from __future__ import annotations

import argparse
import math
import random
import sys
from pathlib import Path

from fuzz.campaign import ROOT, campaign
from fuzz.check import Check, MissingTool
from fuzz.dialects.checks import Dialects, Downgrades
from fuzz.liveness.checks import Liveness
from fuzz.programs.checks import Aggressive, Generator, Programs
from fuzz.text import Damage, Stress

CHECKS: dict[str, type[Check]] = {
    check.name: check
    for check in (Programs, Aggressive, Dialects, Downgrades, Liveness, Stress, Damage, Generator)
}
_UNITS = {"s": 1, "m": 60, "h": 3600}


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    for name in options.checks:
        if name not in (*CHECKS, "mutants"):
            parser.error(f"there is no check '{name}'; choose from {', '.join(CHECKS)}, mutants")
    if (options.replay or options.show or "mutants" in options.checks) and len(options.checks) != 1:
        parser.error("--replay, --show and mutants take one check, named by itself")
    if options.checks == ["mutants"]:
        from fuzz.mutants import run_experiment

        return run_experiment(options.only, options.seed or 0, options.count, options.by)
    seed = random.randrange(10**9) if options.seed is None else options.seed
    names = options.checks or list(CHECKS)
    seconds = options.time or (math.inf if options.count else 60)
    seeds = range(seed, seed + (options.count or sys.maxsize - seed))
    failures = 0
    for name in names:
        try:
            with CHECKS[name]() as check:
                if options.replay or options.show:
                    return _one_case(check, seed, options)
                folder = None if options.no_shrink else options.out
                failures += campaign(check, seeds, seconds / len(names), folder, options.failures)
        except MissingTool as missing:
            print(f"{name}: skipped, since it {missing}", file=sys.stderr)
            failures += bool(options.checks)
    return 1 if failures else 0


def _one_case(check: Check, seed: int, options: argparse.Namespace) -> int:
    if options.show:
        sys.stdout.buffer.write(check.render(check.generate(seed).tree).encode("latin-1"))
        return 0
    try:
        text = options.replay.read_bytes().decode("latin-1")
    except OSError as error:
        sys.exit(f"cannot read {options.replay}: {error.strerror}")
    failure = check.judge(text, options.passes or check.generate(0).passes)
    if failure is not None:
        print(f"{failure.kind}\n{failure.details}")
    return 0 if failure is None else 1


def _duration(text: str) -> float:
    number, unit = (text[:-1], _UNITS[text[-1]]) if text[-1:] in _UNITS else (text, 1)
    try:
        if float(number) > 0:
            return float(number) * unit
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a duration such as 90, 10m or 2h")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    described = [f"  {name:10} {check.__doc__}" for name, check in CHECKS.items()]
    described.append("  mutants    Take safety checks out of a copy of optpy, and see who notices.")
    parser = argparse.ArgumentParser(
        "python -m fuzz",
        description="\n".join(["Try to break optpy. The checks are:", *described]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("checks", nargs="*", metavar="CHECK", help="by default, all but mutants")
    add("--time", type=_duration, help="shared among the checks: 90, 10m, 2h (default: 1m)")
    add("--count", type=_count, help="cases for each check")
    add("--seed", type=int, help="of the first case; the others follow it (default: random)")
    add("--failures", type=_count, default=3, help="end a check after this many (default: 3)")
    add("--out", type=Path, default=ROOT / "tests/lit/fuzz", help="the folder for shrunk tests")
    add("--no-shrink", action="store_true", help="only name the seeds that fail")
    add("--show", action="store_true", help="print the case of --seed")
    add("--replay", type=Path, metavar="FILE", help="judge this file")
    add("--passes", help="the pipeline for --replay")
    add("--only", action="append", default=[], metavar="MUTANT", help="try only this mutant")
    add("--by", choices=("fuzzer", "tests"), help="set only this one against the mutants")
    return parser


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
