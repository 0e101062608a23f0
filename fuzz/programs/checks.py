"""A program must do the same after our passes. If not after opt's, it is ill defined."""

from __future__ import annotations

import difflib
import subprocess
from random import Random

import optpy
from fuzz.check import Case, Check, Failure, llvm_tool
from fuzz.parts import Part
from fuzz.programs import control, generator, jit, plots
from fuzz.programs.observers import with_observers
from fuzz.sandbox import Died

_PIPELINES = (
    "globaldce,deadargelim,dse",
    "deadargelim,dse,globaldce",
    "function(dse),deadargelim,dce,dse,globaldce",
    "function(dse),dce,globaldce,deadargelim,globaldce",
)
# opt 22 overlooks an escape after `setjmp`, and trusts an alias scope beyond its turn of a loop.
_MISCOMPILED_BY_OPT = (control.second_return, plots.scoped_turns)
# The passes of -O2 that make most of undefined behaviour. `memcpyopt` is left out: it drops a
# `memmove` that reads past the end of a `memset`.
_EXPLOITING = (
    "ipsccp,globalopt,cgscc(function-attrs,function(gvn,dse),inline),function(sroa,"
    "instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,loop-mssa(licm),"
    "loop(indvars,loop-unroll-full),gvn,sccp,dse,instcombine<no-verify-fixpoint>,simplifycfg,adce)"
)
_DIRT, _OTHER_DIRT = 0x5C, 0x33
_BAD_PROGRAM = "the generator is at fault"


class _Running(Check):
    def __init__(self) -> None:
        super().__init__()
        self._jit = self.sandbox(seconds=5)

    def render(self, tree: Part) -> str:
        return generator.render(tree)

    def _run(self, text: str, dirt: int) -> list[int] | str:
        """A trace, or what went wrong."""
        try:
            return self._jit.call(jit.execute, text, dirt)
        except Died as death:
            return str(death)


class Programs(_Running):
    """Generated programs behave the same before and after the passes."""

    name = "programs"

    def __init__(self) -> None:
        super().__init__()
        self._optimizer = self.sandbox(seconds=20)

    def generate(self, seed: int) -> Case:
        return Case(generator.generate(seed, jit.host()), Random(seed).choice(_PIPELINES))

    def judge(self, text: str, passes: str) -> Failure | None:
        try:
            before, after, counts = self._optimizer.call(optimize, text, passes)
        except Died as death:
            return Failure(f"optpy ends in a {death.how}", death.details)
        if not before:
            return Failure(f"{_BAD_PROGRAM}: {_gist(after)}", after)
        self.tally.update(counts)
        observed = with_observers(before)
        expected = self._run(observed, _DIRT)
        if isinstance(expected, str):
            return Failure(f"{_BAD_PROGRAM}: {_gist(expected)}", expected)
        self.tally["observations compared"] += expected[-1]
        found = self._run(with_observers(after), _OTHER_DIRT)
        if found == expected:
            return None
        if self._run(observed, _OTHER_DIRT) != expected:
            return Failure(f"{_BAD_PROGRAM}: the program reads what is undefined")
        edits = difflib.unified_diff(before.split("\n"), after.split("\n"), lineterm="", n=0)
        shown = [line for line in list(edits)[2:] if line[1:] and not line.startswith("@@")]
        return Failure("the behaviour changes", "\n".join([_contrast(expected, found), *shown]))


class Generator(_Running):
    """Generated programs behave the same after opt, so they have no undefined behaviour."""

    name = "generator"

    def __init__(self) -> None:
        super().__init__()
        self._opt = llvm_tool("opt")

    def generate(self, seed: int) -> Case:
        tree = generator.generate(seed, jit.host(), without=_MISCOMPILED_BY_OPT)
        return Case(tree, _EXPLOITING if seed % 2 else Random(seed).choice(_PIPELINES))

    def judge(self, text: str, passes: str) -> Failure | None:
        plain = self._optimize(text, "verify")
        if plain.returncode:
            return Failure(_gist(plain.stderr), plain.stderr)
        # opt knows nothing of the observers, so they are written out before it runs.
        observed = with_observers(plain.stdout)
        expected = self._run(observed, _DIRT)
        if isinstance(expected, str):
            return Failure(_gist(expected), expected)
        optimized = self._optimize(observed, passes)
        if optimized.returncode:
            return Failure("opt fails", optimized.stderr[:2000])
        self.tally["observations compared"] += expected[-1]
        found = self._run(optimized.stdout, _OTHER_DIRT)
        if found != expected:
            return Failure("the behaviour changes under opt", _contrast(expected, found))
        return None

    def _optimize(self, text: str, passes: str) -> subprocess.CompletedProcess[str]:
        # By then, the observers have made virtual calls into loads that opt cannot account for.
        command = [self._opt, "-S", "-enable-vfe=false", f"-passes={passes}"]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)


def optimize(text: str, passes: str) -> tuple[str, str, dict[str, int]]:
    """The text before and after, and the statistics. For invalid input: nothing, and the reason."""
    from optpy.asm.saving import write_module

    try:
        module = optpy.parse(text)
    except optpy.OptpyError as error:
        return "", str(error), {}
    before = write_module(module).decode()
    result = optpy.run(module, passes, verify=False)
    counts = {
        f"{name}: {what}": count
        for name, statistics in result.statistics.items()
        for what, count in statistics.items()
    }
    return before, write_module(module).decode(), counts


def _contrast(expected: list[int], found: list[int] | str) -> str:
    if isinstance(found, str):
        return f"afterwards: {found}"
    pairs = enumerate(zip(expected, found, strict=False))
    index, (old, new) = next(((i, p) for i, p in pairs if p[0] != p[1]), (0, (0, 0)))
    return f"observation {index} was {old:#x}, and is now {new:#x}"


def _gist(complaint: str) -> str:
    """Its first words, which tell it from the complaints that shrinking brings about."""
    return " ".join(complaint.split("error: ")[-1].split("\n")[0].split()[:4])
