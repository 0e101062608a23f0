"""What is said at the end of a command: statistics, timings, the summary, the remarks file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from optpy.cli.console import Console, Table
from optpy.cli.job import Outcome
from optpy.cli.settings import Settings
from optpy.cli.streams import write_output
from optpy.errors import OutputError

_RULE = "===" + "-" * 73 + "==="


def write_reports(settings: Settings, outcomes: Sequence[Outcome], console: Console) -> None:
    remarks_path = settings.text("pass-remarks-output")
    if remarks_path is not None:
        from optpy.cli.remarks_yaml import remarks_as_yaml

        remarks = [remark for outcome in outcomes for remark in outcome.remarks]
        write_output(remarks_path, remarks_as_yaml(remarks).encode())

    statistics: Counter[tuple[str, str]] = Counter()
    seconds: dict[str, float] = {}
    for outcome in outcomes:
        statistics.update(outcome.statistics)
        seconds.update(
            {name: seconds.get(name, 0) + more for name, more in outcome.seconds.items()}
        )
    path = settings.text("info-output-file")
    parts: list[Table | str] = [table for outcome in outcomes for table in outcome.summary]
    if settings.flag("stats-json"):
        parts.append(_json(statistics, seconds if settings.flag("time-passes") else {}))
    else:
        if settings.flag("stats") and statistics:
            is_drawn = console.is_terminal and path is None
            parts.append(_statistics_table(statistics) if is_drawn else _statistics(statistics))
        if settings.flag("time-passes"):
            parts.append(_timings(seconds))
    if path is not None:
        _append(path, "".join(p if isinstance(p, str) else p.plain() + "\n" for p in parts))
        return
    for part in parts:
        if isinstance(part, Table):
            console.table(part)
        else:
            console.write(part, "ir")


def _statistics(statistics: Counter[tuple[str, str]]) -> str:
    """As opt prints them."""
    count_width = max(len(str(count)) for count in statistics.values())
    name_width = max(len(name) for name, _ in statistics)
    lines = [
        f"{count:>{count_width}} {name:<{name_width}} - {description}"
        for (name, description), count in sorted(statistics.items())
    ]
    return "\n".join([_RULE, " " * 26 + "... Statistics Collected ...", _RULE, "", *lines, "", ""])


def _statistics_table(statistics: Counter[tuple[str, str]]) -> Table:
    rows = [(str(count), *key) for key, count in sorted(statistics.items())]
    return Table("Statistics", ("count", "pass", "what"), rows, words=(1, 2))


def _timings(seconds: dict[str, float]) -> Table:
    total = sum(seconds.values())
    rows = [
        (f"{spent:.4f}", f"{spent / (total or 1):.1%}", name)
        for name, spent in [*seconds.items(), ("Total", total)]
    ]
    return Table("Pass execution timing report", ("seconds", "share", "name"), rows, words=(2,))


def _json(statistics: Counter[tuple[str, str]], seconds: dict[str, float]) -> str:
    """One flat object, as opt's: `"pass.description"`, and `"time.pass.name.wall"`."""
    import json

    flat: dict[str, float] = {".".join(key): count for key, count in sorted(statistics.items())}
    flat.update({f"time.pass.{name}.wall": spent for name, spent in seconds.items()})
    return json.dumps(flat, indent="\t") + "\n"


def _append(path: str, text: str) -> None:
    """As in opt, the file is added to, so that the runs of a build can share one."""
    data = text.encode("utf-8", "backslashreplace")
    if path == "-":
        write_output(path, data)
        return
    try:
        with open(path, "ab") as file:
            file.write(data)
    except OSError as error:
        raise OutputError(f"cannot write the report: {error.strerror}", path=path) from None
