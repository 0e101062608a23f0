"""`-print-changed`: after each pass, the globals that it changed, and no others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from operator import ne

from optpy.asm.write import edited_metadata, listing
from optpy.ir import Function, GlobalValue
from optpy.pipeline.diffs import unified_diff
from optpy.pipeline.driver import Observer, Unit, unit_name
from optpy.pipeline.plan import Step


class ChangePrinter(Observer):
    def __init__(
        self, as_diff: bool, names: Collection[str], report: Callable[[str], None]
    ) -> None:
        self._as_diff = as_diff
        self._names = names
        self._report = report
        self._listings: dict[GlobalValue, tuple[int, str]] = {}
        self._before: dict[str, str] = {}

    def before(self, step: Step, unit: Unit) -> None:
        self._before = self._snapshot(step, unit)

    def after(self, step: Step, unit: Unit, changed: bool) -> None:
        before, after = self._before, self._snapshot(step, unit)
        differs: Callable[[str | None, str | None], bool] = ne
        if _makes_round_trip(step):
            from optpy.pipeline.llvm.renumbering import differs
        pieces = [
            line
            for name in {**before, **after}
            if differs(before.get(name), after.get(name))
            for line in self._show(name, before.get(name), after.get(name))
        ]
        if pieces:
            banner = f"*** IR Dump After {step.title} on {unit_name(unit)} ***"
            self._report("\n".join([banner, *pieces]))

    def _show(self, name: str, old: str | None, new: str | None) -> Iterator[str]:
        if not self._as_diff:
            yield f"; {name} is removed" if new is None else new
            return
        old_lines, new_lines = (text.split("\n") if text else [] for text in (old, new))
        for line in unified_diff(old_lines, new_lines):
            yield f"{line} {name}" if line.startswith("@@") else line

    def _snapshot(self, step: Step, unit: Unit) -> dict[str, str]:
        """The text is keyed by name, because a round trip through LLVM replaces every object."""
        values = [unit] if isinstance(unit, Function) else unit.global_values
        texts = {
            value.reference(): self._listing(value)
            for value in values
            if not self._names or value.name in self._names
        }
        if not isinstance(unit, Function) and not self._names:
            texts.update(edited_metadata(unit))
        if _makes_round_trip(step) and not isinstance(unit, Function):
            from optpy.pipeline.llvm.renumbering import with_groups_spelled

            return with_groups_spelled(texts, unit)
        return texts

    def _listing(self, value: GlobalValue) -> str:
        known = self._listings.get(value)
        if known is None or known[0] != value.revision:
            known = self._listings[value] = value.revision, listing(value)
        return known[1]


def _makes_round_trip(step: Step) -> bool:
    return step.is_llvms or (step.is_ours and step.name == "inline")
