"""The missed-optimization remarks, which say why a write stays. Collected only on request."""

from __future__ import annotations

from optpy.analysis.memory import MemoryAnalysis
from optpy.ir import Instruction
from optpy.passapi import Context
from optpy.passes.dse.writes import Write

# The name of a remark, and its message.
Reason = tuple[str, tuple[object, ...]]


def limit_reached(option: str) -> Reason:
    return "LimitReached", (f"the search stopped at -{option}",)


def may_unwind(instruction: Instruction) -> Reason:
    return "MayUnwind", (instruction, " may unwind to a caller that can see it")


def synchronizes(instruction: Instruction) -> Reason:
    return "Synchronizes", (instruction, " synchronizes with other threads")


VARIES_IN_LOOP: Reason = "VariesInLoop", ("its address changes between iterations of a loop",)


class Reasons:
    """The first obstacle that was met for each write."""

    def __init__(self, context: Context, memory: MemoryAnalysis) -> None:
        self.are_wanted = context.wants_missed
        self._context = context
        self._memory = memory
        self._found: dict[Write, Reason] = {}

    def keep(self, write: Write, reason: Reason) -> None:
        if self.are_wanted and (write not in self._found or not _is_current(self._found[write])):
            self._found[write] = reason

    def keep_for_reader(self, write: Write, reader: Instruction) -> None:
        if self.are_wanted:
            self.keep(write, self.read_by(write, reader))

    def keep_for_caller(self, write: Write) -> None:
        """Note how a heap object that was made here becomes visible after the return."""
        target = write.location.object
        if target.is_local and isinstance(target.value, Instruction):
            escape = self._escape(write) or ("the function returns its object",)
            self.keep(write, ("Escaped", ("it may be read after the return, since ", *escape)))

    def read_by(self, write: Write, reader: Instruction) -> Reason:
        if self._memory.synchronizes(reader):
            return synchronizes(reader)
        if self._memory.reads_through_escape(reader, write.location):
            return "Escaped", (reader, " may read it, since ", *self._escape(write))
        return "MayBeRead", (reader, " may read it")

    def report(self) -> None:
        for write in sorted(self._found, key=lambda write: write.access.position):
            reason, kept = self._found[write], write.instruction
            if kept.parent is None:
                continue
            if not _is_current(reason):
                reason = "SecondRun", ("the obstacle was removed later; run dse again",)
            self._context.missed(reason[0], kept, "kept ", kept, ": ", *reason[1])

    def _escape(self, write: Write) -> tuple[object, ...]:
        escapes, target = self._memory.escapes, write.location.object
        escape = escapes.of(target)
        if escape.is_untracked:
            return ("its object has more uses than -capture-tracking-max-uses-to-explore",)
        if not escape.captures:
            return ()
        earliest = escapes.earliest(target)
        if earliest in escape.captures:
            return "its object escapes at ", earliest
        order = self._memory.flow.order
        first = min(escape.captures, key=lambda capture: order[capture.parent])  # type: ignore[index]
        return "its object escapes at ", first, ", which counts from ", earliest


def _is_current(reason: Reason) -> bool:
    return not any(isinstance(part, Instruction) and part.parent is None for part in reason[1])
