"""The pipelines that a program goes through. `link<SEED>` splits it, and links the pieces."""

from __future__ import annotations

import re
from random import Random

OWN = (
    "globaldce,deadargelim,dse",
    "deadargelim,dse,globaldce",
    "function(dse),deadargelim,dce,dse,globaldce",
    "function(dse),dce,globaldce,deadargelim,globaldce",
)
INTERNALIZE = "internalize<preserve-gv=main;preserve-gv=dump>"
# `memcpyopt` is left out, since it drops a `memmove` that reads past the end of a `memset`.
_LLVM_PASSES = (
    *("default<O1>", "default<O2>", "default<O2>", "default<O3>", "always-inline", "globalopt"),
    *("ipsccp", "function-attrs", "argpromotion", "constmerge", "sroa", "instcombine", "sccp"),
    *("simplifycfg", "jump-threading", "loop-rotate", "loop-unroll", "adce", "tailcallelim"),
    *("lcssa", "reg2mem", "break-crit-edges", "mergereturn", "sink"),
    # The choice of calls is ours, but it makes a round trip too, and removes functions.
    *("inline",) * 4,
)
_SPELLED_FOR_OPT = {"sroa": "sroa<preserve-cfg>", "instcombine": "instcombine<no-verify-fixpoint>"}


def choose(random: Random) -> str:
    passes = random.choice(OWN).split(",")
    if random.random() < 0.2:
        place = random.randrange(len(passes))
        passes[place:place] = random.sample(_LLVM_PASSES, random.choice((1, 2, 3)))
        passes += ["globaldce"] * (passes[-1] != "globaldce")
    if random.random() < 0.15:
        passes.insert(0, INTERNALIZE)
    if random.random() < 0.08:
        passes.insert(0, f"link<{random.randrange(1000)}>")
    if random.random() < 0.12:
        passes.insert(passes[0].startswith("link<"), "mem2reg")
    return ",".join(passes)


def aggressive(pipeline: str) -> str:
    return re.sub(r"\b(dse|deadargelim|globaldce)\b", r"\1<aggressive>", pipeline)


def has_llvm_passes(pipeline: str) -> bool:
    return any(name in _LLVM_PASSES for name in pipeline.split(","))


def keeps_linkages_and_accesses(pipeline: str) -> bool:
    """Whether every observer can see the same before and after."""
    others = ("link<", INTERNALIZE, "mem2reg")
    return not (has_llvm_passes(pipeline) or any(each in pipeline for each in others))


def around_llvm_passes(pipeline: str) -> tuple[str, str]:
    """What runs before LLVM's passes, and those passes, which `choose` puts side by side."""
    names = pipeline.split(",")
    theirs = [name for name in names if name in _LLVM_PASSES]
    return ",".join([*names[: names.index(theirs[0])], "verify"]), ",".join(theirs)


def for_opt(pipeline: str) -> str:
    """The same passes as opt spells them, each run on the whole module."""
    names = (_SPELLED_FOR_OPT.get(name, name) for name in pipeline.split(","))
    return ",".join(["no-op-module", *names])


def without_link(pipeline: str) -> tuple[int | None, str]:
    """The seed of the split, if there is one, and the passes."""
    if not pipeline.startswith("link<"):
        return None, pipeline
    seed, _, rest = pipeline.removeprefix("link<").partition(">")
    return int(seed), rest.removeprefix(",") or "verify"
