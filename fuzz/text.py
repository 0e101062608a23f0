"""The reader and the writer, on text that no compiler would write.

Whatever is accepted must print from objects as it was read, and get through the passes. Whatever
is not must be refused with one of optpy's own errors.
"""

from __future__ import annotations

import difflib
import os
import re
import subprocess
import warnings
from functools import cached_property
from random import Random

import optpy
from fuzz.campaign import ROOT
from fuzz.check import Case, Check, Failure, llvm_tool
from fuzz.liveness import generator as liveness
from fuzz.parts import of_lines
from fuzz.programs import generator as programs
from fuzz.sandbox import Died

_REFUSED = "the text is refused"
_PASSES = "deadargelim,dse,dce,globaldce"
_TARGET = ("x86_64-unknown-linux-gnu", "e-m:e-i64:64-i128:128-n8:16:32:64-S128")
_STRESS_TYPES = ("", "i3,i128,half,bfloat", "x86_fp80,fp128,ppc_fp128", "<3 x i7>,<2 x double>")

_TOKEN = re.compile(r'"[^"\n]*"|[-@%!#$]?[\w.]+|\S')
_NUMBERS = (0, 1, -1, 3, 7, 255, 2**23, 2**31, 2**32, 2**63 - 1, -(2**63), 2**64, 10**30)
_ODD_NAMES = (
    '"a b"',
    '"a\\22b"',
    '"\\0A}"',
    '"; x"',
    '"@g"',
    '"!0"',
    '"#0"',
    '"0"',
    '"\xe9"',
    "-.$",
)
_ODD_TEXT = (
    *'\0\r\n\t\x1a\x7f\xff"\\;:,=*()[]{}<>@%!#^',
    *("\xef\xbb\xbf", "/*", "*/", " liveoncall ", " poison ", " undef ", " null ", " distinct "),
    *("[1 x " * 3000, "!{" * 3000, "(" * 3000, "9" * 5000),
)


class _Text(Check):
    may_refuse = False

    def __init__(self) -> None:
        super().__init__()
        self._reader = self.sandbox(seconds=20)

    def judge(self, text: str, passes: str) -> Failure | None:
        try:
            outcome = self._reader.call(read_and_write, text.encode("latin-1"), passes)
        except Died as death:
            # The kind of exception, so that shrinking stays with one fault.
            raised = re.findall(r"^([\w.]+(?:Error|Exception))\b", death.details, re.M)[-1:]
            return Failure(" ".join([f"optpy ends in a {death.how}", *raised]), death.details)
        if outcome is not None and outcome.kind == _REFUSED and self.may_refuse:
            self.tally["refused"] += 1
            return None
        self.tally["read, printed from objects and optimized"] += outcome is None
        return outcome


class Stress(_Text):
    """The modules of llvm-stress are read, printed from objects unchanged, and optimized."""

    name = "stress"

    def generate(self, seed: int) -> Case:
        random = Random(seed)
        command = [llvm_tool("llvm-stress"), f"-seed={seed % 2**32}"]
        command.append(f"-size={random.choice((20, 100, 300))}")
        if types := random.choice(_STRESS_TYPES):
            command.append(f"-types={types}")
        done = subprocess.run(command, capture_output=True, timeout=120)
        return Case(of_lines(done.stdout.decode("latin-1")), _PASSES)


class Damage(_Text):
    """Damaged text gets a result or a clean refusal."""

    name = "damage"
    is_raw = may_refuse = True

    @cached_property
    def _samples(self) -> list[str]:
        paths = sorted([*ROOT.glob("examples/**/*.ll"), *ROOT.glob("tests/lit/**/*.ll")])
        texts = [path.read_bytes().decode("latin-1") for path in paths]
        return [re.sub(r"(?m)^\s*;.*\n", "", text) for text in texts if len(text) < 50_000]

    def generate(self, seed: int) -> Case:
        random = Random(seed)
        match random.randrange(6):
            case 0:
                text = programs.render(programs.generate(seed, _TARGET))
            case 1:
                text = liveness.render(liveness.generate(seed))
            case _:
                text = random.choice(self._samples)
        for _ in range(random.choice((1, 1, 1, 2, 4))):
            text = damage(text, random)
        return Case(of_lines(text), _PASSES)


def damage(text: str, random: Random) -> str:
    """Most edits keep the syntax, since text that LLVM refuses gets no further."""
    tokens, lines = list(_TOKEN.finditer(text)), text.split("\n")
    if not tokens:
        return text
    token, line = random.choice(tokens), random.randrange(len(lines))
    new = ""
    match random.randrange(12):
        case 0:
            del lines[line]
            return "\n".join(lines)
        case 1:
            moved = lines.pop(line) if random.random() < 0.5 else lines[line]
            lines.insert(line + random.randint(-3, 3), moved)
            return "\n".join(lines)
        case 2:
            return text[: random.randrange(len(text))]
        case 3:
            offset = random.randrange(len(text))
            return text[:offset] + random.choice(_ODD_TEXT) + text[offset + random.randint(0, 1) :]
        case 4 | 5:
            token = random.choice([each for each in tokens if each[0].isdigit()] or tokens)
            new = str(random.choice(_NUMBERS))
        case 6:
            name = random.choice([each for each in tokens if each[0][0] in "@%$"] or tokens)[0]
            odd = random.choice(_ODD_NAMES)
            whole = rf"{re.escape(name)}(?![\w.])|^{re.escape(name[1:])}(?=:)"
            return re.sub(whole, lambda m: name[0] * (m[0] == name) + odd, text, flags=re.M)
        case 7 | 8 | 9 | 10:
            new = random.choice([each[0] for each in tokens if each[0][0] == token[0][0]])
    return text[: token.start()] + new + text[token.end() :]


def read_and_write(data: bytes, passes: str) -> Failure | None:
    from optpy.asm.write.saving import convert_unnumbered, with_header, write_module
    from optpy.asm.write.writer import write_unnumbered

    warnings.simplefilter("ignore", optpy.OptpyWarning)
    try:
        module = optpy.parse(data, name="input.ll")
    except (optpy.InputError, optpy.VerifyError) as error:
        return Failure(_REFUSED if error.message else "a refusal gives no cause", str(error))

    def through_llvm(unnumbered: bytes) -> list[str]:
        printed = with_header(module, convert_unnumbered(unnumbered, True, "text")).decode(
            "latin-1"
        )
        # The order of a block's predecessors depends on the order of parsing.
        return [line.partition("; preds = ")[0].rstrip() for line in printed.split("\n")]

    # LLVM may tidy its own output, so both sides make the same number of round trips.
    expected = through_llvm(write_module(module))
    found = through_llvm(write_unnumbered(module, from_objects=True).encode("latin-1"))
    if found != expected:
        edits = list(difflib.unified_diff(expected, found, lineterm="", n=0))
        return Failure("printing from objects changes the module", "\n".join(edits[2:40]))
    optpy.verify(module)
    # The passes get a module that is still unopened, as they do in use.
    for syntax in ("current", "input"):
        module = optpy.parse(data)
        optpy.run(module, passes, syntax=syntax)
        try:
            optpy.save(module, os.devnull, syntax=syntax)
        except optpy.OutputError:
            if syntax == "current":  # Only this one can express every result.
                raise
    return None
