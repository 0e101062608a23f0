"""What each use of the second core saves, with the other one left on."""

from __future__ import annotations

import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.corpus import modules
from benchmarks.real_modules import OPTPY, PIPELINES, bitcode_modules, median_costs, raw_modules

_WITH_DSE_LOCAL_IF = """
from optpy.cli import main
from optpy.registry import PASSES
PASSES["dse"] = PASSES["dse"]._replace(is_local={})
main()
"""


def early_run() -> None:
    def without_and_with(path: Path) -> list[list[str]]:
        # No guess is made about text that does not begin as LLVM's print does.
        commented = path.with_suffix(".commented")
        commented.write_bytes(b";\n" + path.read_bytes())
        return [[OPTPY, str(commented)], [OPTPY, str(path)]]

    _print_savings("the early run", modules(), PIPELINES[::3], without_and_with)


def sharing() -> None:
    def without_and_with(path: Path) -> list[list[str]]:
        programs = map(_WITH_DSE_LOCAL_IF.format, (False, True))
        return [[sys.executable, "-c", program, str(path)] for program in programs]

    for paths in (modules(), raw_modules(), bitcode_modules()):
        _print_savings("sharing functions", paths, PIPELINES[2:], without_and_with)


def _print_savings(
    title: str,
    paths: Sequence[Path],
    pipelines: Sequence[str],
    without_and_with: Callable[[Path], list[list[str]]],
) -> None:
    for pipeline in pipelines:
        print(f"\ntime that {title} saves in {pipeline}")
        shares = []
        for path in paths:
            commands = ([*command, f"-passes={pipeline}"] for command in without_and_with(path))
            without, with_it = median_costs(*commands)
            shares.append(with_it.seconds / without.seconds)
            print(f"{path.name:18}{1 - shares[-1]:6.0%}", flush=True)
        print(f"{'geometric mean':18}{1 - statistics.geometric_mean(shares):6.0%}")
