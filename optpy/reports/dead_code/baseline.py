"""The findings that a project has accepted. An entry has a file and a name, but no line."""

from __future__ import annotations

import json
import os
import posixpath
from collections import Counter

from optpy.errors import InputError
from optpy.reports.dead_code.findings import DeadCode, Finding, portable_file
from optpy.support.files import read_file
from optpy.support.printable import printable

_FORMAT, _VERSION = "optpy-dead-code-baseline", 1


class Baseline:
    def __init__(self, entries: list[tuple[str, str]]) -> None:
        self._entries = entries

    def new_in(self, found: DeadCode) -> DeadCode:
        """An entry excuses one finding: in its file, or else in a file of the same base name.

        The folders in a path depend on where the command runs.
        """
        left, moved = Counter(self._entries), Counter[tuple[str, str]]()
        unmatched = [finding for finding in found if not _take(left, _entry(finding))]
        for entry in left.elements():
            moved[_without_folder(entry)] += 1
        return DeadCode(f for f in unmatched if not _take(moved, _without_folder(_entry(f))))


def baseline_bytes(found: DeadCode) -> bytes:
    """One line for each finding, so that it diffs and merges well."""
    entries = [{"file": file, "name": name} for file, name in sorted(map(_entry, found))]
    lines = ",".join(f"\n  {json.dumps(entry)}" for entry in entries)
    return f'{{"format": "{_FORMAT}", "version": {_VERSION}, "findings": [{lines}\n]}}\n'.encode()


def read_baseline(path: str) -> Baseline:
    if not os.path.exists(path):
        raise InputError(
            "there is no such baseline; -dead-code-update-baseline makes it", path=path
        )
    content = _content(read_file(path), path)
    if content is None:
        raise InputError("this is not a baseline of -dead-code, or it is damaged", path=path)
    entries = content.get("findings")
    if content.get("version") != _VERSION or not (
        isinstance(entries, list) and all(map(_is_entry, entries))
    ):
        hint = "-dead-code-update-baseline writes it anew"
        raise InputError(f"the baseline is damaged; {hint}", path=path)
    assert isinstance(entries, list)
    return Baseline([(entry["file"], entry["name"]) for entry in entries])


def check_replaceable(path: str) -> None:
    """A baseline that a merge has damaged may be replaced, but no other file, nor a newer one."""
    data = read_file(path) if os.path.isfile(path) else b""
    if data.strip() and _content(data, path) is None and _FORMAT.encode() not in data:
        raise InputError("this is not a baseline of -dead-code, so it is not replaced", path=path)


def _content(data: bytes, path: str) -> dict[str, object] | None:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        return None
    version = content.get("version")
    if isinstance(version, int) and version > _VERSION:
        message = f"the baseline has version {version}, and this optpy reads version {_VERSION}"
        raise InputError(f"{message}; upgrade optpy", path=path)
    return content


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(k), str) for k in ("file", "name"))


def _entry(finding: Finding) -> tuple[str, str]:
    return printable(portable_file(finding)), printable(finding.stable_name)


def _without_folder(entry: tuple[str, str]) -> tuple[str, str]:
    return posixpath.basename(entry[0]), entry[1]


def _take(counts: Counter[tuple[str, str]], entry: tuple[str, str]) -> bool:
    if not counts[entry]:
        return False
    counts[entry] -= 1
    return True
