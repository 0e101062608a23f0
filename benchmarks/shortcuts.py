"""How much longer a run on two cores takes without each shortcut that optpy speculates on."""

from __future__ import annotations

import statistics
import sys

from benchmarks.corpus import modules
from benchmarks.real_modules import PIPELINES, median_costs

# The command has no switch for these, so each is replaced as its module is first imported.
_WITHOUT = """
import builtins, sys
name, statement, usual = sys.argv.pop(1), sys.argv.pop(1), builtins.__import__
def patching(wanted, *arguments, **options):
    module = usual(wanted, *arguments, **options)
    if wanted == name:
        exec(statement, vars(sys.modules[name]))
        builtins.__import__ = usual
    return module
builtins.__import__ = patching
from optpy.cli import main
main()
"""
_NOTHING = ("optpy.cli.speculation.head_start", "pass")
_SHORTCUTS = {
    "head start": ("optpy.cli.speculation.head_start", "helpers.begin = lambda *_: None"),
    "huge pages": ("optpy.cli.speculation.head_start", "use_huge_pages = lambda _: None"),
    "early run": ("optpy.cli.speculation.early_run", "looks_printed = lambda _: False"),
    "looking ahead": ("optpy.cli.speculation.look_ahead", "del LookAhead.before_stage"),
}


def main() -> None:
    print(f"\n{'time without':28}" + "".join(f"{name:>15}" for name in _SHORTCUTS))
    for pipeline in PIPELINES[::2]:
        ratios = []
        for path in modules():
            usual, *others = median_costs(
                *(
                    [sys.executable, "-c", _WITHOUT, *patch, f"-passes={pipeline}", str(path)]
                    for patch in (_NOTHING, *_SHORTCUTS.values())
                )
            )
            ratios.append([cost.seconds / usual.seconds for cost in others])
        means = map(statistics.geometric_mean, zip(*ratios, strict=True))
        print(f"{pipeline:28}" + "".join(f"{mean - 1:+15.0%}" for mean in means), flush=True)
