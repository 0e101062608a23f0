"""Comparing listings from before and after a round trip, in which LLVM renumbers everything."""

from __future__ import annotations

import re

from optpy.asm.lexer import STRING
from optpy.asm.read import source_of
from optpy.ir import Module

_GROUP = re.compile(rf"{STRING}|(?<= )#\d+")
_NODE = re.compile(rf"({STRING})|!\d+")


def with_groups_spelled(listings: dict[str, str], module: Module) -> dict[str, str]:
    """Each `#0` is replaced by its attributes."""
    source = source_of(module)
    lines = source.group_lines if source is not None else {}
    groups = {name: line.partition("{")[2][:-1].strip() for name, line in lines.items()}
    return {
        name: _GROUP.sub(lambda found: groups.get(found[0], found[0]), text)
        for name, text in listings.items()
    }


def differs(old: str | None, new: str | None) -> bool:
    """Whether more has changed than the numbers of metadata nodes."""
    return old != new and _NODE.sub(r"\1", old or "") != _NODE.sub(r"\1", new or "")
