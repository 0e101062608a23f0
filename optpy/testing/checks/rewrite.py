"""A test's new text: each run's checks in their places, shared where runs agree."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from optpy.errors import OptpyError
from optpy.testing.checks.listing import FUNCTIONS, HEAD, Item, read_listing
from optpy.testing.checks.patterns import Style
from optpy.testing.checks.sections import Check, sections_for
from optpy.testing.checks.source import Source

# LLVM's FileCheck refuses a prefix that no line uses.
_UNUSED = Check("-NOT", "this prefix has no checks of its own")
_SUFFIX_WIDTH = len("-LABEL")


class Run(NamedTuple):
    """What one FileCheck command got, and what it gets when the passes are taken out."""

    prefixes: Sequence[str]
    output: str
    without_passes: str
    full_lines: bool = False
    scoped_variables: bool = False


class _Slot(NamedTuple):
    place: int
    part: int


def rewrite(text: str, runs: Sequence[Run], folders: Sequence[str]) -> str:
    prefixes = list(dict.fromkeys(prefix for run in runs for prefix in run.prefixes))
    source = Source(text, prefixes)
    listings = [read_listing(run.output) for run in runs]
    placed = []
    for run, items in zip(runs, listings, strict=True):
        # Runs with one result must get the same checks, whatever each started from.
        alike = [each for each, its in zip(runs, listings, strict=True) if its == items]
        starts = [read_listing(each.without_passes) for each in alike]
        before = next((start for start in starts if start != items), items)
        style = Style(prefixes, folders, run.full_lines, run.scoped_variables)
        placed.append(_placed(items, before, style, source))

    lines: dict[int, list[str]] = {}
    used = set()
    for slot in sorted({slot for slots in placed for slot in slots}):
        wanted = [slots.get(slot, []) for slots in placed]
        for prefix, checks in _share(wanted, runs, prefixes).items():
            lines.setdefault(slot.place, []).extend(_spelled(prefix, each) for each in checks)
            used.add(prefix)
    unused = [_spelled(prefix, _UNUSED) for prefix in prefixes if prefix not in used]
    lines.setdefault(source.end, []).extend(unused)
    return source.with_checks(lines)


def _placed(
    items: Sequence[Item], before: Sequence[Item], style: Style, source: Source
) -> dict[_Slot, list[Check]]:
    """FileCheck reads checks in order, so none may stand above one for earlier output."""
    slots: dict[_Slot, list[Check]] = {}
    slot = _Slot(source.head, HEAD)
    for item, checks in sections_for(items, before, style):
        if item.part == FUNCTIONS:
            place = None if item.is_unnamed else source.place_of(item.name)
            slot = max(slot, _Slot(place or slot.place, FUNCTIONS))
        elif item.part != HEAD:
            slot = _Slot(source.end, item.part)
        slots.setdefault(slot, []).extend(checks)
    return slots


def _share(
    wanted: Sequence[Sequence[Check]], runs: Sequence[Run], prefixes: Sequence[str]
) -> Mapping[str, Sequence[Check]]:
    """One prefix for each run that wants checks here, and as few prefixes as will do."""
    users = {
        prefix: [index for index, run in enumerate(runs) if prefix in run.prefixes]
        for prefix in prefixes
    }
    waiting = {index for index, checks in enumerate(wanted) if checks}

    def rank(prefix: str) -> tuple[bool, int]:
        first = users[prefix][0]
        return _hides_from_pypi(prefix, wanted[first], runs[first].prefixes), -len(users[prefix])

    chosen = {}
    for prefix in sorted(prefixes, key=rank):
        checks = wanted[users[prefix][0]]
        if all(index in waiting and wanted[index] == checks for index in users[prefix]):
            chosen[prefix] = checks
            waiting.difference_update(users[prefix])
    if waiting:
        shared = ", ".join(runs[min(waiting)].prefixes)
        raise OptpyError(
            f"RUN lines that share the prefix {shared} differ in their output; give each a prefix"
            " of its own too, as in --check-prefixes=CHECK,FIRST"
        )
    return chosen


def _hides_from_pypi(prefix: str, checks: Sequence[Check], active: Sequence[str]) -> bool:
    """PyPI's filecheck takes `COMMON-LABEL:` for a comment if `A` is a prefix: it sees `COM.*A`."""
    comment = re.compile(f"(COM|RUN).*({'|'.join(map(re.escape, active))})")
    return any(comment.search(_spelled(prefix, check)) for check in checks)


def _spelled(prefix: str, check: Check) -> str:
    return f"{prefix}{check.suffix + ':':{_SUFFIX_WIDTH + 1}} {check.pattern}".rstrip()
