"""Remove the callees that inlining has left unused. Other dead code is left to `globaldce`."""

from __future__ import annotations

from optpy.analysis.globals import (
    attached_globals,
    code_generator_may_call,
    comdats_of,
    named_symbols,
)
from optpy.ir import Comdat, Function, GlobalValue
from optpy.passapi import Context
from optpy.transforms.pin_globals import named_by_entries


def erase_unused(callees: list[Function], context: Context) -> None:
    module = context.module
    targets, dependencies = named_by_entries(module)
    # No use list shows these references.
    needed = {*targets, *dependencies, *named_symbols(module)}
    needed.update(held for value in module for held, _ in attached_globals(value))
    pending = [
        each
        for each in callees
        if each.is_discardable_if_unused
        and each not in needed
        and not code_generator_may_call(each)
    ]
    candidates: set[GlobalValue] = set(pending)
    members: dict[Comdat | None, list[GlobalValue]] = {}
    for value, comdat in comdats_of(module).items():
        members.setdefault(comdat, []).append(value)
    while pending:
        function = pending.pop()
        # The linker may choose this module's comdat, and then needs all that is in it.
        group = [function] if function.comdat is None else members[function.comdat]
        if all(each in candidates and not each.is_used for each in group):
            candidates.difference_update(group)
            for each in group:
                held = each.referenced_globals()
                pending += [f for f in held if isinstance(f, Function) and f in candidates]
                context.count("Number of functions deleted because all callers found")
                each.erase()
