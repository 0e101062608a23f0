"""What a command gives besides the module: statistics, timings, the summary, the remarks file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from optpy.cli.console import Console, Table
from optpy.cli.outcome import Outcome
from optpy.cli.settings import Settings
from optpy.support.files import OutputFile
from optpy.support.printable import printable_lines

_RULE = "===" + "-" * 73 + "==="


class SideOutputs:
    """`files` are to be written with the module. `show` prints the rest."""

    def __init__(self, settings: Settings, outcomes: Sequence[Outcome], console: Console) -> None:
        self.files: list[OutputFile] = []
        self._console = console
        self._older_version = None if settings.is_batch else outcomes[0].older_version
        self._idle_functions = 0 if settings.is_batch else outcomes[0].idle_optnone_functions
        if remarks_path := settings.text("pass-remarks-output"):
            from optpy.cli.remarks_yaml import remarks_as_yaml

            remarks = [remark for outcome in outcomes for remark in outcome.remarks]
            self.files.append(OutputFile(remarks_path, remarks_as_yaml(remarks).encode()))
        path = settings.text("info-output-file")
        self._parts = _parts(settings, outcomes, is_drawn=console.is_terminal and not path)
        if path:
            text = "".join(p if isinstance(p, str) else p.plain() + "\n" for p in self._parts)
            # As in opt, the file is appended to, so that the runs of a build can share one.
            self.files.append(OutputFile(path, printable_lines(text).encode(), appends=True))
            self._parts = []

    def show(self) -> None:
        console, idle = self._console, self._idle_functions
        if idle and console.is_terminal:
            from optpy.pipeline.driver import OPTNONE_HINT

            functions = "1 function is" if idle == 1 else f"{idle} functions are"
            console.write(f"optpy: nothing changed: {functions} optnone; {OPTNONE_HINT}", "ir")
        if self._older_version:
            version = f"LLVM {self._older_version}"
            console.write(
                f"optpy: the output is LLVM 22's; -output-syntax=input writes {version}'s", "ir"
            )
        for part in self._parts:
            if isinstance(part, Table):
                console.table(part)
            else:
                console.write(part, "ir")


def _parts(settings: Settings, outcomes: Sequence[Outcome], is_drawn: bool) -> list[Table | str]:
    statistics: Counter[tuple[str, str]] = Counter()
    seconds: dict[str, float] = {}
    for outcome in outcomes:
        statistics.update(outcome.statistics)
        for name, more in outcome.seconds.items():
            seconds[name] = seconds.get(name, 0) + more
    parts: list[Table | str] = [table for outcome in outcomes for table in outcome.summary]
    if settings.flag("stats-json"):
        return [*parts, _json(statistics, seconds if settings.flag("time-passes") else {})]
    if settings.flag("stats") and statistics:
        parts.append(_statistics_table(statistics) if is_drawn else _statistics(statistics))
    if settings.flag("time-passes"):
        parts.append(_timings(seconds))
    return parts


def _statistics(statistics: Counter[tuple[str, str]]) -> str:
    """Format the statistics as `opt -stats` does."""
    count_width = max(len(str(count)) for count in statistics.values())
    name_width = max(len(name) for name, _ in statistics)
    lines = [
        f"{count:>{count_width}} {name:<{name_width}} - {description}"
        for (name, description), count in sorted(statistics.items())
    ]
    return "\n".join([_RULE, " " * 26 + "... Statistics Collected ...", _RULE, "", *lines, "", ""])


def _statistics_table(statistics: Counter[tuple[str, str]]) -> Table:
    rows = [(str(count), *key) for key, count in sorted(statistics.items())]
    return Table("Statistics", ("count", "pass", "what"), rows, text_columns=(1, 2))


def _timings(seconds: dict[str, float]) -> Table:
    total = sum(seconds.values())
    rows = [
        (f"{spent:.4f}", f"{spent / (total or 1):.1%}", name)
        for name, spent in [*seconds.items(), ("Total", total)]
    ]
    return Table(
        "Pass execution timing report", ("seconds", "share", "name"), rows, text_columns=(2,)
    )


def _json(statistics: Counter[tuple[str, str]], seconds: dict[str, float]) -> str:
    """One flat object, as opt's: `"pass.description"`, and `"time.pass.name.wall"`."""
    import json

    flat: dict[str, float] = {".".join(key): count for key, count in sorted(statistics.items())}
    flat.update({f"time.pass.{name}.wall": spent for name, spent in seconds.items()})
    return json.dumps(flat, indent="\t") + "\n"
