"""What globaldce leaves must be just what the naive fixed point finds, in two runs."""

from __future__ import annotations

from itertools import pairwise

import optpy
from fuzz.check import Case, Check, Failure
from fuzz.liveness import generator
from fuzz.liveness.naive import NaiveModule
from fuzz.parts import Part
from fuzz.sandbox import Died

_WHOLE_PROGRAM, _AGGRESSIVE = "vfe-linkage-unit-visibility", "aggressive"


class Liveness(Check):
    """globaldce keeps what a naive fixed point keeps, and leaves the entries true."""

    name = "liveness"

    def __init__(self) -> None:
        super().__init__()
        self._optimizer = self.sandbox(seconds=20)

    def generate(self, seed: int) -> Case:
        parameters = ";".join([_WHOLE_PROGRAM] * (not seed % 4) + [_AGGRESSIVE] * (seed // 4 % 2))
        passes = f"globaldce<{parameters}>" if parameters else "globaldce"
        return Case(generator.generate(seed), passes)

    def render(self, tree: Part) -> str:
        return generator.render(tree)

    def judge(self, text: str, passes: str) -> Failure | None:
        try:
            texts = self._optimizer.call(run_twice, text, passes)
        except Died as death:
            return Failure(f"optpy ends in a {death.how}", death.details)
        if isinstance(texts, str):
            return Failure("the generator is at fault: the module is refused", texts)
        sees_linkage_unit, is_aggressive = _WHOLE_PROGRAM in passes, _AGGRESSIVE in passes
        modules = list(map(NaiveModule, texts))
        for which, (before, after) in zip(("first", "second"), pairwise(modules), strict=True):
            live = before.live(sees_linkage_unit, is_aggressive)
            for what, expected, found in (
                ("globals", sorted(live), sorted(after.globals)),
                ("llvm.used", [name for name in before.used if name in live], after.used),
                ("entries", before.remaining_entries(live), after.entries),
                ("nulls in entries", False, after.has_null),
            ):
                if found != expected:
                    details = f"expected: {expected}\nfound:    {found}"
                    return Failure(f"wrong {what} after the {which} run", details)
        first, second, third = modules
        # Only virtual calls leave work for a second plain run, as they do in opt.
        if (is_aggressive or "vcall_visibility" not in first.text) and third.text != second.text:
            return Failure("a second run changes the module")
        if is_aggressive:
            gained = first.live(sees_linkage_unit) - second.globals.keys()
            self.tally["globals that only an aggressive run removes"] += len(gained)
        targets = {entry.target for entry in first.entries}.intersection(first.used)
        self.tally["conditional globals kept"] += len(targets & second.globals.keys())
        self.tally["conditional globals removed"] += len(targets - second.globals.keys())
        self.tally["globals removed by a second run"] += len(second.globals) - len(third.globals)
        return None


def run_twice(text: str, passes: str) -> list[str] | str:
    """The text at first and after each run, or why it is refused."""
    try:
        module = optpy.parse(text)
    except optpy.OptpyError as error:
        return str(error)
    texts = [str(module)]
    optpy.run(module, passes)
    texts.append(str(module))
    # Read anew, as the next tool would.
    module = optpy.parse(texts[-1])
    optpy.run(module, passes)
    return [*texts, str(module)]
