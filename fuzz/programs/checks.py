"""A program must do the same after our passes. If not after opt's, it is ill defined."""

from __future__ import annotations

import difflib
import shutil
import subprocess
from contextlib import suppress
from random import Random

import optpy
from fuzz.check import Case, Check, Failure, llvm_tool
from fuzz.parts import Part
from fuzz.programs import (
    accesses,
    allocators,
    generator,
    jit,
    jumps,
    lifetimes,
    pipelines,
    plots,
    records,
    symbols,
    wrappers,
)
from fuzz.programs.builder import Statement
from fuzz.programs.observers import WATCHED, with_observers
from fuzz.programs.splitting import split
from fuzz.sandbox import Died

# docs/fuzzing.md says what LLVM 22 does wrong with each.
MISCOMPILED_BY_LLVM = (
    jumps.second_return,
    plots.scoped_iterations,
    lifetimes.renew_in_loop,
    accesses.memset_pattern,
    allocators.read_beyond_stated_size,
    allocators.object_from_pair,
)
# The passes of -O2 that make most of undefined behaviour. `memcpyopt` is left out: it drops a
# `memmove` that reads past the end of a `memset`.
_EXPLOITING = (
    "ipsccp,globalopt,cgscc(function-attrs,function(gvn,dse),inline),function(sroa,"
    "instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,loop-mssa(licm),"
    "loop(indvars,loop-unroll-full),gvn,sccp,dse,instcombine<no-verify-fixpoint>,simplifycfg,adce)"
)
DIRT, OTHER_DIRT = 0x5C, 0x33
BAD_PROGRAM = "the generator is at fault"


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
    aggressive_share = 0.5

    def __init__(self) -> None:
        super().__init__()
        self._optimizer = self.sandbox(seconds=20)

    def generate(self, seed: int) -> Case:
        random = Random(f"pipeline {seed}")
        passes, (triple, layout) = pipelines.choose(random), jit.host()
        favoured: list[Statement] = []
        if triple.startswith("x86_64") and random.random() < 0.15:
            triple = symbols.PLAYSTATION
            favoured.append(symbols.call_own_library_function)
        if pipelines.has_llvm_passes(passes) and random.random() < 0.6:
            favoured.append(records.look_up)
        if random.random() < self.aggressive_share:
            passes = pipelines.aggressive(passes)
            favoured += random.sample(list(generator.FOR_AGGRESSIVE_RULES), 3)
        without = MISCOMPILED_BY_LLVM if pipelines.has_llvm_passes(passes) else ()
        return Case(generator.generate(seed, (triple, layout), without, favoured), passes)

    def judge(self, text: str, passes: str) -> Failure | None:
        try:
            before, after, counts = self._optimizer.call(optimize, text, passes)
        except Died as death:
            return Failure(f"optpy ends in a {death.how}", death.details)
        if not before:
            return Failure(f"{BAD_PROGRAM}: {gist(after)}", after)
        self.tally.update(counts)
        only_runtime = not pipelines.keeps_linkages_and_accesses(passes)
        observed = with_observers(before, only_runtime=only_runtime)
        expected = self._run(observed, DIRT)
        if isinstance(expected, str):
            return Failure(f"{BAD_PROGRAM}: {gist(expected)}", expected)
        self.tally["observations compared"] += expected[-1]
        self.tally["programs with LLVM's passes"] += pipelines.has_llvm_passes(passes)
        self.tally["programs with aggressive passes"] += "<aggressive>" in passes
        self.tally["programs split and linked"] += passes.startswith("link<")
        self.tally["programs with debug info"] += "!DISubprogram(" in before
        if "!DISubprogram(" in before and "!DISubprogram(" not in after:
            return Failure("the debug info is lost")
        found = self._run(with_observers(after, only_runtime=only_runtime), OTHER_DIRT)
        if found == expected:
            return None
        if self._run(observed, OTHER_DIRT) != expected:
            return Failure(f"{BAD_PROGRAM}: the program reads what is undefined")
        with suppress(Died):
            if self._opt_miscompiles(before, passes, expected, found):
                self.tally["programs that opt alone miscompiles too"] += 1
                return None
        return changed_behaviour(before, after, expected, found)

    def _opt_miscompiles(self, text: str, passes: str, expected: list[int], found: object) -> bool:
        """Whether the trace goes wrong in LLVM's passes alone, and just as it does in opt."""
        opt = shutil.which("opt-22")
        if opt is None or not pipelines.has_llvm_passes(passes):
            return False
        earlier, theirs = pipelines.around_llvm_passes(passes)
        text = self._optimizer.call(optimize, text, earlier)[1]
        after = self._optimizer.call(optimize, text, theirs)[1]
        if (self._runtime_trace(text), self._runtime_trace(after)) != (expected, found):
            return False
        # opt knows nothing of `liveoncall`, so neither side is asked to respect it here.
        text = text.replace('"liveoncall"', '"unmarked"').replace(WATCHED, "@unwatched")
        right, ours, opts = map(
            self._runtime_trace,
            (
                text,
                self._optimizer.call(optimize, text, theirs)[1],
                _run_opt(opt, text, pipelines.for_opt(theirs)).stdout,
            ),
        )
        # Two crashes need not have one cause.
        return isinstance(ours, list) and ours == opts != right

    def _runtime_trace(self, text: str) -> list[int] | str:
        return self._run(with_observers(text, only_runtime=True), OTHER_DIRT)


