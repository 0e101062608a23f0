"""The output for an old LLVM must be text that it accepts, and runs as it runs the input."""

from __future__ import annotations

import re
import subprocess
import tempfile
from array import array
from pathlib import Path
from random import Random

import optpy
from fuzz.check import Case, Check, Failure, llvm_tool
from fuzz.dialects.lowering import lowered
from fuzz.parts import Part
from fuzz.programs import generator, jit, pipelines
from fuzz.programs.checks import (
    BAD_PROGRAM,
    DIRT,
    MISCOMPILED_BY_LLVM,
    OTHER_DIRT,
    changed_behaviour,
    gist,
    optimize,
)
from fuzz.programs.observers import with_observers
from fuzz.sandbox import Died

VERSIONS = (14, 16, 19)
# A case names its LLVM in a way that tells optpy nothing.
_VERSION = re.compile(r'^source_filename = "case(\d+)"', re.M)
_SECONDS = 120


class Dialects(Check):
    """Programs for LLVM 14, 16 and 19 behave the same under that version's lli."""

    name = "dialects"
    versions: tuple[int, ...] = VERSIONS

    def __init__(self) -> None:
        super().__init__()
        self._lli = {version: llvm_tool("lli", version) for version in self.versions}
        self._optimizer = self.sandbox(seconds=20)
        self._folder = Path(self.resources.enter_context(tempfile.TemporaryDirectory()))
        (self._folder / "runtime.o").write_bytes(jit.runtime_object())

    def generate(self, seed: int) -> Case:
        random = Random(f"dialect {seed}")
        version, (triple, layout) = random.choice((14, *VERSIONS)), jit.host()
        if version < 18 and triple.startswith("x86_64"):
            layout = layout.replace("-i128:128", "")
        tree = generator.generate(seed, (triple, layout), is_old=True)
        if random.random() < 0.5:
            tree.items.remove(f'target datalayout = "{layout}"')
        tree.items.insert(0, f'source_filename = "case{version}"')
        if random.random() < 0.5:
            ident = f'!8999 = !{{!"clang version {version}.0.0"}}'
            tree.items.append(Part(["!llvm.ident = !{!8999}", ident]))
        passes = random.choice(pipelines.OWN)
        return Case(tree, pipelines.aggressive(passes) if random.random() < 0.5 else passes)

    def render(self, tree: Part) -> str:
        text = generator.render(tree)
        return lowered(text, int(_VERSION.findall(text)[0]))

    def judge(self, text: str, passes: str) -> Failure | None:
        named = _VERSION.search(text)
        if named is None or int(named[1]) not in VERSIONS:
            return Failure(f"{BAD_PROGRAM}: source_filename must be case14, case16 or case19")
        version = int(named[1])
        expected = self._run(text, version, DIRT)
        if isinstance(expected, str):
            return Failure(f"{BAD_PROGRAM}: {gist(expected)}", expected)
        try:
            path = self._folder / "output.ll"
            output = self._optimizer.call(optimize_in_input_syntax, text, passes, path)
        except Died as death:
            return Failure(f"optpy ends in a {death.how}", death.details)
        return self._compare(text, version, expected, output, version)

    def _compare(
        self, text: str, text_version: int, expected: list[int], output: str, version: int
    ) -> Failure | None:
        self.tally[f"programs for LLVM {version}"] += 1
        self.tally["observations compared"] += expected[-1]
        if "!DISubprogram(" in text and "!DISubprogram(" not in output:
            return Failure("the debug info is lost")
        found = self._run(output, version, OTHER_DIRT)
        if found == expected:
            return None
        if isinstance(found, str) and re.search("error:|warning:|does not verify", found):
            return Failure(f"LLVM {version} refuses the output: {gist(found)}", found)
        if self._run(text, text_version, OTHER_DIRT) != expected:
            return Failure(f"{BAD_PROGRAM}: the program reads what is undefined")
        return changed_behaviour(text, output, expected, found)

    def _run(self, text: str, version: int, dirt: int) -> list[int] | str:
        """A trace, or what went wrong. Invalid debug info is a warning, and counts."""
        # Only optimized code shares stack slots by their markers. But it also shares spill slots
        # across a `setjmp` that lacks its attribute.
        level = "-O0" if "setjmp" in text else "-O1"
        command = [self._lli[version], level, "-jit-kind=mcjit", "-entry-function=start"]
        command += [f"-extra-object={self._folder / 'runtime.o'}", "-"]
        program = jit.runnable(with_observers(text, only_runtime=True), dirt) + _start(dirt)
        try:
            done = subprocess.run(
                command, input=program.encode(), capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return "hang"
        if done.returncode or done.stderr:
            return done.stderr.decode(errors="replace")[:1000] or f"exit status {done.returncode}"
        count, *trace = array("Q", done.stdout)
        return [*trace[:count], count]


class Downgrades(Dialects):
    """Programs for LLVM 22, written for LLVM 16 and 19, behave the same under their lli."""

    name = "downgrades"
    versions = (16, 19, 22)

    def generate(self, seed: int) -> Case:
        random = Random(f"downgrade {seed}")
        passes = random.choice((pipelines.choose(random), "default<O2>"))
        without = MISCOMPILED_BY_LLVM if pipelines.has_llvm_passes(passes) else ()
        return Case(generator.generate(seed, jit.host(), without), passes)

    def render(self, tree: Part) -> str:
        return generator.render(tree)

    def judge(self, text: str, passes: str) -> Failure | None:
        """The `programs` check judges the passes, so here their result is the reference."""
        try:
            before, after, _ = self._optimizer.call(optimize, text, passes)
            expected = self._run(after, 22, DIRT) if before else after
            if isinstance(expected, str):
                return Failure(f"{BAD_PROGRAM}: {gist(expected)}", expected)
            for version in (16, 19):
                path = self._folder / "output.ll"
                output = self._optimizer.call(written_for, after, version, path)
                if not output:
                    self.tally[f"programs whose layout differs in LLVM {version}"] += 1
                elif failure := self._compare(after, 22, expected, output, version):
                    return failure
        except Died as death:
            return Failure(f"optpy ends in a {death.how}", death.details)
        return None


def written_for(text: str, version: int, path: Path) -> str:
    """Empty if the program has an `i128` that this version would put in another place."""
    try:
        optpy.save(optpy.parse(text), path, syntax=f"llvm-{version}")
    except optpy.OptpyError as error:
        if "whose data layout is" not in str(error):
            raise
        return ""
    return path.read_text()


def optimize_in_input_syntax(text: str, passes: str, path: Path) -> str:
    module = optpy.parse(text)
    optpy.run(module, passes, syntax="input", verify=False)
    optpy.save(module, path, syntax="input")
    return path.read_text()


def _start(dirt: int) -> str:
    """The entry point. Each version reads typed pointers, once it knows which kind the text has."""
    run = "call void @run(i64 (i64, i64)* @main, void ()* @dump, i64 {}, i64 {})"
    return "\n".join(
        [
            "\ndeclare void @run(i64 (i64, i64)*, void ()*, i64, i64)",
            "declare void @prepare(i8)",
            "declare void @write_trace()",
            "define i32 @start() {",
            f"call void @prepare(i8 {dirt})",
            *(run.format(*pair) for pair in jit.INPUTS),
            "call void @write_trace()",
            "ret i32 0",
            "}\n",
        ]
    )
