"""Remove the declarations that nothing uses.

    declare void @never_called()        ; goes
    @errno = external global i32        ; goes

A declaration emits nothing, so only metadata could miss it. Most metadata can bear a `null`;
what cannot keeps its declarations.
"""

from __future__ import annotations

from collections.abc import Iterator

from optpy.analysis.globals import BINDING_ATTACHMENTS, conditional_entries, named_global
from optpy.ir import Function, GlobalObject, GlobalValue, MDTuple, Module
from optpy.passapi import Context, module_pass


@module_pass("strip-dead-prototypes", parameters=())
def run(module: Module, context: Context) -> bool:
    """Remove unused declarations of functions and variables."""
    entries = conditional_entries(module)
    needed = {entry.target for entry in entries}
    for dependencies in {entry.dependency_list: entry.dependencies for entry in entries}.values():
        needed.update(dependencies)
    pending = [value for value in module if not value.is_declaration or value in needed]
    needed.update(pending)
    # A declaration can hold another, in its prefix data or an attachment.
    while pending:
        for held in _held_by(pending.pop()):
            if held not in needed:
                needed.add(held)
                pending.append(held)
    dead = [value for value in module if value not in needed]
    for value in dead:
        context.remark("DeclarationRemoved", value, "removing the unused declaration of ", value)
        kind = "prototypes" if isinstance(value, Function) else "variable declarations"
        context.count(f"Number of dead {kind} removed")
        value.drop_references()
    for value in dead:
        value.erase()
    return bool(dead)


def _held_by(value: GlobalValue) -> Iterator[GlobalValue]:
    yield from value.referenced_globals()
    if isinstance(value, GlobalObject):
        for kind in BINDING_ATTACHMENTS:
            for node in value.all_metadata(kind):
                if isinstance(node, MDTuple):
                    yield from filter(None, map(named_global, node.operands))
