"""Real C, C++ and Rust programs, built into modules with dead code still in them.

It needs clang-22, opt-22, stb's and nlohmann's headers, and, for one module, a rustc whose LLVM
is no newer than 22. The modules are kept in $CORPUS, or in the temporary folder.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
FOLDER = Path(os.environ.get("CORPUS") or Path(tempfile.gettempdir(), "optpy-corpus"))
OPT = "opt-22"

_CLANG = (
    "clang-22 -O2 -Xclang -disable-llvm-passes -ftrivial-auto-var-init=pattern -S -emit-llvm -w"
).split()
_RUSTC = "rustc -C lto=fat -C opt-level=1 -C no-prepopulate-passes -C codegen-units=1".split()
_CLEAN = "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>)"
_PREPARE = f"inferattrs,{_CLEAN},cgscc(inline,function-attrs,{_CLEAN}),internalize"
_FRONT_ENDS = {
    "images": [*_CLANG, "images.c"],
    "images-g": [*_CLANG, "-g", "images.c"],
    "orders": [*_CLANG, "-std=c++17", "orders.cpp"],
    "orders-g": [*_CLANG, "-std=c++17", "-g", "orders.cpp"],
    "words": [*_RUSTC, "--emit=llvm-ir", "words.rs"],
}


def modules() -> list[Path]:
    """`NAME.mid.ll`: inlined, cleaned and internalized. `NAME.raw.ll` is the front end's own."""
    if not (shutil.which(OPT) and shutil.which(_CLANG[0])):
        sys.exit("the benchmark needs opt-22 and clang-22; see docs/performance.md")
    FOLDER.mkdir(parents=True, exist_ok=True)
    built = []
    for name, front_end in _FRONT_ENDS.items():
        raw, mid = (FOLDER / f"{name}.{stage}.ll" for stage in ("raw", "mid"))
        prepare = [OPT, "-S", f"-passes={_PREPARE}", "-internalize-public-api-list=main"]
        if mid.exists() or (_run([*front_end, "-o", raw]) and _run([*prepare, raw, "-o", mid])):
            built.append(mid)
        else:
            print(f"{name}: left out, because it could not be built", file=sys.stderr)
    return built


def _run(command: list[str | Path]) -> bool:
    return bool(shutil.which(command[0])) and not subprocess.run(command, cwd=PROGRAMS).returncode
