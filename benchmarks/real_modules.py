"""Time and memory on real modules, and what tracking the earliest escape gains and costs."""

from __future__ import annotations

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import OPT, modules

OPTPY = str(Path(sys.executable).with_name("optpy"))
PIPELINES = ("globaldce", "deadargelim", "dse", "globaldce,deadargelim,dse")
_ROUNDS = 7
_WRITE = re.compile(rb"^  (?:store |(?:tail )?call void @llvm\.mem(?:set|cpy|move))", re.MULTILINE)


class Cost(NamedTuple):
    """`megabytes` is the peak of the largest process."""

    seconds: float
    processor_seconds: float
    megabytes: float


def count_writes(module: bytes) -> int:
    return len(_WRITE.findall(module))


def cost_of(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    spent = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, spent, usage.ru_maxrss / 1024)


def median_costs(*commands: list[str]) -> list[Cost]:
    """The commands take turns, so that a change in the machine's mood hits them alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(_ROUNDS)]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds, strict=True)
    ]


def speed(paths: Sequence[Path] = (), pipelines: Sequence[str] = PIPELINES) -> None:
    for pipeline in pipelines:
        print(
            f"\n{pipeline}\n{'module':18}{'opt':>8}{'optpy':>8}{'time':>8}{'CPU':>8}{'memory':>8}"
        )
        ratios = []
        for path in paths or modules():
            arguments = ["-S", f"-passes={pipeline}", str(path)]
            # llvmlite cannot merge debug types by ODR name, so opt is spared that work too.
            theirs, ours = median_costs(
                [OPT, "-disable-debug-info-type-map", *arguments], [OPTPY, *arguments]
            )
            shares = [mine / other for mine, other in zip(ours, theirs, strict=True)]
            ratios.append(shares[0])
            shown = "".join(f"{share:7.2f}x" for share in shares)
            print(f"{path.name:18}{theirs.seconds:7.2f}s{ours.seconds:7.2f}s{shown}", flush=True)
        print(f"{'geometric mean':34}{statistics.geometric_mean(ratios):7.2f}x")


def one_core() -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    print("\nOn one core:")
    speed()
    os.sched_setaffinity(0, cores)


def raw_modules() -> list[Path]:
    return [path.with_name(path.name.replace("mid", "raw")) for path in modules()]


def bitcode_modules() -> list[Path]:
    paths = [path.with_suffix(".bc") for path in modules()]
    for path in paths:
        command = [OPT, "-disable-debug-info-type-map", path.with_suffix(".ll"), "-o", path]
        subprocess.run(command, check=True)
    return paths


def raw() -> None:
    print("\nAs the front ends emit them:")
    speed(raw_modules(), PIPELINES[::3])


def bitcode() -> None:
    print("\nFrom bitcode, to text:")
    speed(bitcode_modules(), PIPELINES[::3])


def syntax() -> None:
    print(f"\n-output-syntax, with {PIPELINES[-1]}\n{'module':18}{'current':>8}{'input':>8}")
    for path in modules():
        command = [OPTPY, f"-passes={PIPELINES[-1]}", str(path)]
        costs = median_costs(*([*command, f"-output-syntax={s}"] for s in ("current", "input")))
        current, given = (cost.seconds for cost in costs)
        print(f"{path.name:18}{current:7.2f}s{given:7.2f}s{given / current:7.2f}x", flush=True)


def escape() -> None:
    print(f"\nwrites that dse removes\n{'module':18}{'without':>8}{'with':>8}{'more':>8}{'CPU':>9}")
    paths = [
        p.with_name(p.name.replace("mid", stage)) for p in modules() for stage in ("raw", "mid")
    ]
    for path in paths:
        if "-g." in path.name:
            continue
        commands = [[OPTPY, "-dse", f"-dse-earliest-escape={on}", str(path)] for on in (0, 1)]
        before = count_writes(path.read_bytes())
        without, with_it = (
            before - count_writes(subprocess.check_output(command)) for command in commands
        )
        off, on = (cost.processor_seconds for cost in median_costs(*commands))
        counts = f"{without:8}{with_it:8}{with_it - without:8}"
        print(f"{path.name:18}{counts}{on / off - 1:+9.1%}", flush=True)
