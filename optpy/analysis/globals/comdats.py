"""The comdat of each global. That of an alias is the one of the object behind it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from optpy.ir import Comdat, Constant, ConstantExpr, GlobalAlias, GlobalValue

_SAME_OBJECT = ("getelementptr", "bitcast", "addrspacecast")


def comdats_of(values: Iterable[GlobalValue]) -> dict[GlobalValue, Comdat | None]:
    """As `GlobalValue.comdat`, but a chain of aliases is walked once, not once for each alias."""
    found: dict[GlobalValue, Comdat | None] = {}
    for value in values:
        if not isinstance(value, GlobalAlias):
            found[value] = value.comdat
            continue
        chain = []
        while value not in found:
            target = value.aliasee if isinstance(value, GlobalAlias) else None
            while isinstance(target, ConstantExpr) and target.opcode in _SAME_OBJECT:
                target = cast(Constant, target.operands[0])
            if isinstance(target, GlobalAlias):
                chain.append(value)
                found[value], value = None, target
            else:
                found[value] = value.comdat
        found.update(dict.fromkeys(chain, found[value]))
    return found
