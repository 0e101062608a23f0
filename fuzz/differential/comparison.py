"""Which writes our `dse` removes or changes, and opt's does not.

Each write gets a number, as metadata that neither pass knows, by which it is found again.
"""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from typing import cast

import optpy
from fuzz.check import llvm_tool
from optpy.ir import (
    I32,
    CallBase,
    Constant,
    ConstantInt,
    Function,
    Instruction,
    MDTuple,
    Module,
    Store,
)

_NUMBER = "write.number"
_LIMITS = (
    "dse-memoryssa-scanlimit",
    "dse-memoryssa-walklimit",
    "dse-memoryssa-partial-store-limit",
    "dse-memoryssa-path-check-limit",
    "dse-memoryssa-defs-per-block-limit",
    "capture-tracking-max-uses-to-explore",
    "dom-tree-reachability-max-bbs-to-explore",
    "memssa-check-limit",
)

# For each write that is still there, its constant operands. Merging and trimming change those.
Outcome = dict[int, tuple[str, ...]]


class OptFailed(Exception):
    pass


class Comparison:
    """`module` is the input, with its `writes` numbered. Invalid text raises optpy's errors."""

    def __init__(self, text: str) -> None:
        self.module = optpy.parse(text)
        self.writes = list(_writes(self.module))
        for number, write in enumerate(self.writes):
            write.set_metadata(_NUMBER, MDTuple([ConstantInt(I32, number)]))
        self._text = str(self.module)
        self.original = _outcome(self.module)

    def ours(self) -> Outcome:
        return _outcome(self._optimized())

    def opts(self, passes: str = "dse", *flags: str, after_ours: bool = False) -> Outcome:
        text = str(self._optimized()) if after_ours else self._text
        command = [llvm_tool("opt"), "-S", f"-passes={passes}", *flags]
        command += [f"-{limit}=100000" for limit in _LIMITS]
        done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=120)
        if done.returncode:
            raise OptFailed(done.stderr.decode(errors="replace")[:2000])
        return _outcome(optpy.parse(done.stdout))

    def describe(self, number: int) -> str:
        write = self.writes[number]
        function = cast(Function, write.function)
        return f"`{repr(write).partition(', !')[0]}` in {function.reference()}"

    def differences(self, ours: Outcome, theirs: Outcome) -> set[int]:
        """The writes that opt keeps, and that we neither leave alone nor change as it does."""
        return {
            number
            for number, kept in theirs.items()
            if ours.get(number) not in (kept, self.original[number])
        }

    def _optimized(self) -> Module:
        module = optpy.parse(self._text)
        optpy.run(module, "dse")
        optpy.verify(module)
        return module


def _writes(module: Module) -> Iterator[Instruction]:
    for function in module.functions:
        for each in function.instructions():
            if isinstance(each, Store) or (
                isinstance(each, CallBase) and any(one.type.is_pointer for one in each.arguments)
            ):
                yield each


def _outcome(module: Module) -> Outcome:
    outcome = {}
    for write in _writes(module):
        if isinstance(tag := write.get_metadata(_NUMBER), MDTuple):
            constants = (each.reference() for each in write.operands if isinstance(each, Constant))
            outcome[cast(ConstantInt, tag.operands[0]).value] = tuple(constants)
    return outcome
