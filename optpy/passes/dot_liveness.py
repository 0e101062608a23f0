"""Draw the graph of globals as `globaldce` sees it, or just the chains that `-why-live` names.

Roots are bold, dead globals grey and dashed, and conditional links blue and dashed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from optpy.analysis.globals import ConditionalEntry, GlobalLiveness, Naming, Reason
from optpy.asm.exchange import title_of
from optpy.ir import Function, GlobalValue, Module
from optpy.passapi import Context, module_pass
from optpy.passapi.dot import centred_lines, readable, write_graph
from optpy.passapi.liveness import LIVENESS_PARAMETERS, decide_liveness
from optpy.passapi.why_live import matching_globals

_WIDTH = 40
_DEAD = 'style="dashed,filled", color=gray50, fontcolor=gray30, fillcolor=gray92'


class _Edge(NamedTuple):
    holder: GlobalValue
    held: GlobalValue
    label: str = ""
    is_conditional: bool = False


@module_pass("dot-liveness", parameters=LIVENESS_PARAMETERS, required=True)
def run(module: Module, context: Context) -> bool:
    liveness = decide_liveness(module, context)
    patterns = context.strings("why-live")
    if patterns:
        asked = [value for pattern in patterns for value in matching_globals(pattern, liveness)]
        edges = [edge for value in asked for edge in _explaining(value, liveness)]
        values = [*(end for edge in edges for end in (edge.holder, edge.held)), *asked]
    else:
        values = module.global_values
        edges = [edge for value in values for edge in _all_edges(value, liveness)]
    path = (context.strings("liveness-dot-filename") or ["liveness.dot"])[-1]
    graph = _graph(values, edges, liveness, context)
    write_graph(path, f"Liveness of {title_of(module)}", graph, context)
    return False


def _all_edges(value: GlobalValue, liveness: GlobalLiveness) -> Iterator[_Edge]:
    yield from (_edge(value, held, reason) for held, reason in liveness.edges(value))
    reason = liveness.reasons.get(value)
    if reason is not None and reason.holder is not None and reason.kind in ("comdat", "dependency"):
        yield _edge(reason.holder, value, reason)
    for entry in liveness.entries_of.get(value, ()):
        yield from _dependency_edges(entry, value)


def _explaining(value: GlobalValue, liveness: GlobalLiveness) -> Iterator[_Edge]:
    if value not in liveness:
        yield from (_Edge(holder, value) for holder in liveness.namers(value))
        for entry in liveness.entries_of.get(value, ()):
            yield from _dependency_edges(entry, value)
        return
    for link, reason in liveness.chain(value):
        if reason.kind == "conditional" and isinstance(reason.detail, ConditionalEntry):
            yield from _dependency_edges(reason.detail, link)
        elif reason.holder is not None:
            yield _edge(reason.holder, link, reason)


def _dependency_edges(entry: ConditionalEntry, target: GlobalValue) -> list[_Edge]:
    label = "if all" if entry.needs_all else "if any"
    return [_Edge(dependency, target, label, True) for dependency in entry.dependencies]


def _edge(holder: GlobalValue, held: GlobalValue, reason: Reason) -> _Edge:
    if isinstance(reason.detail, Naming):
        return _Edge(holder, held, reason.detail.attribute or "assembly")
    if reason.kind == "attachment":
        return _Edge(holder, held, f"!{reason.detail}")
    labels = {"reference": "", "virtual": "virtual call"}
    return _Edge(holder, held, labels.get(reason.kind, reason.kind))


def _graph(
    values: list[GlobalValue], edges: list[_Edge], liveness: GlobalLiveness, context: Context
) -> Iterator[str]:
    nodes = {value: f"Node{index}" for index, value in enumerate(dict.fromkeys(values))}
    yield 'node [fontname="Courier"]'
    for value, node in nodes.items():
        reason = liveness.reasons.get(value)
        if reason is None:
            note, look = "\\n(dead)", f", {_DEAD}"
        elif reason.kind in ("linkage", "listed"):
            note, look = f"\\n({reason.detail or value.linkage})", ", penwidth=3"
        else:
            note = look = ""
        shape = "box" if isinstance(value, Function) else "note"
        name = centred_lines(readable(value.reference(), context), _WIDTH)
        yield f'{node} [shape={shape}, label="{name}{note}"{look}]'
    for holder, held, label, is_conditional in dict.fromkeys(edges):
        look = ", style=dashed, color=blue, fontcolor=blue" if is_conditional else ""
        if not is_conditional and held not in liveness:
            look = ", color=gray50"
        yield f'{nodes[holder]} -> {nodes[held]} [label="{label}"{look}]'
