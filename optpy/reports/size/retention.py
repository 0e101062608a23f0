"""Which global keeps which alive all by itself: the dominators of globaldce's liveness graph."""

from __future__ import annotations

from collections.abc import Container

from optpy.analysis.cfg import immediate_dominators
from optpy.analysis.globals import GlobalLiveness, comdats_of, is_defined_elsewhere
from optpy.ir import Comdat, GlobalValue


def dominators(
    liveness: GlobalLiveness, symbols: Container[object]
) -> dict[GlobalValue, GlobalValue | None]:
    """For each live one of `symbols`, the nearest of them that lies on every path from a root.

    Each comes after its dominator.
    """
    roots: list[GlobalValue | Comdat]
    roots = [value for value, reason in liveness.reasons.items() if reason.holder is None]
    nearest: dict[object, GlobalValue | None] = {None: None}
    found = {}
    for node, above in immediate_dominators(roots, _graph(liveness)).items():
        nearest[node] = nearest[above]
        if isinstance(node, GlobalValue) and node in symbols:
            found[node], nearest[node] = nearest[above], node
    return found


def _graph(liveness: GlobalLiveness) -> dict[GlobalValue | Comdat, list[GlobalValue | Comdat]]:
    graph: dict[GlobalValue | Comdat, list[GlobalValue | Comdat]] = {}
    comdats = comdats_of(liveness.reasons)
    for value in liveness.reasons:
        graph[value] = [held for held, _ in liveness.edges(value)]
        if (comdat := comdats[value]) is not None:
            graph[value].append(comdat)
            graph.setdefault(comdat, []).append(value)
    order = {value: index for index, value in enumerate(liveness.reasons)}
    for entry in liveness.entries:
        if entry.target is None or entry.target not in liveness or not liveness.holds(entry):
            continue
        elsewhere = [each for each in entry.dependencies if is_defined_elsewhere(each)]
        graph[entry.target] += elsewhere
        deciding = [each for each in entry.dependencies if each in order and each not in elsewhere]
        if entry.needs_all:
            # An edge cannot say "all of these". The last one to become live stands for them.
            deciding = sorted(deciding, key=order.__getitem__)[-1:]
        for dependency in deciding if entry.target in liveness.used else ():
            graph[dependency].append(entry.target)
    return graph
