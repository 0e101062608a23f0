"""Write each function's control flow to `.NAME.dot`, as opt does."""

from __future__ import annotations

from collections.abc import Iterator

from optpy.ir import Block, Branch, Function, Invoke, Switch
from optpy.passapi import Context, function_pass
from optpy.passapi.dot import file_name_part, readable, record_lines, write_graph

_WIDTH = 80
# Graphviz cannot lay out a node with many more ports.
_MAX_PORTS = 64


@function_pass("dot-cfg", parameters=(), required=True)
def run(function: Function, context: Context) -> bool:
    _draw(function, context, with_instructions=True)
    return False


@function_pass("dot-cfg-only", parameters=(), required=True)
def run_bare(function: Function, context: Context) -> bool:
    _draw(function, context, with_instructions=False)
    return False


def _draw(function: Function, context: Context, with_instructions: bool) -> None:
    name = function.name or function.reference()[1:]
    wanted = context.strings("cfg-func-name")
    if wanted and not any(part in name for part in wanted):
        return
    prefix = "".join(context.strings("cfg-dot-filename-prefix")[-1:])
    path = f"{prefix}.{file_name_part(name)}.dot"
    shown = readable(function.reference(), context)
    title = f"CFG for '{name if shown == function.reference() else shown}' function"
    write_graph(path, title, _graph(function, context, with_instructions), context)


def _graph(function: Function, context: Context, with_instructions: bool) -> Iterator[str]:
    nodes = {block: f"Node{index}" for index, block in enumerate(function.blocks)}
    for block, node in nodes.items():
        fields = [record_lines([f"{block.reference()[1:]}:"], _WIDTH)]
        if with_instructions:
            lines = [readable(each.summary(), context, is_ir=True) for each in block]
            fields.append(record_lines(lines, _WIDTH))
        ports = _edge_labels(block)[:_MAX_PORTS]
        if ports:
            fields.append("{" + "|".join(f"<s{n}>{label}" for n, label in enumerate(ports)) + "}")
        yield f'{node} [shape=record, fontname="Courier", label="{{{"|".join(fields)}}}"]'
        for index, successor in enumerate(block.successors):
            yield f"{node}{f':s{index}' if index < len(ports) else ''} -> {nodes[successor]}"


def _edge_labels(block: Block) -> list[str]:
    last = block.terminator
    if isinstance(last, Branch) and last.condition is not None:
        return ["T", "F"]
    if isinstance(last, Switch):
        return ["def", *(value.reference() for value, _ in last.cases)]
    return ["normal", "unwind"] if isinstance(last, Invoke) else []