class Aggressive(Programs):
    """As `programs`, with all three passes aggressive in every pipeline."""

    name = "aggressive"
    aggressive_share = 1.0


class Generator(_Running):
    """Generated programs behave the same after opt, so they have no undefined behaviour."""

    name = "generator"

    def __init__(self) -> None:
        super().__init__()
        self._opt = llvm_tool("opt")

    def generate(self, seed: int) -> Case:
        # With the observers written out, a wrapper's claims would be false.
        without = (*MISCOMPILED_BY_LLVM, wrappers.call_through_wrappers)
        favoured = Random(f"rules {seed}").sample(list(generator.FOR_AGGRESSIVE_RULES), seed % 3)
        tree = generator.generate(seed, jit.host(), without, favoured)
        return Case(tree, _EXPLOITING if seed % 2 else Random(seed).choice(pipelines.OWN))

    def judge(self, text: str, passes: str) -> Failure | None:
        plain = _run_opt(self._opt, text, "verify")
        if plain.returncode:
            return Failure(gist(plain.stderr), plain.stderr)
        # opt knows nothing of the observers, so they are written out before it runs.
        observed = with_observers(plain.stdout)
        expected = self._run(observed, DIRT)
        if isinstance(expected, str):
            return Failure(gist(expected), expected)
        optimized = _run_opt(self._opt, observed, passes)
        if optimized.returncode:
            return Failure("opt fails", optimized.stderr[:2000])
        self.tally["observations compared"] += expected[-1]
        found = self._run(optimized.stdout, OTHER_DIRT)
        if found != expected:
            return Failure("the behaviour changes under opt", contrast(expected, found))
        return None


def _run_opt(opt: str, text: str, passes: str) -> subprocess.CompletedProcess[str]:
    # The observers make virtual calls into loads that opt cannot account for.
    command = [opt, "-S", "-enable-vfe=false", f"-passes={passes}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)


def optimize(text: str, passes: str) -> tuple[str, str, dict[str, int]]:
    """The text before and after, and the statistics. For invalid input: nothing, and the reason."""
    from optpy.asm.write.saving import write_module

    try:
        module = optpy.parse(text)
    except optpy.OptpyError as error:
        return "", str(error), {}
    before = write_module(module).decode()
    seed, passes = pipelines.without_link(passes)
    if seed is not None:
        module = optpy.link([optpy.parse(piece) for piece in split(before, seed)])
    result = optpy.run(module, passes, verify=False)
    counts = {
        f"{name}: {what}": count
        for name, statistics in result.statistics.items()
        for what, count in statistics.items()
    }
    after = write_module(module)
    if not pipelines.has_llvm_passes(passes) and write_module(module, is_ours=True) != after:
        raise AssertionError("the direct writer differs from LLVM's printer")
    return before, after.decode(), counts


def changed_behaviour(
    before: str, after: str, expected: list[int], found: list[int] | str
) -> Failure:
    edits = difflib.unified_diff(before.split("\n"), after.split("\n"), lineterm="", n=0)
    shown = [line for line in list(edits)[2:] if line[1:] and not line.startswith("@@")]
    return Failure("the behaviour changes", "\n".join([contrast(expected, found), *shown]))


def contrast(expected: list[int], found: list[int] | str) -> str:
    if isinstance(found, str):
        return f"afterwards: {found}"
    pairs = enumerate(zip(expected, found, strict=False))
    index, (old, new) = next(((i, p) for i, p in pairs if p[0] != p[1]), (0, (0, 0)))
    return f"observation {index} was {old:#x}, and is now {new:#x}"


def gist(complaint: str) -> str:
    """Its first words, which tell it from the complaints that shrinking brings about."""
    return " ".join(complaint.split("error: ")[-1].split("\n")[0].split()[:4])
