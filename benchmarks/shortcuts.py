"""How much longer a run on two cores takes without each shortcut that optpy speculates on."""

from __future__ import annotations

import statistics
import sys

from benchmarks.corpus import modules
from benchmarks.real_modules import PIPELINES, cost_of

_ROUNDS = 9
_LARGEST_BYTES = 16 << 20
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
}


def main() -> None:
    for pipeline in PIPELINES[::2]:
        print(f"\n{pipeline + ', without':24}" + "".join(f"{name:>12}" for name in _SHORTCUTS))
        # The large modules take too long for enough rounds to show a tenth through the noise.
        for path in (each for each in modules() if each.stat().st_size < _LARGEST_BYTES):
            commands = [
                [sys.executable, "-c", _WITHOUT, *patch, f"-passes={pipeline}", str(path)]
                for patch in (_NOTHING, *_SHORTCUTS.values())
            ]
            rounds = [[cost_of(each).seconds for each in commands] for _ in range(_ROUNDS)]
            ratios = ([seconds / usual for seconds in others] for usual, *others in rounds)
            medians = map(statistics.median, zip(*ratios, strict=True))
            print(f"{path.name:24}" + "".join(f"{each - 1:+12.0%}" for each in medians), flush=True)
