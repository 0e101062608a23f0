"""Unnumbered text: a module as LLVM can parse it, made mostly of the text that it was read from.

Numbers may have gaps, and types, attribute groups and nodes may be unused. LLVM tidies that.
"""

from __future__ import annotations

from collections.abc import Iterator

from optpy.asm.read import Source, outline, source_of
from optpy.asm.write.print_globals import GlobalPrinter
from optpy.ir import BlockAddress, Function, Module
from optpy.ir.names import quote


def is_as_read(module: Module) -> bool:
    """Whether nothing has been edited, so that the canonical text still is the module."""
    source = source_of(module)
    return (
        source is not None
        and len(module._globals) == len(source.lines)
        and all(value.origin is not None and not value.revision for value in module._globals)
        and not any(node._is_edited for node in source.nodes.values())
        and outline(module) == source.outline
    )


def edit_state(module: Module) -> object:
    """A value that compares equal to an earlier one if the module has not been edited since."""
    source = source_of(module)
    nodes = (
        [(n, n._operands, n._is_distinct) for n in source.nodes.values() if n._is_edited]
        if source
        else []
    )
    return module._revision, list(module._globals), module.source_filename, outline(module), nodes


def write_unnumbered(module: Module, *, from_objects: bool = False) -> str:
    """With `from_objects`, every part is opened and printed anew."""
    source = source_of(module)
    # Text elsewhere may hold the old number of a global, or of a block in a `blockaddress`.
    renumbered = [function for function in module.functions if function._needs_numbering]
    addressed = [function for function in renumbered if _has_addressed_block(function)]
    from_objects = from_objects or module._needs_numbering or bool(addressed)
    printer = GlobalPrinter(module, reuses_text=not from_objects)
    if from_objects:
        printer.number_globals(module)
    for function in addressed:
        printer.number_locals(function)

    values = module.global_values
    definitions = [printer.definition(value) for value in values]
    named = [printer.named_metadata(*pair) for pair in module.named_metadata.items()]
    nodes = list(_original_nodes(source, printer, from_objects)) if source else []
    # The list grows as it is walked: printing a node may name another new one.
    nodes += [printer.node_definition(node) for node in printer.new_nodes]
    groups = list(_attribute_groups(source, printer, from_objects))
    comdats = dict.fromkeys([value._comdat for value in values if value._comdat is not None])
    return "\n".join(
        [
            *prologue(module),
            *dict.fromkeys(_structs(source, printer, from_objects)),
            *map(repr, comdats),
            *definitions,
            *groups,
            *named,
            *nodes,
            "",
        ]
    )


def _has_addressed_block(function: Function) -> bool:
    return any(
        block._metadata_users or any(isinstance(user, BlockAddress) for user in block._users or ())
        for block in function.blocks
    )


def prologue(module: Module) -> Iterator[str]:
    yield f"source_filename = {quote(module.source_filename)}"
    if module.data_layout.text:
        yield f"target datalayout = {quote(module.data_layout.text)}"
    if module.triple:
        yield f"target triple = {quote(module.triple)}"
    if module.inline_asm:
        for line in module.inline_asm.removesuffix("\n").split("\n"):
            yield f"module asm {quote(line)}"


def _structs(source: Source | None, printer: GlobalPrinter, from_objects: bool) -> Iterator[str]:
    if source is not None and from_objects:
        yield from map(printer.struct_definition, source.struct_types())
    elif source is not None:
        yield from source.struct_lines.values()
    yield from map(printer.struct_definition, printer.new_structs)


def _attribute_groups(
    source: Source | None, printer: GlobalPrinter, from_objects: bool
) -> Iterator[str]:
    groups = {spelling: attributes for attributes, spelling in printer.new_groups.items()}
    if source is not None and from_objects:
        groups.update({name: source.attribute_group(name) for name in source.group_lines})
    elif source is not None:
        yield from source.group_lines.values()
    for spelling, attributes in groups.items():
        yield f"attributes {spelling} = {{ {' '.join(printer.attributes(attributes, True))} }}"


def _original_nodes(source: Source, printer: GlobalPrinter, from_objects: bool) -> Iterator[str]:
    if from_objects:
        for number in range(source.node_table.count):
            yield printer.node_definition(source.node(number))
        return
    position = source.node_table.start
    for number in sorted(number for number, node in source.nodes.items() if node._is_edited):
        start, end = source.node_spans[number]
        yield source.text[position:start] + printer.node_definition(source.nodes[number])
        position = end + 1
    yield source.text[position:]
