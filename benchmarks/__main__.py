import sys

from benchmarks import aggressive, real_modules, small_runs, speculation

PARTS = {
    "speed": real_modules.speed,
    "one-core": real_modules.one_core,
    "raw": real_modules.raw,
    "bitcode": real_modules.bitcode,
    "early-run": speculation.early_run,
    "sharing": speculation.sharing,
    "syntax": real_modules.syntax,
    "escape": real_modules.escape,
    "aggressive": aggressive.main,
    "small": small_runs.main,
}

for name in sys.argv[1:] or PARTS:
    if name not in PARTS:
        sys.exit(f"no benchmark is called '{name}'; there are {', '.join(PARTS)}")
    PARTS[name]()
