"""The result of `-dead-code`, as text, JSON and SARIF."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from optpy import __version__
from optpy.analysis.globals import Glob, GlobError
from optpy.errors import UsageError
from optpy.support.demangling import without_template_arguments
from optpy.support.printable import printable

_FORMAT, _VERSION = "optpy-dead-code", 1
_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_KINDS = ("function", "variable")


class Finding(NamedTuple):
    """A `function` or a `variable`, as `kind` says, that the program never uses.

    Without debug info, `file` is the input and `line` is None. `name` is demangled, and
    `stable_name` is the same without template arguments. `symbols` are its variants and instances.
    """

    file: str
    line: int | None
    kind: str
    name: str
    stable_name: str
    symbols: tuple[str, ...]

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return printable(f"{place}: warning: {_message(self)}")


class DeadCode:
    """The `findings` of `dead_code`, sorted by file and line. It is true if there are any."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(sorted(findings, key=lambda f: (f.file, f.line or 0, *f[2:])))

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __repr__(self) -> str:
        return f"DeadCode({list(self.findings)})"

    def render(self, format: str = "text", *, width: int | None = None) -> str:
        """As `text`, `json` or `sarif`. A line of text over `width` loses template arguments."""
        if format == "text":
            return "".join(f"{_fitted(finding, width)}\n" for finding in self)
        if format == "json":
            findings = [finding._asdict() for finding in self]
            return _as_json({"format": _FORMAT, "version": _VERSION, "findings": findings})
        if format == "sarif":
            return _as_json(_sarif(self.findings))
        raise UsageError(f"the format is text, json or sarif, not '{format}'")


class Ignored:
    """The patterns of `-dead-code-ignore`."""

    def __init__(self, patterns: Iterable[str]) -> None:
        # A name such as `operator[]` or `f(char*)` is meant literally.
        patterns = list(patterns)
        self._literals = {*patterns} - {""}
        self._globs = {}
        for pattern in patterns:
            try:
                self._globs[pattern] = Glob(pattern + "*" * pattern.endswith("/"))
            except GlobError as error:
                if "operator[]" not in pattern:
                    raise UsageError(f"cannot ignore '{pattern}': {error}") from None

    def matches(self, names: Iterable[str], file: str, full_path: str) -> bool:
        parts = file.replace(os.sep, "/").split("/")
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        texts = dict.fromkeys([*names, *tails, f"./{file}"])
        if os.path.isabs(file):
            with suppress(ValueError):  # On Windows, it may be on another drive.
                texts[os.path.relpath(file).replace(os.sep, "/")] = None
        # `*test*` must not match all files because the checkout is in /home/tester.
        return any(
            any(map(glob.matches, texts)) or ("/" in pattern and glob.matches(full_path))
            for pattern, glob in self._globs.items()
        ) or not self._literals.isdisjoint([*texts, full_path])


def portable_file(finding: Finding) -> str:
    """Its file, without the folders that would tell where the checkout is."""
    path = Path(finding.file)
    return path.name if path.is_absolute() else path.as_posix()


def _message(finding: Finding) -> str:
    return f"unused {finding.kind} '{finding.name}'"


def _fitted(finding: Finding, width: int | None) -> str:
    if width is not None and len(str(finding)) > width:
        finding = finding._replace(name=without_template_arguments(finding.name, "<...>"))
    return str(finding)


def _as_json(value: object) -> str:
    return json.dumps(_well_formed(value), indent=2) + "\n"


def _well_formed(value: object) -> object:
    """A byte that is not UTF-8 would be a lone surrogate, which strict readers of JSON refuse."""
    if isinstance(value, dict):
        return {key: _well_formed(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_well_formed, value))
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return value


def _sarif(findings: Iterable[Finding]) -> dict[str, object]:
    rules = [
        {"id": f"unused-{kind}", "shortDescription": {"text": f"The program never uses a {kind}."}}
        for kind in _KINDS
    ]
    driver = {"name": "optpy", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "results": list(map(_sarif_result, findings))}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding) -> dict[str, object]:
    path = Path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    physical: dict[str, object] = {"artifactLocation": {"uri": uri}}
    if finding.line is not None:
        physical["region"] = {"startLine": finding.line}
    logical = {"fullyQualifiedName": finding.name, "kind": finding.kind}
    # In a message, `[text](target)` is a link, and `{0}` a placeholder.
    escapes = {"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"}
    return {
        "ruleId": f"unused-{finding.kind}",
        "ruleIndex": _KINDS.index(finding.kind),
        "level": "warning",
        "message": {"text": printable(_message(finding)).translate(str.maketrans(escapes))},
        "locations": [{"physicalLocation": physical, "logicalLocations": [logical]}],
    }
