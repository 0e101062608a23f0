"""Remove the declarations that nothing uses.

    declare void @never_called()        ; goes
    @errno = external global i32        ; goes

A declaration emits no code, so only metadata can be affected. Most metadata may hold `null`
instead. `!associated`, `!implicit.ref` and `!llvm.used.conditional` keep their declarations.
"""

from __future__ import annotations

from optpy.analysis.globals import attached_globals
from optpy.ir import Function, Module
from optpy.passapi import Context, module_pass
from optpy.transforms.pin_globals import named_by_entries


@module_pass("strip-dead-prototypes", parameters=())
def run(module: Module, context: Context) -> bool:
    """Remove unused declarations of functions and variables."""
    targets, dependencies = named_by_entries(module)
    needed = {*targets, *dependencies}
    pending = [value for value in module if not value.is_declaration or value in needed]
    needed.update(pending)
    # A declaration can refer to another, in its prefix data or an attachment.
    while pending:
        holder = pending.pop()
        for held in [*holder.referenced_globals(), *dict(attached_globals(holder))]:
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
